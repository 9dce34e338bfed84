"""The yes-no question that tells most.

A question is worth the entropy of its answer, plus a little for what the expected answer would settle
and prune: even what is almost certain has to be confirmed, and it can ride along for free.
"""

from collections.abc import Callable

import numpy as np

from conquire.compiled import Array
from conquire.core.questions import GROUP_LIMIT
from conquire.qualitative.learners.adaptive.beliefs import Beliefs
from conquire.qualitative.learners.adaptive.items import KINDS, Line, Phrasebook, entropy, pruning, testing

# Worths are in bits.
SETTLING = 0.06
PRUNING = 0.35
WORTH_ASKING_NOW = 0.9
LIKELY, NEARLY_CERTAIN = 0.87, 0.99
FOCUS, RIVALS = 6, 4
"""How many pairs, and how many guesses at each, are tried as the first item of a question."""


def plan(
    beliefs: Beliefs, book: Phrasebook | None, last_chance: bool, is_new: Callable[[Line], bool]
) -> list[Line] | None:
    """The best question, and those that follow if it goes as expected. None if all can wait.

    With a phrasebook, the items of a question all have the same label from it.
    """
    items = [_Items(beliefs, kind, book) for kind in KINDS]
    candidates = [usual.group() for usual in items if usual.usable.any()]
    rows = _most_doubtful(beliefs, items)
    candidates += [usual.group_around_rival(rows) for usual in items]
    for worth, line in sorted(candidates, reverse=True):
        if is_new(line):
            if worth < WORTH_ASKING_NOW and not (last_chance or beliefs.unfinished):
                return None
            usual = items[KINDS.index(line[0])]
            return [line, *usual.routine_after(line)]
    return []


class _Items:
    """For each pair, the item of one kind that tests its likeliest label."""

    def __init__(self, beliefs: Beliefs, kind: str, book: Phrasebook | None) -> None:
        self.kind, self.beliefs, self.book = kind, beliefs, book
        self.masks = testing(beliefs.calculus, kind, beliefs.likeliest, beliefs.open, book)
        self.chances = beliefs.chance(kind, self.masks)
        self.bonus = self._bonus(self.masks)
        self.usable = self.masks != 0
        # Pairs that place the subject among others rise and fall together, so they go one by one.
        placing = pruning(beliefs, beliefs.closed & ~beliefs.likeliest) > 0.1
        self.pivotal = placing & (self.chances < LIKELY)
        self.rank = beliefs.suspect * 10 + (1 - self.chances) + self.bonus * self.chances

    def group(self) -> tuple[float, Line]:
        row = int(np.where(self.usable, self.rank, -1).argmax())
        return self._group(row, int(self.masks[row]), self.chances[row], self.bonus[row])

    def group_around_rival(self, rows: Array) -> tuple[float, Line]:
        """The best group whose first item tests any plausible guess, or one relation, of one of these pairs."""
        beliefs, calculus = self.beliefs, self.beliefs.calculus
        open_labels = beliefs.open[rows, None]
        singles = calculus.pack(np.eye(calculus.size, dtype=bool)) & open_labels
        masks = np.hstack([testing(calculus, self.kind, beliefs.rivals(rows, RIVALS), open_labels, self.book), singles])
        chances, bonuses = beliefs.chance(self.kind, masks, rows), self._bonus(masks, rows)
        best = np.unravel_index(np.where(masks != 0, _worth(chances, bonuses), -1).argmax(), masks.shape)
        return self._group(int(rows[best[0]]), int(masks[best]), chances[best], bonuses[best])

    def routine_after(self, line: Line) -> list[Line]:
        """Full groups of the other items, where they are so dull that thinking between them gains nothing."""
        beliefs, asked = self.beliefs, [j for _, j, _ in line[1]]
        left = self.usable & ~np.isin(beliefs.others, asked)
        if len(asked) < GROUP_LIMIT or beliefs.unfinished or self.bonus[left].max(initial=0) > SETTLING:
            return []
        if self.book:
            left &= self.masks == line[1][0][2]
        rows = np.flatnonzero(left)
        rows = rows[np.argsort(self.chances[rows], kind="stable")][: len(rows) - len(rows) % GROUP_LIMIT]
        if self.chances[rows[:GROUP_LIMIT]].prod() < 0.8:
            return []
        cells = [beliefs.cell(row, self.masks[row]) for row in rows]
        return [(self.kind, tuple(cells[k : k + GROUP_LIMIT])) for k in range(0, len(cells), GROUP_LIMIT)]

    def _bonus(self, masks: Array, rows: Array | slice = slice(None)) -> Array:
        return SETTLING + (
            PRUNING * pruning(self.beliefs, masks, rows) if self.kind == "any" else np.zeros(masks.shape)
        )

    def _group(self, leader: int, mask: int, chance: float, bonus: float) -> tuple[float, Line]:
        beliefs, usable = self.beliefs, self.usable & ~self.pivotal
        usable[leader] = False
        if self.pivotal[leader]:
            usable &= self.chances > NEARLY_CERTAIN
        if beliefs.suspect.any():  # Risky strangers would blur which suspect is to blame.
            usable &= beliefs.suspect | (self.chances > LIKELY)
        if self.book:
            usable &= self.masks == mask
        rows = np.flatnonzero(usable)
        rows = rows[np.argsort(-self.rank[rows], kind="stable")]
        cells = [beliefs.cell(leader, mask)]
        # Suspects nearly exclude each other, so their risks add up. Other pairs are independent.
        risk, calm = (1 - chance, 1.0) if beliefs.suspect[leader] else (0.0, chance)
        worth = _worth(chance, bonus)
        while len(cells) < GROUP_LIMIT and len(rows):
            suspect, chances = beliefs.suspect[rows], self.chances[rows]
            risks, calms = risk + suspect * (1 - chances), calm * np.where(suspect, 1, chances)
            # Denials prune the same row, so only half of each further one counts.
            bonuses, passes = bonus + (SETTLING + self.bonus[rows]) / 2, (1 - risks) * calms
            worths = _worth(passes, bonuses)
            better = np.flatnonzero((worths > worth) & (passes > 0.45))
            if not len(better):
                break
            k = better[0]
            cells.append(beliefs.cell(rows[k], self.masks[rows[k]]))
            risk, calm, bonus, worth, rows = risks[k], calms[k], bonuses[k], worths[k], rows[better[1:]]
        return float(worth), (self.kind, tuple(cells))


def _worth(chance: Array | float, bonus: Array | float) -> Array:
    return entropy(chance) + chance * bonus


def _most_doubtful(beliefs: Beliefs, items: list[_Items]) -> Array:
    doubt = np.maximum(*(np.where(u.usable, _worth(np.maximum(u.chances, 0.5), u.bonus), 0) for u in items))
    doubt += PRUNING * beliefs.best_denial * (doubt > 0.9) + beliefs.suspect
    rows = np.flatnonzero(beliefs.open)
    return rows[np.argsort(-doubt[rows], kind="stable")[:FOCUS]]
