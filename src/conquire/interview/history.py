"""What the events of an interview add up to: the problem as it is now, and the answers that stand."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import cast

from conquire.core.acquisition import Family, Past, Renaming
from conquire.core.model import ExampleSet, Model
from conquire.core.questions import Answer, Question
from conquire.formats.native.models import is_same
from conquire.interview.events import Drafted, Event, Exemplified, Finished, Posed, Replied, Settings, Undone
from conquire.interview.families import family_of


@dataclass
class Edition:
    """The problem between two edits, with what was said of it then."""

    problem: Model
    latest_names: dict[str, str | None]
    """What each of its names was last called, also those that the problem has lost: they may come back."""
    answers: list[Answer] = field(default_factory=list)

    def rename(self, renamed: Mapping[str, str | None]) -> None:
        taken = {renamed[name] for name in self.latest_names.values() if name and name in renamed}
        for own, name in self.latest_names.items():
            if name is not None:
                self.latest_names[own] = renamed.get(name, None if name in taken else name)

    def names_in(self, problem: Model) -> Renaming:
        """For each of its names that lives on in a later problem, what it is called there."""
        present = set(problem.names)
        return {own: name for own, name in self.latest_names.items() if name is not None and name in present}


class History:
    """It depends on the events alone, so an interview that is reopened has the history that it had."""

    problem: Model
    family: Family

    def __init__(self) -> None:
        self.events: list[Event] = []
        self.editions: list[Edition] = []
        self.settings = Settings()
        self.draft: Model | None = None
        self.finished = False
        """Whether nothing has happened since no question or trial was left."""
        self.last_number = self.last_screen = 0
        self._examples: tuple[ExampleSet, Edition] | None = None
        self._undone: set[int] = set()
        self._overruled_by: dict[int, list[int]] = {}
        self._standing: list[Answer] | None = []

    @property
    def answers(self) -> list[Answer]:
        """Those that stand and still apply, oldest first, in terms of the present problem."""
        if self._standing is None:
            carried = [answer for past in self.past for answer in self.family.carry(past)]
            self._standing = carried + self._not_withdrawn(self.editions[-1])
        return self._standing

    @property
    def past(self) -> list[Past]:
        """The answers that stand from before each edit, as they were given."""
        standing = ((self._not_withdrawn(edition), edition) for edition in self.editions[:-1])
        return [Past(answers, own.problem, own.names_in(self.problem)) for answers, own in standing if answers]

    @property
    def examples(self) -> ExampleSet | None:
        """The latest that were given, as far as they apply to the present problem."""
        if self._examples is None:
            return None
        examples, edition = self._examples
        if edition is self.editions[-1]:
            return examples
        return self.family.carry_examples(examples, edition.names_in(self.problem))

    @property
    def renames(self) -> list[Mapping[str, str | None]]:
        """Those of each edit."""
        return [event.renamed for event in self.events if isinstance(event, Posed)]

    def edition_of(self, question: Question) -> Edition:
        """The latest with the problem that a question was put about, or else the present one."""
        problem, latest_first = cast(Model, question.lines[0].problem), self.editions[::-1]
        same = (own for own in latest_first if own.problem is problem)
        equal = (own for own in latest_first if is_same(own.problem, problem))
        return next(chain(same, equal, latest_first))

    def after(self, events: Sequence[Event]) -> "History":
        """The history that there would be if these events came next."""
        history = History()
        for event in (*self.events, *events):
            history.apply(event)
        return history

    def apply(self, event: Event) -> None:
        """Take in the next event."""
        self.events.append(event)
        if isinstance(event, Replied):  # By far the commonest, and a class pattern is slow.
            answers, overrules = event
            self.editions[-1].answers += answers
            self.last_number, self.finished = answers[-1].number, False
            self.last_screen = max(self.last_screen, answers[-1].screen)
            if overrules:
                self._overruled_by[answers[0].number], self._standing = list(overrules), None
            elif self._standing is not None:
                self._standing += answers
            return
        match event:
            case Undone(numbers):
                self._undone.update(numbers)
                self._standing, self.finished = None, False
            case Posed(problem, renamed):
                for edition in self.editions:
                    edition.rename(renamed)
                self.editions.append(Edition(problem, {name: name for name in problem.names}))
                self.problem, self.family = problem, family_of(problem)
                self._standing, self.finished = None, False
            case Exemplified(examples):
                self._examples, self.finished = (examples, self.editions[-1]), False
            case Drafted(draft):
                self.draft = draft
            case Settings():
                self.finished &= not event.asks_more_than(self.settings)
                self.settings = event
            case Finished():
                self.finished = True

    def numbers_of(self, screen: int, respondent: str) -> list[int]:
        """Those of all the answers of one reply, also where they are overruled or do not apply just now."""
        given = (answer for edition in self.editions for answer in edition.answers)
        return [answer.number for answer in given if answer.screen == screen and answer.respondent == respondent]

    def _not_withdrawn(self, edition: Edition) -> list[Answer]:
        corrections = (numbers for own, numbers in self._overruled_by.items() if own not in self._undone)
        withdrawn = self._undone.union(*corrections)
        return [answer for answer in edition.answers if answer.number not in withdrawn]
