"""What a release wrote must open whole in every later one. Add a folder for each format version; change none."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from brute import same_solutions

import conquire
from conquire.finite.language.groupings import Setting
from conquire.formats.native.models import document_of, model_of
from conquire.web.store import Store

STORED = Path(__file__).with_name("stored")


def name_of(path):
    return str(path.relative_to(STORED))


def copied(path, folder):
    for file in path.parent.glob(f"{path.name}*"):
        shutil.copy(file, folder)
    return folder / path.name


def standing_in_version_1(journal):
    with closing(sqlite3.connect(journal)) as database:
        rows = database.execute(
            "SELECT number, question, answer, respondent, volunteered FROM answers"
            " WHERE number NOT IN (SELECT number FROM retractions)"
        ).fetchall()
    return [(number, json.loads(question), *rest) for number, question, *rest in rows]


def standing(interview):
    return [
        (a.number, {"kind": a.question.kind, **a.question.content()}, a.value, a.respondent, a.volunteered)
        for a in interview.answers
    ]


@pytest.mark.parametrize("path", sorted(STORED.glob("*/*.json")), ids=name_of)
def test_a_stored_model_opens_whole(path):
    stored, model = json.loads(path.read_text("utf-8")), conquire.load(path)
    again = model_of(json.loads(json.dumps(document_of(model))))
    listed = [
        (c.get("x") or c["relation"], c["relations"] if "x" in c else c["scope"])
        for c in stored["constraints"] + stored.get("globals", [])
    ]
    for own in (model, again):
        assert all(entry in [(c[0], list(c[-1])) for c in own.constraints] for entry in listed)
        assert own.check().satisfiable and own.unfinished == ("open" in stored or stored.get("status") == "incomplete")
        assert len(getattr(own, "rules", ())) == len(stored.get("rules", ()))
    changed = ("version", "constraints", "globals", "rules") if stored["version"] == 1 else ()
    assert all(document_of(again)[key] == stored[key] for key in stored if key not in changed)


@pytest.mark.parametrize("path", sorted(STORED.glob("*/*.interview")), ids=name_of)
def test_a_stored_interview_carries_on_to_its_model(folder, path):
    target, journal = conquire.load(path.with_suffix(".json")), copied(path, folder)
    before = standing(conquire.open_interview(journal))
    result = conquire.learn(target.without_constraints(), target.oracle(), journal=journal)
    assert before and standing(conquire.open_interview(journal))[: len(before)] == before
    assert result.status == "converged" and [file.name for file in folder.iterdir()] == [path.name]
    if hasattr(target, "plan"):  # The length of a lag is not asked.
        target = conquire.Project(result.model.plan, target.constraints)
    assert same_solutions(result.model, target)


@pytest.mark.parametrize("path", sorted(STORED.glob("1/*.interview")), ids=name_of)
def test_version_1_has_the_answers_that_stood(folder, path):
    (folder / "other").mkdir()
    expected = standing_in_version_1(copied(path, folder / "other"))
    assert expected and standing(conquire.open_interview(journal := copied(path, folder))) == expected
    assert journal.read_bytes().startswith(b"SQLite")


def test_a_correction_of_version_1_can_be_undone(folder):
    interview = conquire.open_interview(copied(STORED / "1/revised.interview", folder))
    (correction,), _ = interview.undo(), interview.undo()
    restored = [
        (answer.respondent, answer.value) for answer in interview.answers if answer.question == correction.question
    ]
    assert restored == [("bob", correction.value)]


def test_a_web_folder_of_version_1_keeps_its_settings(folder):
    journal = copied(STORED / "1/revised.interview", folder)
    with closing(sqlite3.connect(folder / "access.db")) as database, database:
        database.execute("CREATE TABLE interviews (id TEXT PRIMARY KEY, title TEXT, level TEXT, error_rate REAL)")
        database.execute("INSERT INTO interviews VALUES ('revised', 'House', 'yes-no', 0.02)")
    assert conquire.open_interview(journal).options.error_rate == 0.02
    with closing(Store(folder)) as store, store.using("revised") as interview:
        assert (store.title("revised"), interview.options.questions) == ("House", "yes-no")
        assert store.create(interview.problem, "Another", "checklist", 0)
        interview.undo()
    (folder / "access.db").unlink()
    assert conquire.open_interview(journal).options.error_rate == 0.02


@pytest.mark.parametrize("line", (STORED / "patterns-1.jsonl").read_text().splitlines(), ids=lambda line: line[26:42])
def test_the_patterns_of_version_1_have_the_groups_that_they_had(line):
    stored = json.loads(line)
    rules = [{"array": "x", "pattern": pattern, "check": "all_equal(x)"} for pattern in stored["groups"]]
    model = model_of(document_of(model_of({"version": 1, "variables": stored["variables"], "rules": rules})))
    found = [
        [list(scope) for _, scope in rule.stated(Setting(model.variables, stored["data"]))] for rule in model.rules
    ]
    assert found == list(stored["groups"].values()) and all(model.describe())
