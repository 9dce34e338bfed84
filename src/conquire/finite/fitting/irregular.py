"""Plain constraints that follow none of the catalogue's patterns, but hold too often to be chance."""

import math
import time
from contextlib import suppress

import numpy as np

from conquire.compiled import Array
from conquire.errors import InputError
from conquire.finite.bias import Bias, Block
from conquire.finite.fitting.conacq import with_candidates
from conquire.finite.fitting.matching import SAMPLES, WELL_SUPPORTED, WORTH_MENTION, Instance, surprise
from conquire.finite.language.families import Families
from conquire.finite.language.relation import Scoped
from conquire.finite.model import FiniteModel

SCOPE_LIMIT = 50_000


def significant(problem: FiniteModel, instance: Instance, deadline: float) -> list[Scoped]:
    """Constraints of the problem's language that the rules taken leave unexplained, and the examples show."""
    with suppress(InputError):  # Too many candidates
        bias = Bias(problem.variables.bounds, problem.language, problem.bias)
        bias.ids_of(problem.scoped)
        alive = np.flatnonzero(bias.constraints.violation_counts(instance.examples.solutions, stop_after=1) == 0)
        rates = bias.constraints.violation_counts(instance.random, alive) / (len(instance.random) + 1)
        cautious = np.maximum(0, rates - 2 * np.sqrt(rates * (1 - rates) / len(instance.random)))
        chosen = np.zeros(len(bias.constraints), bool)
        chosen[alive] = -len(instance.solutions) * np.log2(1 - cautious) > math.log2(bias.size + 1) + WORTH_MENTION
        for block in bias.blocks:
            if block.scopes.shape[1] <= 2 and len(block.scopes) <= SCOPE_LIMIT:
                _add_families(bias, block, alive[rates > 0], alive, instance, chosen, deadline)
        return with_candidates(problem, bias, chosen).scoped[len(problem.scoped) :]
    return []


def _add_families(
    bias: Bias, block: Block, telling: Array, alive: Array, instance: Instance, chosen: Array, deadline: float
) -> None:
    """Mark in `chosen` the families of candidates that stand out together, though no member does alone."""
    families, whole = Families(instance.variables, block.scopes), []
    for ids in block.ids.T:
        spoiled = np.bincount(families.cell_of, ~np.isin(ids, alive)) > 0
        intact = np.flatnonzero(~families.cells[:, spoiled].any(axis=1))
        whole += [(families.families[k].cost / math.log(2), ids[families.scopes(k)]) for k in intact.tolist()]

    def evidence(cost: float, ids: Array) -> float:
        ids = ids[np.isin(ids, telling) & ~np.isin(bias.scope_numbers[ids], bias.scope_numbers[chosen[: bias.size]])]
        passed = bias.constraints.violations(instance.random[:SAMPLES], ids).sum(axis=0) == 0
        return len(instance.solutions) * surprise(passed) - cost

    while whole and time.monotonic() < deadline:
        weighed = sorted(((evidence(*family), family) for family in whole), key=lambda entry: -entry[0])
        whole = [family for bits, family in weighed if bits > WELL_SUPPORTED]
        if whole:
            chosen[whole.pop(0)[1]] = True
