"""From answers to beliefs: the habits of the oracle, the network so far, and what was said of each pair."""

import numpy as np

from conquire.compiled import Array
from conquire.qualitative.acquisition.knowledge import QualitativeKnowledge
from conquire.qualitative.acquisition.statements import Clause
from conquire.qualitative.calculus import members
from conquire.qualitative.engine.leverage import leverage
from conquire.qualitative.learners.adaptive.beliefs import Beliefs
from conquire.qualitative.learners.adaptive.habits import FEATURE_VALUES, FEATURES, PROTOTYPES, SLIP, Habits

CONFIDENT, WRONG_HUNCH = 0.75, 0.01
WRONG_HINT = 0.03
"""The chance that a relation which a log shows is forbidden, or that an allowed one was not the one to happen."""
RECENT_SUBJECTS = 30
"""When an interview is taken up again, the pairs of this many entities tell the oracle's habits well enough."""


class Forecaster:
    def __init__(self, knowledge: QualitativeKnowledge) -> None:
        self.knowledge, self.calculus = knowledge, knowledge.calculus
        self.habits = Habits(self.calculus, knowledge.size, knowledge.options.seed)
        self._groups = knowledge.problem.groups()
        self._converses = np.array(self.calculus.converses)
        self._counted = np.eye(knowledge.size, dtype=bool)
        self._read = 0
        self._derived = np.zeros((knowledge.size, knowledge.size), self.calculus.dtype)
        """What closure left of each pair when the oracle had denied nothing of it yet; 0 if not seen."""
        self._learn_from_problem()

    def catch_up(self) -> None:
        """Learn from the pairs that the latest answers have settled, or nearly."""
        log, touched = self.knowledge.log, dict[int, set[int]]()
        # When a long interview is reopened, its latest answers tell enough.
        for question, _ in log[max(self._read, len(log) - 2000) :]:
            for i, j, _ in question.cells:
                if not self._counted[i, j]:
                    touched.setdefault(i, set()).add(j)
        self._read = len(log)
        for x, others in list(touched.items())[-RECENT_SUBJECTS:]:
            self._learn_from(x, np.array(sorted(others)))

    def beliefs(self, x: int, candidates: Array) -> Beliefs | None:
        """About those candidates whose pair with x is open. None if there are none."""
        knowledge, calculus = self.knowledge, self.calculus
        open_labels = np.zeros(knowledge.size, calculus.dtype)
        open_labels[candidates] = knowledge.askable(x)[candidates]
        if not (wanted := open_labels != 0).any():
            return None
        clauses = self._group_clauses(x, wanted)
        wanted[[y for clause in clauses for _, y in clause.cells]] = True
        ys = np.flatnonzero(wanted)
        row = knowledge.network.row(x)[ys]
        closed, undenied = calculus.pack(row), knowledge.said.labels[x, ys] == calculus.universal
        self._derived[x, ys[undenied]] = closed[undenied]
        prior = self.habits.prior(self._features(x, ys))
        assume_gain, deny_gain = leverage(knowledge.network, x, ys, self.habits.worth)
        odds = row / (1 + assume_gain)  # A relation that would force much else is that much less likely.
        if knowledge.hints is not None:
            prior, odds = self._as_hinted(x, ys, knowledge.hints[x, ys], prior, odds)
        guesses, weights = self._posterior(x, ys, prior * self._fit(x, ys, odds))
        beliefs = Beliefs(calculus, x, ys, open_labels[ys], closed, guesses, weights, assume_gain, deny_gain)
        if (hunch := self._odds_on_a_hunch(beliefs, odds)) is not None:
            beliefs.guesses, beliefs.weights = self._posterior(x, ys, prior * self._fit(x, ys, hunch))
        for clause in clauses:
            beliefs.suspect[self._share_blame(beliefs, clause)] |= clause is clauses[0]
        beliefs.constrained[:] = ~undenied | knowledge.said.doubted[x, ys]
        beliefs.unfinished = bool(clauses) or bool((beliefs.constrained & ~self._counted[x, ys]).any())
        return beliefs

    def _learn_from_problem(self) -> None:
        """The pairs that an earlier interview has settled. A plan's links would not show how many are free."""
        told = np.tril(self.knowledge.problem.confirmed != 0, -1)
        if self.knowledge.problem.status and self.knowledge.propagate():
            for x in np.flatnonzero(told.any(axis=1))[-RECENT_SUBJECTS:].tolist():
                self._learn_from(x, np.flatnonzero(told[x]))

    def _as_hinted(self, x: int, ys: Array, hints: Array, prior: Array, odds: Array) -> tuple[Array, Array]:
        """Favour the labels that hold what was seen, and take what was seen for the likely relations."""
        labels = np.where((ys > x)[:, None], self.habits.converses, self.habits.labels)
        missed = np.bitwise_count(hints[:, None] & ~labels).astype(np.float32)
        return prior * WRONG_HINT**missed, odds * (self.calculus.unpack(hints) + WRONG_HINT)

    def _learn_from(self, x: int, ys: Array) -> None:
        said, calculus = self.knowledge.said, self.calculus
        closed, features = calculus.pack(self.knowledge.network.row(x)[ys]), self._features(x, ys)
        guesses, weights = self._posterior(x, ys, self.habits.prior(features))
        best = guesses[np.arange(len(ys)), weights.argmax(axis=1)]
        sure = (weights * ((guesses ^ best[:, None]) & closed[:, None] == 0)).sum(axis=1) > 0.9
        sure &= (said.labels[x, ys] != calculus.universal) | (closed & ~said.allowed[x, ys] == 0)
        if sure.any():
            if (back := ys > x).any():
                guesses[back], closed[back] = calculus.converse_all(guesses[back]), calculus.converse_all(closed[back])
            pairs = np.column_stack([np.maximum(x, ys), np.minimum(x, ys)])
            self.habits.learn(pairs[sure], features[:, sure], weights[sure], guesses[sure], closed[sure])
            self._counted[x, ys[sure]] = self._counted[ys[sure], x] = True

    def _odds_on_a_hunch(self, beliefs: Beliefs, odds: Array) -> Array | None:
        """The odds if the pairs that are nearly known were known: proving them can wait."""
        said, x, ys, best = self.knowledge.said, beliefs.subject, beliefs.others, beliefs.likeliest
        asked = (said.allowed[x, ys] != 0) | (said.labels[x, ys] != self.calculus.universal) | said.doubted[x, ys]
        narrowing = beliefs.closed & ~best
        bets = np.flatnonzero(asked & (narrowing != 0))
        bets = bets[beliefs.chance("any", narrowing[bets], bets) > CONFIDENT]
        if not len(bets):
            return None
        likely = self.knowledge.network.copy()
        for row in bets:
            likely.restrict(*beliefs.cell(row, best[row]))
        if not likely.close(self.knowledge.deadline):
            return None
        hunch = (likely.row(x)[ys] + WRONG_HUNCH * (odds > 0)) / (1 + leverage(likely, x, ys, self.habits.worth)[0])
        hunch[bets] = odds[bets]
        return hunch

    def _fit(self, x: int, ys: Array, odds: Array) -> Array:
        """How well each label suits pairs whose true relations have these odds."""
        worth = self.habits.worth
        odds = np.where((ys > x)[:, None], odds[:, self._converses], odds) * worth
        odds /= odds.sum(axis=1, keepdims=True)
        return (odds @ self.habits.flags.T + 1e-4) / (self.habits.flags @ worth + 5e-4)

    def _features(self, x: int, ys: Array) -> Array:
        habits, later, earlier = self.habits, np.maximum(x, ys), np.minimum(x, ys)
        prototypes = np.where((ys > x)[:, None], habits.converses[:PROTOTYPES], habits.labels[:PROTOTYPES])
        derived = self._derived[x, ys]
        unknown = (derived == 0) | (derived == self.knowledge.possible[x, ys])
        features = np.empty((FEATURES, len(ys), PROTOTYPES), np.int8)
        features[0] = np.where(unknown[:, None], 0, np.where(derived[:, None] & ~prototypes == 0, 1, 2))
        features[1] = np.minimum(3, habits.degrees[later] + 0.5)
        features[2] = np.minimum(3, habits.degrees[earlier][:, np.arange(PROTOTYPES) ^ 1] + 0.5)
        distance = np.minimum(5, np.log2(later - earlier)).astype(int)
        features[3] = (2 * distance + (self._groups[ys] == self._groups[x]))[:, None]
        features[4] = np.minimum(FEATURE_VALUES - 1, np.log2(later))[:, None]
        return features

    def _posterior(self, x: int, ys: Array, prior: Array) -> tuple[Array, Array]:
        """Bend every label to fit what was said of each pair, and charge it for the bending."""
        said, habits, calculus = self.knowledge.said, self.habits, self.calculus
        guesses = np.where((ys > x)[:, None], habits.converses, habits.labels)
        allowed, labels, weights = said.allowed[x, ys], said.labels[x, ys], prior.astype(np.float64)
        if len(rows := np.flatnonzero((allowed != 0) | (labels != calculus.universal))):
            fitted = (guesses[rows] | allowed[rows, None]) & labels[rows, None]
            slips = np.bitwise_count(fitted ^ guesses[rows])[:, :PROTOTYPES].astype(float)
            weights[rows, :PROTOTYPES] *= SLIP**slips
            rates = np.where((ys[rows] > x)[:, None], habits.rates[self._converses], habits.rates)
            chances = np.where(
                calculus.unpack(allowed[rows]), rates, np.where(calculus.unpack(labels[rows]), 1, 1 - rates)
            )
            weights[rows, PROTOTYPES:] *= chances.prod(axis=1, keepdims=True)
            guesses[rows] = fitted
        for position in np.flatnonzero(said.doubted[x, ys]):
            for clause in said.clauses(x, int(ys[position])):
                if len(clause.cells) == 1:
                    (((first, _), mask),) = clause.cells.items()
                    mask = mask if first == x else calculus.converse(mask)
                    wrong = ~_surprises(clause, guesses[position], mask)
                    flips = np.resize(np.array([1 << r for r in members(mask)], calculus.dtype), wrong.sum())
                    guesses[position, wrong] ^= flips
                    weights[position, wrong] *= SLIP
        weights += 1e-300
        return guesses, weights / weights.sum(axis=1, keepdims=True)

    def _group_clauses(self, x: int, wanted: Array) -> list[Clause]:
        """Unresolved group answers about x, latest first, without those that a later one refines."""
        chosen: list[Clause] = []
        for clause in reversed(self.knowledge.said.clauses_about(x)):
            refined = any(later.cells.keys() <= clause.cells.keys() for later in chosen)
            if len(clause.cells) > 1 and not refined and any(wanted[y] for _, y in clause.cells):
                chosen.append(clause)
        return chosen

    @staticmethod
    def _share_blame(beliefs: Beliefs, clause: Clause) -> Array:
        rows = np.searchsorted(beliefs.others, [y for _, y in clause.cells])
        masks = np.array(list(clause.cells.values()), beliefs.guesses.dtype)
        surprises = _surprises(clause, beliefs.guesses[rows], masks[:, None])
        calm = np.clip((beliefs.weights[rows] * ~surprises).sum(axis=1), 1e-9, 1 - 1e-6)
        weights = beliefs.weights[rows] * np.where(surprises, 1, 1 - calm.prod() / calm[:, None])
        beliefs.weights[rows] = weights / weights.sum(axis=1, keepdims=True)
        return rows


def _surprises(clause: Clause, labels: Array, mask: "Array | int") -> Array:
    """Which labels would account for the clause."""
    return labels & mask != (0 if clause.source.kind == "any" else mask)
