import sqlite3
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle

import numpy as np
import pytest
from brute import same_solutions

import conquire
from conquire import InputError, Interview, OracleError, random_network
from conquire.core.conflicts import minimal_subset

TARGET = random_network("allen", 8, 4, 2, seed=5)
PROBLEM, ORACLE = TARGET.without_constraints(), TARGET.oracle()


@pytest.mark.parametrize(
    "settings", [[{"algorithm": "geqca2"}], [{}], [{"questions": "checklist"}, {"algorithm": "lqcn"}, {}]]
)
def test_stopping_after_every_few_answers_asks_nothing_twice(folder, settings):
    asked = []

    def oracle(question):
        asked.extend(question.lines)
        return ORACLE(question)

    for turn in range(200):
        result = conquire.learn(PROBLEM, oracle, journal="i.db", max_questions=3, **settings[turn % len(settings)])
        if result.status == "converged":
            break
    assert same_solutions(result.model, TARGET) and len(set(asked)) == len(asked) == result.lines


def test_undo_lasts(folder):
    with Interview(PROBLEM, journal="i.db") as interview:
        question = interview.ask()
        interview.tell(question, not ORACLE(question))
        assert [answer.question for answer in interview.undo()] == [question] == [interview.ask()]
        assert interview.undo() == []
    with conquire.open_interview("i.db") as interview:
        assert not interview.answers and same_solutions(interview.run(ORACLE).model, TARGET)


def test_an_answer_counts_once():
    interview = Interview(PROBLEM)
    question = interview.ask()
    assert interview.ask() is question
    interview.tell(question, np.True_)
    interview.tell(question, True)
    with pytest.raises(InputError, match="already has another answer"):
        interview.tell(question, False)
    assert len(interview.answers) == 1


@pytest.mark.parametrize(("level", "reply"), [("yes-no", "yes"), ("yes-no", 1), ("checklist", True), ("checklist", [])])
def test_what_is_no_answer_is_refused(level, reply):
    with pytest.raises(OracleError):
        conquire.learn(PROBLEM, lambda question: reply, questions=level)


def test_a_correction_can_be_undone_after_a_restart(folder):
    interview = Interview(PROBLEM, journal="i.db")
    interview.tell(question := interview.ask(), True)
    interview.correct(1, False)
    conquire.open_interview("i.db").undo()
    assert [(a.question, a.value) for a in conquire.open_interview("i.db").answers] == [(question, True)]


def test_the_error_rate_and_the_examples_are_kept(folder):
    target = conquire.classic("latin", 3)
    examples = [[[1, 2, 3], [2, 3, 1], [3, 1, 2]]]
    first = Interview(target.without_constraints(), journal="i.db", examples=examples, error_rate=0.1)
    again = Interview(target.without_constraints(), journal="i.db")
    assert again.options.error_rate == 0.1 and again.progress() == first.progress() and first.progress().settled
    assert (
        Interview(journal="i.db", error_rate=0).options.error_rate == Interview(journal="i.db").options.error_rate == 0
    )


def test_a_copy_made_at_any_moment_is_a_whole_interview(folder):
    interview, ends = Interview(PROBLEM, journal="i.db"), []
    start = (folder / "i.db").stat().st_size
    for _ in range(3):
        interview.tell(question := interview.ask(), ORACLE(question))
        ends.append((folder / "i.db").stat().st_size)
    assert [path.name for path in folder.iterdir()] == ["i.db"]
    for size in (0, 9, start - 5, *range(start, ends[-1], 23), *(end - 1 for end in ends), *ends):
        (folder / "copy").write_bytes((folder / "i.db").read_bytes()[:size])
        copy, count = Interview(PROBLEM, journal="copy"), sum(end - 1 <= size for end in ends)
        assert copy.answers == interview.answers[:count]
        copy.tell(question := copy.ask(), ORACLE(question))
        assert len(conquire.open_interview("copy").answers) == count + 1


def test_two_take_turns_without_closing(folder):
    both, asked = [Interview(PROBLEM, journal="i.db", questions=level) for level in ("yes-no", "checklist")], []
    for interview in cycle(both):
        both[0].ask(), both[1].ask()
        if (question := interview.ask()) is None:
            break
        asked += question.lines
        interview.tell(question, ORACLE(question))
    assert len(set(asked)) == len(asked) == len(both[0].answers) == len(both[1].answers)
    assert all(same_solutions(interview.result().model, TARGET) for interview in both)


def test_writers_at_once_lose_nothing(folder):
    def respond(name):
        interview, count = Interview(PROBLEM, journal="i.db", algorithm="geqca1"), 0
        while count < 15 and (question := interview.ask(name)):
            interview.tell(question, ORACLE(question), name)
            count += 1
        return count

    with ThreadPoolExecutor(4) as pool:
        counts = dict(zip("ABCD", pool.map(respond, "ABCD")))
    answers = conquire.open_interview("i.db").answers
    assert Counter(a.respondent for a in answers) == counts and [a.number for a in answers] == list(range(1, 61))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"version": 2}', '"version": 99}', "newer conquire"),
        ('{"event": "reply"', '{"event" "reply"', "damaged in line 3"),
        ('"event": "reply"', '"event": "replay"', "event 2 is damaged"),
        ('"answer": true', '"answer": 7', "must be true, false or null"),
        ('"x": "1"', '"x": "nobody"', "unknown entity 'nobody'"),
    ],
)
def test_a_damaged_journal_is_named_and_left_alone(folder, old, new, message):
    conquire.learn(PROBLEM, ORACLE, journal="i.db", max_questions=8)
    (folder / "i.db").write_text(damaged := (folder / "i.db").read_text().replace(old, new, 1))
    with pytest.raises(InputError, match=rf"i\.db: .*{message}"):
        Interview(PROBLEM, journal="i.db")
    assert (folder / "i.db").read_text() == damaged


def test_the_answers_of_an_oracle_that_fails_are_saved(folder, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    with pytest.raises(OracleError, match="carry on with journal=") as caught:
        conquire.learn(PROBLEM, lambda question: ORACLE(question) if question.id <= 4 else "what?")
    assert len(conquire.open_interview(str(caught.value).split("'")[-2]).answers) == 4


@pytest.mark.parametrize("spelling", ["Conquire", "CON-QUIRE"])
def test_any_spelling_of_an_algorithm_can_do_the_same(spelling):
    interview = Interview(PROBLEM, algorithm=spelling)
    assert interview.ask("ann") and interview.ask("bob")


def test_other_files_are_left_alone(folder):
    (folder / "notes.txt").write_text("my notes\n" * 50)
    database = sqlite3.connect("other.db")
    database.execute("CREATE TABLE mine (x)")
    database.close()
    for path in (folder / "notes.txt", folder / "other.db"):
        before = path.read_bytes()
        with pytest.raises(InputError, match="not a conquire interview"):
            Interview(PROBLEM, journal=path)
        assert path.read_bytes() == before


def test_why_gives_the_answers_behind_a_rule():
    target = conquire.QualitativeModel("point", "abcd", [("a", "b", "<"), ("b", "c", "<")])
    interview = Interview(target.without_constraints(), algorithm="geqca2", heuristic="weighted")
    interview.run(target.oracle())
    answers = interview.why(("a", "c", ["<", "="]))
    assert sorted(answer.question.items[0] for answer in answers) == [("a", "b", (">",)), ("b", "c", (">",))]


def test_minimal_subset():
    assert minimal_subset(range(100), lambda subset: {3, 50, 97} <= set(subset)) == [3, 50, 97]
