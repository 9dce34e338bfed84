"""Finding an assignment, or proving that there is none."""

import time
from collections.abc import Sequence
from functools import cache

import numpy as np

from conquire.compiled import Array
from conquire.finite.engine import backtracking, portable
from conquire.finite.engine.constraints import Constraints
from conquire.finite.engine.machine import LANES
from conquire.finite.engine.packing import pack
from conquire.finite.language.relation import relation
from conquire.finite.variables import random_values

WORK_LIMIT = 6_000_000
"""For forward checking: about a tenth of a second."""
NONE = np.empty(0, np.int64)


class ForwardChecker:
    """A search over the `used` variables that can be run many times. Their domains must be below LANES."""

    def __init__(self, constraints: Constraints, hold: Array, broken: Array, used: Array) -> None:
        held = constraints.subset(hold)
        if any(held.relations[kind].is_global for kind in np.unique(held.kinds)):
            held = Constraints.of(held.bounds, (piece for c in range(len(held)) for piece in portable.pieces(held[c])))
        both = held + constraints.subset(broken)
        self.constraints = Constraints(both.bounds[used], both.relations, both.kinds, used.searchsorted(both.members))
        self.wanted = np.arange(len(both)) < len(held)
        self._groups: Array | None = None

    def run(self, values: Array, work_limit: int, seed: int) -> int:
        """`values` holds those to try first, and then the solution."""
        machine, bounds = self.constraints.machine, self.constraints.bounds
        if self._groups is None:  # Most searches end before it pays to look for groups.
            outcome = backtracking.backtrack(
                machine, bounds, self.wanted, NONE.reshape(0, 1), values, work_limit // 20, seed
            )
            if outcome != backtracking.GAVE_UP:
                return outcome
            self._groups = self._permutations()
        return backtracking.backtrack(machine, bounds, self.wanted, self._groups, values, work_limit, seed)

    def _permutations(self) -> Array:
        """All-different groups with no more values than variables, as rows padded with -1."""
        constraints = self.constraints
        differ = (
            np.array([relation.is_disequality for relation in constraints.relations])[constraints.kinds] & self.wanted
        )
        groups = portable.cliques(constraints.members_of(np.flatnonzero(differ)).reshape(-1, 2).tolist())
        groups = [group for group in groups if np.ptp(constraints.bounds[list(group)]) < len(group)]
        width = max(map(len, groups), default=1)
        return np.array([(*group, *[-1] * (width - len(group))) for group in groups], np.int64).reshape(-1, width)


@cache
def load_kernels() -> None:
    """Compile or load the kernels now, so that no clock counts that."""
    constraints, first = Constraints.of(np.array([[0, 1]] * 2), [(relation("a != b"), (0, 1))]), np.zeros(1, np.int64)
    constraints.within(first), constraints.violations(constraints.bounds), find(constraints, first, 0)
    pack(constraints.machine, constraints.bounds, np.ones(1, np.float32), np.ones(1, np.float32), first, 0.0, 1.0, 0)


def find(
    constraints: Constraints,
    hold: Array,
    deadline: float,
    *,
    break_some: Array = NONE,
    clauses: Sequence[Array] = (),
    hint: Array | None = None,
    seed: int = 0,
    fewest: bool = False,
    quick: bool = False,
) -> Array | None:
    """Values of all variables that satisfy `hold` and some of each clause, and break some of `break_some`.

    With `fewest`, as few of those as time permits. Raises TimeoutError at the deadline or, if `quick`,
    when forward checking gives up.
    """
    bounds = constraints.bounds
    values = random_values(bounds, np.random.default_rng(seed)) if hint is None else hint.astype(np.int64)
    ids = np.concatenate([hold, break_some]).astype(np.int64)
    used = np.unique(constraints.members_of(ids))
    if not len(ids) and not clauses:
        return values
    if len(break_some) <= 1 and not clauses and np.ptp(bounds[used], axis=1).max() < LANES:
        found = values[used]
        outcome = ForwardChecker(constraints, hold, break_some, used).run(found, WORK_LIMIT, seed)
        if outcome != backtracking.GAVE_UP:
            values[used] = found
            return values if outcome == backtracking.FOUND else None
    if quick or time.monotonic() >= deadline:
        raise TimeoutError
    from conquire.finite.engine.cpsat import solve

    return solve(constraints, hold, break_some, clauses, fewest, values, deadline, seed)
