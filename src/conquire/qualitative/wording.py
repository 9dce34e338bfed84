"""Labels, questions and constraints in plain words."""

from collections.abc import Sequence
from functools import cache, lru_cache

from conquire.core.names import listed, quoted
from conquire.qualitative.calculus import Calculus, Label, members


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
    known, label = phrases(calculus), label & ~calculus.unspoken or label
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


def question(kind: str, x: str, items: Sequence[tuple[str, Calculus, Label]], group: str | None) -> str:
    """An `all` or `any` question about x. `group` is a name for exactly the other entities, if they have one."""
    x, templates = quoted(x), [_template(calculus, kind, label) for _, calculus, label in items]
    names = [quoted(y) for y, _, _ in items]
    if len(items) == 1:
        text = _filled(templates[0], x, names[0])
        return text[0].upper() + text[1:]
    if len(set(templates)) == 1:
        others = group or listed(names)
        if kind == "all" and items[0][2] == items[0][1].universal:
            return f"Is {x} independent of each of {others}?"
        return f"For {'each' if kind == 'all' else 'at least one'} of {others}: {_filled(templates[0], x, 'that one')}"
    parts = (f"({k}) {_filled(template, x, y)}" for k, (template, y) in enumerate(zip(templates, names), 1))
    return f"Is the answer yes to {'all' if kind == 'all' else 'at least one'} of these? {' '.join(parts)}"


def rule(x: str, y: str, label: Label, forward: Calculus, backward: Calculus) -> str:
    """A constraint between two quoted names as a sentence, in whichever direction and polarity reads best."""
    spoken = forward.universal & ~forward.unspoken
    if label & spoken in (0, spoken):
        return f"{x} and {y} {'are independent' if label & spoken else 'have no relation left'}."
    readings = []
    for first, second, calculus, allowed in ((x, y, forward, label), (y, x, backward, forward.converse(label))):
        rank = {text: position for position, text in enumerate(phrases(calculus).values())}
        for verb, said in (("must", allowed), ("cannot", calculus.universal & ~allowed)):
            text, negated = predicate(calculus, said), verb == "cannot"
            awkwardness = negated and " no " in text, text not in rank, negated, rank.get(text, len(text))
            readings.append((awkwardness, f"{{x}} {verb} {text}.", first, second))
    return _filled(*min(readings, key=lambda reading: reading[0])[1:])


@lru_cache(maxsize=1 << 15)
def _template(calculus: Calculus, kind: str, label: Label) -> str:
    if kind == "all" and label == calculus.universal:
        return f"is {{x}} independent of {{y}}, so that any {calculus.arrangement} of the two is allowed?"
    label = label & ~calculus.unspoken or label
    if kind == "any" or label.bit_count() == 1:
        return f"can {{x}} {predicate(calculus, label)}?"
    if label.bit_count() == 2:
        first, second = (predicate(calculus, 1 << r) for r in members(label))
        return f"can {{x}} {first}, and can it also {second}?"
    return f"is every {calculus.arrangement} allowed in which {{x}} would {predicate(calculus, label)}?"


def _filled(template: str, x: str, y: str) -> str:
    """Unlike `format`, this reads nothing else in a user's phrases or names as a placeholder."""
    return x.join(part.replace("{y}", y) for part in template.split("{x}"))
