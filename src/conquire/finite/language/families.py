"""Families of scopes that one short sentence describes, such as "two cells in the same row".

They serve to predict constraints, to ask about many at once, and to describe a model.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np

from conquire.compiled import Array
from conquire.finite.language.groupings import Bands, Diagonals, Partition, Slices
from conquire.finite.variables import RANK_LIMIT, Vocabulary

COST_LIMIT, NAMED_ARRAYS = 7.0, 6
SPREAD = 1 << 20
"""Stands for the step between a scope's indices where they are not evenly spaced."""


@dataclass(frozen=True)
class Together:
    """The scope lies within one group of a partition: a row, a band, a diagonal."""

    partition: Partition


@dataclass(frozen=True)
class Apart:
    """Its two variables differ in this index."""

    axis: int


@dataclass(frozen=True)
class At:
    """Its one variable has this index."""

    axis: int
    index: int


@dataclass(frozen=True)
class Step:
    """From each of its variables to the next, this index changes by `step`."""

    axis: int
    step: int


@dataclass(frozen=True)
class Touching:
    """Each of its cells shares a side with the next, or with `corners` at least a corner."""

    corners: bool


@dataclass(frozen=True)
class OfType:
    """All its variables are declared to be of this type."""

    name: str


Condition = Together | Apart | At | Step | Touching | OfType


class Family(NamedTuple):
    """The scopes that meet some conditions."""

    cost: float
    """How far-fetched it is, in nats."""
    arrays: tuple[str, ...] | None
    """The array of each place of the scope, or None for any."""
    conditions: tuple[Condition, ...]

    @property
    def partitions(self) -> list[Slices | Bands] | None:
        """If it is just the scopes within one group of each of some slices and bands, those."""
        found = [c.partition for c in self.conditions if isinstance(c, Together)]
        along_axes = [partition for partition in found if isinstance(partition, Slices | Bands)]
        return along_axes if len(along_axes) == len(self.conditions) else None


class _Option(NamedTuple):
    cost: float
    condition: Condition | None
    holds: Array


class Families:
    """Of scopes of one arity. Scopes that no family tells apart share a *cell*."""

    def __init__(self, vocabulary: Vocabulary, scopes: Array) -> None:
        self.vocabulary = vocabulary
        names = list(vocabulary.arrays)
        array_of, index = np.zeros(len(vocabulary), int), np.zeros((len(vocabulary), RANK_LIMIT), int)
        for number, (name, grid) in enumerate(vocabulary.arrays.items()):
            array_of[grid] = number
            if name:
                index[grid.ravel(), : grid.ndim] = np.indices(grid.shape).reshape(grid.ndim, -1).T
        types = sorted({variable.type for variable in vocabulary} | {""})
        type_of = np.array([types.index(variable.type) for variable in vocabulary])[scopes]
        arrays = array_of[scopes] if len(names) <= NAMED_ARRAYS else _common(array_of[scopes])[:, None]
        traits = {"type": _common(type_of)} | {f"array{place}": column for place, column in enumerate(arrays.T)}
        rank = max(grid.ndim for grid in vocabulary.arrays.values())
        indices = index[scopes, :rank]
        for axis in np.flatnonzero(index.any(axis=0)).tolist():
            along = indices[..., axis]
            traits[f"step{axis}"] = _common(np.diff(along), SPREAD) if scopes.shape[1] > 1 else along[:, 0]
            for size in _block_sizes(index[:, axis].max() + 1):
                traits[f"band{axis},{size}"] = Bands(axis, size).unites(indices)
        if scopes.shape[1] > 2 and "step1" in traits:  # For two cells, the steps tell.
            traits["diagonal"] = Diagonals().unites(indices)
        key = np.zeros(len(scopes), np.int64)
        for trait in traits.values():
            values, codes = np.unique(trait, return_inverse=True)
            key = key * len(values) + codes
            key = np.unique(key, return_inverse=True)[1] if key.max() > 1 << 40 else key
        _, first, self.cell_of = np.unique(key, return_index=True, return_inverse=True)
        self._traits, self._arity = {name: trait[first] for name, trait in traits.items()}, scopes.shape[1]
        self._indices = indices[first]
        distinct: dict[bytes, tuple[Family, Array]] = {}
        for family, cells in sorted(self._all(names, types, arrays[first]), key=lambda entry: entry[0].cost):
            distinct.setdefault(np.packbits(cells).tobytes(), (family, cells))
        counts = np.bincount(self.cell_of)
        kept = [(family, cells) for family, cells in distinct.values() if counts[cells].sum() > 1]
        self.families = [family for family, _ in kept]
        self.cells = np.array([cells for _, cells in kept], bool).reshape(len(kept), len(first))
        """`cells[family, cell]`."""
        steps = np.abs([trait for name, trait in self._traits.items() if name.startswith("step")]).reshape(
            -1, len(first)
        )
        self.closeness = 5 * np.minimum(2, (steps == 0).sum(axis=0)) + np.digitize(steps.sum(axis=0), [2, 3, 4, 6])
        """A class for each cell, by shared indices and distance."""

    def scopes(self, family: int) -> Array:
        return np.flatnonzero(self.cells[family][self.cell_of])

    def _all(self, names: list[str], types: list[str], arrays: Array) -> Iterator[tuple[Family, Array]]:
        yield Family(0, None, ()), np.ones(len(arrays), bool)
        for number, name in list(enumerate(types))[1:]:
            yield Family(0.5, None, (OfType(name),)), self._traits["type"] == number
        for signature in np.unique(arrays, axis=0):
            if signature[0] < 0:
                continue
            owners = tuple(names[number] for number in np.resize(signature, self._arity))
            inside, cost = (arrays == signature).all(axis=1), 0.5 * (len(names) > 1)
            axes = range(min(self.vocabulary.arrays[name].ndim if name else 0 for name in owners))
            options = [list(self._along(owners[0], axis, inside)) for axis in axes if f"step{axis}" in self._traits]
            for chosen in (*product(*options), *self._across(len(options))):
                total = cost + sum(option.cost for option in chosen)
                if total <= COST_LIMIT and (cells := np.logical_and.reduce([inside, *(c.holds for c in chosen)])).any():
                    yield Family(total, owners, tuple(option.condition for option in chosen if option.condition)), cells

    def _along(self, array: str, axis: int, inside: Array) -> Iterator[_Option]:
        """The conditions on one index."""
        length = self.vocabulary.arrays[array].shape[axis]
        steps, flat = self._traits[f"step{axis}"], self.vocabulary.arrays[array].ndim == 1
        yield _Option(0, None, inside)
        if self._arity == 1:
            if not flat:
                yield from (_Option(2, At(axis, k), steps == k) for k in range(min(length, 40)))
            return
        yield self._together(1, Slices(axis))
        if self._arity == 2:
            yield _Option(2.5, Apart(axis), steps != 0)
        for step in sorted({1, -1, 2, -2, length - 1, 1 - length, *(range(3, min(length, 32)) if flat else ())} - {0}):
            yield _Option(1.8 + 0.7 * (step < 0) + 0.7 * (abs(step) > 1), Step(axis, step), steps == step)
        for size in _block_sizes(length):
            if f"band{axis},{size}" in self._traits:
                yield self._together(1.2 if size * size == length else 2, Bands(axis, size))

    def _across(self, varying: int) -> Iterator[Sequence[_Option]]:
        """The conditions on both indices of a matrix."""
        if varying == 2 and self._arity > 1 and {"step0", "step1"} <= self._traits.keys():
            down, across = abs(self._traits["step0"]), abs(self._traits["step1"])
            yield [self._together(3, Diagonals())]
            yield [_Option(3, Touching(corners=False), down + across == 1)]
            yield [_Option(3.5, Touching(corners=True), np.maximum(down, across) == 1)]

    def _together(self, cost: float, partition: Partition) -> _Option:
        return _Option(cost, Together(partition), partition.unites(self._indices))


def _common(rows: Array, otherwise: int = -1) -> Array:
    return np.where((rows == rows[:, :1]).all(axis=1), rows[:, 0], otherwise)


def _block_sizes(length: int) -> list[int]:
    divisors = [size for size in range(2, length) if length % size == 0]
    return sorted(divisors, key=lambda size: abs(size * size - length))[:4]
