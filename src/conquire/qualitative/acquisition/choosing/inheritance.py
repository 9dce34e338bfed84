"""A new level is taken to have no direct rule where all the earlier ones have none. Its rules are asked."""

import numpy as np

from conquire.compiled import Array
from conquire.qualitative.acquisition.choosing.logic import Logic


def inherited(logic: Logic, answered: Array, established: Array) -> Array:
    """The pairs of newcomers that need no answer, given those that have been answered among the established."""
    repeats = logic.problem.repeats
    cells, old = repeats.cells, np.outer(established, established)
    np.fill_diagonal(old, False)

    def count(pairs: Array) -> Array:
        return repeats.counts(pairs & old)

    is_free = (count(old) > 1) & (count(~logic.implied) > 0) & (count(logic.linked | ~(answered | logic.implied)) == 0)
    is_free[-1] = False
    pairs = is_free[cells] & ~old & repeats.in_series
    return pairs | pairs.T
