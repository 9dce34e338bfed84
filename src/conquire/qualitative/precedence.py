"""Which entities the rules put wholly before which, by a search of the graph of their starts and ends.

It knows less than closure does, but starts afresh in milliseconds on thousands of tasks. So a rule can be taken back.
"""

from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import cache
from graphlib import TopologicalSorter
from itertools import pairwise, product

import numpy as np

from conquire.compiled import Array
from conquire.qualitative.calculi.orders import label_of
from conquire.qualitative.calculus import Calculus, Cell, Label

START, END = 0, 1
Arc = tuple[bool, int, int]
"""That one end comes no later than another: whether the first is x's (or y's), and which ends the two are."""


@cache
def arcs_of(calculus: Calculus, label: Label) -> tuple[tuple[Arc, ...], bool]:
    """The fewest comparisons of ends that a label implies, and whether they are all that it says."""
    if not calculus.order or not label:
        return (), False
    if calculus.endpoint_signs is None:
        order = calculus.order
        return tuple((own == order, END, START) for own in (order, calculus.converse(order)) if label == own), True
    arcs, hull = list[Arc](), calculus.universal
    for forward, signs in ((True, calculus.endpoint_signs), (False, -calculus.endpoint_signs.swapaxes(1, 2))):
        implied = {ends: label_of(signs[:, ends[0], ends[1]] <= 0) for ends in product((START, END), repeat=2)}
        holding = [ends for ends, allowed in implied.items() if not label & ~allowed]
        for a, b in holding:
            hull &= implied[a, b]
            if not any(c >= a and d <= b and (c, d) != (a, b) for c, d in holding):  # No stronger one holds.
                arcs.append((forward, a, b))
    return tuple(arcs), hull == label


@cache
def _arcs_of_instants(calculus: Calculus, label: Label) -> tuple[tuple[Arc, ...], bool]:
    """The same where neither entity has a length, so that x can only be sooner, simultaneous or later."""
    assert calculus.endpoint_signs is not None
    sooner = label_of(calculus.endpoint_signs[:, END, START] < 0)
    ruled_out = {True: calculus.converse(sooner), False: sooner}
    arcs = [(forward, END, START) for forward, own in ruled_out.items() if not label & own]
    return tuple(arcs), bool(arcs and label >> calculus.identity & 1)


class Precedence:
    """`instants` are the entities that have no length."""

    def __init__(self, calculus: Calculus, size: int, cells: Sequence[Cell], instants: Collection[int] = ()) -> None:
        from scipy.sparse import coo_array
        from scipy.sparse.csgraph import connected_components

        # Node k is the start of entity k, and node size + k its end.
        self._cell_of: dict[tuple[int, int], int] = {}
        instants = set(instants)
        read = [(_arcs_of_instants if {i, j} <= instants else arcs_of)(calculus, label) for i, j, label in cells]
        self.exact = [is_exact for _, is_exact in read]
        """For each cell, whether the graph holds all that it says."""
        own_arcs = [_between_nodes(arcs, size, *cell[:2]) for cell, (arcs, _) in zip(cells, read)]
        for number, arcs in enumerate(own_arcs):
            self._cell_of.update(dict.fromkeys(arcs, number))
        lengths = [(k, size + k) for k in range(size)] + [(size + k, k) for k in instants]
        ends = np.array([*self._cell_of, *lengths]).T
        self._graph = coo_array((np.ones(ends.shape[1]), (ends[0], ends[1])), shape=(2 * size, 2 * size)).tocsr()
        moment = connected_components(self._graph, connection="strong")[1]  # Nodes of one cycle coincide.

        self._calculus, self._instants = calculus, list(instants)
        self.has_ties = len(set(moment.tolist())) < 2 * size - len(instants)
        """Whether the ends of different entities must coincide."""
        squeezed = set(np.flatnonzero(moment[:size] == moment[size:]).tolist()) - instants
        self.loop = self._loop(size, squeezed) if squeezed else []
        """The numbers of some cells that put an entity before itself."""

        following = defaultdict[int, set[int]](set)
        for first, second in moment[ends].T.tolist():
            following[first] |= {second} - {first}
        moments, reach, beyond = moment.tolist(), defaultdict[int, int](int), defaultdict[int, int](int)
        for node, own in enumerate(moments):
            reach[own] |= 1 << node
        nodes = dict(reach)
        for own in TopologicalSorter(following).static_order():
            for later in following.get(own, ()):
                reach[own] |= reach[later]
                beyond[own] |= reach[later] ^ nodes[later]
        self.before = _as_matrix([reach[own] for own in moments[size:]], size)
        """`before[i, j]`: whether i ends by the time j starts."""
        np.fill_diagonal(self.before, False)
        self.implied = [
            bool(arcs) and is_exact and all(beyond[moments[a]] >> b & 1 for a, b in arcs)
            for is_exact, arcs in zip(self.exact, own_arcs)
        ]
        """For each cell, whether it follows from the others."""

    def labels(self) -> Array:
        """Of the pairs that are in order, the relations that say so; and none for the others."""
        calculus, as_label = self._calculus, self._calculus.dtype.type
        if not calculus.order:
            return np.zeros(self.before.shape, calculus.dtype)
        labels = self.before * as_label(calculus.order) | self.before.T * as_label(calculus.converse(calculus.order))
        together = np.ix_(self._instants, self._instants)
        labels[together] |= (labels[together] != 0) * as_label(1 << calculus.identity)
        return np.asarray(labels)

    def _loop(self, size: int, squeezed: set[int]) -> list[int]:
        """The shortest path from an entity's end back to its start, for one that the latest cell is about."""
        from scipy.sparse.csgraph import breadth_first_order

        latest_first = sorted(self._cell_of, key=self._cell_of.__getitem__, reverse=True)
        entity = next(node % size for arc in latest_first for node in arc if node % size in squeezed)
        came_from, path = breadth_first_order(self._graph, size + entity)[1], [entity]
        while path[-1] != size + entity:
            path.append(int(came_from[path[-1]]))
        return list(dict.fromkeys(self._cell_of[arc] for arc in pairwise(path[::-1]) if arc in self._cell_of))


def _between_nodes(arcs: Sequence[Arc], size: int, i: int, j: int) -> list[tuple[int, int]]:
    return [(a * size + i, b * size + j) if forward else (a * size + j, b * size + i) for forward, a, b in arcs]


def _as_matrix(rows: list[int], size: int) -> Array:
    """The low bits of each number."""
    mask, width = (1 << size) - 1, -(-size // 8)
    packed = np.frombuffer(b"".join((row & mask).to_bytes(width, "little") for row in rows), np.uint8)
    return np.unpackbits(packed.reshape(size, width), axis=1, count=size, bitorder="little").view(bool)
