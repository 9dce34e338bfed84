"""Random small problems."""

from itertools import permutations

from brute.networks import ALLEN
from hypothesis import strategies as st

from conquire import FiniteModel, QualitativeModel, array

RELATIONS = [
    "a != b",
    "a < b",
    "a <= b",
    "a == b",
    "abs(a - b) != 1",
    "a // 2 == b // 2",
    "a + b != c",
    "a != 1",
    "a + b >= 1",
]


@st.composite
def networks(draw, calculi=("allen", "rcc8", "point", "rcc5"), size=4):
    """Small networks, with their constraints in any order and direction."""
    calculus = QualitativeModel(draw(st.sampled_from(calculi)), "a").calculus
    entities = "abcdefgh"[:size]
    pairs = st.permutations(entities).map(lambda order: order[:2])
    labels = st.integers(1, calculus.universal).map(calculus.names)
    constraints = draw(st.lists(st.tuples(pairs, labels), max_size=size * 2))
    return QualitativeModel(calculus, entities, [(x, y, relations) for (x, y), relations in constraints])


@st.composite
def targets(draw, count=4):
    """Several constraints on a scope, nested scopes and negative values all turn up."""
    low = draw(st.integers(-2, 1))
    variables, language = (
        array("x", count, low, low + 2),
        draw(st.lists(st.sampled_from(RELATIONS), min_size=1, max_size=4, unique=True)),
    )
    names = [variable.name for variable in variables]
    bias = [
        (text, scope)
        for text in language
        for scope in permutations(names, 3 if "c" in text else 1 if text == "a != 1" else 2)
    ]
    return FiniteModel(variables, language, draw(st.lists(st.sampled_from(bias), max_size=5)))


USUAL_RULES = ["p m", "p m mi pi", "p pi", "m", "p", "p m mi", "s si eq", "s d f eq", "o oi s si d di f fi eq"]


@st.composite
def plans(draw, dense=False, longest=2):
    """Documents with every kind of rule: relations, links with lags, resources, releases, deadlines and milestones."""
    names = "abc" if dense else "abcd"[: draw(st.integers(3, 4))]
    pairs, small = st.permutations(names).map(lambda order: order[:2]), st.integers(0, 2)
    tasks = [
        {"name": name, "duration": draw(st.integers(0, longest)), "demands": {"crew": draw(small)}}
        | draw(st.sampled_from([{}, {}, {}, {"release": 1}, {"release": 2}, {"deadline": 2 * longest}]))
        for name in names
    ]
    any_label = st.integers(1, 8191).map(lambda bits: [r for k, r in enumerate(ALLEN) if bits >> k & 1])
    rules = draw(st.lists(st.tuples(pairs, st.sampled_from(USUAL_RULES).map(str.split) | any_label), max_size=3))
    kinds, lags = st.sampled_from(["FS", "SS", "FF", "SF"]), st.sampled_from([0, 0, 1, -1])
    links = draw(st.lists(st.tuples(pairs, kinds, lags), max_size=2))
    return {
        "tasks": tasks,
        "resources": {"crew": draw(st.integers(2, 5))},
        "constraints": [{"x": x, "y": y, "relations": label} for (x, y), label in rules],
        "links": [{"predecessor": x, "successor": y, "kind": kind, "lag": lag} for (x, y), kind, lag in links],
        **({} if dense else {"grid": 1}),
        **draw(st.sampled_from([{}, {"deadline": 2 * longest + 1}])),
    }
