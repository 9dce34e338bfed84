"""Format version 1 named a rule's grouping in English. These are the phrases that it wrote."""

import re
from collections.abc import Callable

from conquire.errors import InputError
from conquire.finite.language import groupings as g
from conquire.finite.language.groupings import Grouping, Names
from conquire.finite.language.linkings import AfterArray, CellByCell, ListedCells, ListedPairs, WithResult

_MATRIX = ("row", "column")
_LISTED = r"listed in (.+) \(from ([01])\)"


def grouping_called(phrase: str, dimensions: Names) -> Grouping:
    """`dimensions` are the names of those of the rule's array."""
    names = _MATRIX if len(dimensions) == 2 else dimensions
    axis = f"({'|'.join(map(re.escape, names))})"

    def slices(name: str) -> g.Slices:
        return g.Slices(names.index(name))

    def fields(text: str) -> tuple[str, ...]:
        return tuple(text.split(", "))

    phrases: dict[str, Callable[..., Grouping]] = {
        r"(.+), as a square,": lambda inner: g.AsSquare(grouping_called(inner, _MATRIX)),
        r"the whole": g.Whole,
        rf"every {axis}": slices,
        rf"every line along the {axis}": lambda name: g.Lines(names.index(name)),
        rf"every {axis} and the next": lambda name: g.Neighbours(slices(name)),
        rf"every two {axis}s": lambda name: g.Pairs(slices(name)),
        rf"each half of every {axis}": lambda name: g.EachHalf(slices(name)),
        rf"the two halves of every {axis}": lambda name: g.BothHalves(slices(name)),
        rf"every 7 cells \(a week\) of every {axis}": lambda name: g.Weeks(slices(name)),
        rf"any (\d) successive cells of a {axis}": lambda width, name: g.Windows(slices(name), int(width)),
        rf"any (\d) successive cells of a line along the {axis}": lambda width, name: g.Windows(
            g.Lines(names.index(name)), int(width)
        ),
        r"any (\d) successive cells": lambda width: g.Windows(g.Whole(), int(width)),
        r"every part of (\d{1,5}) cells": lambda width: g.Bands(0, int(width)),
        r"every stride of step (\d{1,5})": lambda step: g.Strides(int(step)),
        r"the two halves": lambda: g.BothHalves(g.Whole()),
        r"the first and last cells": g.Ends,
        r"all cells i, j and i \+ j \(from 1, i <(=?) j\)": lambda equal: g.Sums(doubles=bool(equal)),
        r"all three evenly spaced cells": g.Progressions,
        r"every square block": g.SquareBlocks,
        r"every (\d{1,5}) by (\d{1,5}) block": lambda height, width: g.Blocks(int(height), int(width)),
        r"both main diagonals": lambda: g.MainDiagonals(both=True),
        r"the main diagonal": lambda: g.MainDiagonals(both=False),
        r"every diagonal": g.Diagonals,
        r"every row with the column of its number": g.RowsWithColumns,
        rf"all cells \[(.+)\] and \[(.+)\] {_LISTED}": lambda one, other, key, base: ListedPairs(
            key, int(base), fields(one), fields(other)
        ),
        rf"each cell \[(.+)\] with its (.+) {_LISTED}": lambda index, field, key, base: ListedCells(
            key, int(base), fields(index), field
        ),
        r"(.*) together with the whole": AfterArray,
        r"every cell of (.*) with the same cell": CellByCell,
        r"(.+) and the whole": WithResult,
    }
    for pattern, make in phrases.items() if len(phrase) < 2000 else ():
        if match := re.fullmatch(pattern, phrase):
            return make(*match.groups())
    raise InputError(f"a rule needs a `grouping`; {phrase[:80]!r} names none")
