"""What responses contain."""

from collections import Counter

from conquire.core.model import Model
from conquire.core.names import counted
from conquire.core.questions import Answer, Json
from conquire.interview.interview import Interview

PREVIEW_ROWS = 200


def state(interview: Interview[Model], respondent: str) -> Json:
    question, progress = interview.ask(respondent), interview.progress()
    last = next((answer.number for answer in reversed(interview.answers) if answer.respondent == respondent), None)
    repeated = question is not None and interview.is_repeat(question)
    return {
        "question": question and {"id": question.id, "edition": interview.edition, **question.to_json()},
        "drawings": [line.picture() for line in question.lines] if question else [],
        "repeated": repeated,
        "finished": question is None and interview.finished,
        "progress": progress._asdict() | {"text": str(progress)},
        "last": last,
        "clash": answers(interview.clash) if not respondent else [],
    }


def answers(listed: list[Answer]) -> list[Json]:
    return [
        {"number": a.number, "text": a.question.text, "answer": a.value, "respondent": a.respondent} for a in listed
    ]


def rules(model: Model) -> list[Json]:
    return [{"text": text, "constraint": constraint.to_json()} for text, constraint in model.review()]


def team(interview: Interview[Model], invited: dict[str, str]) -> Json:
    counts = Counter(answer.respondent for answer in interview.answers)
    return {
        "respondents": [{"name": name, "token": token, "answers": counts[name]} for name, token in invited.items()],
        "disputes": [answers(votes) for votes in interview.ledger.disputes()],
        "clash": answers(interview.clash),
    }


def preview(problem: Model) -> Json:
    overview, known = problem.overview(), len(problem.constraints)
    rows = overview.rows[:PREVIEW_ROWS]
    filled = [k for k in range(len(overview.header)) if any(row[k] for row in rows)]
    return {
        "summary": f"{overview.summary} and {counted(known, 'known rule')}",
        "known": known,
        "not_modelled": list(problem.not_modelled),
        "table": [[row[k] for k in filled] for row in (overview.header, *rows)],
    }
