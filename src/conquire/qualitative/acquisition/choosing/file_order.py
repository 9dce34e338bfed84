"""Whether the tasks stand in their file in the order of the work, so that neighbours are likely to be linked."""

import math
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from conquire.core.names import folded
from conquire.qualitative import numbering
from conquire.qualitative.acquisition.choosing import parameters
from conquire.qualitative.acquisition.choosing.logic import Logic
from conquire.qualitative.acquisition.choosing.testimony import Testimony

SURELY_SORTED = 8
"""So many different first words are not in alphabetical order by chance."""


def is_alphabetical(names: Sequence[str]) -> bool:
    """Names that are sorted by a number, such as "010 Dig" or "Task 010", are not."""
    first_words = {word for name in names for word in numbering.words(name)[:1] if not numbering.is_numeral(word)}
    steps = [first <= second for first, second in pairwise(map(folded, names))]
    return len(first_words) >= min(SURELY_SORTED, len(names)) > 4 and bool(np.mean(steps) > 0.9)


def matters(logic: Logic, testimony: Testimony, is_sorted: bool) -> bool:
    """In any other order, neighbours are seldom tied, or else as often one way as the other."""
    if not logic.problem.calculus.order:
        return False
    seen = np.diagonal(testimony.looks, 1) > 0
    forward, backward = (int(np.count_nonzero(np.diagonal(logic.before, way) & seen)) for way in (1, -1))
    tied, untied = forward + backward, int(seen.sum()) - forward - backward
    by_number = _evidence(tied, untied, parameters.NEIGHBOURS_TIED, parameters.STRANGERS_TIED)
    by_direction = _evidence(min(forward, backward), max(forward, backward), parameters.AGAINST_THE_ORDER, 0.5)
    return min(by_number, by_direction) + (-1 if is_sorted else 1) * parameters.IN_ORDER > 0


def _evidence(hits: int, misses: int, chance: float, otherwise: float) -> float:
    """The logarithm of how much likelier these are with the one chance of a hit than with the other."""
    return hits * math.log(chance / otherwise) + misses * math.log((1 - chance) / (1 - otherwise))
