"""What a person is spared at levels `yes-no` and `checklist`."""

import re
import shutil
from collections import Counter
from itertools import combinations

import numpy as np
import pytest
from brute import plans as brute_plans
from brute.networks import solutions
from hypothesis import given, settings
from hypothesis import strategies as st
from strategies import networks, plans

from conquire import Interview, Plan, Project, QualitativeModel, Task, random_network
from conquire.formats.native.models import document_of, model_of
from conquire.qualitative.questions import RelationQuestion

HARD = re.compile(r"\(1\)|either |both |also|or (earlier|later|further)|no (later|earlier)|by the time| once |in which")
KITCHEN = QualitativeModel(
    "allen",
    ["strip", "wire", "plaster", "paint", "floor", "units", "clean"],
    [
        ("strip", "wire", "p m"),
        ("wire", "plaster", "p m"),
        ("plaster", "paint", "p"),
        ("paint", "floor", "p m pi mi"),
        ("floor", "units", "p m o s si di fi eq"),
        ("units", "clean", "p m o s d f fi eq"),
    ],
)
at_both_levels = pytest.mark.parametrize("level", ["yes-no", "checklist"])


def pairs_of(line):
    return [frozenset(item[:2]) for item in line.items]


def unsure_of(pairs, target):
    """An oracle that does not know the answer to any line which names one of these pairs."""
    oracle = target.oracle()

    def reply(question):
        if question.kind == "checklist":
            return [reply(line) for line in question.lines]
        return None if pairs.intersection(pairs_of(question)) else oracle(question)

    return reply


def assert_plain(interview):
    for answer in interview.answers:
        text = answer.question.text
        assert not HARD.search(text) and text.count("?") == 1
        assert all(f"“{name}”" in text for item in answer.question.items for name in item[:2])


def question_about(interview, kind, x, y, relations):
    return RelationQuestion(interview.problem, kind, interview.problem.cell(x, y, relations))


@at_both_levels
@given(networks())
def test_questions_are_simple_and_every_denial_is_direct(level, target):
    interview = Interview(target.without_constraints(), questions=level, person=True)
    model = interview.run(target.oracle()).model
    assert solutions(model) == solutions(target)
    assert_plain(interview)
    denials = [
        model.negation(cell)
        for answer in interview.answers
        for cell in answer.question.cells
        if not answer.value
        and (answer.question.kind == "any" or len(answer.question.cells) == cell[2].bit_count() == 1)
    ]
    assert (model.labels == model.calculus.labels_of(len(model.entities), denials)).all()


@at_both_levels
@settings(max_examples=25)
@given(plans())
def test_questions_about_tasks_and_milestones_are_simple(level, document):
    target = model_of(document)
    interview = Interview(target.without_constraints(), questions=level, person=True)
    result = interview.run(target.oracle())
    assert_plain(interview)
    assert result.status != "incomplete"
    if result.status == "converged":
        expected = Project(result.model.plan, target.constraints)
        ours, theirs = (brute_plans.schedules(document_of(model), 6).tolist() for model in (result.model, expected))
        assert ours == theirs


@at_both_levels
@pytest.mark.parametrize("calculus", ["allen", "rcc8", "cardinal"])
def test_groups_are_simple_too(level, calculus):
    target = random_network(calculus, 12, 3, 2, seed=1)
    interview = Interview(target.without_constraints(), questions=level, person=True)
    assert interview.run(target.oracle()).status == "converged"
    assert any(len(answer.question.cells) > 1 for answer in interview.answers)
    assert_plain(interview)


def after_a_mistaken_no(**options):
    """A no to whether finish-to-start is enough, which comes down to “roof” straight after “walls”."""
    interview = Interview(QualitativeModel("allen", ["walls", "roof"]), **options)
    for kind, relations, value in [
        ("any", "p m o oi s si d di f fi eq", False),
        ("all", "pi mi", False),
        ("all", "pi", True),
    ]:
        interview.tell(question_about(interview, kind, "roof", "walls", relations), value)
    return interview


@at_both_levels
def test_a_direct_question_uncovers_a_mistaken_no(level):
    interview = after_a_mistaken_no(questions=level, person=True)
    assert interview.result().status == "incomplete"
    (line,) = interview.ask().lines
    assert line.text in ("Can “walls” end just as “roof” starts?", "Can “roof” start just as “walls” ends?")
    result = interview.run(QualitativeModel("allen", ["walls", "roof"], [("walls", "roof", "p m")]).oracle())
    assert result.status == "converged" and result.model.relations("walls", "roof") == ("p", "m")


@pytest.mark.parametrize(
    "options",
    [{}, {"person": True, "questions": "basic"}, {"person": True, "questions": "yes-no", "algorithm": "geqca2"}],
)
def test_elimination_stands_for_programs_and_in_the_papers(options):
    result = after_a_mistaken_no(**options).result()
    assert result.status == "converged" and result.model.relations("walls", "roof") == ("p",)


@at_both_levels
@settings(max_examples=20)
@given(st.sets(st.sampled_from([frozenset(pair) for pair in combinations(KITCHEN.entities, 2)]), min_size=1))
def test_dont_know_is_said_once_for_a_pair(level, pairs):
    interview = Interview(KITCHEN.without_constraints(), questions=level, person=True)
    result = interview.run(unsure_of(pairs, KITCHEN))
    given_up, in_a_group = set(), Counter()
    for answer in interview.answers:
        asked = pairs_of(answer.question)
        assert given_up.isdisjoint(asked)
        if answer.value is None:
            (given_up if len(asked) == 1 else in_a_group).update(asked)
    assert all(in_a_group[pair] <= 1 for pair in pairs)
    still_open = Counter(
        frozenset((KITCHEN.entities[i], KITCHEN.entities[j]))
        for i, j in np.argwhere(np.triu(result.model.open_labels, 1))
    )
    assert result.status == "incomplete" and set(still_open) == pairs
    assert Counter(pair for answer in result.unknown for pair in pairs_of(answer.question)) == still_open


@at_both_levels
def test_a_later_run_asks_the_open_pair_again(level, folder):
    with Interview(KITCHEN.without_constraints(), journal="kitchen", questions=level, person=True) as first:
        assert first.run(unsure_of({frozenset(("paint", "floor"))}, KITCHEN)).status == "incomplete"
    result = Interview(journal="kitchen").run(KITCHEN.oracle())
    assert result.status == "converged" and result.model.describe() == KITCHEN.describe()


@at_both_levels
def test_reopening_between_any_two_steps_changes_nothing(level, folder):
    target = QualitativeModel("allen", "abcd", [("a", "b", "p"), ("b", "c", "p m"), ("c", "d", "m")])
    problem = Project(Plan([Task(name, length) for name, length in zip("abcd", (1, 2, 0, 1))]))
    interview = Interview(problem, journal="steady", questions=level, person=True)
    oracle = unsure_of({frozenset("ad")}, target)

    def state_of(own):
        result = own.result()
        return document_of(result.model), [answer.number for answer in result.unknown]

    while question := interview.ask():
        interview.tell(question, oracle(question))
        assert state_of(Interview(journal=shutil.copy("steady", f"copy {question.id}"))) == state_of(interview)
    assert interview.result().unknown
