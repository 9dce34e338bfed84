"""Calculi that users define: built from names, checked against the laws, and written back."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from conquire.core.names import index_of
from conquire.core.questions import Json
from conquire.errors import InputError, located
from conquire.qualitative.calculi import CALCULI
from conquire.qualitative.calculus import Calculus, members

RELATION_LIMIT = 256


def define(
    name: str,
    relations: Sequence[str],
    identity: str,
    converse: Mapping[str, str],
    composition: Mapping[str, Mapping[str, Iterable[str]]],
    phrases: Mapping[str, Iterable[str]] | None = None,
    closure_decides: bool = False,
) -> Calculus:
    """A calculus from its tables. `phrases` maps predicates such as "lie in {y}" to their relations."""
    size = len(relations)
    if not 2 <= size <= RELATION_LIMIT:
        raise InputError(f"a calculus has 2 to {RELATION_LIMIT} relations, not {size}")
    index_of([name], "calculus name"), index_of(relations, "relation"), index_of(list(phrases or ()), "phrase")
    draft = Calculus(name, tuple(relations), 0, (), np.zeros((size, size, size), bool))

    def index(relation: str) -> int:
        return next(members(draft.label([relation])))

    with located("converse"):
        converses = {index(relation): index(other) for relation, other in converse.items()}
        if missing := [relations[r] for r in range(size) if r not in converses]:
            raise InputError(f"none is given for {missing[0]}")
    given = np.zeros((size, size), bool)
    for first, row in composition.items():
        for second, result in row.items():
            with located(f"composition of {first} and {second}"):
                draft.table[index(first), index(second)] = draft.unpack(draft.label(result))
                given[index(first), index(second)] = True
    for r, s in np.argwhere(~given):
        raise InputError(f"the composition of {relations[r]} and {relations[s]} is missing")
    if unusable := [text for text, names in (phrases or {}).items() if "{y}" not in text or not names]:
        raise InputError(f"the phrase {unusable[0]!r} needs a {{y}} and at least one relation")
    calculus = replace(
        draft,
        identity=index(identity),
        converses=tuple(converses[r] for r in range(size)),
        phrases={draft.label(names): text for text, names in (phrases or {}).items()},
        closure_decides=closure_decides,
    )
    if broken := broken_law(calculus):
        raise InputError(f"{name} is not a calculus: {broken}")
    return calculus if phrases else _shipped_twin(calculus) or calculus


def broken_law(calculus: Calculus) -> str | None:
    """A breach of the laws that closure relies on. Associativity is not among them: OPRA lacks it."""
    names, table, converses = calculus.relations, calculus.table, np.array(calculus.converses)
    unit = np.eye(calculus.size, dtype=bool)
    for r in np.flatnonzero(converses[converses] != np.arange(calculus.size)):
        return f"the converse of the converse of {names[r]} is not {names[r]}"
    for r in np.flatnonzero(((table[calculus.identity] != unit) | (table[:, calculus.identity] != unit)).any(axis=1)):
        return f"composing {names[r]} with the identity {names[calculus.identity]} does not give {names[r]}"
    for r in np.flatnonzero(~table[np.arange(calculus.size), converses, calculus.identity]):
        return f"composing {names[r]} with its converse does not allow the identity"
    for r, s, _ in np.argwhere(table != table[np.ix_(converses, converses, converses)].transpose(1, 0, 2)):
        return f"the converse of {names[r]} ∘ {names[s]} is not {names[converses[s]]} ∘ {names[converses[r]]}"
    return None


def definition_of(calculus: Calculus) -> str | Json:
    """The name of a shipped calculus, or the arguments of `define`, so that a model stands alone."""
    if calculus.name in CALCULI and CALCULI[calculus.name]().phrases == calculus.phrases:
        return calculus.name
    names = calculus.relations
    return {
        "name": calculus.name,
        "relations": list(names),
        "identity": names[calculus.identity],
        "converse": {names[r]: names[other] for r, other in enumerate(calculus.converses)},
        "composition": {
            first: {second: list(calculus.names(label)) for second, label in zip(names, row)}
            for first, row in zip(names, calculus.pack(calculus.table).tolist())
        },
        "phrases": {text: list(calculus.names(label)) for label, text in calculus.phrases.items()},
        "closure_decides": calculus.closure_decides,
    }


def _shipped_twin(calculus: Calculus) -> Calculus | None:
    """The shipped calculus with the same relations and tables, of which more is known."""
    for shipped in (make() for make in CALCULI.values()):
        if shipped.size == calculus.size and all(map(shipped.knows, calculus.relations)):
            order = [next(members(shipped.label([name]))) for name in calculus.relations]
            if np.array_equal(shipped.table[np.ix_(order, order, order)], calculus.table):
                return shipped
    return None
