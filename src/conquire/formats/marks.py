"""How other tools' formats say that a model is unfinished, and which of its constraints are not final.

Without these marks, whatever such a file lists would be taken as known when it is read back.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from enum import StrEnum
from typing import TypeVar

import numpy as np

from conquire.errors import InputError, unknown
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


Marked = tuple[int, int | list[int], Mark]
"""An entity, one other or several, and the mark of their pairs."""


def mark_named(word: str) -> Mark:
    """The mark, in any letter case."""
    try:
        return Mark(word.strip().lower())
    except ValueError:
        raise unknown("mark", word, [*Mark, UNFINISHED]) from None


def is_unfinished(model: QualitativeModel) -> bool:
    """Answers that clash leave questions open too, which shows once a file has lost or changed the numbers."""
    return model.unfinished or model.status == "collapsed"


def marks_of(model: QualitativeModel, free_pairs_too: bool = False) -> dict[tuple[int, int], Mark]:
    """By pair, with i < j. Free pairs need them only in a format that lists those."""
    wanted = np.triu((model.labels != model.calculus.universal) | free_pairs_too, 1)
    if not (wanted & (model.labels != model.confirmed)).any():
        return {}
    certain = model.without_presumptions()
    still_open = (certain.labels != certain.confirmed) if model.status == "collapsed" else certain.open_labels != 0
    masks = {Mark.OPEN: still_open & ~model.presumed, Mark.PRESUMED: model.presumed}
    return {(i, j): mark for mark, mask in masks.items() for i, j in np.argwhere(wanted & mask).tolist()}


def with_marks(model: Network, marks: Iterable[Marked], unfinished: bool) -> Network:
    """The model that a file with these marks holds."""
    if not (marks := list(marks)) and not unfinished:
        return model
    confirmed, presumed = model.confirmed.copy(), model.presumed.copy()
    for i, j, mark in marks:
        confirmed[i, j] = confirmed[j, i] = 0
        presumed[i, j] = presumed[j, i] = (model.labels[i, j] != model.calculus.universal) & (mark is Mark.PRESUMED)
    return model.with_labels(model.labels, confirmed, presumed).with_status("incomplete" if unfinished else None)


# In the formats that number their entities, as comments


def comments(model: QualitativeModel, free_pairs_too: bool = False) -> str:
    """Lines such as "# open 3 7 8", which marks the pairs of 3 with 7 and 8."""
    others = defaultdict(list)
    for (i, j), mark in marks_of(model, free_pairs_too).items():
        others[mark, i].append(str(j))
    lines = [f"# {mark} {i} {' '.join(own)}\n" for (mark, i), own in others.items()]
    return f"# {UNFINISHED}\n" * is_unfinished(model) + "".join(lines)


def with_comments(model: Network, lines: Iterable[tuple[int, str]]) -> Network:
    """The model, with the marks among these numbered comment lines."""
    marks, unfinished = list[Marked](), False
    for number, line in lines:
        word, *rest = line.lower().removeprefix("#").split() or [""]
        unfinished |= word == UNFINISHED and not rest
        if word in list(Mark) and len(rest) > 1 and all(re.fullmatch("[0-9]{1,9}", part) for part in rest):
            i, *others = map(int, rest)
            if max(i, *others) >= len(model.entities):
                raise InputError(f"line {number}: entities are numbered 0 to {len(model.entities) - 1}")
            marks.append((i, others, Mark(word)))
    return with_marks(model, marks, unfinished)
