"""The QuAcq family. They differ in the examples that they pose and in how much they learn from a no."""

from collections.abc import Callable

import numpy as np

from conquire.compiled import Array
from conquire.core.acquisition import Learner
from conquire.finite.acquisition.knowledge import FiniteKnowledge
from conquire.finite.acquisition.version_space import LEARNED
from conquire.finite.learners.parts import Step, ask, find_constraints, find_scope, suspects, violating_example

Explain = Callable[[FiniteKnowledge, Array, Array], Step[object]]
"""Learns from a rejected example."""
QUASI_CLIQUE_DENSITY = 0.8


def acquire(knowledge: FiniteKnowledge, explain: Explain, complete: bool, variables: Array | None = None) -> Learner:
    """The main loop of QuAcq (Bessiere et al. 2013)."""
    variables = np.arange(len(knowledge.problem.variables)) if variables is None else variables
    while not knowledge.collapsed and (found := violating_example(knowledge, variables, complete)):
        if (yield from ask(knowledge, *found)) is False:
            yield from explain(knowledge, *found)
    return None


def one_constraint(knowledge: FiniteKnowledge, example: Array, variables: Array) -> Step[Array]:
    scope = yield from find_scope(knowledge, example, variables[:0], variables)
    return (yield from find_constraints(knowledge, example, scope))


def all_scopes(knowledge: FiniteKnowledge, example: Array, variables: Array) -> Step[None]:
    """MultiAcq (Arcangioli et al. 2016): every minimal rejected part of the example.

    The search is exponential, so as in the paper it stops at the cutoff once it has found one.
    """
    scopes: list[frozenset[int]] = []
    visited: dict[frozenset[int], bool] = {}

    def search(part: frozenset[int]) -> Step[bool]:
        """Whether the part holds a rejected scope."""
        if part not in visited:
            inside = [scope for scope in scopes if scope <= part]
            ordered = np.array(sorted(part), int)
            visited[part] = bool(inside) or (yield from ask(knowledge, example, ordered)) is False
            if visited[part] and part not in inside and not (scopes and knowledge.out_of_time()):
                smaller = False
                # Any other scope misses a variable of a known one, so only those need to be dropped.
                for variable in sorted(part):
                    known = next((scope for scope in scopes if scope <= part), part)
                    if variable in known or not smaller:
                        smaller |= yield from search(part - {variable})
                if not smaller:
                    scopes.append(part)
        return visited[part]

    yield from search(frozenset(variables.tolist()))
    for scope in scopes:
        yield from find_constraints(knowledge, example, np.array(sorted(scope)))


def several_constraints(knowledge: FiniteKnowledge, example: Array, variables: Array) -> Step[None]:
    """MQuAcq-2 (Tsouros et al. 2019): set each learned scope aside and go on, completing quasi-cliques."""
    while not knowledge.collapsed and len(learned := (yield from one_constraint(knowledge, example, variables))):
        scope = knowledge.constraints.scope(learned[0])
        for c in _in_quasi_clique(knowledge, scope, suspects(knowledge, example, variables)):
            other = knowledge.constraints.scope(c)
            if knowledge.space.open[c] and (yield from ask(knowledge, example, other)) is False:
                yield from find_constraints(knowledge, example, other)
                scope = np.union1d(scope, other)
        variables = np.setdiff1d(variables, scope)
        if (yield from ask(knowledge, example, variables)) is not False:
            return


def growacq(knowledge: FiniteKnowledge) -> Learner:
    """GrowAcq (Tsouros et al. 2023): MQuAcq-2 on one more variable at a time."""
    for count in range(1, len(knowledge.problem.variables) + 1):
        yield from acquire(knowledge, several_constraints, False, np.arange(count))
    return None


def adjacency(knowledge: FiniteKnowledge, ids: Array) -> Array:
    """The graph of the binary constraints among these."""
    constraints = knowledge.constraints
    pairs = constraints.members_of(ids[constraints.arities[ids] == 2]).reshape(-1, 2)
    adjacent = np.zeros((len(constraints.bounds),) * 2, bool)
    adjacent[pairs[:, 0], pairs[:, 1]] = adjacent[pairs[:, 1], pairs[:, 0]] = True
    return adjacent


def quasi_clique(adjacent: Array, seed: Array) -> list[int]:
    """Grown greedily for as long as it stays dense."""
    members = seed.tolist()
    while True:
        links = adjacent[members].sum(axis=0)
        links[members] = -1
        size = len(members) + 1
        edges = adjacent[np.ix_(members, members)].sum() // 2 + links.max()
        if links.max() <= 0 or edges < int(QUASI_CLIQUE_DENSITY * size * (size - 1) / 2):
            return members
        members.append(int(links.argmax()))


def _in_quasi_clique(knowledge: FiniteKnowledge, scope: Array, candidates: Array) -> list[int]:
    adjacent = adjacency(knowledge, np.flatnonzero(knowledge.space.status == LEARNED))
    return np.intersect1d(candidates, knowledge.constraints.within(np.array(quasi_clique(adjacent, scope)))).tolist()
