"""Targets for the level `open`, and a way to run it."""

import random

from conquire import Interview, QualitativeModel
from conquire.experiments.person import SimulatedPerson

TRADES = ["Slab", "Walls", "Wiring", "Pipes", "Drywall", "Paint"]
ON_A_LEVEL = [("Slab", "Walls"), ("Walls", "Wiring"), ("Walls", "Pipes"), ("Wiring", "Drywall"), ("Pipes", "Drywall")]


def linked(names, links, **more):
    return QualitativeModel("allen", names, [(x, y, "p m") for x, y in links], **more)


def project(size, seed):
    """Each task follows one or two of the few before it."""
    rng = random.Random(seed)
    names = [f"{''.join(rng.choices('bcdfgklmnprst', k=6))}a" for _ in range(size)]
    links = {(max(0, j - rng.choice([1, 1, 2, 4, 7])), j) for j in range(1, size) for _ in range(rng.choice([1, 1, 2]))}
    return linked(names, [(names[i], names[j]) for i, j in sorted(links)])


def tower(levels, name="{trade} level {level}".format, extra=(), less=()):
    def task(trade, level):
        return name(trade=trade, level=level)

    floors = range(1, levels + 1)
    links = [(task(x, k), task(y, k)) for k in floors for x, y in [*ON_A_LEVEL, ("Drywall", "Paint")]]
    links += [(task("Walls", k), task("Slab", k + 1)) for k in floors[:-1]]
    links += [("Dig", task("Slab", 1)), *((task("Paint", k), "Handover") for k in floors), *extra]
    names = ["Dig", *(task(trade, k) for k in floors for trade in TRADES), "Handover"]
    return linked(names, [link for link in links if link not in less])


def reachable(links):
    """All the pairs that links put in order."""
    pairs = set(links)
    while more := {(x, z) for x, y in pairs for other, z in links if y == other} - pairs:
        pairs |= more
    return pairs


def fewest(links):
    pairs = reachable(links)
    return {(x, z) for x, z in links if not any((x, y) in pairs for y, other in links if other == z)}


def links_of(model):
    assert all(set(relations) in ({"p", "m"}, {"pi", "mi"}) for *_, relations in model.constraints)
    return {(x, y) if "p" in relations else (y, x) for x, y, relations in model.constraints}


def interviewed(target, seed=0, slips=False, **options):
    """The result, and the person."""
    person = SimulatedPerson(target, seed, slips)
    return Interview(target.without_constraints(), questions="open", **options).run(person), person
