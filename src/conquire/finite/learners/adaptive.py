"""Our own learner. Predictions choose the questions; only answers settle anything.

It asks likely constraints directly, and in families where the level allows; packs unlikely ones into
assignments with about even odds; and after a no, halves the suspects by their chances.
"""

from collections import deque
from collections.abc import Iterator

import numpy as np

from conquire.compiled import Array
from conquire.core.acquisition import Learner
from conquire.core.questions import CHECKLIST_LIMIT, GROUP_LIMIT, Checklist, Question
from conquire.finite.acquisition.knowledge import FiniteKnowledge
from conquire.finite.acquisition.version_space import LEARNED, OPEN, REJECTED
from conquire.finite.engine.packing import pack
from conquire.finite.learners import complete, parts
from conquire.finite.learners.predictor import Predictor
from conquire.finite.questions import Holds, Membership

LIKELY, DOMINANT, ROUTINE = 0.4, 0.8, 0.9
RISK_LIMIT = 0.8
"""A packed assignment is accepted with chance exp(-risk)."""
PACKING_WORK = 1e5
"""Candidates looked at for one question, over all attempts to pack it."""
OPENING = 50
"""After this many answers without a constraint, none is expected soon."""
Asked = Membership | Holds


def adaptive(knowledge: FiniteKnowledge) -> Learner:
    if knowledge.options.questions == "complete":
        return (yield from complete.near_misses(knowledge))
    learner = _Adaptive(knowledge)
    while not knowledge.collapsed and ((question := learner.next_question()) or knowledge.pending):
        yield question
    return None


class _Adaptive:
    def __init__(self, knowledge: FiniteKnowledge) -> None:
        self.knowledge, self.space, self.rng = knowledge, knowledge.space, knowledge.rng
        self.rich = knowledge.options.questions != "basic"
        self.predictor = Predictor(knowledge.problem.variables, knowledge.bias, self.rng, knowledge.survived)
        self.prior = self.chances = np.empty(0)
        self.routine: deque[int] = deque()
        """Candidates so likely that they are asked without fresh predictions, while the answer is no."""
        self.leads = list(knowledge.refusals)
        """Clauses that may be worth a question."""
        self.read, self.clauses_seen, self.price = len(knowledge.log), self.space.clause_count, 0.0

    def next_question(self) -> Question | None:
        knowledge, space = self.knowledge, self.space
        news, self.read = knowledge.log[self.read :], len(knowledge.log)
        if any(value is not False for _, value in news):
            self.routine.clear()
        for number in range(self.clauses_seen, space.clause_count):
            clause = space.clause(number)
            if len(clause) and len(knowledge.refusals[number].variables) == knowledge.constraints.arities[clause].max():
                space.settle(clause[knowledge.constraints.arities[clause].argmax()], knowledge.deadline)
            self.leads.append(number)
        self.clauses_seen = space.clause_count
        while self.routine:
            if (question := self._probe(self.routine.popleft())) and question not in knowledge.pending:
                question.chance = 1 - ROUTINE
                return question
        self.prior, self.chances, self.guesses = self.predictor.predict(space, self.chances)
        self.free = space.open
        for question in knowledge.pending:
            self.free[knowledge.ids(question)] = False
        if not knowledge.options.allows_checklists:
            return next(self._questions(), None)
        lines: list[Asked] = []
        for question in self._questions():
            if lines and not _is_short(question):
                break
            lines.append(question)
            self.free[knowledge.ids(question)] = False
            if len(lines) == CHECKLIST_LIMIT or not _is_short(question):
                break
        return Checklist("Which of these are so?", lines) if len(lines) > 1 else next(iter(lines), None)

    def _questions(self) -> Iterator[Asked]:
        """In order of urgency. Each is made on the assumption that the earlier ones are out."""
        seen: set[Asked | None] = {None}
        for source in (
            self._families,
            self._leads,
            self._doubts,
            self._likely,
            self._packed,
            self._routine,
            self._leftovers,
        ):
            for question in source():
                if isinstance(question, Holds) and self.space.refutes(self.knowledge.ids(question)):
                    continue
                if (
                    question not in seen
                    and question not in self.knowledge.unknown
                    and question not in self.knowledge.pending
                ):
                    assert question
                    seen.add(question)
                    if self.knowledge.options.error_rate:
                        question.chance = self._chance_of_yes(question)
                    yield question

    def _chance_of_yes(self, question: Asked) -> float:
        ids = self.knowledge.ids(question)
        chances = self.chances[ids[self.space.open[ids]]]
        return float((1 - chances if isinstance(question, Membership) else chances).prod())

    def _families(self) -> Iterator[Asked]:
        for guess in self.guesses if self.rich else ():
            ids = guess.ids()
            if guess.chance > 0.25 and self.free[ids].sum() > 1 and self.free[ids].sum() == self.space.open[ids].sum():
                yield self.knowledge.holds(ids, guess.claim())

    def _leads(self) -> Iterator[Asked | None]:
        space = self.space
        for number in self.leads[::-1]:
            clause, question = space.clause(number), None
            if (space.status[clause] == OPEN).any():
                if not self.free[clause[space.status[clause] == OPEN]].all():
                    continue
                question = self._follow(self.knowledge.refusals[number], clause)
            if question is None or question in self.knowledge.unknown:
                self.leads.remove(number)
            yield question

    def _follow(self, refusal: Membership, clause: Array) -> Asked | None:
        """Narrow a no down to one scope, and then to one relation. None if the packing can do the rest."""
        constraints, status = self.knowledge.constraints, self.space.status[clause]
        risks = -np.log1p(-self.prior[clause].astype(float).clip(1e-9, 0.999))
        numbers = self.knowledge.bias.scope_numbers[clause.clip(None, self.knowledge.bias.size - 1)]
        _, first, inverse = np.unique(numbers, return_index=True, return_inverse=True)
        masses = np.bincount(inverse, risks)
        if len(masses) > 1 and (status == LEARNED).any():
            return None
        if masses.max() > DOMINANT * masses.sum():
            return self._distinguish(clause[first[masses.argmax()]])
        variables, values = np.array(refusal.variables), np.array(refusal.values)
        members = variables.searchsorted(constraints.members_of(clause[first]))
        arities = constraints.arities[clause[first]]
        best, gap = None, 0.499
        for attempt in range(12):
            # Variables join in the order of the suspects that they belong to.
            turn = np.full(len(variables), np.inf)
            np.minimum.at(turn, members, np.repeat(-masses * self.rng.random(len(masses)) ** (attempt / 2), arities))
            rank = np.argsort(np.argsort(turn + 1e-12 * self.rng.random(len(turn))))
            covered = np.bincount(np.maximum.reduceat(rank[members], arities.cumsum() - arities), masses).cumsum()
            gaps = abs(np.expm1(-covered) / np.expm1(-covered[-1]) - 0.5)
            if gaps.min() < gap:
                best, gap = rank <= gaps.argmin(), gaps.min()
            if gap < 0.04:
                break
        if best is None:
            return self._distinguish(clause[first[masses.argmax()]])
        return Membership(self.knowledge.problem, variables[best], values[best])

    def _local_odds(self, c: int) -> tuple[parts.Choices, Array]:
        """The assignments worth asking on c's scope, and the chance that each is accepted."""
        choices, space = parts.Choices(self.knowledge, c), self.space
        ids, prior = choices.scope.ids, np.resize(self.prior, len(space.status))
        own = prior[ids].clip(1e-9, 0.999) * (space.status[ids] != REJECTED)
        accepted = np.exp(choices.broken @ np.log1p(-own))
        places = ids.searchsorted(space.members).clip(None, len(ids) - 1)
        local = ids[places] == space.members
        numbers, rows = np.unique(space.clause_of[local], return_inverse=True)
        if len(numbers):
            # Each clause needs a true member that the assignment spares: one for all, or one each.
            inside = np.zeros((len(numbers), len(ids)), bool)
            inside[rows, places[local]] = True
            outside = np.bincount(space.clause_of, prior[space.members] * ~local)[numbers]
            spared = np.vstack([own, ~choices.broken * own])
            support = (
                spared @ inside.all(axis=0) * (len(numbers) > 1) + (spared @ inside.T + outside).prod(axis=1) + 1e-300
            )
            accepted *= support[1:] / support[0]
        return choices, accepted

    def _distinguish(self, c: int) -> Asked | None:
        choices, accepted = self._local_odds(c)
        gaps = abs(accepted - 0.55)
        return choices.question(gaps.argmin()) if len(gaps) and gaps.min() < 0.3 else None

    def _probe(self, c: int) -> Asked | None:
        """An assignment of c's scope that breaks c and as little else as can be."""
        if self.space.status[c] != OPEN:
            return None
        choices, accepted = self._local_odds(c)
        breaking = choices.broken[:, choices.scope.ids.searchsorted(c)]
        return choices.question(np.where(breaking, accepted, -1).argmax()) if breaking.any() else None

    def _doubts(self) -> Iterator[Asked]:
        """After a no to a few constraints, ask about the likelier half."""
        for doubt in self.space.doubts[::-1]:
            if len(doubt) <= GROUP_LIMIT and self.free[doubt].all() and self.chances[doubt].max() > LIKELY:
                doubt = doubt[np.argsort(-self.chances[doubt], kind="stable")]
                yield self.knowledge.holds(doubt[: len(doubt) // 2])

    def _likely(self) -> Iterator[Asked | None]:
        if not self.rich:
            yield from map(self._probe, self._above(LIKELY, ROUTINE))
            return
        if self._better_to_wait():
            return
        # A global constraint is beyond what `holds` may ask, so it is left to be probed.
        likely = np.array([c for c in self._above(LIKELY, 1) if not self.knowledge.constraints[c][0].is_global], int)
        likely = likely[np.argsort(-self.chances[likely], kind="stable")]
        while len(likely := likely[self.free[likely]]):
            count = max(1, int((self.chances[likely[:GROUP_LIMIT]].cumprod() > 0.4).sum()))
            yield self.knowledge.holds(likely[:count])
            likely = likely[count:]

    def _routine(self) -> Iterator[Asked | None]:
        """Each nearly certain constraint costs its one question whenever it is asked, so these wait."""
        queue = deque([] if self.rich else self._above(ROUTINE, 1))
        while queue:
            if question := self._probe(queue.popleft()):
                self.routine = queue
                yield question

    def _above(self, least: float, most: float) -> list[int]:
        """Candidates by their chance, outside clauses. Strong ones first: they may imply the others on their scope."""
        wanted = self.free & (self.chances > least) & (self.chances <= most)
        wanted[self.space.members] = False
        ids = self.rng.permutation(np.flatnonzero(wanted))
        return ids[np.lexsort((-self.predictor.tightness[ids], self.knowledge.constraints.arities[ids]))].tolist()

    def _packed(self) -> Iterator[Asked | None]:
        knowledge, space, chances = self.knowledge, self.space, self.chances
        wanted = self.free & (chances < 0.5)
        seeds, constraints = np.flatnonzero(wanted), knowledge.constraints
        if not len(seeds) or self._better_to_wait():
            return
        tightness = np.resize(self.predictor.tightness, len(wanted))
        gain = np.where(wanted, np.maximum(0.03, tightness) ** -1, 0).astype(
            np.float32
        )  # The hard to break are the bottleneck.
        risk = np.where(space.status == LEARNED, 1e9, -np.log1p(-chances) * space.open).astype(np.float32)
        # A no that comes with its reason needs no narrowing down, so it is worth courting.
        best, most, limit = None, 0.0, RISK_LIMIT * (3 if knowledge.gives_reasons else 1)
        for attempt in range(int(np.clip(PACKING_WORK / len(constraints), 1, 6))):
            order = self.rng.choice(seeds, min(len(seeds), 20 * len(constraints.bounds)), replace=False)
            order = order[np.argsort(risk[order] / gain[order] * self.rng.uniform(0.5, 1.5, len(order)))]
            price = self.price * (0.4, 0.1, 0.8)[attempt % 3]
            assigned, values, gained, risked = pack(
                constraints.machine,
                constraints.bounds,
                gain,
                risk,
                order,
                price,
                limit,
                int(self.rng.integers(1 << 30)),
            )
            if (worth := gained * np.exp(-0.25 * risked / limit)) > most:
                best, most = (assigned, values), worth
        self.price = most / limit
        if best:
            question = Membership(knowledge.problem, np.flatnonzero(best[0]), best[1][best[0]])
            yield question if space.verdict(knowledge.ids(question)) is None else None

    def _better_to_wait(self) -> bool:
        """With several oracles: what is out may reveal a family, which further packing would run into."""
        pending = self.knowledge.pending
        if any(isinstance(question, Holds) and question.claim for question in pending):
            return True
        if not len(self.space.learned):
            return len(pending) >= 2 and len(self.knowledge.log) < OPENING
        return not all(map(_is_short, pending)) and bool((self.free & (self.chances > ROUTINE)).any())

    def _leftovers(self) -> Iterator[Asked | None]:
        """Whatever is still open is settled on its own scope, so the learner always ends."""
        for c in np.flatnonzero(self.free).tolist() if not self.knowledge.pending else ():
            if self.free[c]:
                yield self._probe(c)


def _is_short(question: Asked) -> bool:
    return isinstance(question, Holds) or len(question.variables) <= GROUP_LIMIT
