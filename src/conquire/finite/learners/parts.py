"""Steps that several learners share. Each is a generator of questions, to be used with `yield from`."""

import time
from collections.abc import Generator
from contextlib import suppress
from typing import TypeVar

import numpy as np

from conquire.compiled import Array
from conquire.core.acquisition import Learner
from conquire.core.questions import Question, Value
from conquire.finite.acquisition.knowledge import FiniteKnowledge
from conquire.finite.acquisition.version_space import IMPLIED, LEARNED, OPEN, REJECTED
from conquire.finite.engine.packing import pack
from conquire.finite.questions import Membership
from conquire.finite.variables import random_values

Outcome = TypeVar("Outcome")
Step = Generator[Question | None, Value, Outcome]


class Choices:
    """The assignments of one candidate's scope whose answer is not yet known."""

    def __init__(self, knowledge: FiniteKnowledge, c: int) -> None:
        self.knowledge = knowledge
        self.scope, allowed = knowledge.space.settle(c, knowledge.deadline)
        patterns = self.scope.patterns
        undecided = np.isin(knowledge.space.status[self.scope.ids], (OPEN, IMPLIED), kind="sort")
        rows = np.flatnonzero(allowed & patterns.broken[:, undecided].any(axis=1))
        if knowledge.unknown:
            rows = rows[[self._membership(patterns.values[row]) not in knowledge.unknown for row in rows]]
        self.values, self.broken = patterns.values[rows], patterns.broken[rows]

    def question(self, row: int | np.integer) -> Membership:
        return self._membership(self.values[row])

    def _membership(self, values: Array) -> Membership:
        return Membership(self.knowledge.problem, self.scope.variables.tolist(), values.tolist())


def suspects(knowledge: FiniteKnowledge, example: Array, variables: Array) -> Array:
    """κ: the candidates that the example breaks on these variables."""
    return knowledge.space.suspects(knowledge.constraints.violated(variables, example[variables]))


def ask(knowledge: FiniteKnowledge, example: Array, variables: Array) -> Step[Value]:
    """The oracle's verdict on part of an example. It is not troubled if the answer is certain."""
    verdict = knowledge.space.verdict(suspects(knowledge, example, variables))
    if verdict is not None:
        return verdict
    question = Membership(knowledge.problem, variables.tolist(), example[variables].tolist())
    return None if question in knowledge.unknown else (yield question)


def find_scope(
    knowledge: FiniteKnowledge, example: Array, kept: Array, rest: Array, query: bool = False
) -> Step[Array]:
    """FindScope: the variables of `rest` that, with `kept`, make a minimal rejected part of the example."""
    if query and (yield from ask(knowledge, example, kept)) is False:
        return rest[:0]
    if len(rest) == 1:
        return rest
    first, second = np.array_split(rest, 2)
    of_second = yield from find_scope(knowledge, example, np.concatenate([kept, first]), second, True)
    of_first = yield from find_scope(knowledge, example, np.concatenate([kept, of_second]), first, len(of_second) > 0)
    return np.concatenate([of_first, of_second])


def find_constraints(knowledge: FiniteKnowledge, example: Array, scope: Array) -> Step[Array]:
    """FindC: what is learned of the candidates that the example breaks on a scope.

    It halves the suspects while it can, and then goes on until one is proved: the scope may have several
    constraints, or a smaller scope within it, and either may be behind a no.
    """
    space = knowledge.space
    while len(left := suspects(knowledge, example, scope)) and not knowledge.collapsed:
        choices = Choices(knowledge, left[knowledge.constraints.arities[left].argmax()])
        if (space.status[left] == LEARNED).any():
            break
        counts = choices.broken[:, np.isin(choices.scope.ids, left)].sum(axis=1)
        others = choices.broken[:, space.status[choices.scope.ids] != REJECTED].sum(axis=1) - counts
        if not counts.any():
            break
        yield choices.question(np.where(counts > 0, abs(counts - len(left) / 2) + others / 100, np.inf).argmin())
    return left[space.status[left] == LEARNED]


def violating_example(knowledge: FiniteKnowledge, variables: Array, complete: bool) -> tuple[Array, Array] | None:
    """An example that satisfies what is learned on these variables and breaks many open candidates.

    If it must be `complete` the solver may be needed; if that runs out of time, it is partial after all.
    Candidates that cannot be broken are settled on the way. None when all on these variables are.
    """
    space, constraints = knowledge.space, knowledge.constraints
    inside = np.zeros(len(constraints), bool)
    inside[constraints.within(variables)] = True
    seeds, seed = knowledge.rng.permutation(np.flatnonzero(inside & space.open)), int(knowledge.rng.integers(1 << 30))
    gain, risk = (inside & space.open).astype(np.float32), (space.status == LEARNED).astype(np.float32)
    assigned, example, gained, _ = pack(constraints.machine, constraints.bounds, gain, risk, seeds, 0.0, 0.5, seed)
    packed = np.flatnonzero(assigned)
    example = np.where(assigned, example, random_values(constraints.bounds, knowledge.rng))
    if gained and not complete and not knowledge.unknown:
        return example, packed
    if gained:
        seeds = np.concatenate([constraints.violated(packed, example[packed])[:1], seeds])
    for c in seeds.tolist():
        if space.status[c] != OPEN:
            continue
        choices = Choices(knowledge, c)
        if not len(rows := np.flatnonzero(choices.broken[:, choices.scope.ids.searchsorted(c)])):
            continue
        if complete and not knowledge.unknown and time.monotonic() < knowledge.deadline:
            with suppress(TimeoutError):
                found = knowledge.prover.breaking_within(c, inside, knowledge.deadline, example, seed)
                if found is not None:
                    return found, variables
                continue
        example[choices.scope.variables] = choices.values[rows[0]]
        return example, choices.scope.variables
    return None


def matchmaker(knowledge: FiniteKnowledge) -> Learner:
    """The Matchmaker agent (Freuder and Wallace): propose solutions, and heed each refusal, until one is accepted."""
    space = knowledge.space
    while not (knowledge.solutions or knowledge.collapsed or knowledge.unknown):
        try:
            proposal = knowledge.find_solution(
                time.monotonic() + knowledge.options.time_limit, len(knowledge.log), list(space.clauses())
            )
        except TimeoutError:
            return "no proposal was found in time"
        if proposal is not None:
            yield Membership(knowledge.problem, range(len(proposal)), proposal.tolist())
    return "a solution was accepted, which is all that Matchmaker seeks" if knowledge.solutions else None
