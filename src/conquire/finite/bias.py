"""The candidates: each relation on every ordered tuple of distinct variables, less duplicates."""

import math
from collections.abc import Iterable, Sequence
from functools import cache, cached_property
from itertools import chain, combinations, permutations
from typing import NamedTuple

import numpy as np

from conquire.compiled import Array
from conquire.errors import InputError
from conquire.finite.engine.constraints import Constraints
from conquire.finite.language.relation import Relation, Scoped

CANDIDATE_LIMIT = 10_000_000


class Variant(NamedTuple):
    """A relation on a scope in ascending order, whose members it takes in `order`."""

    relation: Relation
    order: tuple[int, ...]


class Block(NamedTuple):
    """The candidates of one arity: `ids[scope, variant]`, which is -1 where there is none."""

    scopes: Array
    variants: list[Variant]
    ids: Array


class Bias:
    """With `listed`, those are the candidates, whatever the language. `guesses` are candidates in any case."""

    def __init__(
        self,
        bounds: Array,
        language: Sequence[Relation],
        listed: Sequence[Scoped] | None = None,
        guesses: Sequence[Scoped] = (),
    ) -> None:
        self.blocks = _generated(len(bounds), language) if listed is None else _listed(listed)
        relations, kinds, members = list[Relation](), [np.empty(0, np.int32)], [np.empty(0, np.int32)]
        for scopes, variants, ids in self.blocks:
            rows, columns = np.nonzero(ids >= 0)
            ids[rows, columns] = sum(map(len, kinds)) + np.arange(len(rows))
            kinds.append((len(relations) + columns).astype(np.int32))
            members.append(scopes[rows[:, None], np.array([order for _, order in variants])[columns]].ravel())
            relations += [relation for relation, _ in variants]
        self.constraints = Constraints(bounds, relations, np.concatenate(kinds), np.concatenate(members))
        """The kind of each is its variant, numbered through all blocks."""
        self._in_blocks, self._outsiders = len(self.constraints), dict[Scoped, int]()
        self.guesses = self.ids_of(guesses)
        self.size = len(self.constraints)

    def ids_of(self, constraints: Iterable[Scoped]) -> Array:
        """Constraints that are no candidates get numbers after those, and join `constraints`."""
        known, ids = len(self._outsiders), []
        for constraint in constraints:
            found = self._find(*constraint)
            ids.append(
                found if found >= 0 else self._outsiders.setdefault(constraint, self._in_blocks + len(self._outsiders))
            )
        if len(self._outsiders) > known:
            self.constraints += Constraints.of(self.constraints.bounds, list(self._outsiders)[known:])
        return np.array(ids, np.int64)

    @cached_property
    def scope_numbers(self) -> Array:
        """For each candidate, a number that it shares with those on the same variables."""
        counts = np.concatenate([np.empty(0, int), *((block.ids >= 0).sum(axis=1) for block in self.blocks)])
        counts = np.append(counts, np.ones(self.size - self._in_blocks, int))
        return np.repeat(np.arange(len(counts)), counts)

    def _find(self, relation: Relation, scope: tuple[int, ...]) -> int:
        if relation.is_global or relation.arity not in self._lookup:
            return -1
        ids, row_of, column_of = self._lookup[relation.arity]
        ascending = sorted(scope)
        row, column = row_of.get(tuple(ascending)), column_of.get(_shape(relation, tuple(map(ascending.index, scope))))
        return -1 if row is None or column is None else ids.item(row, column)

    @cached_property
    def _lookup(self) -> dict[int, tuple[Array, dict[tuple[int, ...], int], dict[str, int]]]:
        return {
            scopes.shape[1]: (
                ids,
                {tuple(scope): row for row, scope in enumerate(scopes.tolist())},
                {_shape(*variant): column for column, variant in enumerate(variants)},
            )
            for scopes, variants, ids in self.blocks
        }


def variants_of(relations: Sequence[Relation]) -> list[Variant]:
    """Of relations of one arity. Those that need no reordering come first."""
    distinct: dict[str, Variant] = {}
    for order in permutations(range(relations[0].arity)):
        for relation in relations:
            distinct.setdefault(_shape(relation, order), Variant(relation, order))
    return list(distinct.values())


def all_scopes(variables: int, arity: int) -> Array:
    return np.fromiter(chain.from_iterable(combinations(range(variables), arity)), np.int32).reshape(-1, arity)


@cache
def _shape(relation: Relation, order: tuple[int, ...]) -> str:
    return relation.shape(order)


def _generated(variables: int, language: Sequence[Relation]) -> list[Block]:
    arities = sorted({relation.arity for relation in language if relation.arity <= variables})
    variants = {arity: variants_of([r for r in language if r.arity == arity]) for arity in arities}
    size = sum(math.comb(variables, arity) * len(variants[arity]) for arity in arities)
    if size > CANDIDATE_LIMIT:
        raise InputError(
            f"the language gives {size:,} candidate constraints, and the limit is {CANDIDATE_LIMIT:,}; "
            "use fewer relations of high arity, or list a bias"
        )
    return [
        Block(all_scopes(variables, k), variants[k], np.zeros((math.comb(variables, k), len(variants[k])), np.int32))
        for k in arities
    ]


def _listed(constraints: Sequence[Scoped]) -> list[Block]:
    blocks = []
    for arity in sorted({len(scope) for _, scope in constraints}):
        row_of, column_of, variants, cells = dict[tuple[int, ...], int](), dict[str, int](), list[Variant](), []
        for relation, scope in sorted((c for c in constraints if len(c[1]) == arity), key=lambda c: sorted(c[1])):
            ascending = sorted(scope)
            variant = Variant(relation, tuple(map(ascending.index, scope)))
            if column_of.setdefault(_shape(*variant), len(variants)) == len(variants):
                variants.append(variant)
            cells.append((row_of.setdefault(tuple(ascending), len(row_of)), column_of[_shape(*variant)]))
        ids = np.full((len(row_of), len(variants)), -1, np.int32)
        ids[tuple(np.array(cells).T)] = 0
        blocks.append(Block(np.array(list(row_of), np.int32), variants, ids))
    return blocks
