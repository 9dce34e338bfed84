"""Reasoning about labels under background knowledge. Methods raise TimeoutError at the deadline."""

import math
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from conquire.compiled import Array
from conquire.core.conflicts import minimal_subset
from conquire.qualitative.background import Background
from conquire.qualitative.calculus import Calculus, Cell
from conquire.qualitative.engine import search
from conquire.qualitative.engine.network import Network


@dataclass(frozen=True)
class Reasoner:
    calculus: Calculus
    size: int
    background: Sequence[Background] = ()
    deadline: float = math.inf

    def possible(self, labels: Array) -> Array:
        for background in self.background:
            labels = background.possible(labels)
        return labels

    def closed(self, labels: Array) -> Network:
        return self._close(Network(self.calculus, self.possible(labels)))

    def satisfiable(self, labels: Array, closed: Network | None = None) -> bool | None:
        """None if there is a scenario but the calculus does not promise it a solution."""
        network = self._close(closed) if closed else self.closed(labels)
        if network.empty:
            return False
        opinions = {background.satisfiable(labels, self.deadline) for background in self.background}
        if opinions - {None}:
            return False not in opinions
        given = network.labels() if self.background else labels
        if search.refine(network, search.goals_of(self.calculus, given), self.deadline) is None:
            return False
        return self.calculus.closure_decides or None

    def refute_unconfirmed(self, network: Network, labels: Array, confirmed: Array, thorough: bool) -> None:
        """Take the unconfirmed relations that background knowledge refutes out of the closed network of the labels.

        It stops at the first that stays, or at the deadline. Only if `thorough` does it run a full search.
        """
        pairs = np.argwhere(np.triu(network.labels() & ~confirmed, 1)) if self.background else ()
        for i, j in (pair.tolist() for pair in pairs):
            left = unconfirmed = network.label(i, j) & ~confirmed.item(i, j)
            for background in self.background:
                left &= ~background.impossible(labels, i, j, left, self.deadline)
            if left and thorough:
                with suppress(TimeoutError):
                    narrowed = labels & self.calculus.labels_of(self.size, [(i, j, left)])
                    left *= all(own.satisfiable(narrowed, self.deadline) is not False for own in self.background)
            network.restrict(i, j, ~unconfirmed | left)
            if not network.close() or left:
                return

    def refutes(self, cells: list[Cell]) -> bool:
        """Whether the constraints are proved to have no solution."""
        reasoner, labels = self._around(cells)
        return reasoner.satisfiable(labels) is False

    def conflict(self, cells: Sequence[Cell], given: Sequence[Cell] = ()) -> list[Cell]:
        """Of constraints that have no solution along with `given`, a subset that is minimal if time permits."""

        def closure_fails(subset: list[Cell]) -> bool:
            reasoner, labels = self._around([*subset, *given])
            return reasoner.closed(labels).empty

        cells = list(cells)
        with suppress(TimeoutError):
            if closure_fails(cells):  # The cheap test does most of the shrinking.
                cells = minimal_subset(cells, closure_fails)
        return minimal_subset(cells, lambda subset: self.refutes([*subset, *given]))

    def minimal(self, labels: Array) -> Array:
        """The relations that occur in some scenario. Each scenario found vouches for one on every pair."""
        network = self.closed(labels)
        goals = search.goals_of(self.calculus, self.possible(labels))
        if search.refine(network, goals, self.deadline) is None:
            return np.zeros_like(labels)
        if all(label in self.calculus.convex for label in np.unique(network.labels()).tolist()):
            return network.labels()
        seen = np.zeros((self.size, self.size, self.calculus.size), bool)
        for i in range(self.size):
            while len(doubtful := np.argwhere(network.row(i)[i + 1 :] & ~seen[i, i + 1 :])):
                j, r = i + 1 + int(doubtful[0, 0]), int(doubtful[0, 1])
                trial = network.copy()
                trial.restrict(i, j, 1 << r)
                found = search.scenario(trial, goals, self.deadline, seen)
                if found is None:
                    network.restrict(i, j, ~(1 << r))
                    self._close(network)
                else:
                    seen |= self.calculus.unpack(found)
        return network.labels()

    def irredundant(self, labels: Array) -> list[Cell]:
        """Constraints with the same solutions, none implied by the others. Past the deadline, some may be."""
        return self._needed(self.calculus.cells(labels), self._with(self._free(), []), [])

    def _needed(self, cells: list[Cell], network: Network, given: list[Cell]) -> list[Cell]:
        """Halving lets all the tests share their closures. `network` is the closure of `given`."""
        cells = [] if network.empty else [(i, j, label) for i, j, label in cells if network.label(i, j) & ~label]
        if len(cells) <= 1:
            return [cell for cell in cells if not self._implied(cell, network, given)]
        if time.monotonic() >= self.deadline:
            return cells
        first, second = cells[::2], cells[1::2]
        first = self._needed(first, self._with(network, second), given + self._hard(second))
        return sorted(first + self._needed(second, self._with(network, first), given + self._hard(first)))

    def _implied(self, cell: Cell, network: Network, given: list[Cell]) -> bool:
        i, j, label = cell
        negation = [(i, j, self.calculus.universal & ~label)]
        trial = self._with(network, negation)
        if trial.empty or not self.calculus.closure_decides:
            return trial.empty
        goals = np.array(given + self._hard(negation), np.int64).reshape(-1, 3)
        try:
            return search.refine(trial, goals, self.deadline) is None
        except TimeoutError:
            return False

    def _hard(self, cells: list[Cell]) -> list[Cell]:
        hulls = self.calculus.hulls
        return [cell for cell in cells if hulls[cell[2]] != cell[2]] if len(hulls) else [(i, j, 0) for i, j, _ in cells]

    def _free(self) -> Network:
        return Network(self.calculus, self.calculus.free_labels(self.size))

    def _with(self, network: Network, cells: list[Cell]) -> Network:
        network = network.copy()
        for cell in cells:
            network.restrict(*cell)
        network.close(self.deadline)
        return network

    def _close(self, network: Network) -> Network:
        if network.close(self.deadline) and not network.closed:
            raise TimeoutError
        return network

    def _around(self, cells: list[Cell]) -> tuple["Reasoner", Array]:
        """The constraints among just the entities that they name, if nothing else bears on them."""
        if time.monotonic() >= self.deadline:
            raise TimeoutError
        if self.background:
            return self, self.calculus.labels_of(self.size, cells)
        index = {entity: k for k, entity in enumerate({entity for cell in cells for entity in cell[:2]} or {0})}
        labels = self.calculus.labels_of(len(index), [(index[i], index[j], label) for i, j, label in cells])
        return Reasoner(self.calculus, len(index), (), self.deadline), labels
