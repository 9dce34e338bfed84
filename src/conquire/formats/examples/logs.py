"""Logs of past projects: a row for each task of each case, with its start and end."""

from collections.abc import Iterable

import numpy as np

from conquire.core.names import Spellings, counted
from conquire.errors import InputError, located
from conquire.formats.tables.dates import DAY, is_number, moment
from conquire.formats.tables.sheets import Table
from conquire.qualitative.logs import Log

ROLES = {
    "case": "case|case id|project|project id|run|trace",
    "task": "task|task name|activity|name",
    "start": "start|start date|start time|started|begin|from",
    "end": "end|end date|end time|finish|finish date|finished|completed|to",
}
Cases = dict[str, dict[str, tuple[float, float]]]


def read(table: Table) -> Log:
    """The order of day and month is the one that all the dates allow, unless it makes no difference."""
    records, readings, errors = list(table.records()), [], []
    for day_first in (True, False):
        unread = iter(records)
        try:
            readings.append(_cases(unread, day_first))
        except InputError as error:
            errors.append((len(list(unread)), error))
    if not readings:  # The reading that got furthest is likely the right one.
        raise min(errors, key=lambda entry: entry[0])[1]
    if not all(np.array_equal(_order(readings[0][case]), _order(readings[-1][case])) for case in readings[0]):
        line, text = next(
            (k, r[end]) for k, r in records for end in ("start", "end") if moment(r[end], True) != moment(r[end], False)
        )
        raise InputError(f"row {line}: {text!r} can be read day first or month first; write dates as 2027-03-25")
    cases, notes = readings[0], []
    if not cases:
        raise InputError("holds no task")
    instants = sum(start == end for spans in cases.values() for start, end in spans.values())
    if instants and not any(":" in record["end"] or is_number(record["end"]) for _, record in records):
        # A task that starts and ends on one day shows that end dates count as worked.
        cases = {case: {task: (a, b + DAY) for task, (a, b) in spans.items()} for case, spans in cases.items()}
    elif instants:
        cases = {
            case: kept for case, spans in cases.items() if (kept := {t: (a, b) for t, (a, b) in spans.items() if a < b})
        }
        notes = [f"{counted(instants, 'row')} of no length"]
    return Log(cases, notes)


def _cases(records: Iterable[tuple[int, dict[str, str]]], day_first: bool) -> Cases:
    cases: Cases = {}
    spellings = Spellings()
    for line, given in records:
        record = given | {"task": spellings.unified(given["task"])}
        with located(f"row {line}"):
            start, end = moment(record["start"], day_first), moment(record["end"], day_first)
            if end < start:
                raise InputError(f"it ends ({record['end']}) before it starts ({record['start']})")
            if not (record["case"] and record["task"]) or record["task"] in cases.setdefault(record["case"], {}):
                raise InputError("each row needs a case and a task, and a task may appear once in a case")
        cases[record["case"]][record["task"]] = start, end
    return cases


def _order(spans: dict[str, tuple[float, float]]) -> np.ndarray:
    return np.unique(list(spans.values()), return_inverse=True)[1]
