"""A qualitative calculus as data: basic relations, converses and compositions.

A *label* is a set of basic relations, held as the bits of an integer.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

import numpy as np

from conquire.compiled import Array
from conquire.errors import unknown

Label = int
Cell = tuple[int, int, Label]
"""A label on a pair of entities, which are given by their indices."""


def members(label: Label) -> Iterator[int]:
    """The indices of the basic relations in a label."""
    while label:
        lowest = label & -label
        yield lowest.bit_length() - 1
        label ^= lowest


@dataclass(frozen=True, eq=False)
class Calculus:
    name: str
    relations: tuple[str, ...]
    identity: int
    converses: tuple[int, ...]
    table: Array = field(repr=False)
    """`table[r, s, t]`: whether x t z is possible when x r y and y s z."""
    closure_decides: bool = False
    """Whether every closed scenario is known to have a solution."""
    tractable: Callable[[], Array] | None = field(default=None, repr=False)
    """Derives labels whose intersections form a class on which closure decides satisfiability."""
    convex: Collection[Label] = field(default=(), repr=False)
    """Labels on which closure alone leaves only relations that occur in some solution."""
    spellings: Mapping[str, str] = field(default_factory=dict, repr=False)
    """Other names of relations, separated by spaces. The first is the one that GQR uses."""
    phrases: Mapping[Label, str] = field(default_factory=dict, repr=False)
    """Predicates such as "lie inside {y}" that mean exactly their label, the most familiar first."""
    arrangement: str = field(default="arrangement", repr=False)
    """What people call one way of relating two entities."""
    sketches: Mapping[str, tuple[int, int]] = field(default_factory=dict, repr=False)
    """For drawings: where x lies on a line from 0 to 7 under each relation. The identity's is y."""
    sketches_are_round: bool = field(default=False, repr=False)
    """Whether those are the diameters of discs."""
    unspoken: Label = field(default=0, repr=False)
    """Relations that the entities in question cannot have, and that wording therefore ignores."""
    order: Label = field(default=0, repr=False)
    """Where entities lie in time, the label which says that x comes before y."""
    endpoint_signs: Array | None = field(default=None, repr=False)
    """Of intervals: `[r, a, b]` compares end a of x with end b of y, where 0 is the start."""
    rule_names: Mapping[str, tuple[Label, str]] = field(default_factory=dict, repr=False)
    """The commonest rules of x and y, by the word that people type, each with a phrase about y."""
    given_weights: Sequence[int] | None = field(default=None, repr=False)

    @classmethod
    def observed(cls, name: str, relations: Sequence[str], relation_of: Array) -> "Calculus":
        """The calculus of concrete objects, of which `relation_of[x, y]` tells the relation."""
        size, count = len(relations), len(relation_of)
        converses = np.empty(size, int)
        converses[relation_of] = relation_of.T
        holds = (relation_of == np.arange(size)[:, None, None]).astype(np.float32)
        table = np.zeros((size, size, size), bool)
        for r in range(size):
            linked = (holds[r] @ holds).reshape(size, count * count)
            table[r] = linked @ holds.reshape(size, -1).T > 0
        return cls(name, tuple(relations), int(relation_of[0, 0]), tuple(converses.tolist()), table)

    @cached_property
    def size(self) -> int:
        return len(self.relations)

    @cached_property
    def universal(self) -> Label:
        return (1 << self.size) - 1

    @cached_property
    def dtype(self) -> np.dtype:
        """The type of arrays of labels: Python integers where 64 bits are too few."""
        return np.min_scalar_type(self.universal)

    @cached_property
    def weights(self) -> Array:
        """How little each relation restricts others (van Beek and Manchak 1996)."""
        if self.given_weights is not None:
            return np.array(self.given_weights)
        looseness = self.table.sum(axis=(1, 2)) + self.table.sum(axis=(0, 2))
        return np.rint(1 + 3 * (looseness - looseness.min()) / max(1, np.ptp(looseness))).astype(int)

    @cached_property
    def hulls(self) -> Array:
        """For each label, the smallest tractable one that holds it. Empty if no class is known."""
        if self.tractable is None:
            return np.empty(0, np.int64)
        labels = np.arange(self.universal + 1)
        hulls = np.full_like(labels, self.universal)
        for tractable in np.unique(self.tractable()):
            hulls[labels & ~tractable == 0] &= tractable
        return hulls

    def label(self, names: Iterable[str]) -> Label:
        """The label of the named relations, in any usual spelling."""
        return _label(self, tuple(names))

    def knows(self, name: str) -> bool:
        return name in self._index or _folded(name) in self._index

    def names(self, label: Label) -> tuple[str, ...]:
        return _names(self.relations, label)

    def converse(self, label: Label) -> Label:
        if label not in self._converse_of:
            self._converse_of[label] = sum(1 << self.converses[r] for r in members(label))
        return self._converse_of[label]

    def unpack(self, labels: Array | Sequence[Label] | Label) -> Array:
        """Labels as booleans, along a new last axis."""
        return (np.asarray(labels, self.dtype)[..., None] & self._singletons).astype(bool)

    def pack(self, flags: Array) -> Array:
        return flags.astype(self.dtype) @ self._singletons

    def converse_all(self, labels: Array) -> Array:
        result = np.zeros_like(labels)
        for r, converse in enumerate(self.converses):
            result |= (labels >> r & 1) << converse
        return result

    def free_labels(self, entities: int) -> Array:
        """The label matrix of a network without constraints."""
        labels = np.full((entities, entities), self.universal, self.dtype)
        np.fill_diagonal(labels, 1 << self.identity)
        return labels

    def cells(self, labels: Array) -> list[Cell]:
        """The constraints in a label matrix."""
        rows, columns = np.triu(labels != self.universal, 1).nonzero()
        return list(zip(rows.tolist(), columns.tolist(), labels[rows, columns].tolist()))

    def labels_of(self, entities: int, cells: Iterable[Cell]) -> Array:
        labels = self.free_labels(entities)
        for i, j, label in cells:
            labels[i, j] &= label
            labels[j, i] &= self.converse(label)
        return labels

    @cached_property
    def _singletons(self) -> Array:
        return np.array([1 << r for r in range(self.size)], self.dtype)

    @cached_property
    def _converse_of(self) -> dict[Label, Label]:
        return {}

    @cached_property
    def _index(self) -> dict[str, int]:
        exact = {name: r for r, name in enumerate(self.relations)}
        others = {other: exact[name] for name, text in self.spellings.items() for other in text.split()}
        folded = {_folded(name): r for name, r in (others | exact).items()}
        return folded | others | exact


@lru_cache(maxsize=1 << 14)
def _label(calculus: Calculus, names: tuple[str, ...]) -> Label:
    label = 0
    for name in names:
        index = calculus._index.get(name if name in calculus._index else _folded(name))
        if index is None:
            raise unknown(f"{calculus.name} relation", name, calculus.relations)
        label |= 1 << index
    return label


@lru_cache(maxsize=1 << 14)
def _names(relations: tuple[str, ...], label: Label) -> tuple[str, ...]:
    return tuple(relations[r] for r in members(label))


def _folded(name: str) -> str:
    return name.lower().replace("-", "").replace("_", "").replace(" ", "")
