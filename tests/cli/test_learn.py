import resource
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from brute import same_solutions

import conquire
from conquire.cli.terminal.yes_no import parse_reply
from conquire.examples import EXAMPLES

TARGET = conquire.random_network("point", 12, 5, 1.3, seed=1)


@pytest.fixture
def learn(folder):
    conquire.save(TARGET, "target.json")
    conquire.save(TARGET.without_constraints(), "problem.json")

    def run(*fault, **keywords):
        oracle = shlex.join(
            [sys.executable, str(Path(__file__).with_name("oracle_program.py")), "target.json", "log", *fault]
        )
        command = ["learn", "problem.json", "--oracle-cmd", oracle, "--interview", "i.db", "-o", "model.json"]
        command += ["--oracle-timeout", "0.7"] * ("silent" in fault)
        return subprocess.run([sys.executable, "-m", "conquire", *command], capture_output=True, text=True, **keywords)

    return run


def assert_carries_on(learn, folder, repeats=0):
    assert learn().returncode == 0
    asked = (folder / "log").read_text().splitlines()
    assert len(asked) - len(set(asked)) <= repeats and same_solutions(conquire.load("model.json"), TARGET)


@pytest.mark.parametrize(
    ("how", "code", "message"),
    [
        ("KILL", -9, ""),
        ("INT", 4, "carry on"),
        ("exit", 1, "stopped (exit code 7) before it answered question 6"),
        ("garbage", 1, "replied 'what?' to question 6"),
        ("wrong-id", 1, "expected a line such as"),
        ("silent", 1, "no reply to question"),
    ],
)
def test_the_same_command_carries_on(learn, folder, how, code, message):
    run = learn("5", how)
    assert run.returncode == code and message in run.stdout + run.stderr and "Traceback" not in run.stderr
    assert_carries_on(learn, folder, repeats=how == "silent")


@pytest.mark.parametrize("how", ["exit", "INT"])
def test_answers_are_saved_without_an_interview_file_and_replayed_only_on_request(learn, folder, how):
    def run(*words):
        return subprocess.run([sys.executable, "-m", *words], capture_output=True, text=True)

    oracle = [sys.executable, str(Path(__file__).with_name("oracle_program.py")), "target.json", "log"]
    failed = run("conquire", "learn", "problem.json", "--oracle-cmd", shlex.join([*oracle, "5", how]))
    command = shlex.split(next(line for line in failed.stderr.splitlines() if line.startswith("  conquire learn")))
    assert command[-2:] == ["--interview", "problem.saved-1.interview"]
    assert len(conquire.open_interview(command[-1]).answers) == 5
    fresh = run("conquire", "learn", "problem.json", "--oracle-cmd", shlex.join(oracle), "--max-questions", "1")
    assert "after 1 question" in fresh.stdout
    assert "after 6 questions" in run(*command, "--max-questions", "1").stdout


@pytest.mark.parametrize("output", [(), ("-o", "tasks.model.json"), ("-o", "rules.csv")])
def test_an_unfinished_model_does_not_replace_a_finished_one(cli, folder, output):
    (folder / "tasks.txt").write_text("a\nb\n")
    command, path = (
        ("learn", "tasks.txt", "--calculus", "point", *output),
        folder / (output or ["tasks.model.json"])[-1],
    )
    assert cli(*command, "--algorithm", "geqca1", typed="y\nq\n").code == 4
    assert cli(*command, "--algorithm", "geqca1", typed="n\nn\n\n").code == 0
    before, second = path.read_bytes(), cli(*command, "--interview", "second", "--json", typed="q\n")
    assert path.read_bytes() == before and conquire.load(path).constraints and not conquire.load(path).unfinished
    assert ".unfinished." in second.json["output"] and conquire.load(second.json["output"]).unfinished


def test_a_full_disk(learn, folder):
    run = learn(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4_000, 4_000)))
    assert run.returncode == 1 and "i.db: cannot save" in run.stderr and not (folder / "model.json").exists()
    assert_carries_on(learn, folder, repeats=1)


def test_a_person_undoes_quits_and_carries_on(cli, folder):
    (folder / "tasks.txt").write_text("walls\n\n[red]roof\n")
    command = "learn", "tasks.txt", "--algorithm", "geqca2"
    first = cli(*command, typed="maybe\nn\ny\nn\ny\ny\nu\nq\n")
    assert first.code == 4 and "Type y, n or ?" in first.out and "Taken back" in first.out
    assert "Can “walls” end just as “[red]roof” starts?" in first.out and "├─────┤" in first.out
    second = cli(*command, "--json", typed="n\n" * 10)
    assert (second.code, second.json["questions"]) == (0, 14) and "Carrying on after 4 saved answers" in second.err
    assert conquire.load("tasks.model.json").constraints == [("walls", "[red]roof", ("p", "m"))]


def test_a_person_answers_checklists(cli, folder):
    (folder / "tasks.txt").write_text("a\nb\nc\n")
    run = cli("learn", "tasks.txt", "--questions", "checklist", typed="all\n" * 5)
    assert run.code == 0 and "About “b”" in run.out and not conquire.load("tasks.model.json").constraints


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("all", "yyyy"),
        ("none", "nnnn"),
        ("1, 3-4", "ynyy"),
        ("all but 2 ?4", "yny?"),
        ("y n ? y", "yn?y"),
        ("?", "????"),
        ("2 ?1", "?ynn"),
    ],
)
def test_checklist_replies(typed, expected):
    reply = parse_reply(conquire.Checklist("", [None] * 4), typed)
    assert "".join({True: "y", False: "n", None: "?"}[value] for value in reply) == expected


@pytest.mark.parametrize("typed", ["", "5", "0", "yn", "3-1", "but 2", "yes", "all but", "none 2"])
def test_unclear_checklist_replies_are_refused(typed):
    with pytest.raises(conquire.InputError):
        parse_reply(conquire.Checklist("", [None] * 4), typed)


def test_collapse(cli):
    cli("generate", "rcc8", 8, "--unsat", "-o", "t.target")
    run = cli("learn", "--target", "t.target", "--json")
    assert (run.code, run.json["status"]) == (3, "collapsed") and run.json["clash"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("nothing.txt", "nothing.txt: cannot be read"),
        ("p.txt --algorithm magic", "unknown algorithm"),
        ("p.txt --algorithm geqca2 --heuristic magic", "unknown heuristic"),
        ("p.txt --questions hard", "unknown question level"),
        ("p.txt --oracle-cmd ./no-such-program", "cannot start the oracle"),
        ("p.txt -o p.txt", "would overwrite an input"),
        ("p.txt -o no/m.json", "folder does not exist"),
        ("p.txt --calculus nine", "unknown calculus"),
    ],
)
def test_bad_usage(cli, folder, words, message):
    (folder / "p.txt").write_text("a\nb\n")
    run = cli("learn", *words.split())
    assert run.code == 2 and message in run.err and [path.name for path in folder.iterdir()] == ["p.txt"]


@pytest.mark.parametrize("example", EXAMPLES)
def test_demo(cli, example):
    assert cli("demo", example, "--json").json["exact"]


def test_help_needs_no_heavy_library():
    code = "import sys, conquire.cli; sys.exit(bool({'numpy', 'pydantic'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
