"""A screen of lines about one entity, chosen so that few need a second screen."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from conquire.compiled import Array
from conquire.core.questions import CHECKLIST_LIMIT, GROUP_LIMIT
from conquire.qualitative.calculus import members
from conquire.qualitative.learners.adaptive.beliefs import Beliefs
from conquire.qualitative.learners.adaptive.items import KINDS, Line, Phrasebook, all_phrases, testing

GROUP_CHANCES = (0.85, 0.75, 0.6, 0.0)
"""How likely a group should be to pass. The first that fits the screen is used."""
RIVALS = 3
FIRST_SCREEN, FOLLOW_UP = 0.1, 0.03
"""How likely a rival guess must be to get lines of its own."""


def plan(beliefs: Beliefs, groups: Array) -> list[Line]:
    """Lines, most needed first."""
    book = all_phrases(beliefs.calculus)
    usual = _screenful(beliefs, groups, _likeliest_items(beliefs, book))
    least = FOLLOW_UP if beliefs.unfinished else FIRST_SCREEN
    rivals = sorted(_rival_lines(beliefs, book, least), key=lambda entry: -entry[0])
    return usual + [line for _, line in rivals]


def plan_for_person(beliefs: Beliefs, groups: Array, book: Phrasebook) -> list[Line]:
    """Each pair is on one line only: whether a rule holds comes first, and whether it is enough on a later screen."""
    items = _likeliest_items(beliefs, book)
    items["all"][items["any"] != 0] = 0
    return _screenful(beliefs, groups, items)


def _likeliest_items(beliefs: Beliefs, book: Phrasebook) -> dict[str, Array]:
    return {kind: testing(beliefs.calculus, kind, beliefs.likeliest, beliefs.open, book) for kind in KINDS}


def _screenful(beliefs: Beliefs, groups: Array, items: dict[str, Array]) -> list[Line]:
    for least in GROUP_CHANCES:
        lines = sorted(_lines(beliefs, groups, items, least), key=lambda entry: entry[0])
        if len(lines) <= CHECKLIST_LIMIT:
            break
    return [line for _, line in lines]


def _lines(beliefs: Beliefs, groups: Array, items: dict[str, Array], least: float) -> Iterator[tuple[float, Line]]:
    for kind, masks in items.items():
        chances = beliefs.chance(kind, masks)
        alike = defaultdict(list)
        for row in np.flatnonzero(masks).tolist():
            alike[masks[row]].append(row)
        for mask, rows in alike.items():
            for chance, part in _grouped(rows, groups[beliefs.others[rows]], chances, least):
                yield chance, (kind, tuple(beliefs.cell(row, mask) for row in sorted(part)))


def _grouped(rows: list[int], groups: Array, chances: Array, least: float) -> Iterator[tuple[float, list[int]]]:
    """Whole groups of entities first, since one name then stands for many; then the others by chance."""
    loose: list[int] = []
    for group in np.unique(groups):
        part = np.array(rows)[groups == group].tolist()
        if group and 2 < len(part) <= GROUP_LIMIT and least and chances[part].prod() >= 0.5:
            yield chances[part].prod(), part
        else:
            loose += part
    chance, part = 1.0, []
    for row in sorted(loose, key=lambda row: (-round(float(chances[row]), 2), row)):
        if part and (len(part) == GROUP_LIMIT or chance * chances[row] < least):
            yield chance, part
            chance, part = 1.0, []
        chance *= chances[row]
        part.append(row)
    if part:
        yield chance, part


def _rival_lines(beliefs: Beliefs, book: Phrasebook, least: float) -> Iterator[tuple[float, Line]]:
    """Lines for the other guesses at each pair, and one a relation where no guess is convincing."""
    outcomes = beliefs.guesses & beliefs.open[:, None]
    rows = np.arange(len(outcomes))
    weights = beliefs.weights.copy()
    for rival in range(RIVALS + 1):
        best = weights.argmax(axis=1)
        same = outcomes == outcomes[rows, best, None]
        chances = (weights * same).sum(axis=1)
        weights[same] = 0
        for kind in KINDS:
            masks = testing(beliefs.calculus, kind, beliefs.guesses[rows, best], beliefs.open, book)
            for row in np.flatnonzero((masks != 0) & (chances > least) & (rival > 0)):
                yield chances[row], (kind, (beliefs.cell(row, masks[row]),))
    unforeseen = weights.sum(axis=1)
    for row in np.flatnonzero((unforeseen > 0.35) & beliefs.constrained):
        for r in members(int(beliefs.open[row])):
            yield unforeseen[row], ("all", (beliefs.cell(row, 1 << r),))
