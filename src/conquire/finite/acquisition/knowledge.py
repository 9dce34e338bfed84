"""What follows from an oracle's answers about a finite-domain network."""

import time
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import islice, takewhile

import numpy as np

from conquire.compiled import Array
from conquire.core.acquisition import Knowledge, Learner, Progress
from conquire.core.conflicts import minimal_subset
from conquire.core.model import ConstraintLike
from conquire.core.names import counted
from conquire.core.options import Options
from conquire.core.questions import Answer, Json, Value
from conquire.errors import InputError
from conquire.finite import summary
from conquire.finite.acquisition.examples import absorb_examples, doubtful
from conquire.finite.acquisition.proofs import Prover
from conquire.finite.acquisition.trials import SETTINGS, Trials, assignment_count
from conquire.finite.acquisition.version_space import IMPLIED, OPEN, REJECTED, VersionSpace
from conquire.finite.bias import Bias
from conquire.finite.engine import search
from conquire.finite.engine.constraints import Constraints
from conquire.finite.examples import NON_SOLUTION, SOLUTION, Examples
from conquire.finite.language.relation import NEVER, relation
from conquire.finite.model import FiniteModel
from conquire.finite.questions import Holds, Membership

FiniteQuestion = Membership | Holds
Fact = tuple[Answer, FiniteQuestion, Array]
TIDYING_SECONDS = 5
STARTING_POINTS = 1000
"""The most solutions among the examples that learners build on."""
SHRUGS = 3
"""After this many don't-knows, an oracle is spared further trials."""


class FiniteKnowledge(Knowledge):
    """A version space over the language and the problem's presumed rules."""

    def __init__(
        self,
        problem: FiniteModel,
        options: Options,
        examples: Examples | None = None,
        answers: Sequence[tuple[FiniteQuestion, Value]] = (),
    ) -> None:
        self.problem, self.options, self._certain = problem, options, problem.without_presumptions()
        guesses = [constraint for constraint in problem.scoped if constraint in problem.presumed]
        self.bias = Bias(problem.variables.bounds, problem.language, problem.bias, guesses)
        self.known = self.bias.ids_of(self._certain.scoped)
        # A reason from outside the language is a candidate too, which every example and answer must be judged by.
        self.bias.ids_of(
            [c for question, yes in answers if yes and isinstance(question, Holds) for c in question.scoped]
        )
        self._candidates = len(self.constraints)
        self.space = VersionSpace(self.bias, self.known)
        """Learners read it. To have something proved, they ask `prover`."""
        self.examples_clash: str | None = None
        self.rng = np.random.default_rng(options.seed)
        self.log: list[tuple[FiniteQuestion, Value]] = []
        self.unknown: set[FiniteQuestion] = set()
        self.pending: set[FiniteQuestion] = set()
        self.solutions: list[Array] = []
        """Complete assignments that the oracle accepts."""
        self.survived = 0
        """How many given solutions every open candidate satisfies."""
        self.refusals: dict[int, Membership] = {}
        """The assignment behind each clause, by the clause's number."""
        self.gives_reasons = False
        self._relied_on: list[FiniteQuestion] = []
        self._unsatisfiable, self._found = False, list[Array]()
        self._deadline: float | None = None
        self._ids: dict[FiniteQuestion, Array] = {}
        self._violated = lru_cache(maxsize=16)(
            lambda q, _: self.constraints.violated(np.array(q.variables), np.array(q.values))
        )
        self._examples = examples and self._absorbed(examples.less(_judged(answers)))
        self.prover, self._start = Prover(self.space), self.space.copy()
        self._unvouched = self.space.status == REJECTED
        """The candidates that examples reject, and no answer does."""
        for question, value in answers:
            self.absorb(question, value)

    @property
    def constraints(self) -> Constraints:
        """The candidates, and after them any other constraints that have been spoken of."""
        return self.bias.constraints

    @property
    def collapsed(self) -> bool:
        return self.space.contradictory or self._unsatisfiable

    # For learners

    @property
    def deadline(self) -> float:
        """When the next question is due. The clock starts at the first look after an answer."""
        if self._deadline is None:
            self._deadline = time.monotonic() + 0.8 * self.options.cutoff
        return self._deadline

    def out_of_time(self) -> bool:
        """Whether the next question is overdue."""
        return time.monotonic() >= self.deadline

    def ids(self, question: FiniteQuestion) -> Array:
        """The constraints that a question breaks or names."""
        if isinstance(question, Membership):
            return self._violated(question, len(self.constraints))
        if question not in self._ids:
            self._ids[question] = self.bias.ids_of(question.scoped)
            self.space.grow()
        return self._ids[question]

    def holds(self, ids: Array, claim: str = "") -> Holds:
        """The question whether these candidates are all rules."""
        question = Holds(self.problem, [self.constraints[c] for c in ids.tolist()], claim)
        self._ids[question] = ids
        return question

    def find_solution(self, deadline: float, seed: int = 0, clauses: Sequence[Array] = ()) -> Array | None:
        """A solution of what has been learned. None is a proof of collapse. May raise TimeoutError."""
        found = search.find(self.constraints, np.flatnonzero(self.space.true), deadline, seed=seed, clauses=clauses)
        self._unsatisfiable |= found is None
        return found

    # Answers

    def prepare(self) -> None:
        search.load_kernels()

    def absorb(self, question: FiniteQuestion, value: Value) -> bool:
        self.log.append((question, value))
        self._deadline = None
        if value is None:
            self.unknown.add(question)
            return True
        ids = self.ids(question)
        if isinstance(question, Holds):
            self.gives_reasons |= self.options.questions == "basic"
            self._relied_on.append(question)
        elif value:
            self._relied_on += [question] * bool(len(self.space.suspects(ids)))
            self._unvouched[ids[ids < len(self._unvouched)]] = False
            self.solutions += [np.array(question.values)] * question.is_complete
        else:
            self.refusals[self.space.clause_count] = question
        _apply(self.space, question, ids, bool(value))
        if self.space.contradictory:  # A slip is likelier than a clash, so this answer is the first to be checked.
            self._relied_on.append(question)
        if value and isinstance(question, Holds) and (ids >= self._candidates).any():
            return False
        return not (self._examples and self._examples.gainsaid(_judged([(question, value)])).any())

    def matters(self, question: FiniteQuestion) -> bool:
        ids = self.ids(question)  # This may add candidates, so it comes first.
        return bool((self.space.status[ids] == OPEN).any()) or not self.solutions

    def take_relied_on(self) -> list[FiniteQuestion]:
        used = [self.refusals[number] for number in self.space.take_used_clauses() if number in self.refusals]
        taken, self._relied_on = self._relied_on + used, []
        return taken

    def _absorbed(self, examples: Examples) -> Examples | None:
        if clash := absorb_examples(self.space, examples):
            self.examples_clash = f"no network of the language fits the examples: {examples.listed(clash)}"
            self.space = VersionSpace(self.bias, self.known)
            return None
        self.solutions += list(examples.solutions[:STARTING_POINTS])
        self.survived = len(np.unique(examples.solutions[:STARTING_POINTS], axis=0))
        return examples

    # The conclusion, and its trials

    def conclude(self, deadline: float, thorough: bool) -> str | None:
        if not self.collapsed and self.space.open.any():
            soon = deadline if thorough else min(deadline, time.monotonic() + self.options.cutoff)
            self.prover.settle_refused_scopes(soon)
            self.prover.settle_open(soon, thorough)
        if self.collapsed:
            return None
        if left := int(self.space.open.sum()):
            return f"{counted(left, 'candidate constraint')} not settled"
        if not (self.solutions or self._found):
            try:
                found = self.find_solution(deadline, self.options.seed)
            except TimeoutError:
                return "every candidate is settled, but the time limit ran out before a solution was found"
            self._found = [] if found is None else [found]
        return None

    def trials(self) -> Learner:
        quota, done = self.options.trials, self._trials_done()
        quota = SETTINGS.quota(self.options.person, self.bias.size) if quota is None else quota
        tried = {values.tobytes() for values, _ in _judged(self.log, unknown_too=True)}
        for values in islice(self._trial_assignments(tried, len(done), quota), max(0, quota - len(done))):
            yield self._trial(values)
            if self.collapsed or sum(value is None for _, value in self.log[-SHRUGS:]) == SHRUGS:
                break
        while self.pending:
            yield None
        # An example with the wrong label would look like a rule outside the language.
        for values in islice(self._doubtful_examples(tried) if self.collapsed else (), quota):
            yield self._trial(values)
        while self.pending:
            yield None
        if quota and not (self.solutions or self.collapsed):
            return "every candidate is settled, but the oracle has not yet accepted a complete solution"
        return None

    def claim(self) -> str:
        exact = "every network of the language that fits the answers has these solutions"
        if len(_judged(self.log)) == assignment_count(self.constraints.bounds):
            return "every complete assignment was put to the oracle, and the model agrees on each"
        if not (answers := [bool(value) for value in self._trials_done() if value is not None]):
            return f"{exact}; no trial has looked for a rule outside it"
        return (
            f"{exact}; the oracle also agreed on {counted(sum(answers), 'solution')} and"
            f" {counted(len(answers) - sum(answers), 'non-solution')} of the model, but a rule outside the language"
            " that none of those trials shows would go unnoticed"
        )

    def _trials_done(self) -> list[Value]:
        return [value for _, value in takewhile(lambda entry: entry[0].trial, reversed(self.log))]

    def _trial(self, values: Array) -> Membership:
        question = Membership(self.problem, range(len(values)), values.tolist())
        question.trial = True
        return question

    def _trial_assignments(self, tried: set[bytes], done: int, quota: int) -> Iterator[Array]:
        if self.collapsed:
            return
        yield from islice(self._doubtful_examples(tried), quota // SETTINGS.for_people)
        learned = self.space.true
        learned[self.known] = False
        parts = self.constraints.subset(self.known), self.constraints.subset(np.flatnonzero(learned))
        trials = Trials(*parts, self.solutions or self._found, tried, [self.options.seed, len(self.log)])
        yield from trials.assignments(done, quota)

    def _doubtful_examples(self, tried: set[bytes]) -> Iterator[Array]:
        if not self._examples:
            return
        blamed = np.zeros(len(self.constraints), bool)
        for question, value in self.log if self.collapsed else ():
            if value is isinstance(question, Holds):
                blamed[self.ids(question)] = True
        for values in doubtful(self.space, self._examples, self._unvouched, blamed):
            if values.tobytes() not in tried:
                tried.add(values.tobytes())
                yield values

    # Explanations

    def clash(self, answers: Sequence[Answer], deadline: float) -> list[Answer]:
        return self._grounds(answers, search.NONE, deadline)

    def clash_reason(self) -> str:
        solvable = "" if self.space.contradictory else " and has a solution"
        return f"no network of the language fits these answers{solvable}, so a rule may lie outside the language"

    def why(self, constraint: ConstraintLike, answers: Sequence[Answer], deadline: float) -> list[Answer]:
        denied = self.ids(Holds(self.problem, [self.problem.scoped_of(constraint)]))
        self.prover.settle_refused_scopes(deadline)
        with suppress(TimeoutError):
            hold, clauses = np.flatnonzero(self.space.true), list(self.space.clauses())
            if search.find(self.constraints, hold, deadline, break_some=denied, clauses=clauses) is None:
                return self._grounds(answers, denied, deadline)
        raise InputError("that is not known to follow from the answers")

    def _grounds(self, answers: Sequence[Answer], denied: Array, deadline: float) -> list[Answer]:
        """A minimal set of answers that contradict each other, or leave no solution that breaks `denied`."""
        asked = [(a, a.question) for a in answers if a.value is not None and isinstance(a.question, FiniteQuestion)]
        facts = [(answer, question, self.ids(question)) for answer, question in asked]
        derived = np.flatnonzero(self.space.weak) if self.space.contradictory else search.NONE

        def suffices(subset: list[Fact]) -> bool:
            if time.monotonic() >= deadline:
                raise TimeoutError
            space = self._start.copy()
            accepted = [ids for answer, question, ids in subset if answer.value and isinstance(question, Membership)]
            space.reject(np.concatenate([search.NONE, *accepted]))
            for answer, question, ids in subset:
                if not (answer.value and isinstance(question, Membership)):
                    _apply(space, question, ids, bool(answer.value))
            for c in derived[space.status[derived] == OPEN].tolist():
                space.settle(c, deadline)
            if space.contradictory or self.space.contradictory:
                return space.contradictory
            clauses = list(space.clauses())
            return search.find(self.constraints, space.learned, deadline, break_some=denied, clauses=clauses) is None

        return [answer for answer, *_ in minimal_subset(facts[::-1], suffices)[::-1]]

    # Outcomes

    def model(self) -> FiniteModel:
        deadline = time.monotonic() + TIDYING_SECONDS
        if not self.collapsed and self.space.open.any():
            self.prover.settle_refused_scopes(deadline)
        present = self.space.true
        if not self.collapsed:
            present = summary.locally_needed(self.constraints, self.space.scopes, present, deadline)
            doubtful = np.flatnonzero(self.space.status == IMPLIED)[::-1]
            present = summary.without_implied(self.constraints, present, doubtful, deadline)
        present[self.known] = False
        learned = [self.constraints[c] for c in np.flatnonzero(present).tolist()]
        # No assignment fits answers that contradict each other.
        never = [(relation(NEVER, 1), (0,))] * self.space.contradictory
        model = self._certain.with_constraints([*self._certain.scoped, *learned, *never])
        model.learned = model.learned.union(learned, never)
        return model.with_status("collapsed" if self.collapsed else "incomplete")

    def progress(self) -> Progress:
        return Progress(self.bias.size - int(self.space.open.sum()), self.bias.size, "candidates")

    def open_scopes(self) -> list[Array]:
        for c in takewhile(lambda _: not self.out_of_time(), map(int, np.flatnonzero(self.space.open))):
            if self.space.status[c] == OPEN:
                self.space.settle(c, self.deadline)
        is_open = np.append(self.space.open, False)  # Where there is no candidate, its id is -1.
        return [block.scopes[is_open[block.ids].any(axis=1)] for block in self.bias.blocks]

    def confidences(self, risks: Mapping[FiniteQuestion, float]) -> list[Json]:
        model, right = self.model(), np.ones(len(self.constraints))
        ids, scope_of = self.bias.ids_of(model.scoped), np.arange(len(self.constraints))
        scope_of[: self.bias.size] = self.bias.scope_numbers
        for question, risk in risks.items():
            right[np.unique(scope_of[self.ids(question)])] *= 1 - risk
        return [
            c.to_json() | {"confidence": round(float(right[scope_of[k]]), 6)} for c, k in zip(model.constraints, ids)
        ]

    def figures(self) -> dict[str, float]:
        log = self.log[: len(self.log) - len(self._trials_done())]
        counts = Counter(f"{question.kind}{'+' if value else '-'}" for question, value in log if value is not None)
        sizes = [len(question.variables) for question, _ in log if isinstance(question, Membership)]
        mean_size = round(sum(sizes) / max(1, len(sizes)), 1)
        return {"candidates": self.bias.size, **dict(sorted(counts.items())), "mean_size": mean_size}


def _judged(answers: Sequence[tuple[FiniteQuestion, Value]], unknown_too: bool = False) -> list[tuple[Array, int]]:
    """The complete assignments that the oracle has judged, each with its label."""
    return [
        (np.array(question.values), SOLUTION if value else NON_SOLUTION)
        for question, value in answers
        if isinstance(question, Membership) and question.is_complete and (unknown_too or value is not None)
    ]


def _apply(space: VersionSpace, question: FiniteQuestion, ids: Array, yes: bool) -> None:
    if isinstance(question, Membership):
        (space.reject if yes else space.add_clause)(ids)
    else:
        (space.learn if yes else space.add_doubt)(ids)
