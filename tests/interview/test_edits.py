"""An edit of the problem keeps each answer that still applies, says what it reopens, and asks only that."""

import json
from itertools import pairwise

import numpy as np
import pytest
from brute import same_solutions
from brute.finite import solutions

import conquire
from conquire import FiniteModel, InputError, Interview, Link, Plan, Project, QualitativeModel, Task, Variable, array

TASKS = ["Dig,2d", "Pour,1d", "Build walls,4d", "Roof,2d", "Garden,3d"]
TRUTH = "x,y,relations\nDig,Pour,p m\nPour,Build walls,p m\nBuild walls,Roof,p m\nDig,Garden,p m\nRoof,Paint,p m\n"


@pytest.fixture
def learn(cli, folder):
    def run(tasks, *options, header="Name,Duration", truth=TRUTH):
        (folder / "truth.csv").write_text(truth)
        (folder / "plan.csv").write_text("\n".join([header, *tasks]))
        return cli("learn", "plan.csv", "--target", "truth.csv", "--interview", "kept", "-o", "m.json", *options)

    run.before = run(TASKS, "--json").json["questions"]
    run.last = conquire.open_interview("kept").answers[-1].number
    return run


def new_questions(learn):
    return [answer.question for answer in conquire.open_interview("kept").answers if answer.number > learn.last]


def is_exact():
    model, truth = conquire.load("m.json"), conquire.load("truth.csv")
    rules = [rule for rule in truth.constraints if {rule.x, rule.y} <= set(model.entities)]
    return same_solutions(model, conquire.Project(model.plan, rules))


def test_notes_order_and_letter_case_change_nothing(learn):
    run = learn([f"{task.upper()},tiles" for task in TASKS[::-1]], "--json", header="Name,Duration,Notes")
    assert (run.json["status"], run.json["questions"]) == ("converged", learn.before)
    assert "All answers still apply" in run.err and "Nothing is newly open" in run.err


def test_a_new_task_is_all_that_is_asked_about(learn):
    run = learn([*TASKS, "Paint,1d"])
    assert "Added: “Paint”" in run.err and "Newly open: “Dig” and “Paint”" in run.err and is_exact()
    assert all("Paint" in item[:2] for question in new_questions(learn) for item in question.items)


@pytest.mark.parametrize("length", ["1d", "0d"])
def test_a_new_duration_reopens_only_its_task(learn, length):
    edit = learn([*TASKS[:4], f"Garden,{length}"], "--json").json["edit"]
    assert edit["reopened"] and all("Garden" in names for names in edit["first_reopened"]) and is_exact()
    assert all("Garden" in item[:2] for question in new_questions(learn) for item in question.items)


def test_a_task_that_is_removed_and_put_back_gets_its_answers_back(learn):
    edit = learn([task for task in TASKS if "walls" not in task], "--json").json["edit"]
    assert edit["removed"] == ["Build walls"] and edit["set_aside"] and ["Pour", "Roof"] in edit["first_reopened"]
    assert is_exact()
    assert learn(TASKS, "--max-questions", 0, "--json").json["status"] == "converged" and is_exact()


def test_a_link_typed_into_the_file_overrules_the_answers(learn):
    tasks = [f"{task},{'Roof' * task.startswith('Garden')}" for task in TASKS]
    run = learn(tasks, "--json", header="Name,Duration,Predecessors")
    assert run.json["status"] == "converged" and conquire.load("m.json").solve().details["makespan"] == 12


@pytest.mark.parametrize(("now", "makespan"), [("p m", 5), ("p m o di fi s si eq", 3)])
@pytest.mark.parametrize("level", ["basic", "yes-no", "checklist"])
def test_a_link_that_is_looser_than_the_answers_is_asked_about(level, now, makespan):
    tasks = [Task("a", 3), Task("b", 2), Task("c", 1)]
    interview = Interview(Project(Plan(tasks)), questions=level)
    interview.run(QualitativeModel("allen", "abc", [("a", "b", "p m")]).oracle())
    assert interview.edit(Project(Plan(tasks, links=[Link("a", "b", "SS", 1)]))).first_reopened == [("a", "b")]
    result = interview.run(QualitativeModel("allen", "abc", [("a", "b", now)]).oracle())
    assert result.status == "converged" and result.model.solve().details["makespan"] == makespan


def test_a_link_that_records_the_answers_reopens_nothing(learn):
    tasks = [f"{task},{'Dig' * task.startswith('Pour')}" for task in TASKS]
    assert "Nothing is newly open" in learn(tasks, header="Name,Duration,Predecessors").err
    assert not new_questions(learn) and is_exact()


def test_a_rename_is_offered_and_can_be_confirmed_later(learn):
    tasks, truth = [task.replace("Build walls", "Brick walls") for task in TASKS], TRUTH.replace("Build", "Brick")
    run = learn(tasks, "--max-questions", 0, truth=truth)
    assert run.code == 4 and "add --renamed 'Build walls=Brick walls' to keep its answers" in run.err
    for _ in range(2):
        run = learn(tasks, "--renamed", "Build walls=Brick walls", "--json", truth=truth)
        assert (run.json["status"], run.json["questions"]) == ("converged", learn.before) and is_exact()


@pytest.mark.parametrize(("typed", "code"), [("y\n\n", 0), ("n\nq\n", 4)])
def test_a_person_is_asked_about_a_rename(learn, cli, folder, typed, code):
    (folder / "plan.csv").write_text((folder / "plan.csv").read_text().replace("Garden", "Landscaping"))
    run = cli("learn", "plan.csv", "--interview", "kept", typed=typed)
    assert run.code == code and "“Garden” is gone and “Landscaping” is new" in run.out


def test_quitting_at_the_offer_of_a_rename_records_nothing(learn, cli, folder):
    before = (folder / "kept").read_bytes()
    (folder / "plan.csv").write_text((folder / "plan.csv").read_text().replace("Garden", "Landscaping"))
    assert cli("learn", "plan.csv", "--interview", "kept", typed="q\n").code == 4
    assert (folder / "kept").read_bytes() == before


def test_a_rename_that_is_given_again_is_not_made_again(folder):
    def learn(names, rule, renamed):
        target = QualitativeModel("point", names, [(*rule, "<")])
        return conquire.learn(target.without_constraints(), target.oracle(), journal="kept", renamed=renamed)

    learn("abcd", "ac", None)
    before = learn("zbcda", "zc", {"a": "z"})
    after = learn("zbdca", "zc", {"a": "z"})
    assert (after.questions, after.model.constraints) == (before.questions, [("z", "c", ("<",))])
    for _ in range(2):
        assert learn("zbdca", "bc", {"z": "b", "b": "z"}).questions == before.questions
    with pytest.raises(InputError, match="changed places already"):
        learn("zbdcae", "bc", {"z": "b", "b": "z"})


@pytest.mark.parametrize("as_json", [False, True])
@pytest.mark.parametrize(
    ("names", "renamed"), [("zbcd", {"a": "z"}), ("zbcda", {"a": "z"}), ("abcd", {"a": "b", "b": "a"})]
)
def test_an_answer_to_a_question_from_before_an_edit_is_about_what_was_asked(names, renamed, as_json):
    interview = Interview(QualitativeModel("allen", "abcd"))
    question, edition = interview.ask(), interview.edition
    interview.edit(QualitativeModel("allen", names), renamed)
    interview.tell(interview.question(question.to_json() | {"edition": edition}) if as_json else question, False)
    expected = [(renamed.get(x, x), renamed.get(y, y), relations) for x, y, relations in question.items]
    assert [answer.question.items for answer in interview.answers] == [expected] != [question.items]


def test_an_answer_about_what_has_been_removed_meanwhile_is_refused():
    interview = Interview(QualitativeModel("allen", "abcd"))
    question = interview.ask()
    interview.edit(QualitativeModel("allen", set("abcd") - {question.items[0].x}))
    with pytest.raises(InputError, match="no longer applies"):
        interview.tell(question, True)


def test_another_problem_is_refused_and_nothing_is_written(learn, folder):
    before = (folder / "kept").read_bytes()
    run = learn(["Design,2d", "Code,3d", "Test,1d", "Ship,1d", "Roof,1d"])
    assert run.code == 2 and "another problem (it shares 1 of its 5 names" in run.err
    assert learn(TASKS, "--renamed", "Digg=Dig").code == 2 and (folder / "kept").read_bytes() == before


def test_an_interview_works_alone(learn, cli, folder):
    (folder / "plan.csv").unlink()
    (folder / "kept").rename("shed.csv.interview")
    before = (folder / "shed.csv.interview").read_bytes()
    assert cli("export", "shed.csv.interview", "-o", "m.json").code == 0 and is_exact()
    assert cli("solve", "shed.csv.interview", "--json").json["makespan"] == 9
    assert (folder / "shed.csv.interview").read_bytes() == before
    assert cli("learn", "shed.csv.interview", typed="\n").code == 0
    assert same_solutions(conquire.load("shed.model.json"), conquire.load("m.json"))


def test_tasks_of_one_name_are_not_mixed_up(folder):
    def plan(*rows):
        (folder / "p.csv").write_text("\n".join(["Name,Duration", *rows]))
        return conquire.load("p.csv")

    interview = Interview(plan("Dig,1", "Coat,2", "Coat,3", "Sand,1"))
    interview.run(lambda question: True)
    assert not interview.edit(plan("Dig,1", "Coat,4", "Coat,3", "Sand,1")).set_aside
    interview.edit(plan("Dig,1", "Coat,3", "Coat,4", "Sand,1"))
    assert {name for answer in interview.answers for item in answer.question.items for name in item[:2]} <= {
        "Dig",
        "Sand",
    }


def test_names_can_swap():
    target = QualitativeModel("point", "abc", [("a", "b", "<")])
    interview = Interview(target.without_constraints())
    interview.run(target.oracle())
    interview.edit(QualitativeModel("point", "bac"), {"a": "b", "b": "a"})
    assert interview.result().model.relations("b", "a") == ("<",)
    with pytest.raises(InputError, match=r"another problem .*calculus point"):
        interview.edit(QualitativeModel("allen", "abc"))


@pytest.mark.parametrize("level", ["complete", "basic", "yes-no"])
@pytest.mark.parametrize(
    ("names", "most", "language"),
    [("abcd", 3, []), ("acb", 3, []), ("ab", 3, []), ("abc", 5, []), ("abc", 2, []), ("abc", 3, ["a != 2"])],
)
def test_finite_problems(names, most, language, level):
    def model(names, most, language=()):
        rules = [("a <= b", pair) for pair in pairwise("abcd") if set(pair) <= set(names)]
        return FiniteModel([Variable(name, 1, most) for name in names], ["comparisons", *language], rules)

    interview, target = Interview(model("abc", 3).without_constraints(), questions=level), model(names, most, language)
    interview.run(model("abc", 3).oracle())
    edit, asked = interview.edit(target.without_constraints()), []
    result = interview.run(lambda question: asked.append(question) or target.oracle()(question))
    assert result.status == "converged" and solutions(result.model) == solutions(target)
    assert edit.kept and bool(asked) <= (names != "acb")


def test_named_values_go_by_their_names():
    def model(*values):
        return FiniteModel([Variable(name, 1, len(values), values) for name in "ab"], "a != b")

    interview = Interview(model("Early", "Late"), questions="basic")
    interview.tell(interview.question({"kind": "membership", "assignment": {"a": 2, "b": 1}}), False)
    interview.edit(model("Off", "late", "Night", "Early"))
    assert [answer.question.assignment for answer in interview.answers] == [{"a": 2, "b": 4}]


def test_an_edit_under_an_error_rate_can_be_finished():
    target = FiniteModel(array("x", 4, 0, 3), "a != b", [("a != b", ("x[0]", "x[1]"))])
    interview = Interview(target.without_constraints(), error_rate=0.05)
    interview.run(target.oracle())
    interview.edit(FiniteModel(target.variables, ["a != b", "a <= b", "a + b != 3"]))
    result = interview.run(target.oracle())
    assert result.status == "converged" and solutions(result.model) == solutions(target)


@pytest.mark.parametrize(
    ("language", "known", "set_aside"), [("a != b", [("a < b", "xy")], False), ("a != 3", [], True)]
)
def test_examples_that_an_edit_contradicts_are_set_aside(folder, language, known, set_aside):
    problem = FiniteModel([Variable(name, 0, 3) for name in "xyz"], ["a < b", "a != b"])
    examples = conquire.Examples(problem.variables, np.array([[0, 1, 2], [2, 1, 0], [1, 1, 1]]), np.array([1, 1, 0]))
    interview = Interview(problem, journal="kept", examples=examples)
    edit = interview.edit(FiniteModel(problem.variables, language, known))
    assert edit.examples_set_aside == set_aside and conquire.open_interview("kept").result().status == "incomplete"


@pytest.mark.parametrize("level", ["complete", "basic", "yes-no"])
@pytest.mark.parametrize(
    ("language", "rules", "names", "most"),
    [
        (["a == b", "abs(a - b) != 1"], [("abs(a - b) != 1", "xy")], "xyz", 3),
        (["a == b"], [("a == b", "xy"), ("a == b", "yz")], "xz", 2),
        (["a != b", "a < b"], [("a < b", "xy")], "xyzw", 2),
    ],
)
def test_a_saved_model_whose_variables_are_edited_is_learned_anew(folder, level, language, rules, names, most):
    def target(names, most):
        kept = [rule for rule in rules if set(rule[1]) <= set(names)]
        return FiniteModel([Variable(name, 1, most) for name in names], language, kept)

    first = conquire.learn(target("xyz", 2).without_constraints(), target("xyz", 2).oracle(), questions=level)
    conquire.save(first.model, "m.json")
    assert not conquire.load("m.json").caveats()
    document = json.loads((folder / "m.json").read_text())
    document["variables"] = [{"name": name, "lb": 1, "ub": most} for name in names]
    document["constraints"] = [c for c in document["constraints"] if set(c["scope"]) <= set(names)]
    (folder / "m.json").write_text(json.dumps(document))
    edited = conquire.load("m.json")
    assert edited.unfinished and edited.has_presumed_rules == (names != "xyzw" and bool(edited.constraints))
    result = conquire.learn(edited, target(names, most).oracle(), questions=level)
    assert result.status == "converged" and solutions(result.model) == solutions(target(names, most))
