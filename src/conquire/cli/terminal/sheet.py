"""A screen of level `open` while it is being filled in."""

from dataclasses import dataclass, field, replace
from itertools import product
from string import ascii_lowercase

from conquire.core.questions import Chosen, Value
from conquire.qualitative import rules
from conquire.qualitative.choices import MIXED, NONE, Choice, Tie
from conquire.qualitative.pairs import Pairs
from conquire.qualitative.rules import Rule
from conquire.qualitative.screens import Choose

LETTERS = [letter for letter in ascii_lowercase if letter not in "hlqsu"]
"""Those that are no commands, and do not look like a digit."""
LINE_KEYS = [*LETTERS, *map("".join, product(LETTERS, repeat=2))]


@dataclass
class Sheet:
    """`values` has an entry for each line."""

    screen: Choose
    values: list[Value]
    added: list[Rule] = field(default_factory=list)

    @classmethod
    def as_suggested(cls, screen: Choose) -> "Sheet":
        return cls(screen, [tie.suggested or NONE for tie in screen.ties])

    @classmethod
    def as_filled(cls, screen: Choose, reply: Chosen) -> "Sheet":
        said = screen.statements(reply)
        added = [
            rule
            for tie, _, _ in said
            if isinstance(tie, Tie) and tie.is_added and tie.suggested
            for rule in tie.rules(tie.suggested)
        ]
        return cls(screen, [value for _, value, _ in said[: len(screen.ties)]], added)

    def copy(self) -> "Sheet":
        return replace(self, values=self.values.copy(), added=self.added.copy())

    def keys(self) -> dict[str, tuple[int, bool]]:
        """What to type for each line, and whether that means it the other way round, as 3b does for the cell b3."""
        if not self.screen.columns:
            return {key: (k, False) for k, key in zip(range(len(self.values)), LINE_KEYS)}
        cells = [(LINE_KEYS[line.column or 0], line.row + 1) for line in self.screen.placed]
        forward = {f"{column}{row}": (k, False) for k, (column, row) in enumerate(cells)}
        return forward | {f"{row}{column}": (k, True) for k, (column, row) in enumerate(cells)}

    def add(self, rule: Rule) -> None:
        """It takes the place of a plain tick or one of its kind on its pair's line. A second time takes it out."""
        plain = Choice(self.screen.problem.calculus.order)
        for k, tie in enumerate(self.screen.ties):
            for own in (rule, rule.reversed(self.screen.problem.calculus)):
                value = self.values[k]
                if tie.pairs == Pairs.single(*own[:2]) and (
                    not isinstance(value, Choice) or value.label == own.label or value == plain
                ):
                    self.values[k] = Choice(*own[2:])
                    return
        others = [own for own in self.added if own[:3] != rule[:3]]
        self.added = others if rule in self.added else [*others, rule]

    def direction(self, line: int) -> int:
        value = self.values[line]
        return (
            rules.direction(self.screen.problem.calculus, value.label)
            if isinstance(value, Choice) and value.lag >= 0
            else 0
        )

    def pointless(self) -> set[int]:
        """The lines that follow from what is ticked on others."""
        return {k for line in range(len(self.values)) for k in self.screen.made_pointless(line, self.direction(line))}

    def reply(self) -> Chosen:
        """A blank line that has faded was perhaps not read, so it says nothing."""
        skipped = {k for k in self.pointless() if self.values[k] == NONE and not self.screen.ties[k].suggested}
        entries = [MIXED if k in skipped else value for k, value in enumerate(self.values)]
        return Chosen(entries, list(map(self.screen.problem.as_json, self.added)))
