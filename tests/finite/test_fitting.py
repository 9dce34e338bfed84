import json
from itertools import permutations

import numpy as np
import openpyxl
import pytest
import samples
from brute.finite import assignments, solutions
from hypothesis import given, settings
from strategies import targets

import conquire
from conquire import Examples, FiniteModel, InputError, array, classic


@pytest.fixture
def rng():
    return np.random.default_rng(1)


def accepted(model, rows):
    return [not broken for broken in conquire.classify(model, np.array(rows))]


@settings(max_examples=15)
@given(targets(3))
def test_conacq1_converges_on_all_assignments_and_is_sound_on_some(target):
    good, problem = solutions(target), target.without_constraints()
    positive, negative = sorted(good), sorted(set(assignments(target)) - good)
    whole = conquire.fit(Examples.of(positive, negative), problem=problem, algorithm="conacq1")
    assert whole.status == ("converged" if good else "collapsed")
    part = conquire.fit(Examples.of(positive[::3], negative[::4]), problem=problem, algorithm="conacq1")
    assert not good or (solutions(whole.model) == good and set(positive[::3]) <= solutions(part.model) <= good)
    assert part.status != "converged" or solutions(part.model) == good


def test_conacq1_names_the_examples_that_clash():
    fitted = conquire.fit(Examples.of([[1, 1], [1, 2], [3, 1]], [[2, 3]]), algorithm="conacq1")
    assert (fitted.status, fitted.suspects) == ("collapsed", ["example 4", "example 2"])


def test_one_sudoku_shows_its_rules(rng):
    fitted = conquire.fit(samples.sudokus(1, rng))
    assert fitted.status == "incomplete" and all(accepted(fitted.model, samples.sudokus(5, rng)))
    assert {finding.text for finding in fitted.findings[:3]} == {
        f"In every {part} of x, the values are all different" for part in ("row", "column", "square block")
    }


def test_one_season_gives_a_new_one(rng):
    season = samples.season(18, rng)
    model = conquire.fit(season[None]).model
    new = np.array(list(model.solve(60).solution.values())).reshape(season.shape)
    assert samples.is_season(new) and (new != season).any() and accepted(model, [samples.season(18, rng)]) == [True]


def test_rosters_give_counts_and_successions(rng):
    model = conquire.fit(samples.rosters(10, rng)).model
    fresh = samples.rosters(20, rng)
    broken = fresh.copy()
    broken[:10, :, 3], broken[10:, :, 4:6] = 3, np.array([[2, 1], [1, 2], [1, 1], [1, 1], [3, 3], [3, 3]])
    assert all(accepted(model, fresh)) and not any(accepted(model, broken))
    assert not any("squares" in text for text in model.describe())


def test_rules_carry_to_a_larger_size(folder):
    def queens(size):
        rows = np.array(list(permutations(range(1, size + 1))))
        return rows, np.array([len(set(row + range(size))) == len(set(row - range(size))) == size for row in rows])

    conquire.save(conquire.fit(*(rows[good] for rows, good in map(queens, (6, 7)))).model, "m.json")
    rows, good = queens(8)
    assert accepted(conquire.load("m.json"), rows[::7]) == good[::7].tolist()


def test_pthg21_files_with_input_data_and_an_objective(cli, folder, rng):
    def instance(name, size, labelled):
        edges = [(k, int(rng.integers(k))) for k in range(1, size)]
        rows = [
            {"list": row.tolist(), "objective": int(row.max()) - (k % 5 == 0)}
            for k, row in enumerate(rng.integers(1, 9, (400, size)))
        ]
        good = [
            row["objective"] == max(row["list"]) and all(row["list"][a] != row["list"][b] for a, b in edges)
            for row in rows
        ]
        bounds = {"low": 1, "high": 8, "type": "dvar"}
        document = {
            "formatTemplate": {"list": [bounds] * size, "objective": bounds},
            "inputData": {"list": [{"nodeA": a, "nodeB": b} for a, b in edges]},
        }
        parts = {
            "solutions": [r for r, g in zip(rows, good) if g],
            "nonSolutions": [r for r, g in zip(rows, good) if not g],
        }
        (folder / name).write_text(json.dumps(document | (parts if labelled else {"solutions": [], "tests": rows})))
        return good

    instance("small.json", 7, True)
    good = instance("large.json", 11, False)
    assert cli("fit", "small.json", "-o", "m.json", "--json").json["status"] == "incomplete"
    assert cli("classify", "m.json", "large.json", "--json").json["accepted"] == good
    assert "breaks" in cli("classify", "m.json", "large.json").out


def test_wrong_labels_are_named(rng):
    good = samples.sudokus(400, rng)
    bad = good.copy()
    cells = np.arange(400), *rng.integers(9, size=(2, 400))
    bad[cells] = bad[cells] % 9 + 1
    examples = Examples.of(np.vstack([bad[:20], good[20:]]), np.vstack([good[:20], bad[20:]]))
    fitted = conquire.fit(examples, problem=classic("sudoku").without_constraints(), error_rate=0.05)
    assert set(fitted.model.constraints) == set(classic("sudoku").constraints)
    assert fitted.suspects == [f"example {k + 1}" for k in (*range(20), *range(400, 420))]


@pytest.mark.parametrize("algorithm", ["tree", "network"])
def test_empirical_models_are_marked_and_solvable(folder, rng, algorithm):
    rows = rng.integers(0, 20, (1500, 3))
    good = rows[:, 0] ** 2 + rows[:, 1] * rows[:, 2] < 200
    fitted = conquire.fit(Examples.of(rows[good], rows[~good]), algorithm=algorithm)
    conquire.save(fitted.model, "m.json")
    model = conquire.load("m.json")
    assert fitted.figures["accuracy"] > 0.9 and "Approximate" in model.describe()[-1]
    assert np.mean(accepted(model, rows) == good) > 0.9 and model.to_cpmpy().solve()


def test_examples_spare_questions(rng):
    target = classic("sudoku")
    result = conquire.learn(target.without_constraints(), target.oracle(), examples=samples.sudokus(20, rng))
    assert result.questions <= 15 and set(result.model.constraints) == set(target.constraints)


def test_a_checker_and_some_solutions_suffice():
    target = classic("latin", 3)
    result = conquire.learn(
        target.without_constraints(), target.oracle(), examples=sorted(solutions(target))[:2], questions="complete"
    )
    assert result.status == "converged" and solutions(result.model) == solutions(target)


@pytest.mark.parametrize(
    "text",
    [
        "a,b,label\n1,2,yes\n2,2,no\n",
        "Checked by hand\n\nID;a;b;Valid\n7;1.0;2;TRUE\n\n8;2;2;False\n",
    ],
)
def test_a_row_an_example(folder, text):
    (folder / "e.csv").write_text(text)
    examples = conquire.load_examples("e.csv")
    assert (examples.variables.names, examples.values.tolist(), examples.labels.tolist()) == (
        ["a", "b"],
        [[1, 2], [2, 2]],
        [1, 0],
    )


def test_a_grid_a_sheet(folder):
    book = openpyxl.Workbook()
    for name, cells in (("Week 1", ["Day", "night", "Off", "day"]), ("not allowed", ["Night"] * 4)):
        for row in (["", "Mon", "Tue"], ["Ada", *cells[:2]], ["Ben", *cells[2:]]):
            (book[name] if name in book else book.create_sheet(name)).append(row)
    book.save("e.xlsx")
    problem = FiniteModel(array("shift", (2, 2), values=["Off", "Day", "Night"]))
    examples = conquire.load_examples("e.xlsx").over(problem.variables)
    assert (examples.values.tolist(), examples.labels.tolist()) == ([[2, 3, 1, 2], [3, 3, 3, 3]], [1, 0])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1,2,3\n3,2,1\n", "--layout"),
        ("a,b\n1,2\n1,\n2,2", "row 3: b is empty"),
        ("a,b\n1,2\n1,2.5\n2,2", "row 3: b is '2.5'"),
        ("a,b,label\n1,2,perhaps", "row 2: the label"),
        ("case,task,start,end\n1,a,01/02/2027,01/04/2027\n1,b,02/01/2027,03/01/2027", "day first or month first"),
        ("case,task,start,end\n1,a,2027-03-02,2027-03-01", "row 2: it ends"),
    ],
)
def test_bad_examples(folder, text, message):
    (folder / "e.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        conquire.load_examples("e.csv")


@pytest.mark.parametrize("style", ["2027-03-{:02}", "{}/3/2027", "3/{}/27", "{} March 2027", "{}.03.2027 08:00", "{}"])
def test_logs(cli, folder, style):
    rows = [(case, *span) for case in range(12) for span in (("dig", 10, 13), ("pour", 13 + case % 2, 20))] + [
        (0, "fence", 11, 12)
    ]
    (folder / "log.csv").write_text(
        "Case,Task,Start,End\n" + "".join(f"{c},{t},{style.format(a)},{style.format(b)}\n" for c, t, a, b in rows)
    )
    first, second = cli("fit", "log.csv", "-o", "m.json", "--json").json["findings"][:2]
    assert (first["seen"], first["support"], second["support"]) == ({"p": 6, "m": 6}, "well supported", "may be chance")
    assert cli("classify", "m.json", "log.csv", "--json").json["accepted"] == [True] * 12
    assert cli("learn", "--target", "m.json", "--examples", "log.csv", "--json").json["status"] == "converged"
