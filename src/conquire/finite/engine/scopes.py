"""Exact reasoning within one scope.

Assignments of a scope that break the same constraints are interchangeable, and few: comparisons on a
pair have three. These *patterns* are worked out once for all scopes that look alike.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from conquire.compiled import Array
from conquire.finite.engine import search
from conquire.finite.engine.constraints import Constraints
from conquire.finite.language.relation import Scoped

ENUMERATION_LIMIT, SAMPLES = 300_000, 40_000
CHECK_LIMIT = 30 * ENUMERATION_LIMIT
"""The most assignments times constraints that are tabulated for one scope."""


@dataclass
class Patterns:
    constraints: Constraints
    """Those within the scope, over its positions."""
    values: Array
    broken: Array
    """`broken[pattern, constraint]`."""
    complete: bool
    """If not, they come from a sample, and the solver has the last word."""
    proofs: set[tuple[bytes, ...]] = field(default_factory=set)

    def allowed(self, hold: Array, clauses: Sequence[Array] = ()) -> Array:
        """Which patterns break none of `hold` (a mask), and not all of any clause."""
        allowed = self.broken[:, hold].sum(axis=1) == 0
        for clause in clauses:
            allowed &= ~self.broken[:, clause].all(axis=1)
        return allowed

    def implied(self, hold: Array, clauses: Sequence[Array], among: Array, deadline: float) -> Array:
        """Those of `among` (a mask) that follow from `hold` and the clauses. May raise TimeoutError."""
        while True:
            implied = among & ~self.broken[self.allowed(hold, clauses)].any(axis=0)
            key = (hold.tobytes(), implied.tobytes(), *(clause.tobytes() for clause in clauses))
            if self.complete or not implied.any() or key in self.proofs:
                return implied
            found = search.find(
                self.constraints, np.flatnonzero(hold), deadline, break_some=np.flatnonzero(implied), clauses=clauses
            )
            if found is None:
                self.proofs.add(key)
            else:
                self.values = np.vstack([self.values, found])
                self.broken = np.vstack([self.broken, self.constraints.violations(found[None]).T])


@dataclass(frozen=True)
class Scope:
    variables: Array
    ids: Array
    """The constraints within it, ascending; `patterns` numbers them by their place here."""
    own: Array
    """Which of them are on all its variables."""
    patterns: Patterns


class Scopes:
    def __init__(self) -> None:
        self._patterns: dict[tuple[bytes, ...], Patterns] = {}

    def around(self, constraints: Constraints, c: int) -> Scope:
        variables = np.sort(constraints.scope(c))
        ids = constraints.within(variables)
        kinds, members, bounds = (
            constraints.kinds[ids],
            variables.searchsorted(constraints.members_of(ids)),
            constraints.bounds[variables],
        )
        key = kinds.tobytes(), members.tobytes(), bounds.tobytes()
        if key not in self._patterns:
            self._patterns[key] = _patterns_of(Constraints(bounds, constraints.relations, kinds, members))
        return Scope(variables, ids, constraints.arities[ids] == len(variables), self._patterns[key])


class LocalConsequences:
    """The constraints that follow from the stated ones on their own variables. Ask with `in`."""

    def __init__(self, compiled: Constraints, stated: Sequence[Scoped]) -> None:
        self._compiled, self.stated = compiled, set(stated)
        self._scopes: dict[tuple[object, ...], Scopes] = {}

    def __contains__(self, constraint: Scoped) -> bool:
        if constraint in self.stated:
            return True
        local = self._compiled.subset(self._compiled.within(np.array(constraint[1])))
        local = Constraints.of(local.bounds, [constraint, *(local[c] for c in range(len(local)))])
        scope = self._scopes.setdefault(tuple(local.relations), Scopes()).around(local, 0)
        return bool(scope.patterns.implied(scope.ids > 0, [], scope.ids == 0, math.inf).any())


def _patterns_of(constraints: Constraints) -> Patterns:
    lows, highs = constraints.bounds.T
    sizes = (highs - lows + 1).tolist()
    complete = math.prod(sizes) * len(constraints) <= CHECK_LIMIT and math.prod(sizes) <= ENUMERATION_LIMIT
    if complete:
        values = np.indices(sizes).reshape(len(sizes), -1).T + lows
    else:
        # Equalities and small gaps are rare at random, so most samples come from narrow windows.
        rng, count = np.random.default_rng(0), max(10, min(SAMPLES, CHECK_LIMIT // len(constraints)))
        widths = np.exp(rng.uniform(0.7, math.log(max(sizes)) + 0.7, (count, 1)))
        centres = np.where(
            rng.random((count, 1)) < 0.3,
            lows.max(),
            rng.integers(lows.min(), highs.max(), (count, 1), endpoint=True),
        )
        values = np.clip(centres + (widths * (rng.random((count, len(sizes))) - 0.3)).astype(int), lows, highs)
    broken = constraints.violations(values).T
    packed = np.ascontiguousarray(np.packbits(broken, axis=1))
    _, first = np.unique(packed.view(f"V{packed.shape[1]}").ravel(), return_index=True)
    return Patterns(constraints, values[first], broken[first], complete)
