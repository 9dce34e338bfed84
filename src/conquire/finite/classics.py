"""The classic problems, each as a target: a model with its constraints."""

import math
import random
from collections.abc import Callable, Iterable
from itertools import combinations, pairwise

import numpy as np

from conquire.errors import InputError
from conquire.finite.language.groupings import Blocks
from conquire.finite.language.presets import expanded
from conquire.finite.model import FiniteModel
from conquire.finite.problem import Named
from conquire.finite.variables import Variable, array


def latin(size: int = 5, seed: int = 0) -> FiniteModel:
    return _square(size, [])


def sudoku(size: int = 9, seed: int = 0) -> FiniteModel:
    return _square(size, _boxes(size))


def jigsaw(size: int = 9, seed: int = 0) -> FiniteModel:
    """Boxes trade cells that have the same value in one solution, so it stays a solution."""
    rng, regions = random.Random(seed), [set(box) for box in _boxes(size)]
    values = list(sudoku(size).solve(seed=seed).solution.values())

    def touches(cell: int, region: set[int]) -> bool:
        return any(math.dist(divmod(cell, size), divmod(other, size)) < 1.5 for other in region)

    for _ in range(3 * size * size):
        first, second = rng.sample(regions, 2)
        given = rng.choice(sorted(first))
        taken = next(cell for cell in second if values[cell] == values[given])
        if touches(given, second - {taken}) and touches(taken, first - {given}):
            first ^= {given, taken}
            second ^= {given, taken}
    return _square(size, map(sorted, regions))


def queens(size: int = 8, seed: int = 0) -> FiniteModel:
    variables = array("queen", size, 1, size)
    names = _names(variables)
    diagonals = [(f"abs(a - b) != {j - i}", (names[i], names[j])) for i, j in combinations(range(size), 2)]
    language = ["comparisons", *(f"abs(a - b) != {gap}" for gap in range(1, size))]
    return FiniteModel(variables, language, [*_differ([names]), *diagonals])


def golomb(size: int = 6, seed: int = 0) -> FiniteModel:
    variables, shared, apart = (
        array("mark", size, 0, size * size),
        "abs(a - b) != abs(a - c)",
        "abs(a - b) != abs(c - d)",
    )
    names = _names(variables)
    constraints: list[Named] = [("a < b", pair) for pair in combinations(names, 2)]
    constraints += [(shared, (b, a, c)) for a, b, c in combinations(names, 3)]
    constraints += [(apart, scope) for scope in combinations(names, 4)]
    return FiniteModel(variables, ["comparisons", shared, apart], constraints)


def zebra(size: int = 5, seed: int = 0) -> FiniteModel:
    """A puzzle of houses in a row: where each owner, pet and so on is, with clues that fit a random answer."""
    rng, variables = random.Random(seed), array("house", (size, size), 1, size, dimensions=("attribute", "option"))
    names = _names(variables).reshape(size, size)
    place = {name: house for row in names for house, name in enumerate(rng.sample(list(row), size))}
    clues = {0: "a == b", 1: "a + 1 == b", -1: "abs(a - b) == 1"}
    pairs = [
        (x, y) for one, other in combinations(names, 2) for x in one for y in other if place[y] - place[x] in clues
    ]
    constraints = [(clues[place[y] - place[x]], (x, y)) for x, y in rng.sample(pairs, min(len(pairs), 3 * size))]
    return FiniteModel(variables, ["comparisons", "a + 1 == b", "abs(a - b) == 1"], [*_differ(names), *constraints])


def rostering(size: int = 7, seed: int = 0) -> FiniteModel:
    """For `size` days: nobody works twice a day, nor a morning after a night."""
    nurses = ["Ada", "Ben", "Cleo", "Dev", "Eva", "Finn", "Gus", "Hana"]
    variables = array("nurse", (size, 3, 2), values=nurses, dimensions=("day", "shift", "post"))
    days = _names(variables).reshape(size, 3, 2)
    rests = ([*today[-1], *tomorrow[0]] for today, tomorrow in pairwise(days))
    return FiniteModel(variables, "comparisons", _differ([*days.reshape(size, -1), *rests]))


def timetabling(size: int = 4, seed: int = 0) -> FiniteModel:
    """For `size` terms of three exams: each has a slot of its own, and those of a term are on different days."""
    variables, other_day = array("exam", (size, 3), 0, 3 * size + 5, dimensions=("term", "course")), "a // 3 != b // 3"
    names = _names(variables)
    days = [(other_day, pair) for term in names.reshape(size, 3) for pair in combinations(term, 2)]
    return FiniteModel(variables, ["comparisons", other_day, "a // 3 == b // 3"], [*_differ([names]), *days])


def random_binary(size: int = 20, seed: int = 0) -> FiniteModel:
    """Comparisons on about 2.5 pairs a variable, which a random assignment satisfies."""
    rng, variables = random.Random(seed), array("x", size, 1, 10)
    value, pairs = {v.name: rng.randint(1, 10) for v in variables}, list(combinations(_names(variables), 2))
    language = expanded("comparisons")
    constraints = []
    for x, y in rng.sample(pairs, min(len(pairs), 5 * size // 2)):
        sign = "<" if value[x] < value[y] else ">" if value[x] > value[y] else "="
        constraints.append(
            (rng.choice([text for text in language if (sign != "=" if "!" in text else sign in text)]), (x, y))
        )
    return FiniteModel(variables, language, constraints)


PROBLEMS: dict[str, Callable[..., FiniteModel]] = {
    **{make.__name__: make for make in (sudoku, jigsaw, latin, queens, zebra, golomb, rostering, timetabling)},
    "random": random_binary,
}
SIZE_LIMITS = {"jigsaw": 16, "golomb": 40, "queens": 200, "timetabling": 200, "random": 2000, "rostering": 1000}


def classic(name: str, size: int | None = None, seed: int = 0) -> FiniteModel:
    limit = SIZE_LIMITS.get(name, 49)
    if name not in PROBLEMS or not 2 <= (2 if size is None else size) <= limit:
        raise InputError(f"choose from {', '.join(PROBLEMS)}, and a size from 2 to {limit}")
    return PROBLEMS[name](seed=seed) if size is None else PROBLEMS[name](size, seed)


def _names(variables: list[Variable]) -> np.ndarray:
    return np.array([variable.name for variable in variables], object)


def _differ(groups: Iterable[Iterable[str]]) -> list[Named]:
    return [("a != b", pair) for pair in dict.fromkeys(pair for group in groups for pair in combinations(group, 2))]


def _square(size: int, regions: Iterable[list[int]]) -> FiniteModel:
    variables = array("grid", (size, size), 1, size)
    names = _names(variables)
    rows = names.reshape(size, size)
    return FiniteModel(variables, "comparisons", _differ([*rows, *rows.T, *(names[region] for region in regions)]))


def _box_height(size: int) -> int:
    return max(height for height in range(1, math.isqrt(size) + 1) if size % height == 0)


def _boxes(size: int) -> list[list[int]]:
    height = _box_height(size)
    return [box.tolist() for box in Blocks(height, size // height).split(np.arange(size * size).reshape(size, size))]
