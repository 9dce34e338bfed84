import cpmpy as cp
import pytest
from brute import same_solutions
from brute.finite import is_true, solutions
from hypothesis import given, settings
from strategies import targets

import conquire
from conquire import Because, FiniteModel, InputError, Interview, array, classic
from conquire.finite.learners import ALGORITHMS

SETTINGS = [{"algorithm": name, "questions": own.levels[0]} for name, own in ALGORITHMS.items() if name != "matchmaker"]
SETTINGS += [{"questions": level} for level in ("basic", "yes-no", "checklist")]


def learn(target, oracle=None, **options):
    return conquire.learn(target.without_constraints(), oracle or target.oracle(), trials=10, **options)


def plain_oracle(target, level):
    """Shares nothing with the package, and holds it to the level."""

    def accepts(values):
        return all(
            is_true(text, [values[name] for name in scope])
            for text, scope in target.constraints
            if set(scope) <= set(values)
        )

    def is_rule(text, scope):
        local = FiniteModel(
            [v for v in target.variables if v.name in scope],
            [],
            [c for c in target.constraints if set(c.scope) <= set(scope)],
        )
        return all(is_true(text, [row[local.variables.position(name)] for name in scope]) for row in solutions(local))

    def answer(question):
        assert question.text
        if question.kind == "checklist":
            assert level == "checklist" and len(question.lines) <= 40
            return [answer(line) for line in question.lines]
        if question.kind == "holds":
            assert level in ("yes-no", "checklist") and (question.claim or len(question.constraints) <= 8)
            return all(is_rule(*constraint) for constraint in question.constraints)
        assert level != "complete" or len(question.assignment) == len(target.variables)
        return accepts(question.assignment)

    return answer


@pytest.mark.parametrize("options", SETTINGS, ids=lambda options: "-".join(options.values()))
@settings(max_examples=20)
@given(targets())
def test_learners_are_exact(options, target):
    result, expected = learn(target, plain_oracle(target, options["questions"]), **options), solutions(target)
    assert result.status == ("converged" if expected else "collapsed")
    assert not expected or solutions(result.model) == expected


@pytest.mark.parametrize("level", ["basic", "yes-no"])
@pytest.mark.parametrize(
    ("name", "size"),
    [("jigsaw", 6), ("queens", 6), ("golomb", 5), ("zebra", 4), ("rostering", 3), ("timetabling", 3), ("random", 12)],
)
def test_classic_problems(name, size, level):
    target = classic(name, size)
    result = learn(target, questions=level)
    assert result.status == "converged" and same_solutions(result.model, target)


def test_sudoku_takes_few_questions_and_reads_as_three_rules():
    result = learn(classic("sudoku"))
    assert result.questions <= 80 and set(result.model.constraints) == set(classic("sudoku").constraints)
    assert sorted(result.model.describe()) == [
        f"the values in every {part} of grid are all different" for part in ("3 by 3 block", "column", "row")
    ]


@pytest.mark.parametrize("options", SETTINGS[2:], ids=lambda options: "-".join(options.values()))
def test_a_rule_outside_the_language_is_shown_not_invented(options):
    names = ["x[0]", "x[1]", "x[2]"]
    target = FiniteModel(array("x", 3, 1, 4), ["a != b", "a <= b"], [("(a + b + c) % 3 == 0 and a != 2", names)])
    result = learn(target, **options)
    assert result.status == "collapsed" and "no network of the language" in result.reason and result.clash


@pytest.mark.parametrize(
    "options", [{"algorithm": "quacq"}, {"questions": "basic"}, {"questions": "checklist"}], ids=str
)
def test_resuming_asks_nothing_twice(folder, options):
    target, asked = classic("queens", 5), []
    oracle = target.oracle()
    for _ in range(300):
        result = learn(target, lambda q: asked.extend(q.lines) or oracle(q), journal="i.db", max_questions=4, **options)
        if result.status != "incomplete":
            break
    assert same_solutions(result.model, target) and len(set(asked)) == len(asked)


def test_known_constraints_and_a_listed_bias():
    bias = [("a < b", ("x[0]", "x[1]")), ("a > b", ("x[1]", "x[2]")), ("a + b == c", ("x[2]", "x[0]", "x[1]"))]
    problem = FiniteModel(array("x", 3, 1, 4), [], [("a != 2", ["x[0]"])], bias)
    target = FiniteModel(problem.variables, [], [*problem.constraints, bias[2]])
    result = conquire.learn(problem, target.oracle(), questions="basic")
    assert solutions(result.model) == solutions(target) and result.figures["candidates"] == 3


def test_large_domains():
    target = FiniteModel(
        array("x", 3, 0, 10**6),
        ["comparisons", "a + 1 == b"],
        [("a + 1 == b", ("x[0]", "x[1]")), ("a <= b", ("x[1]", "x[2]"))],
    )
    assert same_solutions(learn(target, questions="basic").model, target)


def test_cpmpy_variables_in_and_a_cpmpy_model_out():
    x = cp.intvar(1, 3, shape=3, name="x")
    result = conquire.learn(
        FiniteModel(x), lambda q: list(q.assignment.values()) == sorted(set(q.assignment.values())), questions="basic"
    )
    assert result.model.to_cpmpy().solveAll() == 1 and x.value().tolist() == [1, 2, 3]


def test_people_see_names_in_a_grid():
    question = Interview(classic("rostering", 2)).question(
        {"kind": "membership", "assignment": {"nurse[0,0,0]": 1, "nurse[1,2,1]": 3}}
    )
    assert question.text == "Is it allowed to have nurse[0,0,0] = Ada and nurse[1,2,1] = Cleo?"
    assert question.drawing()[0] == "nurse (day, shift, post)" and question.drawing()[2].split() == [
        "0",
        "Ada",
        *"·····",
    ]


def test_dont_know_is_not_converged():
    target = classic("latin", 3)
    oracle = target.oracle()
    result = learn(
        target, lambda q: None if {"grid[0,0]", "grid[0,1]"} <= set(q.assignment) else oracle(q), questions="basic"
    )
    assert result.status == "incomplete" and result.unknown and len(result.model.constraints) == 17


def with_reasons(target):
    return lambda question: Because(broken[:1]) if (broken := target.broken_by(question.assignment)) else True


def test_reasons_save_questions():
    target = classic("random", 20)
    result = learn(target, with_reasons(target), questions="basic")
    assert same_solutions(result.model, target) and result.questions < learn(target, questions="basic").questions / 2


def test_matchmaker_stops_at_an_accepted_solution():
    target = classic("queens", 5)
    interview = Interview(target.without_constraints(), algorithm="matchmaker", questions="complete")
    result = interview.run(with_reasons(target))
    assert result.status == "incomplete" and "accepted" in result.reason
    assert not target.broken_by(interview.answers[-1].question.assignment)


def test_a_level_too_low_is_refused():
    with pytest.raises(InputError, match="needs questions of level yes-no"):
        learn(classic("latin", 3), algorithm="GenAcq", questions="basic")
