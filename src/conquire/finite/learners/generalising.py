"""QuAcq with richer questions after each constraint that it learns."""

from collections.abc import Callable, Iterator
from itertools import product

import numpy as np

from conquire.compiled import Array
from conquire.core.acquisition import Learner
from conquire.core.names import listed
from conquire.finite.acquisition.knowledge import FiniteKnowledge
from conquire.finite.acquisition.version_space import LEARNED
from conquire.finite.language.relation import PLACEHOLDERS
from conquire.finite.learners import quacq
from conquire.finite.learners.parts import Step

Types = dict[str, frozenset[int]]
NO_LIMIT = 2
"""Consecutive noes after which a round of generalisations or recommendations ends."""


def with_follow_up(knowledge: FiniteKnowledge, follow_up: Callable[[FiniteKnowledge, int], Step[None]]) -> Learner:
    def explain(knowledge: FiniteKnowledge, example: Array, variables: Array) -> Step[None]:
        for c in (yield from quacq.one_constraint(knowledge, example, variables)).tolist():
            yield from follow_up(knowledge, c)

    return quacq.acquire(knowledge, explain, complete=True)


def genacq(knowledge: FiniteKnowledge, c: int) -> Step[None]:
    """GenAcq (Bessiere et al. 2014), on the declared types and the arrays with their slices."""
    vocabulary, types = knowledge.problem.variables, dict[str, frozenset[int]]()
    for name in {variable.type for variable in vocabulary} - {""}:
        types[f"type {name}"] = frozenset(k for k, variable in enumerate(vocabulary) if variable.type == name)
    for name, grid in vocabulary.arrays.items():
        types[name or "no array"] = frozenset(grid.ravel().tolist())
        for axis, dimension in enumerate(vocabulary.dimension_names(name) if grid.ndim > 1 else ()):
            types |= {
                f"{dimension} {k} of {name}": frozenset(part.ravel().tolist())
                for k, part in enumerate(np.moveaxis(grid, axis, 0))
            }
    return _generalise(knowledge, c, types)


def mine_and_ask(knowledge: FiniteKnowledge, c: int) -> Step[None]:
    """Mine&Ask (Daoudi et al. 2015): the type is a quasi-clique of the relation's learned constraints."""
    members = quacq.quasi_clique(_graph(knowledge, c), knowledge.constraints.scope(c))
    names = listed(knowledge.problem.variables.names[variable] for variable in sorted(members))
    return _generalise(knowledge, c, {f"the group {names}": frozenset(members)})


def predict_and_ask(knowledge: FiniteKnowledge, c: int) -> Step[None]:
    """Predict&Ask (Daoudi et al. 2016): recommend the missing link with the highest Adamic-Adar index."""
    constraints, refusals = knowledge.constraints, 0
    while refusals < NO_LIMIT and constraints.arities[c] == 2 and not knowledge.collapsed:
        adjacent = _graph(knowledge, c).astype(float)
        index = adjacent / np.log(np.maximum(2, adjacent.sum(axis=0))) @ adjacent
        candidates = np.flatnonzero((constraints.kinds == constraints.kinds[c]) & knowledge.space.open)
        scores = index[tuple(constraints.members_of(candidates).reshape(-1, 2).T)]
        if not scores.any():
            return
        question = knowledge.holds(candidates[[scores.argmax()]])
        refusals = 0 if question not in knowledge.unknown and (yield question) else refusals + 1


def _graph(knowledge: FiniteKnowledge, c: int) -> Array:
    kinds = knowledge.constraints.kinds
    return quacq.adjacency(knowledge, np.flatnonzero((kinds == kinds[c]) & (knowledge.space.status == LEARNED)))


def _generalise(knowledge: FiniteKnowledge, c: int, types: Types) -> Step[None]:
    refusals = 0
    for claim, ids in sorted(_generalisations(knowledge, c, types), key=lambda entry: len(entry[1])):
        space = knowledge.space
        if refusals < NO_LIMIT and not space.refutes(ids) and space.open[ids].any() and not knowledge.collapsed:
            question = knowledge.holds(ids, claim)
            refusals = 0 if question not in knowledge.unknown and (yield question) else refusals + 1


def _generalisations(knowledge: FiniteKnowledge, c: int, types: Types) -> Iterator[tuple[str, Array]]:
    """For each choice of a type for each place of c's scope, the candidates like c on those types."""
    constraints = knowledge.constraints
    relation, scope = constraints[c]
    alike = np.flatnonzero(constraints.kinds == constraints.kinds[c])
    scopes, letters = constraints.members_of(alike).reshape(len(alike), -1), PLACEHOLDERS[: len(scope)]
    for chosen in product(*([name for name, members in types.items() if variable in members] for variable in scope)):
        inside = np.logical_and.reduce(
            [np.isin(scopes[:, place], list(types[name])) for place, name in enumerate(chosen)]
        )
        where = listed(f"{letter} in {name}" for letter, name in zip(letters, chosen))
        order = f", listed in the order {', '.join(letters[k] for k in np.argsort(scope))}" * (len(scope) > 1)
        yield f"{relation.text} for all {where}{order}", alike[inside]
