"""Interviews of format version 1, which were SQLite files, as the records of today's journal."""

import json
from collections import defaultdict
from contextlib import closing
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

from conquire.core.questions import Json
from conquire.errors import InputError

if TYPE_CHECKING:
    import sqlite3

SIGNATURE = b"SQLite format 3\0"
APPLICATION_ID = int.from_bytes(b"CNQR")


def records(path: Path) -> list[Json]:
    """Everything in the file, and in any -wal file that a crash has left beside it."""
    import sqlite3

    try:
        with closing(sqlite3.connect(path, timeout=1)) as database:
            database.row_factory = sqlite3.Row
            database.execute("PRAGMA locking_mode = EXCLUSIVE")
            if database.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
                raise InputError(f"{path}: not a conquire interview")
            problem = json.loads(database.execute("SELECT document FROM problem").fetchone()[0])
            rows = database.execute("SELECT * FROM answers ORDER BY number").fetchall()
            retracted = dict(map(tuple, database.execute("SELECT number, time FROM retractions")))
        return [{"event": "problem", "problem": problem}, *_web_settings(path), *_replies(rows, retracted)]
    except (sqlite3.Error, json.JSONDecodeError, TypeError) as error:
        if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY:
            raise InputError(f"{path}: this interview is in use by an older conquire") from None
        raise InputError(f"{path}: not a conquire interview, or damaged ({error})") from None


def _web_settings(path: Path) -> list[Json]:
    """The web app kept an interview's level and error rate in a table beside it."""
    import sqlite3

    if not (access := path.with_name("access.db")).exists():
        return []
    with closing(sqlite3.connect(access)) as database:
        rows = database.execute("SELECT * FROM interviews WHERE id = ?", (path.stem,)).fetchall()
    return [
        {"event": "settings", "questions": settings[0], "error_rate": settings[1], "person": True, "repair": True}
        for _id, _title, *settings in rows
        if any(settings)
    ]


def _replies(rows: "list[sqlite3.Row]", retracted: dict[int, float]) -> list[Json]:
    """A correction was an answer written at the same moment as others to its question were retracted."""
    replaced = defaultdict(list)
    for row in rows:
        if row["number"] in retracted:
            replaced[retracted[row["number"]], row["question"]].append(row)
    groups = groupby(rows, lambda row: (row["screen"], row["respondent"], row["time"]))
    replies, overruled = list[Json](), set[int]()
    for (screen, respondent, time), lines in reversed([(key, list(group)) for key, group in groups]):
        number = lines[0]["number"]
        # What a correction that was undone had replaced has been written again, or was meant to go too.
        older = replaced.get((time, lines[0]["question"]), ()) if number in overruled or number not in retracted else ()
        overrules = [row["number"] for row in older if row["screen"] < screen]
        overruled.update(overrules)
        reply = {"event": "reply", "number": number, "screen": screen, "respondent": respondent, "time": time}
        replies.append(reply | {"answers": list(map(_answer, lines)), "overrules": overrules})
    replies.reverse()
    undone = sorted(retracted.keys() - overruled)
    return [*replies, {"event": "undo", "numbers": undone}] if undone else replies


def _answer(row: "sqlite3.Row") -> Json:
    answer = None if row["answer"] is None else bool(row["answer"])
    return json.loads(row["question"]) | {"answer": answer} | ({"volunteered": True} if row["volunteered"] else {})
