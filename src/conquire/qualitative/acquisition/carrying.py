"""What still applies of the answers about an earlier version of a network."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from conquire.core.acquisition import Renaming
from conquire.core.questions import Answer
from conquire.qualitative.calculus import Cell, Label
from conquire.qualitative.problem import QualitativeProblem
from conquire.qualitative.questions import RelationQuestion


def carry(
    answers: Sequence[Answer], earlier: QualitativeProblem, problem: QualitativeProblem, names: Renaming
) -> list[Answer]:
    """An answer is about pairs as the oracle thinks of them, so durations and capacities do not bear on it.

    It loses its items about an entity that is gone, or that became or ceased to be a milestone, and those
    about a pair on which the problem now has a new constraint of its own.
    """
    were_instants, are_instants = earlier.instants(), problem.instants()
    moved = {
        earlier.index[old]: problem.index[new]
        for old, new in names.items()
        if (old in were_instants) == (new in are_instants)
    }
    before, after = np.ix_(*[list(moved)] * 2), np.ix_(*[list(moved.values())] * 2)
    known, knew = problem.without_presumptions().labels, earlier.without_presumptions().labels
    applies = np.zeros(knew.shape, bool)
    applies[before] = knew[before] & ~known[after] == 0

    asked = [(answer, answer.question) for answer in answers if isinstance(answer.question, RelationQuestion)]
    plain, carried = None, []
    for answer, question in asked:
        kept = [(moved[i], moved[j], label) for i, j, label in question.cells if applies.item(i, j)]
        if kept and len(kept) < len(question.cells) and not _speaks_of_each(answer, question):
            # It says that some item is the exception: still true of the rest only if no lost item can be.
            plain = plain or _PlainAnswers(earlier, asked)
            lost = (cell for cell in question.cells if not applies.item(*cell[:2]))
            if answer.value is None or not all(plain.is_no_exception(question.kind, cell) for cell in lost):
                continue
        if kept:
            restated = RelationQuestion(problem, question.kind, *kept)
            restated.chance = question.chance
            carried.append(answer._replace(question=restated))
    return carried


def _speaks_of_each(answer: Answer, question: RelationQuestion) -> bool:
    return answer.value == (question.kind == "all")


class _PlainAnswers:
    """The relations that answers allowed or denied outright."""

    def __init__(self, problem: QualitativeProblem, asked: Sequence[tuple[Answer, RelationQuestion]]) -> None:
        self._said: defaultdict[tuple[int, int, bool | None], Label] = defaultdict(int)
        for answer, question in asked:
            for i, j, label in question.cells:
                if _speaks_of_each(answer, question) or (len(question.cells) == 1 and label.bit_count() == 1):
                    self._said[i, j, answer.value] |= label
                    self._said[j, i, answer.value] |= problem.calculus.converse(label)

    def is_no_exception(self, kind: str, cell: Cell) -> bool:
        """Whether all its relations are allowed (for `all`) or denied (for `any`), and nobody said otherwise."""
        (i, j, label), usual = cell, kind == "all"
        return not label & ~self._said[i, j, usual] and not label & self._said[i, j, not usual]
