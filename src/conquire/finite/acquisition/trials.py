"""Assignments that put a finished model to the test, in case a rule lies outside its language.

A missing rule shows in a solution of the model that the oracle refuses, so those are made to differ as
much as they can. A rule that is too strict shows in an assignment that only just breaks it.
"""

import math
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import count, cycle

import numpy as np

from conquire.compiled import Array
from conquire.finite.engine import backtracking, search
from conquire.finite.engine.constraints import Constraints
from conquire.finite.engine.machine import LANES
from conquire.finite.variables import random_values


@dataclass(frozen=True)
class TrialSettings:
    """How many trials there are, and how hard they are sought."""

    for_programs: int = 400
    """With 300 solutions, a rule that one solution in 40 breaks is missed once in 2,000 runs."""
    for_people: int = 5
    candidate_checks: int = 50_000_000
    """Each answer is held against every candidate, so a huge language gets fewer trials."""
    near_miss_every: int = 4
    """One trial in this many is an assignment that the model rejects."""
    seconds: float = 5.0
    """For making them all."""
    patience: int = 20
    """Attempts in a row that give nothing new, after which a kind of trial has run out."""
    mutants: int = 48
    """Changed copies of an assignment that are weighed at once."""
    steps: int = 30
    """Of a walk from one solution towards an extreme."""
    coverage_limit: int = 1_000
    """Up to this many values of all variables together, the trials seek to show every two side by side."""

    def quota(self, person: bool, candidates: int) -> int:
        """The number of trials by default."""
        affordable = self.candidate_checks // max(1, candidates)
        return self.for_people if person else max(self.for_people, min(self.for_programs, affordable))


SETTINGS = TrialSettings()


def assignment_count(bounds: Array) -> int:
    """How many complete assignments there are."""
    return math.prod((bounds[:, 1] - bounds[:, 0] + 1).tolist())


class Trials:
    """Of the model that has the constraints `known`, which are beyond doubt, and `learned`.

    `solutions` holds at least one of its solutions. `tried` are the assignments that need no further question.
    """

    def __init__(
        self,
        known: Constraints,
        learned: Constraints,
        solutions: Sequence[Array],
        tried: set[bytes],
        seed: Sequence[int],
    ) -> None:
        self._known, self._learned, self._all, self._bounds = known, learned, known + learned, known.bounds
        self._solutions, self._tried, self._rng = list(solutions), tried, np.random.default_rng(seed)
        self._times_broken = np.zeros(len(learned))
        self._coverage = _Coverage(self._bounds, self._rng)
        self._checker: search.ForwardChecker | None = None
        if np.ptp(self._bounds, axis=1).max() < LANES:
            everything = np.arange(len(self._all)), search.NONE, np.arange(len(self._bounds))
            self._checker = search.ForwardChecker(self._all, *everything)
        self._failed_searches, self._seconds_left = 0, SETTINGS.seconds

    def assignments(self, done: int, quota: int) -> Iterator[Array]:
        """The trials after the first `done`: all assignments if the quota allows, or else the most telling."""
        source = self._every() if assignment_count(self._bounds) <= quota else self._chosen(done, quota)
        while True:
            started = time.monotonic()
            found = next(source, None)
            self._seconds_left -= time.monotonic() - started
            if found is None:
                return
            self._tried.add(found.tobytes())
            yield found

    def _every(self) -> Iterator[Array]:
        sizes = np.ptp(self._bounds, axis=1) + 1
        places = np.cumprod(sizes) // sizes
        rows = self._rng.permutation(sizes.prod())[:, None] // places % sizes + self._bounds[:, 0]
        rows = rows[~self._known.violations(rows).any(axis=0)]
        solutions_first = np.argsort(self._learned.violations(rows).any(axis=0), kind="stable")
        return (row for row in rows[solutions_first] if row.tobytes() not in self._tried)

    def _chosen(self, done: int, quota: int) -> Iterator[Array]:
        solutions, near_misses = self._fresh(map(self._solution, self._aims(done))), self._fresh(self._near_misses())
        for number in range(done + 1, quota + 1):
            found = next(solutions if number % SETTINGS.near_miss_every else near_misses, None)
            # A model without learned constraints has no near misses, and one with few solutions runs out of those.
            found = next(solutions, None) if found is None else found
            if found is not None:
                yield found

    def _fresh(self, source: Iterator[Array | None]) -> Iterator[Array]:
        stale = 0
        for found in source:
            if found is not None and found.tobytes() not in self._tried:
                stale = 0
                yield found
            elif (stale := stale + 1) >= SETTINGS.patience:
                return
            if self._seconds_left <= 0:
                return

    # Solutions

    def _aims(self, done: int) -> Iterator[tuple[Array, bool]]:
        """Assignments that solutions should resemble, each with whether it is an extreme worth walking towards."""
        (lows, highs), rng = self._bounds.T, self._rng
        if not done:
            yield from ((highs, True), (lows, True))
        for kind in cycle(("covering", "uniform", "covering", "corner", "uniform", "leaning", "covering", "close")):
            aim = random_values(self._bounds, rng)
            if kind == "covering":
                aim = self._coverage.assignment() if self._coverage.is_kept else aim
            elif kind == "corner":
                aim = np.where(rng.random(len(aim)) < rng.random(), lows, highs)
            elif kind == "leaning":  # Counts and runs reach their bounds where one value prevails.
                aim = np.where(rng.random(len(aim)) < rng.uniform(0.5, 1), rng.choice(aim), aim).clip(lows, highs)
            elif kind == "close":  # In large domains, equal and neighbouring values are rare at random.
                aim = (rng.choice(aim) + rng.integers(-2, 3, len(aim))).clip(lows, highs)
            yield aim, kind in ("corner", "leaning")

    def _solution(self, aim: tuple[Array, bool]) -> Array:
        target, is_extreme = aim
        found = self._searched(target)
        if found is None or is_extreme:
            start = self._solutions[self._rng.integers(len(self._solutions))] if found is None else found
            found = self._walked(start, target)
        self._solutions.append(found)
        self._coverage.add(found)
        return found

    def _searched(self, target: Array) -> Array | None:
        values, seed = target.astype(np.int64), int(self._rng.integers(1 << 30))
        if not self._all.violations(values[None]).any():
            return values
        if self._checker and self._failed_searches < 3:
            found = self._checker.run(values, search.WORK_LIMIT, seed) == backtracking.FOUND
            self._failed_searches = 0 if found else self._failed_searches + 1
            return values if found else None
        if len(self._solutions) < 4:  # The solver is slow, but gives the walks other places to start from.
            with suppress(TimeoutError):
                deadline = time.monotonic() + self._seconds_left / 4
                return search.find(self._all, np.arange(len(self._all)), deadline, seed=seed)
        return None

    def _walked(self, solution: Array, target: Array) -> Array:
        """A solution nearer the target, by small changes that keep to the model."""
        for _ in range(SETTINGS.steps):
            mutants = self._mutants(solution, target)
            mutants = np.vstack([solution, mutants[~self._all.violations(mutants).any(axis=0)]])
            nearest = abs(mutants - target).sum(axis=1).argmin()
            if not nearest:
                break
            solution = mutants[nearest]
        return solution

    def _mutants(self, solution: Array, target: Array) -> Array:
        """Copies in which one value has moved towards the target's, two cells have swapped, or two values have."""
        rng, size = self._rng, SETTINGS.mutants
        rows, (one, other) = np.arange(size), rng.integers(len(solution), size=(2, size))
        first, second, kind = solution[one], solution[other], rng.integers(5, size=size)
        way = target[one] - first
        mutants = np.tile(solution, (size, 1))
        mutants[rows, one] = np.choose(kind, [first + way, first + way // 2, first + np.sign(way), second, second])
        mutants[rows, other] = np.where(kind >= 3, first, mutants[rows, other])
        renamed = np.where(solution == first[:, None], second[:, None], solution)
        mutants[kind == 4] = np.where(solution == second[:, None], first[:, None], renamed)[kind == 4]
        return mutants.clip(*self._bounds.T)

    # Assignments that the model rejects

    def _near_misses(self) -> Iterator[Array | None]:
        """Slightly changed solutions that break few learned constraints, and those broken least often so far."""
        for _ in count() if len(self._learned) else ():
            solution = self._solutions[self._rng.integers(len(self._solutions))]
            mutants = self._mutants(solution, random_values(self._bounds, self._rng))
            broken = self._learned.violations(mutants)
            usable = np.array([mutant.tobytes() not in self._tried for mutant in mutants])
            usable &= broken.any(axis=0) & ~self._known.violations(mutants).any(axis=0)
            best = np.where(usable, (1 + self._times_broken) @ broken, np.inf).argmin()
            self._times_broken += broken[:, best] * usable[best]
            yield mutants[best] if usable[best] else None


class _Coverage:
    """Which values of which two variables have stood side by side in a solution."""

    def __init__(self, bounds: Array, rng: np.random.Generator) -> None:
        self._lows, self._rng = bounds[:, 0], rng
        self._starts = np.concatenate([[0], (np.ptp(bounds, axis=1) + 1).cumsum()])
        self.is_kept = bool(self._starts[-1] <= SETTINGS.coverage_limit)
        self._unseen = np.ones((self._starts[-1] * self.is_kept,) * 2, np.float32)
        for start, end in zip(self._starts, self._starts[1:]):
            self._unseen[start:end, start:end] = 0

    def add(self, solution: Array) -> None:
        if self.is_kept:
            places = self._starts[:-1] + solution - self._lows
            self._unseen[np.ix_(places, places)] = 0

    def assignment(self) -> Array:
        """One with many pairs that have not, made greedily."""
        values, size = self._lows.copy(), len(self._unseen)
        gains = self._unseen.sum(axis=1) / size + self._rng.random(size) / 2
        for variable in self._rng.permutation(len(values)).tolist():
            start, end = self._starts[variable : variable + 2]
            offset = gains[start:end].argmax()
            values[variable] += offset
            gains += self._unseen[start + offset]
        return values
