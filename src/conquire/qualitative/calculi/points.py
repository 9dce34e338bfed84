"""Points on a line (the point algebra) and in the plane (cardinal directions)."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cache, partial
from itertools import product

import numpy as np

from conquire.compiled import Array
from conquire.qualitative.calculi.orders import convex_labels, label_of, ord_horn_clauses
from conquire.qualitative.calculus import Calculus

ORDERS = {"<": (-1,), "=": (0,), ">": (1,)}
DIRECTIONS = {
    "N": (0, 1), "NE": (1, 1), "E": (1, 0), "SE": (1, -1), "S": (0, -1),
    "SW": (-1, -1), "W": (-1, 0), "NW": (-1, 1), "EQ": (0, 0),
}  # fmt: skip


@cache
def point() -> Calculus:
    (order,) = np.array(list(ORDERS.values())).T
    conditions = {
        "come before {y}": order < 0,
        "come after {y}": order > 0,
        "come at the same time as {y} or earlier": order <= 0,
        "come at the same time as {y} or later": order >= 0,
        "come at the same time as {y}": order == 0,
        "come at a different time from {y}": order != 0,
    }
    spellings = {"<": "< lt before", "=": "= == eq equal equals", ">": "> gt after"}
    sketches = {"<": (1, 1), "=": (3, 3), ">": (5, 5)}
    calculus = _of_points("point", ORDERS, conditions)
    return replace(calculus, spellings=spellings, sketches=sketches, arrangement="order", order=calculus.label("<"))


@cache
def cardinal() -> Calculus:
    east, north = np.array(list(DIRECTIONS.values())).T
    conditions = {
        "lie further north than {y}": north > 0,
        "lie further south than {y}": north < 0,
        "lie further east than {y}": east > 0,
        "lie further west than {y}": east < 0,
        "lie as far south as {y} or further": north <= 0,
        "lie as far north as {y} or further": north >= 0,
        "lie as far west as {y} or further": east <= 0,
        "lie as far east as {y} or further": east >= 0,
        "lie at the same place as {y}": (east == 0) & (north == 0),
    }
    spellings = {"EQ": "Eq = equal equals"}
    for name, (dx, dy) in DIRECTIONS.items():
        if word := "-".join({"N": "north", "E": "east", "S": "south", "W": "west"}.get(c, "") for c in name if dx | dy):
            conditions[f"lie {'' if dx and dy else 'due '}{word} of {{y}}"] = (east == dx) & (north == dy)
            spellings[name] = f"{name} {word}"
    return replace(_of_points("cardinal", DIRECTIONS, conditions), spellings=spellings)


def _of_points(name: str, signs_of: Mapping[str, tuple[int, ...]], conditions: dict[str, Array]) -> Calculus:
    signs = np.array(list(signs_of.values()))
    points = np.array(list(product(range(3), repeat=signs.shape[1])))
    relation_of = (np.sign(points[:, None] - points)[:, :, None] == signs).all(axis=-1).argmax(axis=-1)
    return replace(
        Calculus.observed(name, tuple(signs_of), relation_of),
        closure_decides=True,
        tractable=partial(ord_horn_clauses, signs),
        convex=convex_labels(signs),
        phrases={label_of(holds): phrase for phrase, holds in conditions.items()},
    )
