"""What examples do to a version space, and which of them the oracle should see."""

from collections.abc import Iterator

import numpy as np

from conquire.compiled import Array
from conquire.core.conflicts import minimal_subset
from conquire.finite.acquisition.version_space import LEARNED, REJECTED, VersionSpace
from conquire.finite.examples import NON_SOLUTION, SOLUTION, Examples

CLAUSE_LIMIT, CHUNK = 2_000, 2_048
ODD = 2
"""A solution is odd if it breaks a candidate that at most this many break."""


def doubtful(space: VersionSpace, examples: Examples, unvouched: Array, blamed: Array) -> Iterator[Array]:
    """The examples whose labels, if wrong, would account for most.

    `unvouched` is the mask of the candidates that only solutions among them reject, and is read afresh at each step.
    `blamed` is that of the candidates which the oracle may have meant by a no.
    """
    constraints, solutions = space.bias.constraints, examples.solutions
    if space.contradictory:  # A non-solution is unexplained once all that it breaks is rejected.
        alive = np.flatnonzero(space.status != REJECTED)
        for chunk in np.array_split(examples.non_solutions, len(examples.non_solutions) // CHUNK + 1):
            yield from chunk[~constraints.violations(chunk, alive).any(axis=0)]
    ids = np.flatnonzero(unvouched)
    counts = constraints.violation_counts(solutions, ids, stop_after=ODD + 1)
    wanted = (counts <= ODD) | (blamed[ids] & space.contradictory)
    for c in ids[wanted][np.lexsort((counts[wanted], ~blamed[ids[wanted]]))].tolist():
        if unvouched[c]:
            yield solutions[constraints.violations(solutions, np.array([c])).argmax()]


def absorb_examples(space: VersionSpace, examples: Examples) -> list[int]:
    """Conacq.1 (Bessiere et al. 2005). Returns the rows of examples that clash, if some do."""
    constraints, solutions = space.bias.constraints, examples.solutions
    broken = np.flatnonzero(constraints.violation_counts(solutions, stop_after=1))
    positive_rows = np.flatnonzero(examples.labels == SOLUTION)
    if len(known := broken[space.status[broken] == LEARNED]):
        return [int(positive_rows[constraints.violations(solutions, known[:1]).argmax()])]
    space.reject(broken)
    alive, rows = np.flatnonzero(space.status != REJECTED), np.flatnonzero(examples.labels == NON_SOLUTION)
    clauses: list[Array] = []
    for chunk in np.array_split(rows, len(rows) * (1 + len(alive) // 20_000) // CHUNK + 1):
        table = constraints.violations(examples.values[chunk], alive)
        sizes = table.sum(axis=0)
        if (sizes == 0).any():
            row = int(chunk[sizes.argmin()])
            return [row, *_solutions_against(space, examples, row)]
        space.learn(alive[table[:, sizes == 1].any(axis=1)])
        # The shortest clauses say most. Leaving others out only makes fewer constraints certain.
        unexplained = np.flatnonzero(~table[space.status[alive] == LEARNED].any(axis=0))
        clauses += [alive[table[:, k]] for k in unexplained[np.argsort(sizes[unexplained])][:CLAUSE_LIMIT]]
        clauses = sorted(clauses, key=len)[:CLAUSE_LIMIT]
    for clause in clauses:
        if not (space.status[clause] == LEARNED).any() and len(space.members) < 50 * CLAUSE_LIMIT:
            space.add_clause(clause)
    return []


def _solutions_against(space: VersionSpace, examples: Examples, row: int) -> list[int]:
    """A minimal set of solutions that break every candidate that this non-solution breaks."""
    constraints, rows = space.bias.constraints, np.flatnonzero(examples.labels == SOLUTION)
    suspects = np.flatnonzero(constraints.violation_counts(examples.values[[row]]))
    rows = rows[np.argsort((examples.values[rows] != examples.values[row]).sum(axis=1), kind="stable")]
    return minimal_subset(
        rows.tolist(), lambda some: bool(constraints.violation_counts(examples.values[some], suspects, 1).all())
    )
