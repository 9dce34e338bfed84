"""Labels, questions and constraints in plain words."""

import re
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from conquire.core.names import listed, quoted
from conquire.qualitative.calculus import Calculus, Label

Dialects = tuple[Calculus, Calculus]
"""The calculi whose phrases suit x towards y, and y towards x."""
# Readers stumble over these in a question. A phrase with either kind of word is not simple.
_NEGATIVE = re.compile(r"\b(no|not|avoid|only once|by the time)\b")
_TWO_CASES = re.compile(r"\bor (earlier|later|further)\b")
_REGULAR_VERBS = ("start", "end", "happen", "overlap", "stay", "come", "lie", "share", "cover")


@cache
def phrases(calculus: Calculus) -> dict[Label, str]:
    """The calculus's own phrases, and a formal one for each basic relation that has none."""
    formal = {1 << r: f"be in relation {name} to {{y}}" for r, name in enumerate(calculus.relations)}
    return dict(calculus.phrases) | {label: text for label, text in formal.items() if label not in calculus.phrases}


def plainest(calculus: Calculus, least: Label, most: Label) -> Label:
    """Of the labels between these two, one that reads well."""
    if least == most:
        return most
    return next((label for label in phrases(calculus) if not least & ~label | label & ~most), least)


@lru_cache(maxsize=1 << 15)
def predicate(calculus: Calculus, label: Label) -> str:
    """What x does to `{y}` under exactly the relations of the label, which must not be empty."""
    known, label = phrases(calculus), _spoken(calculus, label)
    if label in known:
        return known[label]
    wider = [other for other in known if other & label == label]
    for first in wider:
        for second in wider:
            if first & second == label:
                return f"both {known[first]} and also {known[second]}"
    parts, left = [], label
    narrower = [other for other in known if other & label == other]
    while left:
        parts.append(max(narrower, key=lambda other: (other & left).bit_count()))
        left &= ~parts[-1]
    return "either " + ", or ".join(known[part] for part in parts)


def question(kind: str, x: str, items: Sequence[tuple[str, Dialects, Label]], group: str | None) -> str:
    """An `all` or `any` question about x. `group` is a name for exactly the other entities, if they have one."""
    x, templates = quoted(x), [_template(kind, label, dialects) for _, dialects, label in items]
    names = [quoted(y) for y, _, _ in items]
    if len(items) == 1:
        text = _filled(templates[0], x, names[0])
        return text[0].upper() + text[1:]
    if len(set(templates)) == 1:
        others, (_, (calculus, _), label) = group or listed(names), items[0]
        if kind == "all" and _is_free(calculus, label):
            return f"Is {x} independent of each of {others}?"
        return f"For {'each' if kind == 'all' else 'at least one'} of {others}: {_filled(templates[0], x, 'that one')}"
    parts = (f"({k}) {_filled(template, x, y)}" for k, (template, y) in enumerate(zip(templates, names), 1))
    return f"Is the answer yes to {'all' if kind == 'all' else 'at least one'} of these? {' '.join(parts)}"


def is_simple(kind: str, label: Label, dialects: Dialects) -> bool:
    """Whether an ordinary reader takes in the question about this label at once."""
    calculus = dialects[0]
    if _is_free(calculus, label):
        return kind == "all"
    return _spoken(calculus, label).bit_count() == 1 or _asked(kind, label, dialects).is_simple


def rule(x: str, y: str, label: Label, forward: Calculus, backward: Calculus) -> str:
    """A constraint between two quoted names as a sentence, in whichever direction and polarity reads best."""
    if _is_free(forward, label):
        return f"{x} and {y} are independent."
    if not label & ~forward.unspoken:
        return f"{x} and {y} have no relation left."

    def awkwardness(reading: _Reading) -> tuple[bool, bool, bool, bool, int]:
        double_negative = reading.negated and bool(_NEGATIVE.search(reading.predicate))
        return (
            double_negative,
            reading.is_compound,
            bool(_TWO_CASES.search(reading.predicate)),
            reading.negated,
            reading.rank,
        )

    best = min(_readings(label, (forward, backward)), key=awkwardness)
    return _filled(f"{best.subject} {'cannot' if best.negated else 'must'} {best.predicate}.", x, y)


class _Reading(NamedTuple):
    """One way to say that a pair is in a label: the subject does what the predicate says or, if negated, does not."""

    subject: str
    predicate: str
    negated: bool
    is_compound: bool
    rank: int
    """Lower for a more familiar phrase, or a shorter compound."""

    @property
    def is_simple(self) -> bool:
        # How far does the "not" reach in "does not start before it and end during it", or "… some time before"?
        unclear = self.negated and (" and " in self.predicate or " some time " in self.predicate)
        return not (
            self.is_compound or unclear or _NEGATIVE.search(self.predicate) or _TWO_CASES.search(self.predicate)
        )


def _readings(label: Label, dialects: Dialects) -> Iterator[_Reading]:
    forward, backward = dialects
    for subject, other, calculus, own in (
        ("{x}", "{y}", forward, label),
        ("{y}", "{x}", backward, forward.converse(label)),
    ):
        rank = {text: position for position, text in enumerate(phrases(calculus).values())}
        for negated, said in ((False, own), (True, calculus.universal & ~own)):
            if said:
                text = predicate(calculus, said)
                yield _Reading(
                    subject, text.replace("{y}", other), negated, text not in rank, rank.get(text, len(text))
                )


@lru_cache(maxsize=1 << 15)
def _asked(kind: str, label: Label, dialects: Dialects) -> _Reading:
    """The reading that suits a question. Only `all` can be negated, since "can x not …?" has no clear yes."""
    readings = (r for r in _readings(label, dialects) if not r.negated or (kind == "all" and r.is_simple))
    return min(readings, key=lambda reading: (not reading.is_simple, reading.is_compound, reading.rank))


@lru_cache(maxsize=1 << 15)
def _template(kind: str, label: Label, dialects: Dialects) -> str:
    calculus = dialects[0]
    if kind == "all" and _is_free(calculus, label):
        return f"is {{x}} independent of {{y}}, so that any {calculus.arrangement} of the two is allowed?"
    if _spoken(calculus, label).bit_count() == 1:
        text = f"can {{x}} {predicate(calculus, label)}?"
    elif kind == "any":
        reading = _asked(kind, label, dialects)
        text = f"can {reading.subject} {reading.predicate}?"
    else:
        reading = _asked(kind, label, dialects)
        text = f"as long as {_clause(reading)}, is any {calculus.arrangement} of the two fine?"
    return text.replace(" only once ", " once ")  # "Can x start only once …?" would ask whether it must wait.


def _clause(reading: _Reading) -> str:
    """Such as "x stays within y". A user's own verb, which may be irregular, goes with "does"."""
    (verb, _, rest), negation = reading.predicate.partition(" "), "not " if reading.negated else ""
    if verb == "be":
        return f"{reading.subject} is {negation}{rest}"
    if verb in _REGULAR_VERBS and not negation and " and " not in reading.predicate:
        return f"{reading.subject} {verb}s {rest}"
    return f"{reading.subject} does {negation}{reading.predicate}"


def _spoken(calculus: Calculus, label: Label) -> Label:
    """The label without the relations that the entities cannot have, unless it has no others."""
    return label & ~calculus.unspoken or label


def _is_free(calculus: Calculus, label: Label) -> bool:
    return label | calculus.unspoken == calculus.universal


def _filled(template: str, x: str, y: str) -> str:
    """Unlike `format`, this reads nothing else in a user's phrases or names as a placeholder."""
    return x.join(part.replace("{y}", y) for part in template.split("{x}"))
