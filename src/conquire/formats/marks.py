"""How other tools' formats say that a model is unfinished, and which of its constraints are not final.

Without these marks, whatever such a file lists would be taken as known when it is read back.
"""

import re
from collections.abc import Iterable
from enum import StrEnum
from typing import TypeVar

import numpy as np

from conquire.errors import InputError, located, unknown
from conquire.qualitative.model import QualitativeModel

HEADING = "Unconfirmed"
"""Of the column or field that holds the marks."""
UNFINISHED = "unfinished"
"""The mark of the model as a whole."""
Network = TypeVar("Network", bound=QualitativeModel)


class Mark(StrEnum):
    """What a pair's constraint is, if it is not final."""

    OPEN = "open"
    """It holds, but the rule may be tighter."""
    PRESUMED = "presumed"
    """It was fitted to examples, and may be wrong."""


Marked = tuple[int, int, Mark]


def mark_named(word: str) -> Mark:
    """The mark, in any letter case."""
    try:
        return Mark(word.strip().lower())
    except ValueError:
        raise unknown("mark", word, [*Mark, UNFINISHED]) from None


def marks_of(model: QualitativeModel, free_pairs_too: bool = False) -> dict[tuple[int, int], Mark]:
    """By pair, with i < j. Free pairs need them only in a format that lists those."""
    wanted = np.triu((model.labels != model.calculus.universal) | free_pairs_too, 1)
    if not (wanted & (model.labels != model.confirmed)).any():
        return {}
    pairs = np.argwhere(wanted & (model.presumed | (model.without_presumptions().open_labels != 0))).tolist()
    return {(i, j): Mark.PRESUMED if model.presumed[i, j] else Mark.OPEN for i, j in pairs}


def with_marks(model: Network, marks: Iterable[Marked], unfinished: bool) -> Network:
    """The model that a file with these marks holds."""
    if not (marks := list(marks)) and not unfinished:
        return model
    confirmed, presumed = model.confirmed.copy(), model.presumed.copy()
    for i, j, mark in marks:
        confirmed[i, j] = confirmed[j, i] = 0
        presumed[i, j] = presumed[j, i] = mark is Mark.PRESUMED and model.labels[i, j] != model.calculus.universal
    return model.with_labels(model.labels, confirmed, presumed).with_status("incomplete" if unfinished else None)


# In the formats that number their entities, as comments


def comments(model: QualitativeModel, free_pairs_too: bool = False) -> str:
    """A line for each mark."""
    lines = [f"# {mark} {i} {j}\n" for (i, j), mark in marks_of(model, free_pairs_too).items()]
    return f"# {UNFINISHED}\n" * model.unfinished + "".join(lines)


def with_comments(model: Network, lines: Iterable[tuple[int, str]]) -> Network:
    """The model, with the marks among these numbered comment lines."""
    marks, unfinished = [], False
    for number, line in lines:
        unfinished |= line.lower().split() == ["#", UNFINISHED]
        if match := re.fullmatch(rf"#\s*({'|'.join(Mark)})\s+(\d{{1,9}})\s+(\d{{1,9}})", line, re.IGNORECASE):
            with located(f"line {number}"):
                if max(int(match[2]), int(match[3])) >= len(model.entities):
                    raise InputError(f"entities are numbered 0 to {len(model.entities) - 1}")
            marks.append((int(match[2]), int(match[3]), mark_named(match[1])))
    return with_marks(model, marks, unfinished)
