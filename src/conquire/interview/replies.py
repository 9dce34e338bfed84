"""From what an oracle returns to the statements that it makes."""

from collections.abc import Iterator, Sequence
from typing import Any

from conquire.core.acquisition import Family, Past
from conquire.core.questions import CHECKLIST_LIMIT, Answer, Because, Checklist, Form, Json, Question, Statement
from conquire.errors import InputError, OracleError
from conquire.interview.families import family_of
from conquire.interview.history import Edition, History
from conquire.interview.ledger import Ledger


def statements(family: Family, question: Question, reply: Any) -> list[Statement]:
    """What a reply says. Raises OracleError if it is no reply to this question."""
    if isinstance(question, Form):
        try:
            return question.statements(reply)
        except InputError as error:
            raise OracleError(f"the reply to question {question.id}: {error}") from None
    if (reply is True or reply is False) and question.kind != "checklist":
        return [(question, reply, False)]
    reply = reply.tolist() if hasattr(reply, "tolist") else reply  # NumPy's booleans are welcome.
    if not isinstance(question, Checklist):
        return list(_of_line(family, question, reply, question.id))
    replies = [None] * len(question.lines) if reply is None else reply
    if not isinstance(replies, list | tuple) or len(replies) != len(question.lines):
        raise OracleError(f"checklist {question.id} needs a list of {len(question.lines)} answers, not {reply!r:.80}")
    return [said for line, value in zip(question.lines, replies) for said in _of_line(family, line, value, question.id)]


def was_told(said: Sequence[Statement], respondent: str, ledger: Ledger) -> bool:
    """Whether the respondent has answered all of these before. It is an error if they answered otherwise."""
    asked = [(line, value) for line, value, volunteered in said if not volunteered]
    earlier = [[v.value for v in ledger.votes.get(line, ()) if v.respondent == respondent] for line, _ in asked]
    if all(earlier) and any(value not in values for (_, value), values in zip(asked, earlier)):
        raise InputError("that question already has another answer; undo or correct that one")
    return all(earlier)


def decoded(content: Json, history: History) -> Question:
    """The question or checklist that `Question.to_json` described."""
    try:
        problem = history.editions[content.get("edition", -1)].problem
        family = history.family if problem is history.problem else family_of(problem)
        if content["kind"] == "checklist" and 0 < len(content["questions"]) <= CHECKLIST_LIMIT:
            question: Question = Checklist("", [_line(line, family) for line in content["questions"]])
        else:
            question = _line(content, family)
        question.id = int(content.get("id", 0))
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError) as error:
        raise InputError(f"that is no question about the problem as it is now ({error})") from None
    return question


def _line(content: Json, family: Family) -> Question:
    question = family.question(content)
    question.trial = content.get("trial") is True
    return question


def restated(question: Question, history: History) -> Question:
    """A question in terms of the present problem, though it was put about an equal one."""
    if question.lines[0].problem is history.problem:
        return question
    twin = decoded({"id": question.id, **question.for_page()}, history)
    for own, line in zip(twin.lines, question.lines):
        own.chance = line.chance
    return twin


def carried(question: Question, reply: Any, edition: Edition, history: History) -> list[Statement]:
    """What a reply says of the present problem, though the question went out before an edit."""
    said = statements(family_of(edition.problem), question, reply)
    answers = [Answer(0, 0, line, value, volunteered=volunteered) for line, value, volunteered in said]
    applying = history.family.carry(Past(answers, edition.problem, edition.names_in(history.problem)))
    if not applying:
        raise InputError("the problem has been edited, and that question no longer applies")
    return [(answer.question, answer.value, answer.volunteered) for answer in applying]


def _of_line(family: Family, line: Question, reply: Any, id: int) -> Iterator[Statement]:
    reply = reply.tolist() if hasattr(reply, "tolist") else reply
    if isinstance(reply, Because):
        try:
            reasons = dict(map(family.reason, reply.constraints))
        except InputError as error:
            raise OracleError(f"the reason for the no to question {id}: {error}") from None
        except (KeyError, TypeError, ValueError, AttributeError):
            raise OracleError(f"the reason for the no to question {id} is not a list of constraints") from None
        yield from ((question, value, True) for question, value in reasons.items() if question != line)
        reply = False
    try:
        value = line.value_of(reply)
    except InputError as error:
        raise OracleError(f"the answer to question {id} {error}") from None
    yield line, value, False
