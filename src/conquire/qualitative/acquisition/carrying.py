"""What still applies of the answers about an earlier version of a network."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple, TypeVar

import numpy as np

from conquire.compiled import Array
from conquire.core.acquisition import Past
from conquire.core.questions import Answer, Question, Value
from conquire.qualitative.acquisition.statements import Statements
from conquire.qualitative.calculus import Cell, Label
from conquire.qualitative.choices import Choice, Recall, Tie
from conquire.qualitative.problem import QualitativeProblem
from conquire.qualitative.questions import RelationQuestion

Problem = TypeVar("Problem", bound=QualitativeProblem)


def carry(past: Past, problem: QualitativeProblem) -> list[Answer]:
    """An answer is about pairs as the oracle thinks of them, so durations and capacities do not bear on it.

    It loses its items about an entity that is gone, or that became or ceased to be a milestone, and those
    about a pair on which the problem now has a new constraint of its own.
    """
    earlier, asked, moved, constrained = _edit(past, problem)
    applies = np.zeros(constrained.shape, bool)
    applies[np.ix_(list(moved), list(moved))] = True
    applies &= ~constrained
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
    for answer in past.answers:
        if line := _carried_line(answer, earlier, problem, moved, constrained):
            carried.append(answer._replace(question=line))
    return sorted(carried, key=lambda answer: answer.number)


def less_asked(problem: Problem, asked: Iterable[RelationQuestion]) -> Problem:
    """The problem, in which the pairs of these questions are left for their answers to settle."""
    confirmed = problem.confirmed.copy()
    for i, j, _ in (cell for question in asked for cell in question.cells):
        confirmed[i, j] = confirmed[j, i] = 0
    return problem.with_labels(problem.labels, confirmed, problem.presumed)


def less_contested(problem: Problem, past: Sequence[Past]) -> Problem:
    """The problem, in which a new constraint is not final where it allows what the oracle may have denied.

    Such a constraint holds. But it may be meant to loosen the rule or only to record it, so the oracle is asked.
    """
    if not past:
        return problem
    confirmed = problem.confirmed.copy()
    for own in past:
        earlier, asked, moved, constrained = _edit(own, problem)
        for line, choice in ((answer.question, answer.value) for answer in own.answers):
            if isinstance(line, Tie) and isinstance(choice, Choice) and _is_overruled(line, constrained):
                (rule,) = line.rules(choice)
                i, j, label = moved[rule.i], moved[rule.j], earlier.label_under(rule)
                confirmed[i, j] &= label
                confirmed[j, i] &= problem.calculus.converse(label)
        refused = (question.cells for answer, question in asked if answer.value is False)
        if pairs := {(i, j) for cells in refused for i, j, _ in cells if constrained.item(i, j)}:
            certain = earlier.without_presumptions()
            said = Statements(earlier.calculus, certain.labels, certain.confirmed)
            for answer, question in asked:
                if answer.value is not None:
                    said.add(question, bool(answer.value))
            for i, j in pairs:
                confirmed[moved[i], moved[j]] &= said.allowed[i, j]
                confirmed[moved[j], moved[i]] &= said.allowed[j, i]
    return problem.with_labels(problem.labels, confirmed, problem.presumed)


def _carried_line(
    answer: Answer, earlier: QualitativeProblem, problem: QualitativeProblem, moved: dict[int, int], constrained: Array
) -> Question | None:
    """A line of a screen holds of each of its pairs, so it only loses those that are gone."""
    line = answer.question
    if isinstance(line, Recall) and line.entity in moved:
        return Recall(problem, moved[line.entity], line.turn)
    if not isinstance(line, Tie) or _is_overruled(line, constrained) or not (pairs := line.pairs.moved(moved)):
        return None
    tie = Tie(problem, pairs, line.turn, line.suggested)
    tie.is_added = line.is_added
    for choice in (answer.value, line.suggested):
        if isinstance(choice, Choice) and choice.lag:
            same_unit = earlier.timing().unit == problem.timing().unit
            if not (same_unit and all(map(problem.can_hold, tie.rules(choice)))):
                return None
    return tie


def _is_overruled(line: Tie, constrained: Array) -> bool:
    return not line.pairs.is_repeat and bool(constrained[line.pairs.first])


class _Edit(NamedTuple):
    earlier: QualitativeProblem
    asked: list[tuple[Answer, RelationQuestion]]
    moved: dict[int, int]
    """The present position of each entity that is what it was, by its earlier one."""
    constrained: Array
    """By earlier positions, the pairs of those on which the problem has a new constraint."""


def _edit(past: Past, problem: QualitativeProblem) -> _Edit:
    earlier = past.problem
    assert isinstance(earlier, QualitativeProblem)
    were_instants, are_instants = earlier.instants(), problem.instants()
    moved = {
        earlier.index[old]: problem.index[new]
        for old, new in past.names.items()
        if (old in were_instants) == (new in are_instants)
    }
    before, after = np.ix_(*[list(moved)] * 2), np.ix_(*[list(moved.values())] * 2)
    known, knew = problem.without_presumptions().labels, earlier.without_presumptions().labels
    constrained = np.zeros(knew.shape, bool)
    constrained[before] = knew[before] & ~known[after] != 0
    asked = [(answer, answer.question) for answer in past.answers if isinstance(answer.question, RelationQuestion)]
    return _Edit(earlier, asked, moved, constrained)


def _speaks_of_each(answer: Answer, question: RelationQuestion) -> bool:
    return answer.value == (question.kind == "all")


class _PlainAnswers:
    """The relations that answers allowed or denied outright."""

    def __init__(self, problem: QualitativeProblem, asked: Sequence[tuple[Answer, RelationQuestion]]) -> None:
        self._said: defaultdict[tuple[int, int, Value], Label] = defaultdict(int)
        for answer, question in asked:
            for i, j, label in question.cells:
                if _speaks_of_each(answer, question) or (len(question.cells) == 1 and label.bit_count() == 1):
                    self._said[i, j, answer.value] |= label
                    self._said[j, i, answer.value] |= problem.calculus.converse(label)

    def is_no_exception(self, kind: str, cell: Cell) -> bool:
        """Whether all its relations are allowed (for `all`) or denied (for `any`), and nobody said otherwise."""
        (i, j, label), usual = cell, kind == "all"
        return not label & ~self._said[i, j, usual] and not label & self._said[i, j, not usual]
