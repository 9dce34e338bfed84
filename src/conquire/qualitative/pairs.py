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

    def parts(self, count: int) -> list["Pairs"]:
        """Cut into at most this many runs of levels."""
        if len(self.ys) > 1:
            pieces = np.array_split(np.column_stack([self.ys, self.runs]), count)
            found = [Pairs.of(self.xs, map(tuple, piece.tolist())) for piece in pieces]
        else:
            pieces = np.array_split(np.array(self.xs), count)
            found = [Pairs.of(piece.tolist(), [(self.ys[0], 0, len(piece))]) for piece in pieces]
        return [part for part in found if part]

    def moved(self, places: Mapping[int, int]) -> "Pairs | None":
        """Those whose entities still have a place, in terms of the new places."""
        kept_before = np.cumsum([0, *(x in places for x in self.xs)]).tolist()
        runs = [(places[y], kept_before[a], kept_before[b]) for y, (a, b) in zip(self.ys, self.runs) if y in places]
        return Pairs.of([places[x] for x in self.xs if x in places], runs)
