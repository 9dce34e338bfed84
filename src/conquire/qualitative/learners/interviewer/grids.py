"""Small grids of tasks against tasks, packed with the likeliest open pairs."""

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


class _Packing:
    """Grows from one row by the name that adds most for its reading time, and keeps the best size."""

    def __init__(self, board: Board, worth: Array, peaks: Array, seed: int) -> None:
        self.rate, self.rows, self.columns = 0.0, list[int](), list[int]()
        sides: tuple[list[int], list[int]] = [], []
        # For each row and each column: what it would add, in how many cells, and whether it may join.
        gains, cells = ([np.zeros(size) for size in worth.shape] for _ in range(2))
        barred = [np.zeros(size, bool) for size in worth.shape]
        total, lines, seconds, side, name = 0.0, 0, SCREEN + HEADING, 0, seed
        while True:
            total, lines = total + gains[side][name], lines + cells[side][name]
            seconds += board.reading[side][name] + LINE * cells[side][name]
            sides[side].append(name)
            if total / seconds > self.rate:
                self.rate, self.rows, self.columns = total / seconds, sides[0].copy(), sides[1].copy()
            gains[1 - side] += worth[:, name] if side else worth[name]
            cells[1 - side] += board.open[:, name] if side else board.open[name]
            barred[side][name] = True
            if side and board.row_of[name] >= 0:
                barred[0][board.row_of[name]] = True
            barred[1] |= (board.row_of == name) & (side == 0) | (len(sides[1]) == COLUMNS)
            rates = [
                gain / (reading + LINE * count) * (~bar & (lines + count <= CHECKLIST_LIMIT))
                for gain, reading, count, bar in zip(gains, board.reading, cells, barred)
            ]
            side = int(rates[1].max() > rates[0].max())
            name = int(rates[side].argmax())
            if not rates[side][name] and len(sides[1]) < COLUMNS:  # Stray pairs can share a screen.
                side, name = 0, int((peaks * ~barred[0] * (cells[0] == 0)).argmax())
                rates[0][name] = peaks[name] * ~barred[0][name] * (cells[0][name] == 0)
            if not rates[side][name] or sum(map(len, sides)) == NAME_LIMIT:
                break


def _drawn(desk: Desk, board: Board, packing: _Packing, again: bool) -> Choose:
    """Early rows and late columns come first, so that a tick there makes other cells pointless."""
    cells = {(r, c): board.pairs(r, c) for r in packing.rows for c in packing.columns if board.open[r, c]}
    row_pairs, column_pairs = ({cell[side]: pairs for cell, pairs in cells.items()} for side in (0, 1))
    before, repeats = desk.knowledge.logic.before, desk.problem.repeats
    xs, ys = [pairs.xs[-1] for pairs in column_pairs.values()], [pairs.ys[-1] for pairs in row_pairs.values()]
    rows = sorted(row_pairs, key=lambda row: (before[ys, row_pairs[row].ys[-1]].sum(), row))
    columns = sorted(column_pairs, key=lambda column: (-before[xs, column_pairs[column].xs[-1]].sum(), -column))
    lines = [
        Line(Tie(desk.problem, cells[row, column], desk.turn), r, c)
        for r, row in enumerate(rows)
        for c, column in enumerate(columns)
        if (row, column) in cells
    ]
    row_sides = [Side(repeats.sides(row_pairs[row])[1], row_pairs[row].ys) for row in rows]
    column_sides = [Side(repeats.sides(column_pairs[column])[0], column_pairs[column].xs) for column in columns]
    return Choose.grid(desk.problem, lines, (row_sides, column_sides), again)
