"""Our own learner. Predictions choose the questions; only answers settle anything.

It adds entities one at a time and relates each to those before it, so that closure helps from the
start. Questions that would tell little wait for the end, where they pack into full groups.
"""

import time
from collections import defaultdict, deque
from collections.abc import Iterator

import numpy as np

from conquire.compiled import Array
from conquire.core.acquisition import Learner
from conquire.core.names import quoted
from conquire.core.questions import CHECKLIST_LIMIT, GROUP_LIMIT, Checklist, Question
from conquire.qualitative.acquisition.knowledge import QualitativeKnowledge
from conquire.qualitative.calculus import members
from conquire.qualitative.learners.adaptive import basic, checklist, yes_no
from conquire.qualitative.learners.adaptive.beliefs import Beliefs
from conquire.qualitative.learners.adaptive.forecaster import Forecaster
from conquire.qualitative.learners.adaptive.items import Line, Phrasebook, simple_phrases
from conquire.qualitative.questions import RelationQuestion, dialects


def adaptive(knowledge: QualitativeKnowledge) -> Learner:
    learner = _Adaptive(knowledge)
    while knowledge.propagate() and ((question := learner.next_question()) or knowledge.pending):
        yield question
    return None


class _Adaptive:
    def __init__(self, knowledge: QualitativeKnowledge) -> None:
        knowledge.assume_background()
        self.knowledge, self.level = knowledge, knowledge.options.questions
        self.forecaster = Forecaster(knowledge)
        self.newcomers = list(range(1, knowledge.size))
        self.subject: int | None = None
        """The entity whose leftovers are being cleared."""
        self.planned: deque[Line] = deque()
        """Questions that stay good for as long as the answers are the expected ones."""
        self.read = len(knowledge.log)

    def next_question(self) -> Question | None:
        knowledge = self.knowledge
        news, self.read = knowledge.log[self.read :], len(knowledge.log)
        if any(value != (question.kind == "all") for question, value in news) and (
            self.level != "basic" or any(question.cells[0][2].bit_count() > 1 for question, _ in news)
        ):
            self.planned.clear()
        if question := self._put(deque(self._smaller_questions())) or self._put(self.planned):
            return question
        self.forecaster.catch_up()
        busy = {question.cells[0][0] for question in knowledge.pending}
        for x in self.newcomers.copy():
            if x not in busy:
                if question := self._about(x, np.arange(x), last_chance=False):
                    return question
                self.newcomers.remove(x)
        for x in self._with_leftovers(busy):
            free = np.ones(knowledge.size, bool)
            free[[x, *busy, *self.newcomers]] = False
            if question := self._about(x, np.flatnonzero(free), last_chance=True):
                return question
        return None

    def _about(self, x: int, others: Array, last_chance: bool) -> Question | None:
        if not self.knowledge.for_person:
            return self._about_alike(x, others, None, last_chance)
        # Tasks and milestones need different words, so a person is asked about them apart.
        alike = defaultdict(list)
        for y in others.tolist():
            alike[simple_phrases(dialects(self.knowledge.problem, x, y))].append(y)
        for book, ys in alike.items():
            if question := self._about_alike(x, np.array(ys), book, last_chance):
                return question
        return None

    def _about_alike(self, x: int, others: Array, book: Phrasebook | None, last_chance: bool) -> Question | None:
        """`book` has what may be asked of a person about these pairs."""
        knowledge = self.knowledge
        while knowledge.propagate() and (beliefs := self.forecaster.beliefs(x, others)):
            lines: list[Line] | None
            if self.level == "basic":
                lines = basic.plan(beliefs)
            elif self.level == "checklist":
                groups = knowledge.problem.groups()
                lines = checklist.plan_for_person(beliefs, groups, book) if book else checklist.plan(beliefs, groups)
            else:
                lines = yes_no.plan(beliefs, book, last_chance, self._is_new)
                if lines is None:
                    return None
            if knowledge.problem.background and self._refuted(lines):
                continue
            self.planned = deque(lines)
            question = self._put(self.planned) or self._put(deque([self._any_open_relation(beliefs)]))
            if isinstance(question, RelationQuestion) and knowledge.options.error_rate:
                question.chance = beliefs.chance_of_yes(question.kind, question.cells)
            return question
        return None

    def _refuted(self, lines: list[Line]) -> bool:
        """Whether background knowledge settles some of what was to be asked of one pair."""
        for _, ((i, j, label), *others) in lines[:1]:
            if not others and label != self.knowledge.calculus.universal:
                self.knowledge.consult_background(i, j, label & self.knowledge.open_label(i, j))
        return not self.knowledge.network.closed and time.monotonic() < self.knowledge.deadline

    def _put(self, lines: deque[Line]) -> Question | None:
        """Take the first line that is still worth asking, or a screenful of them."""
        problem, chosen = self.knowledge.problem, dict[RelationQuestion, None]()
        while lines and len(chosen) < (CHECKLIST_LIMIT if self.level == "checklist" else 1):
            kind, cells = line = lines.popleft()
            if self._is_new(line) and all(other.cells[0][0] == cells[0][0] for other in chosen):
                chosen[RelationQuestion(problem, kind, *cells)] = None
        if self.level != "checklist" or not chosen:
            return next(iter(chosen), None)
        lines.clear()
        distinct = {_as_spoken(question): question for question in chosen}.values()
        ordered = sorted(distinct, key=lambda question: (len(question.cells) > 1, -question.cells[0][1], question.kind))
        subject = problem.entities[ordered[0].cells[0][0]]
        return Checklist(f"About {quoted(subject)}", ordered, subject)

    def _is_new(self, line: Line) -> bool:
        knowledge, (kind, cells) = self.knowledge, line
        question = RelationQuestion(knowledge.problem, kind, *cells)
        if question in knowledge.unknown or question in knowledge.pending or knowledge.said.foregone(kind, cells):
            return False
        if knowledge.for_person and not question.is_simple:
            return False
        return any(label & knowledge.open_label(i, j) for i, j, label in cells)

    def _any_open_relation(self, beliefs: Beliefs) -> Line:
        """A question that always makes progress. As `all`, it would be foregone where a denial awaits confirmation."""
        row = np.flatnonzero(beliefs.open)[0]
        cell = beliefs.cell(row, 1 << next(members(int(beliefs.open[row]))))
        return "all" if self.knowledge.said.eliminates else "any", (cell,)

    def _smaller_questions(self) -> Iterator[Line]:
        """After a "don't know", ask about each item of a group, or each relation of an item."""
        for question in list(self.knowledge.puzzling):
            (i, j, label), kind = question.cells[0], question.kind
            if len(question.cells) > 1:
                parts: list[Line] = [(kind, (cell,)) for cell in question.cells]
            else:
                parts = [("all", ((i, j, 1 << r),)) for r in members(label)]
            if parts := [line for line in parts if self._is_new(line)]:
                yield from parts
                return
            self.knowledge.puzzling.remove(question)

    def _with_leftovers(self, busy: set[int]) -> Iterator[int]:
        """Entities that have open pairs, those with most first."""
        knowledge = self.knowledge
        if self.subject is not None and self.subject not in busy:
            left = np.count_nonzero(knowledge.askable(self.subject))
            if left >= GROUP_LIMIT or knowledge.said.clauses_about(self.subject):
                yield self.subject
        counts = np.count_nonzero(knowledge.askable(), axis=1)
        counts[[*busy, *self.newcomers]] = 0
        for x in np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)].tolist():
            self.subject = x
            yield x


def _as_spoken(question: RelationQuestion) -> object:
    """The same for two questions that differ only in relations which their milestones cannot have."""
    dialect = question.problem.dialect
    cells = tuple((i, j, label & ~dialect(i, j).unspoken or label) for i, j, label in question.cells)
    return cells if len(cells) == 1 and cells[0][2].bit_count() == 1 else (question.kind, cells)
