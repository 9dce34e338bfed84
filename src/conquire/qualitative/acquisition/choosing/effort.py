"""What screens cost a person, by the prices in `parameters.py`."""

from collections.abc import Sequence

import numpy as np

from conquire.compiled import Array
from conquire.qualitative import numbering
from conquire.qualitative.acquisition.choosing.forecast import Odds
from conquire.qualitative.acquisition.choosing.logic import Logic
from conquire.qualitative.acquisition.choosing.parameters import CLICK, LINE, SCREEN, TYPED_RULE, WORD
from conquire.qualitative.acquisition.choosing.testimony import Claim
from conquire.qualitative.precedence import Precedence
from conquire.qualitative.screens import NAME_LIMIT, Choose

CELLS_A_GRID = 28
"""On average, since the last ones are sparse."""
DRAWS, DRAWN_PAIRS = 5, 200_000
"""The most plans that are imagined for one estimate, and the most pairs in them all."""


def reading(text: str) -> float:
    return WORD * len(numbering.words(text))


def seconds(screen: Choose) -> float:
    """To read it, without any clicks."""
    return SCREEN + reading(screen.text) + sum(LINE + reading(line.text) for line in screen.placed)


def seconds_left(logic: Logic, odds: Odds, open_pairs: Array, unread: Sequence[Claim]) -> float:
    """Imagines the missing rules, since the pairs that those will put in order need never be shown."""
    problem, rng = logic.problem, np.random.default_rng(0)
    name = float(np.mean([reading(kind.stem) for kind in problem.repeats.kinds]))
    per_cell, per_check = LINE + (SCREEN + NAME_LIMIT * name) / CELLS_A_GRID, LINE + 1.5 * name
    checks = len({claim.tie for claim in unread}) * per_check
    if not open_pairs.any():
        return checks
    rank = logic.before.sum(axis=0) * len(open_pairs) + np.arange(len(open_pairs))
    costs = []
    for _ in range(np.clip(DRAWN_PAIRS // open_pairs.size, 1, DRAWS)):
        drawn = open_pairs & (rng.random(open_pairs.shape, np.float32) < odds.missing)
        pairs = (sorted(pair, key=rank.item) for pair in np.argwhere(drawn).tolist())
        links = [(x, y, problem.calculus.order) for x, y in pairs]
        before = Precedence(problem.calculus, len(drawn), [*logic.cells, *links], logic.instants).before
        cells, rules = _lines(logic, open_pairs & ~before & ~before.T) / 2, _lines(logic, drawn)
        costs.append(cells * per_cell + rules * (CLICK + TYPED_RULE / 2 + per_check))
    return checks + float(np.mean(costs))


def _lines(logic: Logic, pairs: Array) -> int:
    """Repeats share a line."""
    repeats = logic.problem.repeats
    return int(np.count_nonzero(np.bincount(repeats.cells[pairs])) if repeats else pairs.sum())
