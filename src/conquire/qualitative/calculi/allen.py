"""Allen's interval algebra."""

import re
from dataclasses import replace
from functools import cache, partial
from itertools import combinations, combinations_with_replacement

import numpy as np

from conquire.compiled import Array
from conquire.qualitative.calculi.orders import convex_labels, label_of, ord_horn_clauses
from conquire.qualitative.calculus import Calculus, Label

# Each relation as an interval x beside the interval y = (2, 5).
REFERENCE = (2, 5)
EXAMPLES = {
    "p": (0, 1), "pi": (6, 7), "m": (0, 2), "mi": (5, 7), "o": (0, 3), "oi": (4, 7), "s": (2, 4),
    "si": (2, 7), "d": (3, 4), "di": (0, 7), "f": (3, 5), "fi": (0, 5), "eq": (2, 5),
}  # fmt: skip
RELATIONS = tuple(EXAMPLES)
SPELLINGS = {
    "p": "< b before precedes PrecedesXY",
    "pi": "> bi a after preceded-by is-preceded IsPrecededXY",
    "m": "m meets MeetsXY",
    "mi": "mi met-by is-met IsMetXY",
    "o": "o overlaps OverlapsXY",
    "oi": "oi overlapped-by is-overlapped IsOverlappedXY",
    "s": "s starts StartsXY",
    "si": "si started-by is-started IsStartedXY",
    "d": "d during DuringXY",
    "di": "di contains ContainsXY",
    "f": "f finishes FinishXY",
    "fi": "fi finished-by is-finished IsFinishedXY",
    "eq": "= e equal equals ExactXY",
}
RULES = {
    "FS": ("p m", "after"),
    "before": ("pi mi", "before"),
    "SS": ("p m o s si di fi eq", "may start once it has started"),
    "FF": ("p m o s d f fi eq", "must not end before it ends"),
    "apart": ("p m pi mi", "not at the same time"),
    "straight": ("m", "straight after"),
    "during": ("si di fi eq", "during"),
    "SF": ("p m mi o oi s si d di f fi eq", "must not end before it starts"),
}
# Columns: start-start, start-end, end-start and end-end.
SIGNS = np.array([[np.sign(a - b) for a in x for b in REFERENCE] for x in EXAMPLES.values()])
_BY_SIGNS = np.zeros((3, 3, 3, 3), np.int8)
_BY_SIGNS[tuple(SIGNS.T)] = range(len(RELATIONS))
# A milestone on an end of a task meets it, so that "p or m" is finish-to-start for milestones too.
_MILESTONE_SIGNS = {
    (True, False): {"m": (0, -1, 0, -1), "d": (1, -1, 1, -1), "mi": (1, 0, 1, 0)},
    (False, True): {"m": (-1, -1, 0, 0), "di": (-1, -1, 1, 1), "mi": (0, 0, 1, 1)},
    (True, True): {"eq": (0, 0, 0, 0)},
}
_MILESTONE_PHRASES = {
    (True, False): {"m": "happen just as {y} starts", "d": "happen during {y}", "mi": "happen just as {y} ends"},
    (False, True): {
        "m": "end just as {y} happens",
        "di": "start before {y} and end after it",
        "mi": "start just as {y} happens",
    },
    (True, True): {"eq": "happen at the same time as {y}"},
}
for _special in _MILESTONE_SIGNS.values():
    for _name, _signs in _special.items():
        _BY_SIGNS[_signs] = RELATIONS.index(_name)


def relate(x_start: Array, x_end: Array, y_start: Array, y_end: Array) -> Array:
    """The index of the relation between intervals, which may have no length. Broadcasts."""
    return _BY_SIGNS[tuple(np.sign(a - b).astype(np.int8) for a in (x_start, x_end) for b in (y_start, y_end))]


@cache
def allen() -> Calculus:
    calculus = _of_intervals("allen", np.array(list(combinations(range(6), 2))))
    return replace(
        calculus, closure_decides=True, tractable=partial(ord_horn_clauses, SIGNS), convex=convex_labels(SIGNS)
    )


@cache
def allen_with_milestones() -> Calculus:
    """The same relations where intervals may have no length, so that m after m can still be m."""
    return _of_intervals("allen", np.array(list(combinations_with_replacement(range(6), 2))))


@cache
def milestone_dialect(x_is_milestone: bool, y_is_milestone: bool) -> Calculus:
    """The calculus with phrases that stay exact where x, y or both have no length."""
    special = _MILESTONE_SIGNS[x_is_milestone, y_is_milestone]
    signs = np.array([special.get(name, usual) for name, usual in zip(RELATIONS, SIGNS)])
    calculus = allen_with_milestones()
    spoken = calculus.label(["p", "pi", *special])
    phrases = {
        calculus.label([name]): text for name, text in _MILESTONE_PHRASES[x_is_milestone, y_is_milestone].items()
    }
    for label, phrase in _phrases(signs).items():
        if y_is_milestone:
            phrase = re.sub(r"\{y} (starts|ends)", "{y} happens", re.sub("has (started|ended)", "has happened", phrase))
        if x_is_milestone and re.search(r"\{y} (has|happens|starts|ends)", phrase):
            phrase = re.sub("^(start|end)", "happen", phrase)
        phrases.setdefault(label & spoken, phrase)
    return replace(calculus, phrases=phrases, unspoken=calculus.universal & ~spoken, sketches={})


def _of_intervals(name: str, intervals: Array) -> Calculus:
    starts, ends = intervals.T
    calculus = Calculus.observed(name, RELATIONS, relate(starts[:, None], ends[:, None], starts, ends))
    weights = (3, 3, 2, 2, 4, 4, 2, 2, 4, 3, 2, 2, 1)
    return replace(
        calculus,
        spellings=SPELLINGS,
        phrases=_phrases(SIGNS),
        arrangement="timing",
        sketches=EXAMPLES,
        given_weights=weights,
        order=calculus.label(["p", "m"]),
        endpoint_signs=SIGNS.reshape(-1, 2, 2),
        rule_names={word: (calculus.label(names.split()), phrase) for word, (names, phrase) in RULES.items()},
    )


def _phrases(signs: Array) -> dict[Label, str]:
    starts, start_end, end_start, ends = signs.T
    conditions = {
        "start only once {y} has ended": start_end >= 0,
        "end by the time {y} starts": end_start <= 0,
        "start before {y} has ended": start_end < 0,
        "end after {y} has started": end_start > 0,
        "overlap in time with {y}": (start_end < 0) & (end_start > 0),
        "avoid any overlap with {y}": (start_end >= 0) | (end_start <= 0),
        "start together with {y} or later": starts >= 0,
        "start together with {y} or earlier": starts <= 0,
        "end together with {y} or later": ends >= 0,
        "end together with {y} or earlier": ends <= 0,
        "start before {y} has started": starts < 0,
        "start after {y} has started": starts > 0,
        "end before {y} has ended": ends < 0,
        "end after {y} has ended": ends > 0,
        "start together with {y}": starts == 0,
        "end together with {y}": ends == 0,
        "stay within the time of {y}": (starts >= 0) & (ends <= 0),
        "span the whole time of {y}": (starts <= 0) & (ends >= 0),
        "end just as {y} starts or later": end_start >= 0,
        "start just as {y} ends or earlier": start_end <= 0,
        "end some time before {y} starts": end_start < 0,
        "start some time after {y} has ended": start_end > 0,
        "end just as {y} starts": end_start == 0,
        "start just as {y} ends": start_end == 0,
        "start before {y} and end during it": (starts < 0) & (end_start > 0) & (ends < 0),
        "start during {y} and end after it": (starts > 0) & (start_end < 0) & (ends > 0),
        "start together with {y} and end before it": (starts == 0) & (ends < 0),
        "start together with {y} and end after it": (starts == 0) & (ends > 0),
        "start and end during {y}": (starts > 0) & (ends < 0),
        "start before {y} and end after it": (starts < 0) & (ends > 0),
        "start during {y} and end together with it": (starts > 0) & (ends == 0),
        "start before {y} and end together with it": (starts < 0) & (ends == 0),
        "start and end together with {y}": (starts == 0) & (ends == 0),
    }
    return {label_of(holds): phrase for phrase, holds in conditions.items()}
