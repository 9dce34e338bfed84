"""Which candidates the answers leave: the clausal version space of Conacq, for partial assignments too.

A candidate is *true* if it follows from the oracle's constraints on its own variables. No question can
tell a true candidate from a constraint that the oracle has, so the true ones are what is learned.
"""

import copy
from collections.abc import Iterator
from typing import Self

import numpy as np

from conquire.compiled import Array
from conquire.finite.bias import Bias
from conquire.finite.engine.scopes import Scope, Scopes

OPEN, REJECTED, LEARNED, IMPLIED = range(4)
"""IMPLIED: every solution satisfies it, so it makes no difference whether it is true."""


class VersionSpace:
    """Only the knowledge that owns it, and its prover, may reject, learn or imply."""

    def __init__(self, bias: Bias, known: Array) -> None:
        self.bias = bias
        self._set_status(np.zeros(len(bias.constraints), np.int8))
        self._status[known] = LEARNED
        self.weak = np.zeros(len(self.status), bool)
        """Learned, but perhaps only because a stronger one on its scope is true."""
        self.contradictory = False
        # Clauses, end to end: some member of each is true.
        self.members, self.clause_of = np.empty(0, np.int64), np.empty(0, np.int64)
        self.clause_count = 0
        self.doubts: list[Array] = []
        """Some member of each is not true."""
        self._used_clauses: list[int] = []
        self.scopes = Scopes()

    @property
    def open(self) -> Array:
        return self.status == OPEN

    @property
    def learned(self) -> Array:
        return np.flatnonzero(self.status == LEARNED)

    @property
    def true(self) -> Array:
        """The constraints that every solution satisfies. Outsiders count only when the oracle has confirmed them."""
        return (self.status == LEARNED) | ((self.status == IMPLIED) & (np.arange(len(self.status)) < self.bias.size))

    def copy(self) -> Self:
        """Another that starts from what this one knows."""
        twin = copy.copy(self)
        twin._set_status(self._status.copy())
        twin.weak, twin.doubts, twin._used_clauses = self.weak.copy(), self.doubts.copy(), []
        twin.grow()
        return twin

    def take_used_clauses(self) -> list[int]:
        """The numbers of the clauses that have proved something since the last call."""
        taken, self._used_clauses = self._used_clauses, []
        return taken

    def imply(self, ids: Array, by_clauses: bool) -> None:
        """Record a proof that every solution satisfies these, and that it may rest on any unresolved clause."""
        self._status[ids] = IMPLIED
        if by_clauses:
            self._used_clauses += self._unresolved(None).tolist()

    def grow(self) -> None:
        """Make room for the constraints that have joined the bias."""
        if more := len(self.bias.constraints) - len(self.status):
            self._set_status(np.pad(self._status, (0, more), constant_values=IMPLIED))
            self.weak = np.pad(self.weak, (0, more))

    def reject(self, ids: Array) -> None:
        self.contradictory |= bool((self.status[ids] == LEARNED).any())
        self._status[ids] = REJECTED
        self._propagate()

    def learn(self, ids: Array, weak: bool = False) -> None:
        self.contradictory |= bool((self.status[ids] == REJECTED).any())
        self._status[ids], self.weak[ids] = LEARNED, weak
        self._propagate()

    def add_clause(self, ids: Array) -> None:
        ids = self.suspects(ids)
        self.contradictory |= not len(ids)
        shared = np.bincount(self.clause_of[np.isin(self.members, ids, kind="sort")], minlength=self.clause_count)
        keep = shared[self.clause_of] < len(ids)  # Clauses that hold all of the new one say nothing more.
        self.members = np.concatenate([self.members[keep], ids])
        self.clause_of = np.concatenate([self.clause_of[keep], np.full(len(ids), self.clause_count)])
        self.clause_count += 1
        self._propagate()

    def add_doubt(self, ids: Array) -> None:
        self.doubts.append(np.unique(ids))
        self._propagate()

    def suspects(self, violated: Array) -> Array:
        return violated[self.status[violated] != REJECTED]

    def clause(self, number: int) -> Array:
        return self.members[slice(*self.clause_of.searchsorted([number, number + 1]))]

    def clauses(self, within: Array | None = None) -> Iterator[Array]:
        """The unresolved clauses, or those of them whose members are all among `within`."""
        return map(self.clause, self._unresolved(within))

    def _unresolved(self, within: Array | None) -> Array:
        unresolved = np.bincount(self.clause_of, minlength=self.clause_count) > 0
        unresolved[self.clause_of[self.status[self.members] == LEARNED]] = False
        if within is not None and len(self.members):
            inside = np.zeros(len(self.status), bool)
            inside[within] = True
            unresolved[self.clause_of[~inside[self.members]]] = False
        return np.flatnonzero(unresolved)

    def verdict(self, violated: Array) -> bool | None:
        """The answer to an assignment that breaks these candidates, if it is certain."""
        suspects = self.suspects(violated)
        if not len(suspects):
            return True
        return False if (self.status[suspects] == LEARNED).any() or any(True for _ in self.clauses(suspects)) else None

    def refutes(self, ids: Array) -> bool:
        """Whether these candidates are known not to be all true."""
        inside = np.zeros(len(self.status), bool)
        inside[ids] = True
        return bool((self.status[ids] == REJECTED).any()) or any(inside[doubt].all() for doubt in self.doubts)

    def settle(self, c: int, deadline: float) -> tuple[Scope, Array]:
        """Learn what follows on c's scope. Returns it, and which of its patterns the oracle may still accept."""
        scope = self.scopes.around(self.bias.constraints, c)
        clauses = [scope.ids.searchsorted(clause) for clause in self.clauses(scope.ids)]
        status, patterns = self.status[scope.ids], scope.patterns
        try:
            implied = patterns.implied(
                status == LEARNED, clauses, scope.own & np.isin(status, (OPEN, IMPLIED), kind="sort"), deadline
            )
        except TimeoutError:
            implied = np.zeros(len(status), bool)
        if implied.any():
            self._used_clauses += self._unresolved(scope.ids).tolist()
            self.learn(scope.ids[implied], weak=True)
        return scope, patterns.allowed(status == LEARNED, clauses)

    def _set_status(self, status: Array) -> None:
        self._status, self.status = status, status.view()
        self.status.flags.writeable = False

    def _propagate(self) -> None:
        while True:
            had = np.bincount(self.clause_of, minlength=self.clause_count)
            alive = self.status[self.members] != REJECTED
            self.members, self.clause_of = self.members[alive], self.clause_of[alive]
            sizes = np.bincount(self.clause_of, minlength=self.clause_count)
            self.contradictory |= bool((sizes[had > 0] == 0).any())
            units = self.members[sizes[self.clause_of] == 1]
            self._used_clauses += self.clause_of[sizes[self.clause_of] == 1].tolist()
            self._status[units], self.weak[units] = LEARNED, False
            # A clause with a weak member is kept while it still hints at the stronger one.
            learned = self.status[self.members] == LEARNED
            done = np.bincount(self.clause_of, learned, self.clause_count) == sizes
            done[self.clause_of[learned & ~self.weak[self.members]]] = True
            self.members, self.clause_of = self.members[~done[self.clause_of]], self.clause_of[~done[self.clause_of]]
            if not self._resolve_doubts():
                return

    def _resolve_doubts(self) -> bool:
        """Whether one has come down to a single candidate."""
        doubts, self.doubts, rejected = self.doubts, [], False
        for doubt in doubts:
            left = doubt[self.status[doubt] != LEARNED]
            self.contradictory |= not len(left)
            if len(left) == 1 and self.status[left[0]] != REJECTED:
                self._status[left], rejected = REJECTED, True
            elif len(left) and not (self.status[left] == REJECTED).any():
                self.doubts.append(left)
        return rejected
