"""Who has which question."""

import math
import time
from collections.abc import Callable

from conquire.core.questions import Question

Place = tuple[str, int]
"""A respondent, and one of their seats."""
RELEASED, PASSED_ON = -math.inf, math.inf
"""In place of the time since which a question has been out: it is due for someone else, or they have it."""


class Seating:
    """The questions that are out, one at each place."""

    def __init__(self) -> None:
        self.pending: set[Question] = set()
        """Their lines that nobody has answered yet. Knowledge and learners read this very set."""
        self.held: dict[Place, Question] = {}
        self._since: dict[Place, float] = {}

    def seat(self, place: Place, question: Question) -> None:
        """Hand a question out."""
        self.held[place], self._since[place] = question, time.monotonic()
        self.pending.update(question.lines)

    def answered(self, lines: list[Question], place: Place | None) -> None:
        """These have been answered, from this place if they were held there."""
        if place is not None:
            del self.held[place], self._since[place]
        self.pending.difference_update(lines)

    def take_back(self, chosen: Callable[[Place, Question], bool]) -> None:
        """Free the chosen places. Their questions are put again if they are still needed."""
        for place in [place for place, question in self.held.items() if chosen(place, question)]:
            del self.held[place], self._since[place]
        self.pending.intersection_update(line for question in self.held.values() for line in question.lines)

    def release(self, respondent: str) -> None:
        """Make this respondent's questions overdue."""
        for place, since in self._since.items():
            if place[0] == respondent and since != PASSED_ON:
                self._since[place] = RELEASED

    def overdue(self, patience: float) -> Question | None:
        """A question that has been out for so many seconds. Each place passes its question on once."""
        for place, since in self._since.items():
            if time.monotonic() - since > patience and self.held[place].lines[0] in self.pending:
                self._since[place] = PASSED_ON
                return self.held[place]
        return None
