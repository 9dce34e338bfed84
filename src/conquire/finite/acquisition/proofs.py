"""Searches for assignments that break open candidates. Where there is none, the candidates are proved implied."""

from contextlib import suppress

import numpy as np

from conquire.compiled import Array
from conquire.finite.acquisition.version_space import LEARNED, OPEN, VersionSpace
from conquire.finite.engine import portable, search
from conquire.finite.engine.constraints import Constraints

FEW_CANDIDATES = 200


class Prover:
    """The one place that marks a candidate as implied. Its searches raise TimeoutError at their deadline."""

    def __init__(self, space: VersionSpace) -> None:
        self._space = space

    def breaking(self, c: int, deadline: float, hint: Array | None = None, seed: int = 0) -> Array | None:
        """By a quick search, an assignment that the oracle may accept and that breaks c. None settles c."""
        found = self.breaking_only(c, np.flatnonzero(self._space.open), deadline, hint, seed)
        if found is None:
            self._space.imply(np.array([c]), by_clauses=True)
        return found

    def breaking_only(self, c: int, breakable: Array, deadline: float, hint: Array | None, seed: int) -> Array | None:
        """The same, but one that breaks no other open candidate outside `breakable`. None settles nothing."""
        space, constraints = self._space, self._space.bias.constraints
        hold = space.true | space.open
        hold[breakable] = False
        # As c is broken, each clause needs one of its other members.
        clauses = [clause[clause != c].tolist() for clause in space.clauses(np.flatnonzero(~hold))]
        either = Constraints.of(constraints.bounds, [portable.either([constraints[k] for k in ids]) for ids in clauses])
        stated = constraints.subset(np.append(c, np.flatnonzero(hold))) + either
        others = np.arange(1, len(stated))
        return search.find(stated, others, deadline, break_some=np.array([0]), hint=hint, seed=seed, quick=True)

    def breaking_within(self, c: int, inside: Array, deadline: float, hint: Array, seed: int) -> Array | None:
        """An assignment that breaks c and none of the learned constraints in the mask `inside`. None settles c."""
        space, broken = self._space, np.array([c])
        hold = np.flatnonzero(inside & (space.status == LEARNED))
        found = search.find(space.bias.constraints, hold, deadline, break_some=broken, hint=hint, seed=seed)
        if found is None:
            space.imply(broken, by_clauses=False)
        return found

    def breaking_any(self, deadline: float, fewest: bool = False) -> Array | None:
        """An assignment that the oracle may accept and that breaks some open candidate. None settles them all."""
        space = self._space
        hold, candidates, clauses = np.flatnonzero(space.true), np.flatnonzero(space.open), list(space.clauses())
        found = search.find(
            space.bias.constraints, hold, deadline, break_some=candidates, clauses=clauses, fewest=fewest
        )
        if found is None:
            space.imply(candidates, by_clauses=True)
        return found

    def settle_refused_scopes(self, deadline: float) -> None:
        """Learn what follows from each no that has come down to one scope."""
        space, constraints = self._space, self._space.bias.constraints
        for clause in list(space.clauses()):
            widest = clause[constraints.arities[clause].argmax()]
            if len(np.unique(constraints.members_of(clause))) == constraints.arities[widest]:
                space.settle(widest, deadline)

    def settle_open(self, deadline: float, thorough: bool) -> None:
        """Prove open candidates until one resists: on their own scopes, or if `thorough` by any means.

        Where few are open, each gets a quick search, so that the model does not depend on what a learner has proved.
        """
        space, constraints = self._space, self._space.bias.constraints
        candidates, unbroken, hard = np.flatnonzero(space.open), space.open, False
        few = len(candidates) <= FEW_CANDIDATES
        for c in map(int, candidates):
            if space.status[c] == OPEN and not space.contradictory:
                space.settle(c, deadline)
            if space.contradictory or (space.status[c] == OPEN and not (thorough or few)):
                return
            if space.status[c] == OPEN and unbroken[c] and not hard:
                try:
                    witness = self.breaking(c, deadline)
                except TimeoutError:
                    hard = True
                    continue
                if witness is not None:
                    if not few:
                        return
                    unbroken[constraints.violated(np.arange(len(witness)), witness)] = False
        if thorough and space.open.any() and unbroken[candidates].all():
            with suppress(TimeoutError):
                self.breaking_any(deadline)
