"""How many rules are still missing, and how long it will take to be sure of that.

The sum of the forecast is too high early on, while most tasks are loose ends. So the rules are also counted by task:
from how many links each is known to have, and how much of a chance the others have had to come up. That count is too
low later on, when some of the known links are only consequences. The estimate lies between the two.
"""

import math
from typing import NamedTuple

import numpy as np

from conquire.compiled import Array
from conquire.qualitative.acquisition.choosing import parameters
from conquire.qualitative.acquisition.choosing.effort import reading
from conquire.qualitative.acquisition.choosing.forecast import Odds
from conquire.qualitative.acquisition.choosing.logic import Logic
from conquire.qualitative.acquisition.choosing.parameters import CLICK, LINE, SCREEN, TYPED_RULE
from conquire.qualitative.screens import NAME_LIMIT

FITTING_STEPS = 30
HUB = 4
"""A task with more links than this, such as the last one, says nothing more of the others."""
DRAWS, DRAWN_PAIRS = 8, 100_000
"""The most plans that are imagined for one estimate, and the most pairs in them all."""


class Lacking(NamedTuple):
    """For each task, of the links on one of its sides."""

    first: Array
    """The chance that it has one, where none is known."""
    further: Array
    """How many more it probably has."""

    @property
    def total(self) -> float:
        return float(self.first.sum() + self.further.sum())


def rules_missing(logic: Logic, odds: Odds) -> float:
    by_pair = float(odds.missing.sum())
    if not logic.problem.calculus.order:
        return by_pair
    by_task = (_lacking(logic, odds, 0).total + _lacking(logic, odds, 1).total) / 2
    return min(math.sqrt(by_pair * by_task), 2 * by_task)


def seconds_left(logic: Logic, odds: Odds, open_pairs: Array, unread: int) -> float:
    """Imagines the missing rules, since the pairs that those will put in order need never be shown."""
    problem, rng = logic.problem, np.random.default_rng(0)
    name = float(np.mean([reading(kind.stem) for kind in problem.repeats.kinds]))
    per_check, per_name = LINE + name, name + SCREEN / NAME_LIMIT
    if not open_pairs.any():
        return unread * per_check
    costs, sides = [], [_lacking(logic, odds, side) for side in (0, 1)]
    for _ in range(np.clip(DRAWN_PAIRS // open_pairs.size, 1, DRAWS)):
        links = _imagined(logic, odds.missing * open_pairs, sides, rng)
        cells = [*logic.cells, *((x, y, problem.calculus.order) for x, y in links)]
        before = problem.precedence(cells).before
        left = open_pairs & ~before & ~before.T
        lines, names = _lines(logic, left) / 2, len(np.unique(problem.repeats.kind_of[left.any(axis=0)]))
        lines /= 1 + min(len(links) / len(left), parameters.REAL_LINKS_ORDER_MORE)
        names_read = lines / parameters.CELLS_A_NAME + names
        found = len({problem.repeats.cells.item(link) for link in links}) if problem.repeats else len(links)
        costs.append(lines * LINE + names_read * per_name + found * (CLICK + TYPED_RULE / 2 + per_check))
    return unread * per_check + float(np.mean(costs)) + parameters.SECOND_LOOKS * len(problem.repeats.kinds)


def _lacking(logic: Logic, odds: Odds, side: int) -> Lacking:
    """`side` is 0 for successors, and 1 for predecessors.

    A task has none, or else one and a Poisson number more. Both figures are refitted to the plan.
    """
    size, weight = len(odds.prior), parameters.LOOSE_ENDS_WEIGHT
    known = np.bincount([rule[:2][side] for rule in logic.links], minlength=size)
    known = np.minimum(known, HUB)
    unseen = odds.unseen[side]
    loose, extra = parameters.LOOSE_ENDS, parameters.FURTHER_LINKS
    for _ in range(FITTING_STEPS):
        all_unseen = (1 - loose) * unseen * np.exp(-extra * (1 - unseen))
        has_any = np.where(known, 1, all_unseen / (all_unseen + loose))
        first = np.where(known, 0, has_any)
        further = has_any * extra * unseen + np.where(known, extra * unseen / (extra * unseen + known + 1e-12), 0)
        loose = ((1 - has_any).sum() + parameters.LOOSE_ENDS * weight) / (size + weight)
        beyond_one = (known + first + further - has_any).sum() + parameters.FURTHER_LINKS * parameters.FURTHER_WEIGHT
        extra = min(beyond_one / (has_any.sum() + parameters.FURTHER_WEIGHT), parameters.MOST_FURTHER_LINKS)
    return Lacking(first, further)


def _imagined(logic: Logic, missing: Array, sides: list[Lacking], rng: np.random.Generator) -> list[tuple[int, int]]:
    """Predecessors for the tasks that lack some, and then a successor for those that still lack one."""
    size = len(missing)
    counts = (rng.random(size) < sides[1].first) + rng.poisson(sides[1].further)
    ys = np.repeat(np.arange(size), counts)
    links = [(x, y) for x, y in zip(_drawn(missing.T[ys], rng), ys.tolist()) if x >= 0]
    loose = rng.random(size) < sides[0].first
    loose[[x for x, _ in links]] = False
    links += [(x, y) for x, y in zip(np.flatnonzero(loose).tolist(), _drawn(missing[loose], rng)) if y >= 0]
    rank = logic.before.sum(axis=0) * size + np.arange(size)  # Links in its direction make no loop.
    return list({(x, y) if rank[x] < rank[y] else (y, x) for x, y in links})


def _drawn(weights: Array, rng: np.random.Generator) -> list[int]:
    """A place in each row, or -1 if it has no weight."""
    sums = weights.cumsum(axis=1)
    places = (sums > sums[:, -1:] * rng.random((len(sums), 1))).argmax(axis=1)
    return list(np.where(sums[:, -1] > 0, places, -1).tolist())


def _lines(logic: Logic, pairs: Array) -> int:
    """Repeats share a line."""
    repeats = logic.problem.repeats
    return int(np.count_nonzero(repeats.counts(pairs)) if repeats else pairs.sum())
