"""Assignments that may well be solutions, though unlike those seen. Each yes refutes many candidates at once."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

import numpy as np

from conquire.compiled import Array
from conquire.core.acquisition import Learner
from conquire.finite.acquisition.knowledge import FiniteKnowledge
from conquire.finite.engine import search
from conquire.finite.learners.parts import ask, suspects
from conquire.finite.learners.predictor import Predictor

Move = Callable[[Array], Array]
"""From a solution to an assignment that may be another."""
ATTEMPTS, MISSES, LIKELY = 12, 2, 0.3


def more_solutions(knowledge: FiniteKnowledge) -> Learner:
    """Each kind of move is kept up until it has been refused a few times, or shows nothing new."""
    everything = np.arange(len(knowledge.problem.variables))
    for move in _moves(knowledge) if knowledge.solutions else ():
        misses = 0
        while misses < MISSES and not knowledge.collapsed and (example := _uncertain(knowledge, move)) is not None:
            misses += not (yield from ask(knowledge, example, everything))
    return None


def _uncertain(knowledge: FiniteKnowledge, move: Move) -> Array | None:
    lows, highs = knowledge.constraints.bounds.T
    for k in knowledge.rng.integers(len(knowledge.solutions), size=ATTEMPTS):
        example = move(knowledge.solutions[k]).clip(lows, highs)
        broken = suspects(knowledge, example, np.arange(len(example)))
        if knowledge.space.open[broken].all() and knowledge.space.verdict(broken) is None:
            return example
        if knowledge.out_of_time():
            break
    return None


def _moves(knowledge: FiniteKnowledge) -> Iterator[Move]:
    """The usual symmetries, and then solutions of the constraints that look likely."""
    variables, rng = knowledge.problem.variables, knowledge.rng

    def renamed(solution: Array) -> Array:
        values, places = np.unique(solution, return_inverse=True)
        return rng.permutation(values)[places]

    def rearranged(change: Move, grid: Array, solution: Array) -> Array:
        moved = solution.copy()
        moved[grid] = change(solution[grid])
        return moved

    yield renamed
    yield lambda solution: variables.bounds.sum(axis=1) - solution
    for grid in list(variables.arrays.values())[:8]:
        for axis in range(grid.ndim):
            yield partial(rearranged, partial(rng.permutation, axis=axis), grid)
            yield partial(rearranged, partial(np.flip, axis=axis), grid)
        if grid.ndim == 2 and grid.shape == grid.T.shape:
            yield partial(rearranged, np.transpose, grid)
    yield partial(_predicted, knowledge, Predictor(variables, knowledge.bias, rng, len(knowledge.solutions)))


def _predicted(knowledge: FiniteKnowledge, predictor: Predictor, fallback: Array) -> Array:
    _, chances, _ = predictor.predict(knowledge.space, np.empty(0))
    hold = np.flatnonzero(knowledge.space.true | (knowledge.space.open & (chances > LIKELY)))
    with suppress(TimeoutError):
        seed = int(knowledge.rng.integers(1 << 30))
        if (found := search.find(knowledge.constraints, hold, knowledge.deadline, seed=seed, quick=True)) is not None:
            return found
    return fallback
