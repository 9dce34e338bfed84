"""Many constraints over numbered variables, held as arrays."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Self

import numpy as np

from conquire.compiled import Array
from conquire.finite.engine import machine
from conquire.finite.language.relation import Relation, Scoped

NO_TABLE = np.empty((0, 0), bool)


class Constraints:
    def __init__(self, bounds: Array, relations: Sequence[Relation], kinds: Array, members: Array) -> None:
        self.bounds, self.relations, self.kinds, self.members = bounds, list(relations), kinds, members
        self.arities = np.array([relation.arity for relation in relations], int)[kinds]
        self.starts = np.concatenate([[0], self.arities.cumsum()])

    @classmethod
    def of(cls, bounds: Array, constraints: Iterable[Scoped]) -> Self:
        constraints, kind_of = list(constraints), dict[Relation, int]()
        kinds = [kind_of.setdefault(relation, len(kind_of)) for relation, _ in constraints]
        members = [variable for _, scope in constraints for variable in scope]
        return cls(bounds, list(kind_of), np.array(kinds, np.int32), np.array(members, np.int32))

    def __len__(self) -> int:
        return len(self.kinds)

    def __getitem__(self, c: int) -> Scoped:
        return self.relations[self.kinds[c]], tuple(self.scope(c).tolist())

    def __add__(self, other: "Constraints") -> "Constraints":
        kinds = np.concatenate([self.kinds, other.kinds + len(self.relations)])
        return Constraints(
            self.bounds, self.relations + other.relations, kinds, np.concatenate([self.members, other.members])
        )

    def scope(self, c: int) -> Array:
        return self.members[self.starts[c] : self.starts[c + 1]]

    def members_of(self, ids: Array) -> Array:
        """The scopes of these constraints, end to end."""
        arities = self.arities[ids]
        return self.members[
            np.repeat(self.starts[ids] - arities.cumsum() + arities, arities) + np.arange(arities.sum())
        ]

    def subset(self, ids: Array) -> "Constraints":
        return Constraints(self.bounds, self.relations, self.kinds[ids], self.members_of(ids))

    @cached_property
    def machine(self) -> machine.Machine:
        return machine.assemble(self.relations, self.kinds, self.starts, self.members, len(self.bounds))

    def within(self, variables: Array) -> Array:
        """The constraints on these variables only."""
        return self._covered(variables, 0, False)

    def violated(self, variables: Array, values: Array) -> Array:
        """Those of them that these values break."""
        return self._covered(variables, values, True)

    def violations(self, examples: Array, ids: Array | None = None) -> Array:
        """`[constraint, example]`: whether a row of `examples` breaks it."""
        ids = np.arange(len(self)) if ids is None else ids
        table = np.empty((len(ids), len(examples)), bool)
        machine.tabulate(self.machine, ids.astype(np.int64), _columns(examples), len(examples) + 1, table)
        return table

    def violation_counts(self, examples: Array, ids: Array | None = None, stop_after: int = 1 << 60) -> Array:
        ids = np.arange(len(self)) if ids is None else ids
        return machine.tabulate(self.machine, ids.astype(np.int64), _columns(examples), stop_after, NO_TABLE)

    def _covered(self, variables: Array, values: Array | int, only_violated: bool) -> Array:
        assigned, row = np.zeros(len(self.bounds), bool), np.zeros(len(self.bounds), np.int64)
        assigned[variables], row[variables] = True, values
        return np.sort(machine.covered(self.machine, assigned, row, only_violated))


def _columns(examples: Array) -> Array:
    return np.ascontiguousarray(examples.T, np.int64)
