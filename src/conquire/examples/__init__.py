"""The bundled problems, each with the rules that a simulated expert knows."""

from pathlib import Path
from typing import TYPE_CHECKING

import conquire
from conquire.errors import unknown

if TYPE_CHECKING:
    from conquire import Model

EXAMPLES = {
    "house": "Building a house: the order of 12 tasks",
    "town": "Zoning a town: how 8 regions may lie",
    "sudoku": "A 4 by 4 Sudoku",
    "rostering": "A week's roster of nurses",
}


def example(name: str) -> "Model":
    if name not in EXAMPLES:
        raise unknown("example", name, EXAMPLES)
    path = Path(__file__).with_name(f"{name}.yaml")
    return conquire.load(path) if path.exists() else conquire.classic(name, 4 if name == "sudoku" else None)
