"""A history that keeps in step with its journal."""

from pathlib import Path

from conquire.core.model import Model
from conquire.core.questions import Json
from conquire.errors import InputError, StorageError, located
from conquire.interview import events
from conquire.interview.events import Event, Posed
from conquire.interview.history import History
from conquire.interview.journal import Journal


class Chronicle:
    """The events of an interview, in a file if it has one.

    `own` is the caller's problem. It stands in for the same problem in the file, since it may hold more than a
    file can, such as background knowledge.
    """

    def __init__(self, path: Path | None, own: Model | None) -> None:
        self.history, self.own = History(), own
        self._journal = Journal(path) if path else None
        self.reload()

    def catch_up(self) -> bool:
        """Take in what other processes have written. Whether there was anything."""
        if self._journal is None or not self._journal.has_news:
            return False
        history, known = self.history, len(self.history.events)
        self._take_in(self._journal, everything=False)
        return self.history is not history or len(history.events) > known

    def reload(self) -> None:
        """Start afresh from the events."""
        if self._journal:
            self._take_in(self._journal, everything=True)
        else:
            self.history = self.history.after([])

    def record(self, *happened: Event) -> bool:
        """Add events, on disk first. False, with nothing added, if another process has come in between."""
        if self._journal and not self._journal.append(list(map(events.encoded, happened))):
            return False
        for event in happened:
            self.history.apply(event)
        return True

    def save(self, path: Path) -> None:
        """Write all the events to a new journal."""
        if not Journal(path).append(list(map(events.encoded, self.history.events))):
            raise InputError(f"{path}: already exists")

    def _take_in(self, journal: Journal, everything: bool) -> None:
        records, afresh = journal.read(everything)
        history = History() if afresh else self.history
        try:
            for number, record in enumerate(records, len(history.events) + 1):
                try:
                    is_problem = record["event"] == "problem"
                    history.apply(
                        self._posed(record) if is_problem else events.decoded(record, history.problem, history.family)
                    )
                except InputError as error:
                    raise InputError(f"{journal.path}: event {number}: {error}") from None
                except (LookupError, TypeError, ValueError, AttributeError, OverflowError):
                    raise InputError(f"{journal.path}: event {number} is damaged") from None
            if self.history.events and not history.events:
                raise StorageError(f"{journal.path}: has been emptied")
        except BaseException:
            self._journal = Journal(journal.path)  # Nothing may be added to what has not been read whole.
            raise
        self.history = history

    def _posed(self, record: Json) -> Posed:
        own = self.own and events.problem_record(self.own)
        if self.own and record["problem"] == own:
            return Posed(self.own, dict(record.get("renamed", {})))
        stored = events.posed(record)
        if self.own and record["problem"].get("version") == 1 and events.problem_record(stored.problem) == own:
            return Posed(self.own)
        return stored


def stored_problem(path: Path) -> Model:
    """The problem of the interview in a file, as it stands after the latest edit."""
    problems = [
        record for record in Journal(path).read()[0] if record.get("event") == "problem" and "problem" in record
    ]
    with located(path):
        if not problems:
            raise InputError("no such interview")
        return events.posed(problems[-1]).problem
