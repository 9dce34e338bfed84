from dataclasses import replace
from itertools import combinations

import pytest
from brute import networks as brute
from brute.networks import solutions
from hypothesis import given
from hypothesis import strategies as st
from strategies import networks

from conquire import QualitativeModel, random_network
from conquire.qualitative.calculi import calculus_named
from conquire.qualitative.engine.network import Network

# Allen's own example of a path-consistent network without a solution.
DECEPTIVE = [
    ("d", "a", "s m"),
    ("d", "b", "o"),
    ("d", "c", "s m"),
    ("b", "a", "d di"),
    ("b", "c", "d di"),
    ("a", "c", "f fi"),
]


def with_only(model, constraints):
    return QualitativeModel(model.calculus, model.entities, constraints)


def as_tuple(scenario):
    return tuple(scenario.relations(*pair)[0] for pair in combinations(scenario.entities, 2))


@given(networks(("allen", "rcc8", "point", "cardinal"), size=6))
def test_closure_is_the_plain_fixpoint(model):
    closed = model.closure()
    assert (closed and closed.labels.tolist()) == brute.closure(model)


@pytest.mark.parametrize("size", [63, 64, 65, 129, 200])
def test_closing_step_by_step_equals_closing_at_once_across_word_borders(size):
    model = random_network("allen", size, 12, 4, seed=size)
    network = Network(model.calculus, model.calculus.free_labels(size))
    for cell in model.calculus.cells(model.labels):
        network.restrict(*cell)
        assert network.close()
    closed = model.closure().labels
    assert (network.labels() == closed).all() and (model.calculus.converse_all(closed) == closed.T).all()


def test_closure_with_more_relations_than_a_word_has_bits():
    model = random_network("rectangle", 5, 3, 4, seed=1)
    assert model.closure().labels.tolist() == brute.closure(model)


def test_a_closure_cut_off_by_the_clock_keeps_its_queue():
    model = random_network("allen", 300, 100, 6.5)
    network, slices = Network(model.calculus, model.labels), 0
    while network.close(deadline=0) and not network.closed:
        slices += 1
    assert slices > 1 and (network.labels() == model.closure().labels).all()


@given(networks())
def test_verdicts_scenarios_and_minimal_networks(model):
    expected = solutions(model)
    assert model.check().satisfiable == bool(expected)
    if len(expected) < 3000:
        assert sorted(map(as_tuple, model.scenarios())) == sorted(expected)
    minimal = model.minimal()
    for position, pair in enumerate(combinations(model.entities, 2)):
        occurring = {scenario[position] for scenario in expected}
        assert set(minimal.relations(*pair)) == occurring
        first = model.calculus.relations[:1]
        assert model.can(pair[0], first, pair[1]) == bool(occurring & set(first))
        assert model.must(pair[0], first, pair[1]) == (occurring <= set(first))


@pytest.mark.parametrize("name", ["allen", "point", "cardinal"])
@given(data=st.data())
def test_closure_makes_convex_labels_minimal(name, data):
    calculus = calculus_named(name)
    labels = st.sampled_from(sorted(calculus.convex, key=int.bit_count, reverse=True)).map(calculus.names)
    pairs = list(combinations("abcde", 2))
    model = QualitativeModel(calculus, "abcde", [(*pair, data.draw(labels)) for pair in pairs[::2] + pairs[1:2]])
    minimal = model.minimal()
    for x, y in pairs:
        assert minimal.relations(x, y) == tuple(r for r in calculus.relations if model.can(x, [r], y))


@given(networks())
def test_reduction_keeps_the_solutions_and_nothing_needless(model):
    constraints, expected = model.reduced().constraints, solutions(model)
    assert solutions(with_only(model, constraints)) == expected
    for dropped in constraints:
        assert solutions(with_only(model, set(constraints) - {dropped})) != expected


@given(networks(("allen",)), networks(("allen",)))
def test_differences_have_witnesses(first, second):
    difference, only_first = first.difference(second), solutions(first) - solutions(second)
    assert (difference is None) == (not only_first)
    if difference:
        spans = difference.solve().solution.values()
        assert tuple(brute.allen_relation(x, y) for x, y in combinations(spans, 2)) in only_first


@pytest.mark.parametrize("name", ["allen", "rcc8", "rcc5", "cardinal"])
def test_tractable_splitting_agrees_with_splitting_into_basic_relations(name):
    calculus, verdicts = calculus_named(name), set()
    for seed in range(60):
        model = random_network(name, 13, 6 + seed % 6, calculus.size * (0.5 + seed % 3 / 12), None, seed)
        plain = QualitativeModel(replace(calculus, tractable=None), model.entities).with_labels(model.labels)
        verdict = model.check(explain=False).satisfiable
        assert verdict == plain.check(explain=False).satisfiable
        verdicts.add(verdict)
    assert verdicts == {True, False}


def test_a_path_consistent_network_can_be_unsatisfiable():
    model = QualitativeModel("allen", "abcd", DECEPTIVE)
    verdict = model.check()
    assert (verdict.path_consistent, verdict.satisfiable, solutions(model)) == (True, False, set())
    assert model.check(closure_only=True).satisfiable is None


@pytest.mark.parametrize("seed", range(6))
def test_conflicts_are_minimal(seed):
    model = random_network("allen", 12, 11, 5.5, None, seed)
    conflict = model.check(30).conflict
    assert with_only(model, conflict).check().satisfiable is False
    assert all(with_only(model, set(conflict) - {dropped}).check().satisfiable for dropped in conflict)


def test_why_names_the_chain():
    model = QualitativeModel("allen", "abcd", [("a", "b", "p m"), ("b", "c", "m"), ("a", "d", "o")])
    assert [c[:2] for c in model.why("a", "p", "c")] == [("a", "b"), ("b", "c")]


def test_a_time_limit_gives_unknown():
    verdict = random_network("allen", 200, 10.5, 6.5, None).check(time_limit=0)
    assert verdict.satisfiable is None and "time limit" in verdict.reason


def test_no_claim_where_closure_is_not_known_to_decide():
    model = QualitativeModel(replace(calculus_named("point"), name="other", closure_decides=False), "ab")
    assert model.check().satisfiable is None and model.solve().status == "unknown"


def test_coordinates_satisfy_the_constraints():
    model = random_network("rectangle", 8, 5, 3)
    boxes = model.solve().solution
    assert all(
        ":".join(map(brute.allen_relation, boxes[x], boxes[y])) in allowed for x, y, allowed in model.constraints
    )
    model = random_network("point", 70, 9, 1.5)
    at = model.solve().solution
    assert all("<=>"[1 + (at[x] > at[y]) - (at[x] < at[y])] in allowed for x, y, allowed in model.constraints)


@pytest.mark.parametrize("name", ["allen", "rcc8", "point", "rcc5", "cardinal", "rectangle"])
def test_generator(name):
    model = random_network(name, 20, 10, 2, seed=3)
    assert len(model.constraints) <= 100 and model.check().satisfiable
    assert model.constraints == random_network(name, 20, 10, 2, seed=3).constraints
    assert random_network(name, 20, 10, 2, satisfiable=False).check(explain=False).satisfiable is False
