"""What an oracle has said of each pair, taken by itself: which relations it allows and denies."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from conquire.compiled import Array
from conquire.qualitative.calculus import Calculus, Cell, Label
from conquire.qualitative.questions import RelationQuestion

Pair = tuple[int, int]


@dataclass(eq=False, slots=True)
class Clause:
    """An answer that does not say which relation it is about: a yes to `any`, or a no to `all`."""

    source: RelationQuestion
    cells: dict[Pair, Label]
    """The relations that it may still be about. Empty once another answer accounts for it."""


class Statements:
    def __init__(self, calculus: Calculus, labels: Array, allowed: Array, eliminates: bool = True) -> None:
        self.calculus = calculus
        self.eliminates = eliminates
        """Whether a no to `all` denies the relation that it comes down to. If not, that waits for a direct answer."""
        self.labels = labels.copy()
        """The relations that have not been denied."""
        self.allowed = allowed.copy()
        self.doubted = np.zeros(labels.shape, bool)
        """Whether a clause has come down to this pair alone."""
        self.contradiction: Pair | None = None
        """A pair of which the answers both allow and deny a relation."""
        self.relied_on: list[RelationQuestion] = []
        self.narrowed: list[Pair] = []
        """The pairs that lost a relation since this list was last emptied."""
        self._clauses: defaultdict[frozenset[int], list[Clause]] = defaultdict(list)
        self._by_subject: defaultdict[int, list[Clause]] = defaultdict(list)

    def undecided(self, i: int, j: int) -> Label:
        return self.labels.item(i, j) & ~self.allowed.item(i, j)

    def clauses(self, i: int, j: int) -> list[Clause]:
        """The open clauses that involve a pair."""
        return [c for c in self._clauses.get(frozenset((i, j)), ()) if (i, j) in c.cells or (j, i) in c.cells]

    def clauses_about(self, subject: int) -> list[Clause]:
        """The open clauses whose items all start with this entity, oldest first."""
        self._by_subject[subject] = [clause for clause in self._by_subject[subject] if clause.cells]
        return self._by_subject[subject]

    def foregone(self, kind: str, cells: Sequence[Cell]) -> bool:
        """Whether earlier answers already tell the answer to a question."""
        asked = {(i, j): label for i, j, label in cells} | {
            (j, i): self.calculus.converse(label) for i, j, label in cells
        }
        for i, j, label in cells:
            if label & (self.allowed.item(i, j) if kind == "any" else ~self.labels.item(i, j)):
                return True
            for clause in self.clauses(i, j):
                if clause.source.kind == kind and not any(
                    left & ~asked.get(pair, 0) for pair, left in clause.cells.items()
                ):
                    return True
        return not any(label & self.undecided(i, j) for i, j, label in cells)

    def add(self, question: RelationQuestion, yes: bool) -> None:
        i, j, label = question.cells[0]
        if yes == (question.kind == "all") or (len(question.cells) == 1 and label.bit_count() == 1):
            self.relied_on.append(question)
            for i, j, label in question.cells:
                self._decide(i, j, label, yes)
            return
        clause = Clause(question, {(i, j): label for i, j, label in question.cells})
        for pair in clause.cells:
            self._clauses[frozenset(pair)].append(clause)
        self._by_subject[i].append(clause)
        self._revise(clause)

    def _decide(self, i: int, j: int, label: Label, allow: bool) -> None:
        labels, allowed = self.labels.item(i, j), self.allowed.item(i, j)
        if label & (~labels if allow else allowed):
            self.contradiction = i, j
        if not label & labels & ~allowed:
            return
        matrix, new = (self.allowed, allowed | label) if allow else (self.labels, labels & ~label)
        matrix[i, j], matrix[j, i] = new, self.calculus.converse(new)
        if not allow:
            self.narrowed.append((i, j))
        for clause in self._clauses.get(frozenset((i, j)), ()):
            if clause.cells:
                self._revise(clause)

    def _revise(self, clause: Clause) -> None:
        allow = clause.source.kind == "any"
        cells = {}
        for (i, j), label in clause.cells.items():
            if label & (self.allowed.item(i, j) if allow else ~self.labels.item(i, j)):
                clause.cells = {}
                return
            if left := label & self.undecided(i, j):
                cells[i, j] = left
        clause.cells = cells
        if not cells:
            self.contradiction = clause.source.cells[0][:2]
        elif len(cells) == 1:
            (((i, j), label),) = cells.items()
            self.doubted[i, j] = self.doubted[j, i] = True
            if label.bit_count() == 1 and (allow or self.eliminates):
                self.relied_on.append(clause.source)
                self._decide(i, j, label, allow)
