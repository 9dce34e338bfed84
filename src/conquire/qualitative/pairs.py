"""One pair of entities, or the repeats of one."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from conquire.compiled import Array


class Pairs(NamedTuple):
    """Each of `ys` goes with a run of `xs`, so that a hundred levels need no list of five thousand pairs."""

    xs: tuple[int, ...]
    ys: tuple[int, ...]
    runs: tuple[tuple[int, int], ...]
    """For each y, from and to which place in `xs`."""

    @classmethod
    def single(cls, x: int, y: int) -> "Pairs":
        return cls((x,), (y,), ((0, 1),))

    @classmethod
    def of(cls, xs: Sequence[int], runs: Iterable[tuple[int, int, int]]) -> "Pairs | None":
        """From triples (y, from, to), less the entities that are left without a partner."""
        if not (runs := [(y, start, stop) for y, start, stop in runs if start < stop]):
            return None
        first, last = min(start for _, start, _ in runs), max(stop for *_, stop in runs)
        return cls(tuple(xs[first:last]), tuple(y for y, *_ in runs), tuple((a - first, b - first) for _, a, b in runs))

    @property
    def first(self) -> tuple[int, int]:
        return self.xs[self.runs[0][0]], self.ys[0]

    @property
    def middle(self) -> tuple[int, int]:
        """One that can stand for all, since it is on neither the first level nor the last."""
        k = len(self.ys) // 2
        return self.xs[self.runs[k][1] - 1], self.ys[k]

    @property
    def size(self) -> int:
        return sum(stop - start for start, stop in self.runs)

    @property
    def is_repeat(self) -> bool:
        return len(self.xs) > 1 or len(self.ys) > 1

    @property
    def either_way(self) -> "Pairs":
        """The same for a pair and its reverse."""
        return self if self.is_repeat else Pairs.single(*sorted(self.first))

    def listed(self) -> Iterator[tuple[int, int]]:
        return ((x, y) for y, (start, stop) in zip(self.ys, self.runs) for x in self.xs[start:stop])

    def arrays(self) -> tuple[Array, Array]:
        """The same, to index a matrix with."""
        xs = np.array(self.xs)
        runs = [xs[start:stop] for start, stop in self.runs]
        return np.concatenate(runs), np.repeat(self.ys, list(map(len, runs)))

    @property
    def levels(self) -> int:
        """Those of the ys, or of the xs if there is one y."""
        return len(self.ys) if len(self.ys) > 1 else len(self.xs)

    def part(self, start: int, stop: int) -> "Pairs":
        """Those on a run of the `levels`."""
        if len(self.ys) == 1:
            return Pairs(self.xs[start:stop], self.ys, ((0, stop - start),))
        return Pairs.of(self.xs, ((y, *run) for y, run in zip(self.ys[start:stop], self.runs[start:stop]))) or self

    def parts(self, count: int) -> list["Pairs"]:
        """Cut into at most this many runs of levels."""
        pieces = np.array_split(np.arange(self.levels), min(count, self.levels))
        return [self.part(int(piece[0]), int(piece[-1]) + 1) for piece in pieces]

    def moved(self, places: Mapping[int, int]) -> "Pairs | None":
        """Those whose entities still have a place, in terms of the new places."""
        kept_before = np.cumsum([0, *(x in places for x in self.xs)]).tolist()
        runs = [(places[y], kept_before[a], kept_before[b]) for y, (a, b) in zip(self.ys, self.runs) if y in places]
        return Pairs.of([places[x] for x in self.xs if x in places], runs)
