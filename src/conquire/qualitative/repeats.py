"""Entities that are the same thing on each level, in each zone or in each phase, and how to speak of them.

This only decides which pairs share a line of a screen. Whether they share a rule is for the answer to say.
"""

from collections.abc import Iterator, Sequence
from enum import IntEnum
from functools import cached_property
from itertools import product

import numpy as np

from conquire.compiled import Array
from conquire.core.names import quoted
from conquire.qualitative.kinds import Kind, find_kinds
from conquire.qualitative.pairs import Pairs
from conquire.qualitative.rules import Rule


class Step(IntEnum):
    """Which repeats of x go with each repeat of y."""

    EVERY = 0
    """All of them: the two are not of one series."""
    SAME = 1
    PREVIOUS = 2
    EARLIER = 3
    """Those before the previous one."""


class Repeats:
    """`stems` are the names less what was added to tell namesakes apart."""

    def __init__(self, names: Sequence[str], phases: Sequence[tuple[str, ...]], stems: Sequence[str] = ()) -> None:
        self.names = names
        self.series, self.level = np.full(len(names), -1), np.zeros(len(names), int)
        """For each entity, the number of its series or -1, and its place there."""
        series, others = find_kinds(stems or names, phases)
        for number, kinds in enumerate(series):
            level = {place: k for k, place in enumerate(sorted({place for kind in kinds for place in kind.places}))}
            for kind in kinds:
                self.series[kind.members], self.level[kind.members] = number, [level[place] for place in kind.places]
        repeated = [*others, *(kind for kinds in series for kind in kinds)]
        singles = set(range(len(names))).difference(*(kind.members for kind in repeated))
        self.kinds = sorted([*repeated, *(Kind([k], names[k]) for k in singles)], key=lambda kind: min(kind.members))
        self.kind_of = np.empty(len(names), int)
        for number, kind in enumerate(self.kinds):
            self.kind_of[kind.members] = number

    def __bool__(self) -> bool:
        return len(self.kinds) < len(self.names)

    def step(self, x: int, y: int) -> Step | None:
        """None if the pair has no repeats in this direction: x is on a later level, or only a lookalike of y."""
        if self.series[x] < 0 or self.series[x] != self.series[y]:
            return None if self.kind_of[x] == self.kind_of[y] else Step.EVERY
        rise = self.level.item(y) - self.level.item(x)
        return None if rise < 0 else Step(min(rise + Step.SAME, Step.EARLIER))

    def like(self, x: int, y: int) -> Pairs:
        """All the repeats of a pair."""
        xs, ys, step = self.kinds[self.kind_of[x]].members, self.kinds[self.kind_of[y]].members, self.step(x, y)
        if step is None:
            return Pairs.single(x, y)
        if step is Step.EVERY:
            return Pairs(tuple(xs), tuple(ys), ((0, len(xs)),) * len(ys))
        highest = self.level[ys] - (step - Step.SAME)
        starts = np.searchsorted(self.level[xs], np.zeros_like(highest) if step is Step.EARLIER else highest)
        stops = np.searchsorted(self.level[xs], highest, "right")
        return Pairs.of(xs, zip(ys, starts.tolist(), stops.tolist())) or Pairs.single(x, y)

    def gathered(self, rules: Sequence[Rule]) -> Iterator[tuple[Pairs, Rule]]:
        """The rules with their pairs. One that holds all through a series, or on a run of levels, comes once."""
        stated, done = set(rules), set[Rule]()
        for rule in rules:
            if rule not in done:
                pairs = self._run_with(rule, stated) if self.in_series[rule[:2]] else Pairs.single(rule.i, rule.j)
                done.update(rule._replace(i=i, j=j) for i, j in pairs.listed())
                yield pairs, rule

    def _run_with(self, rule: Rule, stated: set[Rule]) -> Pairs:
        """The neighbouring levels on which the same rule is stated."""
        pairs = self.like(rule.i, rule.j)

        def holds(level: int) -> bool:
            own = pairs.part(level, level + 1).listed() if 0 <= level < pairs.levels else None
            return own is not None and all(rule._replace(i=i, j=j) in stated for i, j in own)

        first = last = pairs.ys.index(rule.j) if len(pairs.ys) > 1 else pairs.xs.index(rule.i)
        if not holds(first):
            return Pairs.single(rule.i, rule.j)
        while holds(first - 1):
            first -= 1
        while holds(last + 1):
            last += 1
        return pairs.part(first, last + 1)

    # All pairs at once

    @cached_property
    def in_series(self) -> Array:
        """The pairs whose repeats are expected to share their rules. Mere lookalikes at best share having none."""
        is_member, is_single = self.series >= 0, np.bincount(self.kind_of)[self.kind_of] == 1
        return np.outer(is_member, is_member | is_single) | np.outer(is_single, is_member)

    @cached_property
    def columns(self) -> list[tuple[int, Step]]:
        """Each kind with each step that it can have as x. The first are the kinds themselves."""
        in_series = [number for number, kind in enumerate(self.kinds) if self.series[kind.members[0]] >= 0]
        return [(number, Step.EVERY) for number in range(len(self.kinds))] + list(product(in_series, list(Step)[1:]))

    @property
    def cell_count(self) -> int:
        return len(self.kinds) * len(self.columns)

    @cached_property
    def cells(self) -> Array:
        """A number that x and y share with their repeats: y's kind times the `columns`, plus x's column.

        Where they have no `step`, it is `cell_count`.
        """
        width, kind_of = len(self.columns), self.kind_of.astype(np.int32)
        column_of = np.zeros((len(self.kinds), len(Step)), np.int32)
        column_of[tuple(np.array(self.columns).T)] = range(width)
        cells = np.add.outer(kind_of, kind_of * width)
        cells[kind_of[:, None] == kind_of] = self.cell_count
        for series in range(self.series.max() + 1):
            own = np.flatnonzero(self.series == series)
            rise, kind = self.level[own] - self.level[own, None], kind_of[own]
            columns = column_of[kind[:, None], np.clip(rise + Step.SAME, 0, Step.EARLIER)]
            cells[np.ix_(own, own)] = np.where(rise < 0, self.cell_count, kind * width + columns)
        return cells

    def counts(self, pairs: Array | tuple[Array, ...]) -> Array:
        """For each of the `cells`, how many of these pairs it has. The last is for those that have no repeats."""
        return np.bincount(self.cells[pairs], minlength=self.cell_count + 1)

    # Words

    def sides(self, pairs: Pairs) -> tuple[str, str]:
        """What a screen calls the xs and the ys, such as "Drywall, same level" and "Paint, each level"."""
        x, y = self._described(pairs)
        return ", ".join(filter(None, x)), ", ".join(filter(None, y))

    def row_title(self, kind: int) -> str:
        """What a grid calls all the repeats of a kind."""
        return ", ".join(filter(None, self._some(self.kinds[kind].members, "each", are_all=True)))

    def column_title(self, column: int) -> str:
        """The same for one of the `columns`."""
        kind, step = self.kinds[self.columns[column][0]], self.columns[column][1]
        name = (kind.stem, _which(kind, step)) if step else self._some(kind.members, "every", are_all=True)
        return ", ".join(filter(None, name))

    def in_a_sentence(self, pairs: Pairs) -> tuple[str, str, str]:
        """How a sentence about the pairs begins, and what it calls the xs and the ys."""
        (x, which_x), (y, which_y) = self._described(pairs)
        scope = f"For {which_y}, " if which_y else ""
        return scope, quoted(x) + f" ({which_x})" * (bool(which_x) and not self._is_level(pairs)), quoted(y)

    def _is_level(self, pairs: Pairs) -> bool:
        return len(pairs.ys) > 1 and self.step(*pairs.first) is Step.SAME

    def _described(self, pairs: Pairs) -> tuple[tuple[str, str], tuple[str, str]]:
        """Of each side, a name and which of its repeats are meant."""
        x, y = pairs.first
        ys = self._some(pairs.ys, "each", len(pairs.ys) > 1 and self.like(x, y).ys == pairs.ys)
        if all(run == (0, len(pairs.xs)) for run in pairs.runs):
            return self._some(pairs.xs, "every", False), ys
        kind, step = self.kinds[self.kind_of[x]], self.step(x, y)
        if not step:  # An edit has changed the kinds.
            return (self._spelt_out(pairs.xs), "in turn"), ys
        return (kind.stem, _which(kind, step)), ys

    def _some(self, members: Sequence[int], word: str, are_all: bool) -> tuple[str, str]:
        kind = self.kinds[self.kind_of[members[0]]]
        if len(members) == 1 or not set(members) <= set(kind.members):
            return self._spelt_out(members), ""
        tags = [kind.tags[kind.members.index(member)] for member in members]
        if not kind.unit:
            return kind.with_tags(tags), ""
        span = "" if are_all or len(members) == len(kind.members) else f" from {tags[0]} to {tags[-1]}"
        return kind.stem, f"{word} {kind.unit}{span}"

    def _spelt_out(self, members: Sequence[int]) -> str:
        return " / ".join(self.names[k] for k in members)


def _which(kind: Kind, step: Step) -> str:
    near = {Step.SAME: f"same {kind.unit}", Step.PREVIOUS: f"previous {kind.unit}"}
    return near.get(step, f"{kind.unit}s before the previous")
