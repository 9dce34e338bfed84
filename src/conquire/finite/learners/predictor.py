"""How likely each candidate is to be a constraint, judged by those settled so far.

A family that nothing refutes, and that explains learned constraints, makes its other members likely.
The rest get their relation's rate, scaled by how close their variables are in the arrays and in the
network learned so far.
"""

from typing import NamedTuple

import numpy as np

from conquire.compiled import Array
from conquire.finite import wording
from conquire.finite.acquisition.version_space import LEARNED, OPEN, REJECTED, VersionSpace
from conquire.finite.bias import Bias, Block
from conquire.finite.language.families import Families, Family
from conquire.finite.language.groupings import Bands, Slices
from conquire.finite.variables import Vocabulary, random_values

RATE_TRUST, FACTOR_TRUST = 4, 2
"""How many settled candidates, and how many learned ones, weigh as much as the prior."""
PRIOR_SIGHTINGS = 0.1
"""For a rare relation, the prior weighs as much as this many learned ones."""
NEIGHBOURHOOD_LIMIT = 300
GUESS_CHANCE = 0.7
"""Of a rule that was fitted to examples."""


class Guess(NamedTuple):
    chance: float
    block: "BlockPredictor"
    family: int
    variant: int

    def ids(self) -> Array:
        return self.block.ids[self.block.families.scopes(self.family), self.variant]

    def claim(self) -> str:
        families = self.block.families
        return wording.family(families.vocabulary, families.families[self.family], self.block.variants[self.variant])


class Predictor:
    def __init__(self, vocabulary: Vocabulary, bias: Bias, rng: np.random.Generator, survived: int) -> None:
        self.bias, constraints = bias, bias.constraints
        sample = random_values(vocabulary.bounds, rng, 256)
        self.tightness = np.zeros(len(constraints), np.float32)
        """The share of assignments that each candidate's relation rules out."""
        self.blocks = []
        for block in bias.blocks:
            picks = block.ids[rng.integers(len(block.ids), size=8)]
            picks = np.where(picks >= 0, picks, block.ids.max(axis=0))
            tightness = (constraints.violation_counts(sample, picks.ravel()).reshape(8, -1).mean(axis=0) + 1) / 258
            self.tightness[block.ids[block.ids >= 0]] = np.broadcast_to(tightness, block.ids.shape)[block.ids >= 0]
            self.blocks.append(BlockPredictor(vocabulary, block, tightness, survived))

    def predict(self, space: VersionSpace, previous: Array) -> tuple[Array, Array, list[Guess]]:
        """Each candidate's chance before and after the unresolved answers, and the likely families."""
        status = space.status
        sure = (status == LEARNED).astype(np.float32)
        if len(previous) == len(sure):
            leading = space.members[previous[space.members] > 0.6]
            sure[leading] = np.maximum(sure[leading], previous[leading])
        shadowed = np.zeros(len(status), bool)
        shadowed[: self.bias.size] = space.weak[: self.bias.size]
        prior, guesses = np.zeros(len(status), np.float32), list[Guess]()
        for block in self.blocks:
            block.predict(space, sure, shadowed, prior, guesses)
        prior[self.bias.guesses] = np.maximum(prior[self.bias.guesses], GUESS_CHANCE)
        chances = np.where(status == REJECTED, np.float32(0), prior)
        members, clause_of = space.members, space.clause_of
        own = prior[members].astype(float).clip(1e-9, 0.999)
        posterior = own / -np.expm1(np.bincount(clause_of, np.log1p(-own)))[clause_of]
        # A member that accounts for other clauses too takes the blame from its fellows.
        lifted = np.zeros(len(prior))
        np.add.at(lifted, members, posterior)
        own = (own + (1 - own) * (lifted[members] - posterior).clip(0, 0.99)).clip(0, 0.999)
        np.maximum.at(chances, members, own / -np.expm1(np.bincount(clause_of, np.log1p(-own)))[clause_of])
        for doubt in space.doubts:
            if len(doubt) <= 8:
                each = chances[doubt].astype(float).clip(1e-6, 0.999)
                chances[doubt] = (each - each.prod()) / (1 - each.prod())
        return prior, chances.clip(0, 0.999), sorted(guesses, key=lambda guess: -guess.chance)


class BlockPredictor:
    def __init__(self, vocabulary: Vocabulary, block: Block, tightness: Array, survived: int) -> None:
        self.scopes, self.variants, self.ids = block
        self.families, self.size = Families(vocabulary, block.scopes), len(vocabulary)
        self.present = block.ids >= 0
        self.flat = block.ids[self.present]
        self.places = (self.families.cell_of[:, None] * len(self.variants) + np.arange(len(self.variants)))[
            self.present
        ]
        self.shape = self.families.cells.shape[1], len(self.variants)
        self.matrix = self.families.cells.astype(np.float32)
        self.costs = np.array([family.cost for family in self.families.families])
        self.classic = np.array([_is_classic(family) for family in self.families.families], bool)
        self.sizes = self._tally(np.ones(len(self.flat)))
        self.survival = -survived * np.log1p(-tightness)
        """The evidence, in nats, of having held in all the given solutions."""
        # Loose relations are the usual ones, and a variable is in few constraints.
        leaning = (1.05 - tightness) ** 3 * np.where([v.relation.is_disequality for v in self.variants], 2, 1)
        self.leaning = leaning / leaning.sum()
        self.usual_rates = self.leaning * min(0.3, 4 * self.size / len(self.scopes))
        self.usual_factors = np.array([1.5, 1.2, 1, 0.8, 0.6, 3, 3, 2.5, 2.5, 2.5, 4, 4, 4, 4, 4])
        self.usual_factors /= self.usual_factors[self.families.closeness[self.families.cell_of]].mean()
        self.complete = self.matrix @ (self.sizes < np.bincount(self.families.cell_of)[:, None]) == 0

    def predict(self, space: VersionSpace, sure: Array, shadowed: Array, prior: Array, guesses: list[Guess]) -> None:
        status = space.status[self.flat]
        true, false, left = self._tally(sure[self.flat]), self._tally(status == REJECTED), self._tally(status == OPEN)
        alive = (self.matrix @ false.astype(np.float32) == 0) & self.complete
        for doubt in space.doubts:
            places = self.places[doubt[(self.flat[0] <= doubt) & (doubt <= self.flat[-1])] - self.flat[0]]
            np.add.at(false.ravel(), places, 1 / len(doubt))
            cells, variants = np.divmod(np.unique(places), len(self.variants))
            if len(places) == len(doubt) and (variants == variants[0]).all():
                alive[self.families.cells[:, cells].all(axis=1), variants[0]] = False
        explained, unexplained = np.zeros(self.shape), true.copy()
        untried = left.copy()
        odds = -self.costs[:, None] + np.log(self.leaning)
        surprise = -np.log(np.minimum(0.5, self._background(true * 0.3, false)))
        for _ in range(60):
            evidence = self.matrix @ (unexplained * surprise + untried * self.survival).astype(np.float32)
            scores = np.where(alive & (evidence > 0.5), odds + evidence, -np.inf)
            if not scores.size or scores.max() < -2:
                break
            family, variant = map(int, np.unravel_index(scores.argmax(), scores.shape))
            chance, cells = 0.97 / (1 + np.exp(-scores[family, variant])), self.families.cells[family]
            explained[cells, variant] = np.maximum(explained[cells, variant], chance)
            unexplained[cells, variant] = untried[cells, variant] = 0
            if left[cells, variant].any():
                guesses.append(Guess(chance, self, family, variant))
        for variant in np.flatnonzero(self.leaning > 0.3).tolist():
            for family in np.flatnonzero(
                alive[:, variant] & self.classic & (self.matrix @ left[:, variant] > 0)
            ).tolist():
                guesses.append(Guess(0.3, self, family, variant))
        lone = sure[self.flat] * np.maximum(0, 1 - explained / 0.8).ravel()[self.places]
        background = self._background(self._tally(lone * np.where(shadowed[self.flat], 0.5, 1)), false).ravel()[
            self.places
        ]
        if self.scopes.shape[1] == 2 and self.size <= NEIGHBOURHOOD_LIMIT and lone.sum() > 5:
            background *= self._neighbourhood(lone, background * ((status == REJECTED) + lone))
        if self.survival.any():
            boosted = background * np.exp(np.minimum(8, self.survival))[self.places % len(self.variants)]
            background = boosted / (boosted + 1 - np.minimum(0.95, background))
        prior[self.flat] = 1 - (1 - np.minimum(0.95, background)) * (1 - explained.ravel()[self.places])

    def _tally(self, amounts: Array) -> Array:
        return np.bincount(self.places, amounts, self.shape[0] * self.shape[1]).reshape(self.shape)

    def _background(self, true: Array, false: Array) -> Array:
        """Rates by cell and variant, where no family holds."""
        settled, classes = true + false, self.families.closeness
        exposure = (settled * self.usual_factors[classes, None]).sum(axis=0)
        usual = self.usual_rates * (true.sum() + 1) / (self.usual_rates @ exposure + 1)
        trust = np.maximum(RATE_TRUST, PRIOR_SIGHTINGS / usual)
        rates = (true.sum(axis=0) + trust * usual) / (exposure + trust)
        seen, expected = (
            np.bincount(classes, part, 15) for part in (true.sum(axis=1), settled @ rates * self.usual_factors[classes])
        )
        return (self.usual_factors * (seen + FACTOR_TRUST) / (expected + FACTOR_TRUST))[classes, None] * rates

    def _neighbourhood(self, lone: Array, expected: Array) -> Array:
        """Factors by the number of neighbours that two variables share among the unexplained constraints."""
        rows = np.nonzero(self.present)[0]
        adjacent = np.zeros((self.size, self.size), np.float32)
        adjacent[tuple(self.scopes.T)] = np.bincount(rows, lone, len(self.scopes)) > 0.5
        adjacent += adjacent.T
        shared = np.minimum(3, (adjacent @ adjacent)[tuple(self.scopes.T)]).astype(int)[rows]
        return ((np.bincount(shared, lone, 4) + FACTOR_TRUST) / (np.bincount(shared, expected, 4) + FACTOR_TRUST))[
            shared
        ]


def _is_classic(family: Family) -> bool:
    """Rows, columns and square blocks are worth a question before there is any evidence for them."""
    match family.partitions:
        case [Slices()] | [Bands(), Bands()]:
            return family.cost < 3
    return False
