"""Small inputs on which a result is easily wrong, through the command."""

import json
import shlex
import sys
from pathlib import Path

import pytest

import conquire


def test_no_overlap_does_not_hide_the_optimum(said):
    assert said("solve", "not_optimal.yaml")["makespan"] == 6
    assert said("check", "false_unsat.yaml")["networks"][0]["satisfiable"] is True


def test_a_resource_is_one_in_any_letter_case(said):
    assert said("solve", "resource_case.yaml")["makespan"] == 2
    Path("p.csv").write_text("Name,Duration,Resource Names,crew (capacity 1)\nA,1d,CREW,\nB,1d,Crew,1\n")
    assert said("solve", "p.csv")["makespan"] == 2


def test_a_name_is_one_in_any_letter_case(said):
    assert said("check", "name_case.csv")["networks"][0]["satisfiable"] is False
    Path("order.csv").write_text("later,earlier\nRoof,Walls\nwalls,roof\n")
    assert said("check", "order.csv")["networks"][0]["satisfiable"] is False


def test_a_list_with_two_names_that_differ_only_in_case_is_refused(cli, folder):
    (folder / "n.txt").write_text("Walls\nwalls\n")
    run = cli("check", "n.txt")
    assert run.code == 2 and "'walls'" in run.err


@pytest.mark.parametrize("suffix", ["json", "csv"])
def test_a_saved_model_keeps_such_names_apart(folder, suffix):
    conquire.save(conquire.QualitativeModel("point", "aA", [("a", "A", "<")]), f"m.{suffix}")
    assert conquire.load(f"m.{suffix}").constraints == [("a", "A", ("<",))]


def test_a_rule_outside_the_language_gives_a_model_without_solutions(said):
    assert said("learn", "--target", "outside_truth.yaml", "-o", "m.json")["status"] == "collapsed"
    solved = said("solve", "m.json")
    assert solved["status"] == "unsatisfiable" and "cannot all hold" in solved["caveats"][0]


def test_a_capacity_that_is_raised_reopens_what_it_had_settled(said):
    said("learn", "one_crew.csv", "--target", "crew_truth.yaml", "-o", "m.json")
    assert "caveats" not in said("solve", "m.json")
    Path("m2.json").write_text(json.dumps(json.loads(Path("m.json").read_text()) | {"resources": {"Crew": 2}}))
    assert "unfinished" in said("solve", "m2.json")["caveats"][0]
    assert said("learn", "m2.json", "--target", "crew_truth.yaml", "-o", "m3.json")["questions"] > 0
    assert said("solve", "m3.json")["makespan"] == 4


def test_plans_that_differ_in_numbers_are_not_the_same(said):
    Path("two_crews.csv").write_text(Path("one_crew.csv").read_text().replace("capacity 1", "capacity 2"))
    found = said("compare", "one_crew.csv", "two_crews.csv")
    (paint, _), (sand, _) = found["witness"].values()
    assert (found["same"], found["only_in"]) == (False, "two_crews.csv") and abs(paint - sand) < 2


def test_one_odd_row_of_a_log_settles_nothing(said):
    said("learn", "log_tasks.txt", "--examples", "log.csv", "--target", "log_truth.csv", "-o", "m.json")
    assert conquire.load("m.json").constraints == [("Walls", "Roof", ("p", "m"))]


@pytest.mark.parametrize("suffix", ["json", "csv"])
def test_a_rule_fitted_to_a_log_is_put_to_the_oracle(said, suffix):
    said("fit", "log.csv", "-o", f"fitted.{suffix}")
    assert "nobody has confirmed" in said("solve", f"fitted.{suffix}")["caveats"][0]
    said("learn", f"fitted.{suffix}", "--target", "log_truth.csv", "-o", "m.json")
    assert conquire.load("m.json").constraints == [("Walls", "Roof", ("p", "m"))]


def test_a_rule_fitted_to_assignments_is_put_to_the_oracle(said):
    Path("falling.json").write_text("[[9, 8, 7, 3, 2, 1], [1, 2, 3, 4, 5, 5]]")
    said("fit", "overfit.json", "-o", "m.json")
    assert said("classify", "m.json", "falling.json")["accepted"] == [False, False]
    oracle = "--oracle-cmd", shlex.join([sys.executable, "distinct.py"]), "--questions", "complete"
    assert said("learn", "m.json", "--examples", "overfit.json", *oracle, "-o", "m2.json")["status"] == "converged"
    assert said("classify", "m2.json", "falling.json")["accepted"] == [True, False]
