from itertools import combinations, product

import numpy as np
import pytest
from brute.networks import ALLEN, allen_scenarios

from conquire import InputError
from conquire.qualitative.calculi import CALCULI, calculus_named
from conquire.qualitative.calculi.allen import allen_with_milestones
from conquire.qualitative.definition import broken_law, define, definition_of


def triangles(calculus):
    return {tuple(calculus.relations[r] for r in triple) for triple in np.argwhere(calculus.table)}


@pytest.mark.parametrize("make", [*CALCULI.values(), allen_with_milestones])
def test_laws(make):
    calculus = make()
    table, converses = calculus.table, list(calculus.converses)
    assert broken_law(calculus) is None
    assert (table == table[converses].transpose(0, 2, 1)).all(), "cycle law"
    if calculus.size <= 13 and calculus.closure_decides:
        counts = table.astype(int)
        assert (
            (np.einsum("abx,xcd->abcd", counts, counts) > 0) == (np.einsum("bcx,axd->abcd", counts, counts) > 0)
        ).all()


def test_allen_table_is_that_of_concrete_intervals():
    assert list(calculus_named("allen").relations) == ALLEN
    assert triangles(calculus_named("allen")) == {(xy, yz, xz) for xy, xz, yz in allen_scenarios(3)}


def test_rcc8_table_is_that_of_concrete_rectangles():
    def relation(x, y):
        axes = list(zip(x, y))
        if any(b < c or d < a for (a, b), (c, d) in axes):
            return "DC"
        if any(b == c or d == a for (a, b), (c, d) in axes):
            return "EC"
        edge = "TPP" if any(a == c or b == d for (a, b), (c, d) in axes) else "NTPP"
        if all(c <= a and b <= d for (a, b), (c, d) in axes):
            return "EQ" if x == y else edge
        return f"{edge}i" if all(a <= c and d <= b for (a, b), (c, d) in axes) else "PO"

    rcc8, boxes = calculus_named("rcc8"), list(product(combinations(range(6), 2), repeat=2))
    index = np.array([[rcc8.relations.index(relation(x, y)) for y in boxes] for x in boxes])
    seen = np.zeros((8, 8, 8), bool)
    seen[index[:, :, None], index[None], index[:, None]] = True
    assert (seen == rcc8.table).all() and seen.sum() == 193


@pytest.mark.parametrize(
    ("name", "size"), [("allen", 868), ("rcc8", 148), ("rcc5", 28), ("cardinal", 142), ("point", 8)]
)
def test_tractable_classes_have_their_known_size_and_are_subalgebras(name, size):
    calculus = calculus_named(name)
    labels = np.unique(calculus.hulls)
    flags = calculus.unpack(labels).astype(np.float32)
    composed = calculus.pack(flags @ np.einsum("ar,rst->ast", flags, calculus.table) > 0)
    assert len(labels) == size
    assert np.isin(composed, labels).all() and np.isin(calculus.converse_all(labels), labels).all()
    assert all(1 << r in labels for r in range(calculus.size))


def test_spellings():
    allen = calculus_named("Allen")
    assert allen.names(allen.label(["<", "BEFORE", "met by", "Overlapped_By", "="])) == ("p", "mi", "oi", "eq")
    with pytest.raises(InputError, match="unknown allen relation 'near'"):
        allen.label(["near"])


def tree_order(**changes):
    composition = {"L": {"L": ["L"], "S": ["L"], "G": ["L", "S", "G"]}, "S": {r: [r] for r in "LSG"}}
    composition["G"] = {"L": ["L", "S", "G"], "S": ["G"], "G": ["G"]}
    fields = {"name": "size", "relations": list("LSG"), "identity": "S", "composition": composition}
    return fields | {"converse": {"L": "G", "S": "S", "G": "L"}} | changes


def test_a_defined_calculus_is_written_back_whole():
    calculus = define(**tree_order(phrases={"be smaller than {y}": ["L"]}))
    again = define(**definition_of(calculus))
    assert (again.table == calculus.table).all() and again.phrases == calculus.phrases and not again.closure_decides


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"identity": "L"}, "with the identity"),
        ({"converse": {"L": "G", "S": "S", "G": "G"}}, "converse of the converse"),
        ({"converse": {"L": "G"}}, "none is given for S"),
        ({"composition": {}}, "composition of L and L is missing"),
    ],
)
def test_a_lawless_calculus_is_refused(changes, message):
    with pytest.raises(InputError, match=message):
        define(**tree_order(**changes))
