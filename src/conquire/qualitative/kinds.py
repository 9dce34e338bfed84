"""Finding the entities that repeat, from the numbers in their names or else from their phases."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from conquire.qualitative import numbering

LEAST_LEVELS = 3
TAGS_SHOWN = 3
Place = tuple[tuple[int, ...], ...]
"""Where an entity stands in its series, in a form that sorts."""


@dataclass
class Kind:
    """One entity, or all that differ from it only in a number or a phase, in order."""

    members: list[int]
    stem: str
    """What their names have in common. Without a unit, all that comes before their tags."""
    unit: str = ""
    """In a series of several kinds, what they are counted by, such as "level"."""
    tags: list[str] = field(default_factory=list)
    """What tells each apart, such as "3"."""
    places: list[Place] = field(default_factory=list)
    ending: str = ""
    """Without a unit, what comes after their tags."""

    def __post_init__(self) -> None:
        order = sorted(range(len(self.places)), key=self.places.__getitem__)
        if order:
            self.members, self.tags = [self.members[k] for k in order], [self.tags[k] for k in order]
            self.places = sorted(self.places)

    def with_tags(self, tags: Sequence[str]) -> str:
        """One name for several, such as "Carpet 1st & 2nd floor"."""
        some = " & ".join(tags) if len(tags) <= TAGS_SHOWN else f"{tags[0]} to {tags[-1]}"
        return f"{self.stem}{some}{self.ending}"


def find_kinds(names: Sequence[str], phases: Sequence[tuple[str, ...]]) -> tuple[list[list[Kind]], list[Kind]]:
    """The series, each of several kinds that recur together; and the other kinds, whose names merely look alike."""
    by_shape = defaultdict(list)
    for k, name in enumerate(names):
        by_shape[numbering.shape(name)].append(k)
    # "Task 1" to "Task 90" are not repeats: they are all that there is.
    alike = [
        members
        for shape, members in by_shape.items()
        if 1 < len(members) <= len(names) / 2 and any("#" not in word for word in shape)
    ]
    readings = [_by_numerals(members, names) for members in alike if len(members) >= LEAST_LEVELS]
    units = Counter(kind.unit.casefold() for kinds in readings for kind in kinds)
    series = _aligned([max(kinds, key=lambda kind: units[kind.unit.casefold()]) for kinds in readings if kinds])

    def unplaced() -> list[list[int]]:
        placed = {member for kinds in series for kind in kinds for member in kind.members}
        return [members for members in alike if members[0] not in placed]

    by_phase = (_by_phase(members, names, phases) for members in unplaced() if len(members) >= LEAST_LEVELS)
    series += _aligned([kind for kind in by_phase if kind])
    return series, [kind for members in unplaced() if (kind := _lookalikes(members, names))]


def _by_numerals(members: list[int], names: Sequence[str]) -> list[Kind]:
    """A reading for each word that may be the unit, and one without. None unless the numerals tell all apart."""
    name, (varying, tags, places) = names[members[0]], _numerals(members, names)
    if len(set(places)) < len(members):
        return []
    words = numbering.WORD.findall(name)
    plain = [place for place, word in enumerate(words) if not numbering.is_numeral(word.casefold())]
    beside = [place for place in (varying[-1] - 1, varying[-1] + 1) if place in plain and len(plain) > 1]
    readings = [(numbering.without(name, [*varying, place]), _as_a_noun(words[place])) for place in beside]
    readings.append((numbering.without(name, varying), "number"))
    return [Kind(members, stem, unit, tags, places) for stem, unit in readings]


def _by_phase(members: list[int], names: Sequence[str], phases: Sequence[tuple[str, ...]]) -> Kind | None:
    """None unless each is in a phase of its own, at one depth of the outline."""
    for depth in range(min(len(phases[k]) for k in members)):
        tags = [phases[k][depth] for k in members]
        if len(set(tags)) == len(members):
            order = list(dict.fromkeys(path[depth] for path in phases if len(path) > depth))
            shared = set.intersection(*(set(numbering.words(tag)) for tag in tags))
            unit = next((word for word in numbering.words(tags[0]) if word in shared and len(word) > 1), "phase")
            stem = numbering.without(names[members[0]], _numerals(members, names)[0])
            return Kind(members, stem, unit, tags, [((depth, order.index(tag)),) for tag in tags])
    return None


def _lookalikes(members: list[int], names: Sequence[str]) -> Kind | None:
    name, (varying, tags, places) = names[members[0]], _numerals(members, names)
    if len(set(places)) < len(members):
        return None
    spans = [match.span() for match in numbering.WORD.finditer(name)]
    return Kind(members, name[: spans[varying[0]][0]], "", tags, places, name[spans[varying[-1]][1] :])


def _numerals(members: list[int], names: Sequence[str]) -> tuple[list[int], list[str], list[Place]]:
    """Which words differ among the names; and for each name, its text from the first to the last, and their values."""
    found = [list(numbering.WORD.finditer(names[k])) for k in members]
    columns = [[word[0].casefold() for word in column] for column in zip(*found)]
    if not (varying := [place for place, column in enumerate(columns) if len(set(column)) > 1]):
        return [], [], []
    tags = [own[0].string[own[varying[0]].start() : own[varying[-1]].end()] for own in found]
    return varying, tags, list(zip(*(numbering.values(columns[place]) for place in varying)))


def _aligned(kinds: list[Kind]) -> list[list[Kind]]:
    """Kinds are of one series if they have one unit, and share at least half of the shorter one's places."""
    series: list[tuple[set[Place], list[Kind]]] = []
    for kind in kinds:
        for places, own in series:
            shared = len(places.intersection(kind.places))
            if own[0].unit.casefold() == kind.unit.casefold() and 2 * shared >= min(len(places), len(kind.places)):
                places.update(kind.places)
                own.append(kind)
                break
        else:
            series.append((set(kind.places), [kind]))
    return [own for _, own in series if len(own) > 1]


def _as_a_noun(word: str) -> str:
    return word if word.isupper() else word.lower()
