"""Learners for a checker, which judges complete assignments only.

A no blames all the candidates that the assignment breaks, so the best questions break few.
"""

import time
from collections import Counter
from contextlib import suppress

import numpy as np

from conquire.compiled import Array
from conquire.core.acquisition import Learner
from conquire.core.names import counted, listed, quoted
from conquire.finite import summary
from conquire.finite.acquisition.knowledge import FiniteKnowledge
from conquire.finite.acquisition.version_space import OPEN, REJECTED
from conquire.finite.learners.hunches import more_solutions
from conquire.finite.learners.parts import ask
from conquire.finite.variables import random_values

MUTATIONS, FIRST_TURNS, SHRINKING_LIMIT, RULES_NAMED = 400, 2, 12, 5
FRUITLESS_LIMIT = 500
"""Questions in a row that settle nothing. Where constraints can only be broken together, a proof may take millions."""
NO_JUDGEMENT = "the oracle could not judge a complete assignment"
NO_TIME = "no further informative assignment was found in time"


def conacq2(knowledge: FiniteKnowledge) -> Learner:
    """Conacq.2: assignments whose answer is not certain, and that break as few candidates as can be."""
    while knowledge.space.open.any() and not knowledge.collapsed:
        try:
            example = _by_solver(knowledge)
        except TimeoutError:
            return NO_TIME
        if example is not None and (yield from ask(knowledge, example, np.arange(len(example)))) is None:
            return NO_JUDGEMENT
    return None


def near_misses(knowledge: FiniteKnowledge) -> Learner:
    """Our own: first more solutions, then small changes to them, then a search for each candidate in turn."""
    space, turns = knowledge.space, Counter[int]()
    left, fruitless, spent, barren, hunches_due = 0, 0, 0.0, 0, 1
    while space.open.any() and not knowledge.collapsed:
        if len(knowledge.solutions) >= hunches_due:
            yield from more_solutions(knowledge)
            hunches_due = 2 * len(knowledge.solutions)
            continue
        if left != space.open.sum():
            left, fruitless, spent = space.open.sum(), 0, 0.0
        if fruitless >= FRUITLESS_LIMIT or spent > knowledge.options.time_limit:
            return f"the last {counted(fruitless, 'question')} settled nothing; {_advice(knowledge)}"
        started = time.monotonic()
        example = _mutation(knowledge) if len(knowledge.solutions) > barren else None
        if example is None:
            barren = len(knowledge.solutions)
            try:
                example = _by_any_means(knowledge, turns)
            except TimeoutError:
                return NO_TIME
        fruitless, spent = fruitless + 1, spent + time.monotonic() - started
        if example is not None and (yield from ask(knowledge, example, np.arange(len(example)))) is None:
            return NO_JUDGEMENT
    return None


def _advice(knowledge: FiniteKnowledge) -> str:
    if not knowledge.solutions:
        return "give some solutions to start from"
    likely = summary.locally_needed(
        knowledge.constraints, knowledge.space.scopes, knowledge.space.open, knowledge.deadline
    )
    rules = summary.in_words(
        knowledge.problem.variables, [knowledge.constraints[c] for c in np.flatnonzero(likely).tolist()]
    )
    texts = [quoted(text) for text, _ in rules[:RULES_NAMED]] + ["more"] * (len(rules) > RULES_NAMED)
    return (
        f"never contradicted, but left out as unproved: {listed(texts)}; "
        "a checker of partial assignments (level basic) can settle the rest"
    )


def _mutation(knowledge: FiniteKnowledge) -> Array | None:
    """A slightly changed solution that breaks as few as can be, if none of them is under suspicion yet."""
    space, constraints, rng = knowledge.space, knowledge.constraints, knowledge.rng
    alive = np.flatnonzero(space.status != REJECTED)
    barred = (space.status[alive] != OPEN) | np.isin(alive, space.members)
    for changes in (1, 2, 3):
        examples = np.array([knowledge.solutions[k] for k in rng.integers(len(knowledge.solutions), size=MUTATIONS)])
        rows, columns = np.arange(MUTATIONS), rng.integers(examples.shape[1], size=(changes, MUTATIONS))
        swapped = examples[rows, np.roll(columns, 1, axis=0)].clip(*constraints.bounds[columns].transpose(2, 0, 1))
        fresh = random_values(constraints.bounds[columns], rng)
        examples[rows, columns] = np.where(rng.random(MUTATIONS) < 0.4 * (changes > 1), swapped, fresh)
        broken = constraints.violations(examples, alive)
        counts = np.where(broken[barred].any(axis=0), 0, broken.sum(axis=0))
        if counts.any():
            return examples[np.where(counts > 0, counts, np.inf).argmin()]
    return None


def _by_any_means(knowledge: FiniteKnowledge, turns: Counter[int]) -> Array | None:
    try:
        return _by_search(knowledge, turns)
    except TimeoutError:
        return _by_solver(knowledge)


def _by_search(knowledge: FiniteKnowledge, turns: Counter[int]) -> Array | None:
    """An assignment that breaks one chosen candidate and few others. Those that none can break are settled.

    Each gets a few turns; then one keeps the turn until it is settled, which makes the next proof easier.
    Raises TimeoutError where forward checking is too weak.
    """
    space, constraints, rng, prover = knowledge.space, knowledge.constraints, knowledge.rng, knowledge.prover

    def seed() -> int:
        return int(rng.integers(1 << 30))

    for c in sorted(np.flatnonzero(space.open).tolist(), key=lambda c: min(turns[c], FIRST_TURNS)):
        turns[c] += 1
        hint = knowledge.solutions[rng.integers(len(knowledge.solutions))] if knowledge.solutions else None
        if (example := prover.breaking(c, knowledge.deadline, hint, seed())) is None:
            continue
        everything = np.arange(len(example))
        broken = space.suspects(constraints.violated(everything, example))
        with suppress(TimeoutError):
            for spared in rng.permutation(broken[broken != c])[:SHRINKING_LIMIT]:
                if spared in broken and not knowledge.out_of_time():
                    better = prover.breaking_only(c, broken[broken != spared], knowledge.deadline, example, seed())
                    if better is not None:
                        example, broken = better, space.suspects(constraints.violated(everything, better))
        return example
    return None


def _by_solver(knowledge: FiniteKnowledge) -> Array | None:
    """An assignment whose answer is uncertain, or None if all is settled. May raise TimeoutError."""
    with suppress(TimeoutError):
        return knowledge.prover.breaking_any(knowledge.deadline, fewest=True)
    return knowledge.prover.breaking_any(time.monotonic() + knowledge.options.time_limit)
