"""Small grids of tasks against tasks, packed with the likeliest open pairs."""

from dataclasses import dataclass, field

import numpy as np

from conquire.compiled import Array
from conquire.core.questions import CHECKLIST_LIMIT
from conquire.qualitative.acquisition.choosing import parameters
from conquire.qualitative.acquisition.choosing.parameters import CLICK, LINE, SCREEN
from conquire.qualitative.choices import Tie
from conquire.qualitative.learners.interviewer.desk import Board, Desk, Offer
from conquire.qualitative.screens import NAME_LIMIT, Choose, Line, Side

COLUMNS = 6
"""The most that a phone has room for."""
SEEDS = 8
BACKWARDS = 0.3
"""A rule from a row to a column counts less: it reads backwards, and takes a second tap."""
HEADING = 0.75
"""Seconds."""


def best(desk: Desk, board: Board, again: bool = False) -> Offer | None:
    """The grid that finds most in a second. One that is shown `again` is worth only the rules that it may find."""
    worth = board.forward + np.float32(BACKWARDS) * board.backward
    if again:  # One slip is one wrong model, however many repeats it has.
        worth /= np.maximum(board.sizes, 1)
    else:
        worth += _later_cost(board) * np.float32(parameters.WORTH_OF_A_CELL)
    if not worth.any():
        return None
    peaks = worth.max(axis=1)
    by_peak, by_sum = (np.argsort(-own, kind="stable")[:SEEDS] for own in (peaks, worth.sum(axis=1)))
    grown = (
        _Packing(board, worth, peaks, row)
        for row in dict.fromkeys([*by_peak.tolist(), *by_sum.tolist()])
        if worth[row].any()
    )
    packing = max(grown, key=lambda own: own.rate)
    cells = np.ix_(packing.rows, packing.columns)
    rules = float((board.forward[cells] + board.backward[cells]).sum())
    found = float(worth[cells].sum()) if again else rules
    found /= 1 if again else 1 + desk.missing_for_each / parameters.GRIDS_FROM
    return Offer.of(_drawn(desk, board, packing, again), found, CLICK * rules)


def _later_cost(board: Board) -> Array:
    """The seconds that each open cell will take if it is left: most where a long name has few cells to share it."""
    rows, columns = (
        (reading + (SCREEN + HEADING) / NAME_LIMIT) / np.clip(board.open.sum(axis=1 - side), 1, COLUMNS)
        for side, reading in enumerate(board.reading)
    )
    return board.open * np.add.outer((rows + LINE).astype(np.float32), columns.astype(np.float32))


@dataclass
class _Side:
    """The rows of a grid that is being packed, or its columns. Arrays have an entry for each of the board's."""

    reading: Array
    chosen: list[int] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.gains, self.cells = np.zeros((2, len(self.reading)))
        """What each would add with those chosen on the other side, and in how many cells."""
        self.barred = np.zeros(len(self.reading), bool)

    def rates(self, cells_left: float) -> Array:
        may_join = ~self.barred & (self.cells <= cells_left)
        return np.asarray(self.gains / (self.reading + LINE * self.cells) * may_join)


class _Packing:
    """Grows from one row by the name that adds most for its reading time, and keeps the best size."""

    def __init__(self, board: Board, worth: Array, peaks: Array, seed: int) -> None:
        self.rate, self.rows, self.columns = 0.0, list[int](), list[int]()
        self._board, self._worth, self._peaks = board, worth, peaks
        self._rows, self._columns = map(_Side, board.reading)
        self._found, self._cells, self._seconds = 0.0, 0.0, SCREEN + HEADING
        self._add(self._rows, seed)
        while len(self._rows.chosen) + len(self._columns.chosen) < NAME_LIMIT and (following := self._next()):
            self._add(*following)

    def _add(self, side: _Side, name: int) -> None:
        board, rows, columns = self._board, self._rows, self._columns
        self._found, self._cells = self._found + side.gains[name], self._cells + side.cells[name]
        self._seconds += side.reading[name] + LINE * side.cells[name]
        side.chosen.append(name)
        side.barred[name] = True
        if self._found / self._seconds > self.rate:
            self.rate, self.rows, self.columns = self._found / self._seconds, rows.chosen.copy(), columns.chosen.copy()
        if side is rows:
            columns.gains += self._worth[name]
            columns.cells += board.open[name]
            columns.barred |= board.row_of == name
        else:
            rows.gains += self._worth[:, name]
            rows.cells += board.open[:, name]
            columns.barred |= len(columns.chosen) == COLUMNS
            if board.row_of[name] >= 0:
                rows.barred[board.row_of[name]] = True

    def _next(self) -> tuple[_Side, int] | None:
        rows, columns = self._rows, self._columns
        row_rates, column_rates = (side.rates(CHECKLIST_LIMIT - self._cells) for side in (rows, columns))
        if column_rates.max() > row_rates.max():
            return columns, int(column_rates.argmax())
        if not row_rates.any() and len(columns.chosen) < COLUMNS:  # Stray pairs can share a screen.
            row_rates = self._peaks * (~rows.barred & (rows.cells == 0))
        return (rows, int(row_rates.argmax())) if row_rates.any() else None


def _drawn(desk: Desk, board: Board, packing: _Packing, again: bool) -> Choose:
    """Early rows and late columns come first, so that a tick there makes other cells pointless."""
    cells = {(r, c): board.pairs(r, c) for r in packing.rows for c in packing.columns if board.open[r, c]}
    row_pairs, column_pairs = ({cell[side]: pairs for cell, pairs in cells.items()} for side in (0, 1))
    before = desk.knowledge.logic.before
    xs, ys = [pairs.xs[-1] for pairs in column_pairs.values()], [pairs.ys[-1] for pairs in row_pairs.values()]
    rows = sorted(row_pairs, key=lambda row: (before[ys, row_pairs[row].ys[-1]].sum(), row))
    columns = sorted(column_pairs, key=lambda column: (-before[xs, column_pairs[column].xs[-1]].sum(), -column))
    lines = [
        Line(Tie(desk.problem, cells[row, column], desk.turn), r, c)
        for r, row in enumerate(rows)
        for c, column in enumerate(columns)
        if (row, column) in cells
    ]
    row_sides = [Side(board.titles[0](row), row_pairs[row].ys) for row in rows]
    column_sides = [Side(board.titles[1](column), column_pairs[column].xs) for column in columns]
    return Choose.grid(desk.problem, lines, (row_sides, column_sides), again)
