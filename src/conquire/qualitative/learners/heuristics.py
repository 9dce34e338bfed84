"""Orders in which GEQCA visits pairs (section 3.3 of the paper). They see the network as it narrows."""

import random
from collections.abc import Callable, Iterator
from itertools import combinations

import numpy as np

from conquire.compiled import Array, count_bits, inlined, kernel
from conquire.qualitative.acquisition.statements import Pair
from conquire.qualitative.calculus import members
from conquire.qualitative.engine.closure import allows
from conquire.qualitative.engine.network import Network

VISITED = 1 << 40
"""The weight of a pair that has had its turn."""


def lex(network: Network, seed: int) -> Iterator[Pair]:
    return combinations(range(network.size), 2)


def path_lex(network: Network, seed: int) -> Iterator[Pair]:
    """Algorithm 3: go on to the first entity that is unvisited from either end of the last pair."""
    toss, size = random.Random(seed), network.size
    unvisited = [(1 << size) - 1 & ~(1 << i) for i in range(size)]
    i = j = 0
    for _ in range(size * (size - 1) // 2):
        if not unvisited[i] | unvisited[j]:
            i = j = next(k for k in range(size) if unvisited[k])
        k = next(members(unvisited[i] | unvisited[j]))
        from_i, from_j = unvisited[i] >> k & 1, unvisited[j] >> k & 1
        i, j = (i, k) if from_i and (i == j or not from_j or toss.random() < 0.5) else (k, j)
        unvisited[i] &= ~(1 << j)
        unvisited[j] &= ~(1 << i)
        yield i, j


def path_weighted(network: Network, seed: int) -> Iterator[Pair]:
    """Algorithm 2: go on to the lightest pair that shares an entity with the last one."""
    toss, size = random.Random(seed), network.size
    visited = np.eye(size, dtype=bool)
    i = j = -1
    for _ in range(size * (size - 1) // 2):
        if i >= 0:
            i, j = _lightest_neighbour(network.state.planes, network.calculus.weights, visited, i, j)
        if i < 0:
            i = toss.choice(np.flatnonzero(~visited.all(axis=1)).tolist())
            j = toss.choice(np.flatnonzero(~visited[i]).tolist())
        visited[i, j] = visited[j, i] = True
        yield i, j


def weighted(network: Network, seed: int) -> Iterator[Pair]:
    """The lightest pair anywhere (van Beek and Manchak 1996)."""
    size = network.size
    visited, rows = np.eye(size, dtype=bool), np.full((size, 3), -1)
    for _ in range(size * (size - 1) // 2):
        i, j = _lightest(network.state.planes, network.calculus.weights, visited, rows)
        visited[i, j] = visited[j, i] = True
        rows[i, 0] = -1
        yield i, j


HEURISTICS: dict[str, Callable[[Network, int], Iterator[Pair]]] = {
    "lex": lex,
    "weighted": weighted,
    "path-weighted": path_weighted,
    "path-lex": path_lex,
}


@inlined
def _weight(planes: Array, weights: Array, visited: Array, i: int, j: int) -> int:
    if visited[i, j]:
        return VISITED
    weight = 0
    for r in range(len(weights)):
        weight += weights[r] * allows(planes, min(i, j), r, max(i, j))
    return weight


@kernel
def _lightest_neighbour(planes: Array, weights: Array, visited: Array, i: int, j: int) -> Pair:
    best, lowest = (-1, -1), VISITED
    for k in range(len(planes)):
        for pair in ((i, k), (k, j)):
            weight = _weight(planes, weights, visited, pair[0], pair[1])
            if weight < lowest:
                best, lowest = pair, weight
    return best


@kernel
def _lightest(planes: Array, weights: Array, visited: Array, rows: Array) -> Pair:
    """`rows[i]` caches (relations in row i, its lowest weight, that pair's column) until the row changes."""
    flat, best = planes.reshape(len(planes), -1), 0
    for i in range(len(planes)):
        relations = 0
        for place in range(flat.shape[1]):
            relations += count_bits(flat[i, place])
        if relations != rows[i, 0]:
            rows[i, 0], rows[i, 1] = relations, VISITED
            for j in range(i + 1, len(planes)):
                weight = _weight(planes, weights, visited, i, j)
                if weight < rows[i, 1]:
                    rows[i, 1], rows[i, 2] = weight, j
        if rows[i, 1] < rows[best, 1]:
            best = i
    return best, rows[best, 2]
