"""The groupings that reach beyond their array: to another variable, or into the input data."""

from dataclasses import dataclass

import numpy as np

from conquire.compiled import Array
from conquire.errors import InputError
from conquire.finite.language.groupings import Grouping, Groups, Names, Setting


@dataclass(frozen=True)
class WithResult(Grouping):
    """The whole array, and then one more variable."""

    kind, has_result = "with-result", True
    variable: str

    def groups(self, cells: Array, setting: Setting) -> Groups:
        return [np.append(cells.ravel(), setting.vocabulary.position(self.variable))]

    def text(self, names: Names) -> str:
        return f"{self.variable} and the whole"


@dataclass(frozen=True)
class AfterArray(Grouping):
    """Another array of the same shape, and then this one."""

    kind, halves = "after-array", True
    array: str

    def groups(self, cells: Array, setting: Setting) -> Groups:
        return [np.ravel(pairs, order="F")] if len(pairs := CellByCell(self.array).groups(cells, setting)) else []

    def text(self, names: Names) -> str:
        return f"{self.array} together with the whole"


@dataclass(frozen=True)
class CellByCell(Grouping):
    """Each cell of another array of the same shape, with its like in this one."""

    kind = "cell-by-cell"
    array: str

    def groups(self, cells: Array, setting: Setting) -> Groups:
        other = setting.vocabulary.arrays[self.array]
        return np.column_stack([other.ravel(), cells.ravel()]) if other.shape == cells.shape else []

    def text(self, names: Names) -> str:
        return f"every cell of {self.array} with the same cell"


@dataclass(frozen=True)
class Listed(Grouping):
    """Cells that the records under `key` point at: the fields `index` hold their indices, counted from `base`."""

    plain, uses_data = True, True
    key: str
    base: int
    index: tuple[str, ...]

    def cells_at(self, fields: tuple[str, ...], cells: Array, setting: Setting) -> Array | None:
        """None if some record points outside the array."""
        places = [np.array(self.column(field, setting), object) - self.base for field in fields]
        if not all(((place >= 0) & (place < size)).all() for place, size in zip(places, cells.shape, strict=True)):
            return None
        return cells[tuple(place.astype(int) for place in places)]

    def column(self, field: str, setting: Setting) -> list[int]:
        """One field of all the records."""
        if self.key not in setting.data:
            raise InputError(f"has no input data {self.key!r}, which the model's rules are about")
        return [int(record[field]) for record in setting.data[self.key]]

    def _where(self) -> str:
        return f"listed in {self.key} (from {self.base})"


@dataclass(frozen=True)
class ListedPairs(Listed):
    """Two cells a record, such as the ends of a graph's edges."""

    kind = "listed-pairs"
    other: tuple[str, ...]

    @property
    def unordered(self) -> bool:
        return True

    def groups(self, cells: Array, setting: Setting) -> Groups:
        one, other = (self.cells_at(fields, cells, setting) for fields in (self.index, self.other))
        return [] if one is None or other is None or (one == other).any() else np.column_stack([one, other])

    def text(self, names: Names) -> str:
        return f"all cells [{', '.join(self.index)}] and [{', '.join(self.other)}] {self._where()}"


@dataclass(frozen=True)
class ListedCells(Listed):
    """One cell a record, with the number in `field`, such as the givens of a Sudoku."""

    kind = "listed-cells"
    field: str

    def groups(self, cells: Array, setting: Setting) -> Groups:
        found = self.cells_at(self.index, cells, setting)
        return [] if found is None else found[:, None]

    def values(self, setting: Setting) -> list[int]:
        return self.column(self.field, setting)

    def text(self, names: Names) -> str:
        return f"each cell [{', '.join(self.index)}] with its {self.field} {self._where()}"
