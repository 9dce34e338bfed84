"""A screen of lines about one entity, chosen so that few need a second screen."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from conquire.compiled import Array
from conquire.core.questions import CHECKLIST_LIMIT, GROUP_LIMIT
from conquire.qualitative.calculus import members
from conquire.qualitative.learners.adaptive.beliefs import Beliefs
from conquire.qualitative.learners.adaptive.items import KINDS, Line, testing

GROUP_CHANCES = (0.85, 0.75, 0.6, 0.0)
"""How likely a group should be to pass. The first that fits the screen is used."""
RIVALS = 3
FIRST_SCREEN, FOLLOW_UP = 0.1, 0.03
"""How likely a rival guess must be to get lines of its own."""


def plan(beliefs: Beliefs, groups: Array) -> list[Line]:
    """Lines, most needed first."""
    for least in GROUP_CHANCES:
        usual = sorted(_likeliest_lines(beliefs, groups, least), key=lambda entry: entry[0])
        if len(usual) <= CHECKLIST_LIMIT:
            break
    least = FOLLOW_UP if beliefs.unfinished else FIRST_SCREEN
    rivals = sorted(_rival_lines(beliefs, least), key=lambda entry: -entry[0])
    return [line for _, line in usual + rivals]


def _likeliest_lines(beliefs: Beliefs, groups: Array, least: float) -> Iterator[tuple[float, Line]]:
    for kind in KINDS:
        masks = testing(beliefs.calculus, kind, beliefs.likeliest, beliefs.open, plain=True)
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


def _rival_lines(beliefs: Beliefs, least: float) -> Iterator[tuple[float, Line]]:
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
            masks = testing(beliefs.calculus, kind, beliefs.guesses[rows, best], beliefs.open, plain=True)
            for row in np.flatnonzero((masks != 0) & (chances > least) & (rival > 0)):
                yield chances[row], (kind, (beliefs.cell(row, masks[row]),))
    unforeseen = weights.sum(axis=1)
    for row in np.flatnonzero((unforeseen > 0.35) & beliefs.constrained):
        for r in members(int(beliefs.open[row])):
            yield unforeseen[row], ("all", (beliefs.cell(row, 1 << r),))
