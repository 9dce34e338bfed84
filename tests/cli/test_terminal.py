"""The level `open` at the terminal."""

import io
import sys

import pytest

import conquire
from conquire import Link, Plan, Project, QualitativeModel, Task
from conquire.cli.terminal import choosing
from conquire.cli.terminal.dialogue import Dialogue
from conquire.cli.terminal.sheet import Sheet
from conquire.qualitative.choices import Choice, Tie
from conquire.qualitative.pairs import Pairs
from conquire.qualitative.screens import Choose, Line, Side

NAMES = ["dig", "pour a slab", "walls, north", "walls, south", "[red]roof"]
PLAN = Project(Plan([Task(name, 4, id=str(10 * k + 10)) for k, name in enumerate(NAMES)], unit="days"))
FS, SS, FF = (list(PLAN.calculus.names(PLAN.calculus.rule_names[kind][0])) for kind in ("FS", "SS", "FF"))


def tie(x, y, ticked=False, problem=PLAN):
    return Tie(problem, Pairs.single(x, y), 1, Choice(problem.calculus.order) if ticked else None)


def grid(problem=PLAN):
    cells = [Line(tie(x, y, problem=problem), y - 2, x) for y in (2, 3) for x in (0, 1)]
    return Choose.grid(problem, cells, [[Side(NAMES[k], (k,)) for k in own] for own in ((2, 3), (0, 1))], again=False)


LIST = Choose.listing(PLAN, [tie(0, 1, True), tie(1, 2, True), tie(2, 3)], 1)
RECALL = Choose.recalling(PLAN, 4, [tie(0, 4, True)], 1)


@pytest.fixture
def fill(monkeypatch):
    def run(screen, *lines):
        monkeypatch.setattr(sys, "stdin", io.StringIO("\n".join([*lines, "", ""])))
        reply = choosing.fill(Dialogue(use_stderr=False), Sheet.as_suggested(screen), None).reply()
        added = [(own["x"], own["y"], own["relations"], own.get("lag", 0)) for own in reply.added]
        return [own.entry_of(value) for own, value in zip(screen.ties, reply.answer)], added

    return run


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ([], [FS, FS, "none"]),
        (["A c"], ["none", FS, FS]),
        (["a", "a, b?"], [FS, None, "none"]),
        (["a = ss+2d c=before"], [{"relations": SS, "lag": 2}, FS, ["pi", "mi"]]),
        (["b=FF", "soon", "1wk"], [FS, {"relations": FF, "lag": 5}, "none"]),
        (["b=SS", ""], [FS, SS, "none"]),
        (["b=-50%"], [FS, {"relations": FS, "lag": -2}, "none"]),
        (["c=", "not at the same time"], [FS, FS, ["p", "pi", "m", "mi"]]),
        (["c=p o"], [FS, FS, ["p", "o"]]),
        (["30: 20SS+3d"], [FS, {"relations": SS, "lag": 3}, "none"]),
        (["40: 30 apart"], [FS, FS, ["p", "pi", "m", "mi"]]),
        (["40: 30+1d"], [FS, FS, {"relations": FS, "lag": 1}]),
    ],
    ids=str,
)
def test_lines_of_a_list(fill, lines, expected):
    assert fill(LIST, *lines) == (expected, [])


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (["20SS+2d, nor"], [("pour a slab", SS, 2), ("walls, north", FS, 0)]),
        (["20 30"], [("pour a slab", FS, 0), ("walls, north", FS, 0)]),
        (["Walls, South"], [("walls, south", FS, 0)]),
        (["a slab ff+4h"], [("pour a slab", FF, 0.5)]),
        (["20", "20"], []),
    ],
    ids=str,
)
def test_rules_from_memory(fill, lines, expected):
    assert fill(RECALL, *lines) == ([FS], [(x, "[red]roof", relations, lag) for x, relations, lag in expected])


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("a, walls", "could be 30"),
        ("a, 99", "No ID or name fits"),
        ("50", "itself"),
        ("a=sideways", "is no rule"),
        ("a=apart+2", "A lag goes with a link"),
        ("20SS+1,5", "decimal point"),
        ("a=varies", "repeats"),
        ("20+99999999", "lag must be"),
    ],
)
def test_what_is_unclear_changes_nothing(fill, capsys, typed, message):
    assert fill(RECALL, typed) == ([FS], []) and message in capsys.readouterr().out


def test_cells_go_either_way_and_pointless_ones_say_nothing(fill):
    assert fill(grid(), "a1 2b=SS+1")[0] == [
        FS,
        "none",
        "none",
        {"relations": ["pi", "mi", "oi", "s", "si", "d", "f", "eq"], "lag": 1},
    ]
    screen = grid()
    screen.before = QualitativeModel("allen", NAMES, [(*NAMES[:2], "p m")]).precedence().before
    assert fill(screen, "b1")[0] == ["mixed", FS, "none", "none"]


def test_regions_are_offered_with_drawings(fill, capsys):
    assert fill(grid(QualitativeModel("rcc8", NAMES)), "a1", "5")[0][0] == ["TPPi", "NTPPi", "EQ"]
    assert "must partly overlap it" in (shown := capsys.readouterr().out) and "( [ ) ]" in shown


def test_a_whole_interview(cli, folder):
    (folder / "plan.csv").write_text("Name,Duration\ncode,10d\ntest,6d\nship,0d\n")
    first = cli("learn", "plan.csv", typed="b\n\nu\nb a=SS\n5\n\ns\nq\n")
    assert first.code == 4 and "“test” starts at least how many days after “code” starts?" in first.out
    assert "The plan takes 11 days." in first.out and "5 to 11" in first.out and "missing" in first.out
    assert "name plan.csv.interview in its place" in cli("solve", "plan.csv").err
    second = cli("learn", "plan.csv", typed="\n" * 12)
    assert second.code == 0 and "You have stated 2 rules" in second.out
    assert cli("learn", "plan.csv", typed="ship: code+3\n" + "\n" * 5).code == 0
    links = [Link("code", "test", "SS", 5), Link("test", "ship"), Link("code", "ship", "FS", 3)]
    assert set(conquire.load("plan.model.json").as_links()[0]) == set(links)


def test_a_plans_own_links_are_put_to_the_test(cli, folder):
    (folder / "plan.csv").write_text("Name,Duration,Predecessors\ndig,1,\npour,1,1\nfence,1,2\n")
    (folder / "truth.csv").write_text("Name,Duration,Predecessors\ndig,1,3\npour,1,1\nfence,1,\n")
    run = cli("learn", "plan.csv", "--draft", "plan.csv", "--target", "truth.csv", "--questions", "open")
    assert run.code == 0 and "Rules of the draft: 1 confirmed, 1 dropped. It lacked 1." in run.out


def test_clearing_a_line_of_a_loop_counts(fill):
    interview = conquire.Interview(QualitativeModel("allen", NAMES[:3]), person=True)
    interview.add([(NAMES[k - 1], NAMES[k % 3], "p m") for k in (1, 2, 3)])
    assert fill(interview.ask(), "a")[0] == ["none", FS, FS]
