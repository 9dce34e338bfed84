"""An edit of the problem keeps each answer that still applies, says what it reopens, and asks only that."""

from itertools import pairwise

import pytest
from brute import same_solutions
from brute.finite import solutions

import conquire
from conquire import FiniteModel, InputError, Interview, QualitativeModel, Variable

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
