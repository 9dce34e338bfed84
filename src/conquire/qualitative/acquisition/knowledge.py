"""What follows from an oracle's statements about a qualitative network."""

import time
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import takewhile

import numpy as np

from conquire.compiled import Array
from conquire.core.acquisition import Given, Knowledge, Learner, Progress
from conquire.core.conflicts import minimal_subset
from conquire.core.model import ConstraintLike, Status
from conquire.core.names import counted
from conquire.core.options import Options
from conquire.core.questions import Answer, Json, Question, Value
from conquire.errors import InputError
from conquire.qualitative.acquisition.choosing.hints import drafted
from conquire.qualitative.acquisition.statements import Statements
from conquire.qualitative.calculus import Cell, Label
from conquire.qualitative.engine.network import Network
from conquire.qualitative.logs import as_log
from conquire.qualitative.model import QualitativeModel
from conquire.qualitative.questions import RelationQuestion

Asked = tuple[Answer, RelationQuestion]


class QualitativeKnowledge(Knowledge):
    """A pair is settled when the oracle has allowed every relation that reasoning leaves on it."""

    examples_clash: str | None = None
    """A log only steers, so it cannot clash."""

    def __init__(
        self,
        problem: QualitativeModel,
        options: Options,
        verdicts: Mapping[RelationQuestion, Value],
        given: Given | None = None,
    ) -> None:
        self.problem, self.options, self.calculus = problem, options, problem.calculus
        self.size, self._known = len(problem.entities), problem.without_presumptions()
        self.for_person = _is_for_person(options)
        """Whether questions must be simple, a rule needs a direct answer, and a don't-know is for the whole pair."""
        self.said = self._nothing_said()
        self.network = Network(problem.calculus, self._known.labels)
        """What follows from that. Learners read it, and have it narrowed by the methods below."""
        self.hints = _hints(problem, given or Given())
        """The relations that a log, a draft or a fitted rule suggests, if any. They settle nothing."""
        self.log: list[tuple[RelationQuestion, Value]] = []
        self.unknown: set[RelationQuestion] = set()
        self.puzzling: list[RelationQuestion] = []
        """The unknown questions that have smaller ones in them."""
        self.pending: set[RelationQuestion] = set()
        self.given_up: dict[frozenset[int], RelationQuestion] = {}
        """The pairs of which a person is asked no more, each with the first question that they did not know."""
        self._unanswerable = np.zeros_like(problem.labels)
        np.fill_diagonal(self._unanswerable, self.calculus.universal)
        self._unsatisfiable = False
        self._deadline: float | None = None
        for question, value in verdicts.items():
            self.absorb(question, value)

    @property
    def collapsed(self) -> bool:
        return self.network.empty or self.said.contradiction is not None or self._unsatisfiable

    @property
    def deadline(self) -> float:
        """When the next question is due. The clock starts at the first look after an answer."""
        if self._deadline is None:
            self._deadline = time.monotonic() + self.options.cutoff
        return self._deadline

    @cached_property
    def possible(self) -> Array:
        """The labels that background knowledge leaves before any answer."""
        return self.problem.reasoner().possible(self._known.labels)

    def absorb(self, question: Question, value: Value) -> bool:
        if not isinstance(question, RelationQuestion):
            return False
        self.log.append((question, value))
        self._deadline = None
        if value is None:
            self.unknown.add(question)
            (i, j, label), *others = question.cells
            if self.for_person and not others:
                self.given_up.setdefault(frozenset((i, j)), question)
                self._unanswerable[i, j] = self._unanswerable[j, i] = self.calculus.universal
            elif others or label.bit_count() > 1:
                self.puzzling.append(question)
            else:
                self._unanswerable[i, j] |= label
                self._unanswerable[j, i] |= self.calculus.converse(label)
            return True
        self.said.add(question, bool(value))
        while self.said.narrowed:
            i, j = self.said.narrowed.pop()
            self.network.restrict(i, j, self.said.labels.item(i, j))
        return True

    def take_relied_on(self) -> list[RelationQuestion]:
        taken, self.said.relied_on = self.said.relied_on, []
        return taken

    def confidences(self, risks: Mapping[RelationQuestion, float]) -> list[Json]:
        right = np.ones((self.size, self.size))
        for question, risk in risks.items():
            for i, j, _ in question.cells:
                right[i, j] = right[j, i] = right[i, j] * (1 - risk)
        cells = self.calculus.cells(self.model().plain_labels)
        return [self.problem.named(cell).to_json() | {"confidence": round(right.item(cell[:2]), 6)} for cell in cells]

    def matters(self, question: Question) -> bool:
        cells = question.cells if isinstance(question, RelationQuestion) else ()
        for i, j, label in cells:
            if first := self.given_up.get(frozenset((i, j))):  # That one question stands for the whole pair.
                label = self.calculus.universal if question == first else 0
            if label & self.network.label(i, j) & ~self.said.allowed.item(i, j):
                return True
        return False

    def prepare(self) -> None:
        for background in self.problem.background:
            background.prepare()

    def open_label(self, i: int, j: int) -> Label:
        """The relations of a pair that still need an answer."""
        return self.network.label(i, j) & ~(self.said.allowed.item(i, j) | self._unanswerable.item(i, j))

    def askable(self, i: int | None = None) -> Array:
        """The open relations, of one entity or of all, less those that the oracle does not know."""
        if i is None:
            return self.network.labels() & ~(self.said.allowed | self._unanswerable)
        return self.calculus.pack(self.network.row(i)) & ~(self.said.allowed[i] | self._unanswerable[i])

    def propagate(self) -> bool:
        """Close the network within the cutoff. False after a collapse."""
        return (self.network.closed or self.network.close(self.deadline)) and not self.collapsed

    def assume_background_of(self, i: int, j: int) -> None:
        """Drop what background knowledge rules out of one pair at a glance."""
        self.network.restrict(i, j, self.possible.item(i, j))

    def assume_background(self) -> None:
        """The same for all pairs."""
        if self.problem.background:
            self.network.intersect(self.possible)

    def consult_background(self, i: int, j: int, label: Label) -> None:
        """Drop those relations of the label that background knowledge refutes within the cutoff."""
        for background in self.problem.background:
            self.network.restrict(i, j, ~background.impossible(self.said.labels, i, j, label, self.deadline))

    def conclude(self, deadline: float, thorough: bool) -> str | None:
        self.assume_background()
        if not self.network.close() or self.collapsed:
            return None
        reasoner = replace(self.problem.reasoner(), deadline=deadline)
        reasoner.refute_unconfirmed(self.network, self.said.labels, self.said.allowed, thorough)
        if self.collapsed:
            return None
        progress = self.progress()
        if progress.settled < progress.total:
            return f"{progress.total - progress.settled:,} of {counted(progress.total, 'pair')} not settled"
        # What closure has ruled out need not be branched on.
        listed = self.said.labels != self.calculus.universal
        labels = np.where(listed, self.said.allowed | self.network.labels(), self._stated_labels())
        try:
            self._unsatisfiable = reasoner.satisfiable(labels, self.network) is False
        except TimeoutError:
            return "every pair is settled, but the time limit ran out before the model was shown to have a solution"
        return None

    def trials(self) -> Learner:
        """None: every rule between two entities is in the language, and no question is about more."""
        yield from ()
        return None

    def claim(self) -> str:
        return "the rule of every pair is settled; lengths of gaps, and rules that tie three or more, were not asked"

    def clash(self, answers: Sequence[Answer], deadline: float) -> list[Answer]:
        return self._grounds(answers, [], deadline)

    def clash_reason(self) -> str:
        return "these answers cannot all hold"

    def why(self, constraint: ConstraintLike, answers: Sequence[Answer], deadline: float) -> list[Answer]:
        cell = self.problem.cell_of(constraint)
        x, y, relations = self.problem.named(cell)
        if not self.problem.with_labels(self.said.labels).must(x, relations, y, deadline - time.monotonic()):
            raise InputError("that is not known to follow from the answers")
        return self._grounds(answers, [self.problem.negation(cell)], deadline)

    def _grounds(self, answers: Sequence[Answer], given: list[Cell], deadline: float) -> list[Answer]:
        """A minimal set of the answers that leaves no solution along with `given`."""
        problem, calculus = self._known, self.calculus
        reasoner = replace(problem.reasoner(), deadline=deadline)
        known = calculus.cells(problem.labels) + given
        asked = [(a, a.question) for a in answers if a.value is not None and isinstance(a.question, RelationQuestion)]

        def replay(subset: Sequence[Asked]) -> Statements:
            if time.monotonic() >= deadline:
                raise TimeoutError
            said = self._nothing_said()
            for answer, question in subset:
                said.add(question, bool(answer.value))
            return said

        if self.said.contradiction:
            found = minimal_subset(asked[::-1], lambda subset: replay(subset).contradiction is not None)[::-1]
            return [answer for answer, _ in found]
        # Pairs first: they are far fewer than answers, and need no replay.
        cells = reasoner.conflict(calculus.cells(self.said.labels), known)
        pairs = {frozenset(cell[:2]) for cell in cells}
        for _ in range(2):  # A no to a group may rest on the answers about its other members.
            near = [(a, question) for a, question in asked if any(frozenset(c[:2]) in pairs for c in question.cells)]
            pairs |= {frozenset(c[:2]) for _, question in near for c in question.cells}

        def refutes(subset: Sequence[Asked]) -> bool:
            labels = replay(subset).labels
            return reasoner.refutes([(i, j, labels.item(i, j)) for i, j, _ in cells] + known)

        try:
            found = minimal_subset(near if refutes(near) else asked, refutes)
        except TimeoutError:
            found = near
        return [answer for answer, _ in found]

    def model(self) -> QualitativeModel:
        labels = self._stated_labels()
        if self.said.contradiction:  # No relation of that pair fits all that was said.
            i, j = self.said.contradiction
            labels[i, j] = labels[j, i] = 0
        status: Status = "collapsed" if self.collapsed else "incomplete"
        return self.problem.with_labels(labels, labels & self.said.allowed).with_status(status)

    def open_scopes(self) -> list[Array]:
        pairs = np.argwhere(np.triu(self.askable(), 1)) if self.problem.background else ()
        for i, j in takewhile(lambda _: time.monotonic() < self.deadline, map(tuple, pairs)):
            self.consult_background(int(i), int(j), self.open_label(i, j))
        self.network.close()
        return [np.argwhere(np.triu(self.network.labels() & ~self.said.allowed, 1))]

    def progress(self) -> Progress:
        unsettled = np.count_nonzero(np.triu(self.network.labels() & ~self.said.allowed, 1))
        total = self.size * (self.size - 1) // 2
        return Progress(total - int(unsettled), total, "pairs")

    def figures(self) -> dict[str, float]:
        universal = self.calculus.universal
        counts = Counter((len(q.cells) == 1 and q.cells[0][2] == universal, value) for q, value in self.log)
        most = self.calculus.size * self.size * (self.size - 1) // 2
        figures: dict[str, float] = {
            "Q+": counts[False, True],
            "Q-": counts[False, False],
            "UQ+": counts[True, True],
            "UQ-": counts[True, False],
        }
        items = sum(len(question.cells) for question, _ in self.log)
        return figures | {"items": items, "effort": round(len(self.log) / max(1, most), 4)}

    def _nothing_said(self) -> Statements:
        return Statements(self.calculus, self._known.labels, self._known.confirmed, eliminates=not self.for_person)

    def _stated_labels(self) -> Array:
        """What has been denied; and what was derived, only if a file could not derive it again."""
        if self.network.empty or all(background.saved_with_model for background in self.problem.background):
            return self.said.labels.copy()
        return self.network.labels()


def _is_for_person(options: Options) -> bool:
    """Published algorithms and level `basic` keep to the papers, whoever answers."""
    return options.person and options.questions != "basic" and options.algorithm.lower() == "conquire"


def _hints(problem: QualitativeModel, given: Given) -> Array | None:
    examples, draft, _ = given
    if examples is None and draft is None and not problem.has_presumed_rules:
        return None
    hints = problem.labels * problem.presumed
    if isinstance(draft, QualitativeModel):
        rules, covered = drafted(problem, draft)
        cells, both = [(*rule[:2], problem.label_under(rule)) for rule in rules], np.ix_(covered, covered)
        hints[both] = problem.calculus.labels_of(len(hints), cells)[both]
    return hints | problem.calculus.pack(as_log(examples).support(problem) > 0) if examples else hints
