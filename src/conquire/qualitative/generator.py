"""Random networks A(n, d, l), by the protocol of section 4 of the GEQCA-II paper."""

import numpy as np

from conquire.compiled import Array
from conquire.errors import InputError
from conquire.qualitative.calculi import calculus_named
from conquire.qualitative.calculi.allen import relate
from conquire.qualitative.calculi.points import DIRECTIONS
from conquire.qualitative.calculi.regions import AS_RCC5
from conquire.qualitative.calculus import Calculus
from conquire.qualitative.engine import search
from conquire.qualitative.engine.network import Network
from conquire.qualitative.model import QualitativeModel
from conquire.qualitative.problem import check_size


def random_network(
    calculus: str | Calculus,
    entities: int,
    degree: float,
    label_size: float,
    satisfiable: bool | None = True,
    seed: int = 0,
) -> QualitativeModel:
    """A network with the given mean degree and mean label size.

    A satisfiable one is grown around a random scenario. An unsatisfiable one also holds a triangle
    that breaks the composition table. With `satisfiable=None` the labels are uniformly random.
    """
    calculus = calculus_named(calculus) if isinstance(calculus, str) else calculus
    check_size(calculus, entities)
    if not (0 <= degree <= entities - 1 and 1 <= label_size <= calculus.size and seed >= 0):
        raise InputError(f"degree must be 0 to {entities - 1}, label size 1 to {calculus.size}, and seed 0 or more")
    if satisfiable is False and entities < 3:
        raise InputError("an unsatisfiable network needs at least 3 entities")
    rng = np.random.default_rng(seed)
    rows, columns = (part.astype(np.int32) for part in np.triu_indices(entities, 1))
    chosen = rng.choice(len(rows), round(entities * degree / 2), replace=False)
    rows, columns = rows[chosen], columns[chosen]
    if satisfiable is None:
        planted = rng.integers(calculus.size, size=len(rows))
    else:
        scenario = _random_scenario(calculus, entities, rng)
        planted = scenario[rows, columns]
    drawn = np.zeros(len(rows), calculus.dtype)
    for r in range(calculus.size):
        present = (planted == r) | (rng.random(len(rows)) < (label_size - 1) / (calculus.size - 1))
        drawn |= present.astype(calculus.dtype) << r
    labels = calculus.free_labels(entities)
    labels[rows, columns], labels[columns, rows] = drawn, calculus.converse_all(drawn)
    if satisfiable is False:
        _break_triangle(calculus, labels, scenario, rng)
    return QualitativeModel(calculus, map(str, range(entities))).with_labels(labels)


def _break_triangle(calculus: Calculus, labels: Array, scenario: Array, rng: np.random.Generator) -> None:
    i, j, k = rng.choice(len(labels), 3, replace=False)
    first, second = int(scenario[i, j]), int(scenario[j, k])
    if calculus.table[first, second].all():
        first = calculus.identity
    third = int(rng.choice(np.flatnonzero(~calculus.table[first, second])))
    for x, y, r in ((i, j, first), (j, k, second), (i, k, third)):
        labels[x, y], labels[y, x] = 1 << r, 1 << calculus.converses[r]


def _random_scenario(calculus: Calculus, count: int, rng: np.random.Generator) -> Array:
    """The relation indices among random concrete objects, or of a scenario found by search."""

    def intervals() -> Array:
        starts = rng.integers(4 * count, size=count, dtype=np.int32)
        ends = starts + rng.integers(1, count + 1, size=count, dtype=np.int32)
        return relate(starts[:, None], ends[:, None], starts, ends).astype(np.int16)

    def order() -> Array:
        points = rng.integers(2 * count, size=count, dtype=np.int32)
        return np.sign(points[:, None] - points)

    def discs() -> Array:
        x, y = rng.integers(int(8 * count**0.5), size=(2, count), dtype=np.int32)
        radius = rng.integers(1, 8, size=count, dtype=np.int32)
        distance = (x[:, None] - x) ** 2 + (y[:, None] - y) ** 2
        outer, inner, smaller = (
            (radius[:, None] + radius) ** 2,
            (radius[:, None] - radius) ** 2,
            radius[:, None] < radius,
        )
        inside = np.where(smaller, 3, 5) + (distance < inner)
        cases = [distance > outer, distance == outer, distance > inner, inner == 0]
        return np.select(cases, [0, 1, 2, 7], inside)

    def directions() -> Array:
        table = np.zeros((3, 3), np.int8)
        table[tuple(np.array(list(DIRECTIONS.values())).T)] = range(len(DIRECTIONS))
        return table[order(), order()]

    samplers = {
        "allen": intervals,
        "rectangle": lambda: intervals() * 13 + intervals(),
        "point": lambda: order() + 1,
        "cardinal": directions,
        "rcc8": discs,
        "rcc5": lambda: AS_RCC5[discs()],
    }
    if calculus.name in samplers and calculus is calculus_named(calculus.name):
        return samplers[calculus.name]()
    avoided = rng.random((count, count, calculus.size)) > 2 / calculus.size
    found = search.scenario(Network(calculus, calculus.free_labels(count)), search.NO_GOALS, seen=avoided)
    assert found is not None  # All entities may be identical.
    return calculus.unpack(found).argmax(axis=-1)
