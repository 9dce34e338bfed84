"""A simulated expert, who knows a network."""

from collections import defaultdict
from functools import cached_property
from typing import Any

from conquire.core.questions import Checklist, Chosen, Oracle, Question, Reply
from conquire.errors import InputError
from conquire.qualitative.choices import MIXED, NONE, Choice, Tie
from conquire.qualitative.problem import QualitativeProblem
from conquire.qualitative.questions import RelationQuestion
from conquire.qualitative.rules import Rule
from conquire.qualitative.screens import Choose


def expert(target: QualitativeProblem) -> Oracle:
    """An oracle that speaks of each pair as the target states it."""
    chooser = _Chooser(target)

    def answer(question: Question) -> Reply:
        if not isinstance(question, RelationQuestion | Choose):
            if isinstance(question, Checklist):
                return [answer(line) is True for line in question.lines]
            raise InputError("the target is a qualitative network, but the problem is not")
        problem = question.problem
        if problem.calculus.relations != target.calculus.relations:
            raise InputError(f"the target is in {target.calculus.name}, the problem in {problem.calculus.name}")
        if isinstance(question, Choose):
            return chooser.reply(question)
        every, names = question.kind == "all", problem.entities
        for i, j, label in question.cells:
            stated = target.labels.item(target.position(names[i]), target.position(names[j])) & label
            if (stated != label) if every else stated:
                return not every
        return every

    return answer


class _Chooser:
    """Forgets nothing, and adds from memory what a line cannot say: a lag between distant tasks, or a second link."""

    def __init__(self, target: QualitativeProblem) -> None:
        self._target, self._calculus = target, target.calculus

    def reply(self, screen: Choose) -> Chosen:
        problem, entries, on_lines = screen.problem, [], set[Rule]()
        own = [self._target.position(name) for name in problem.entities]
        places = {position: k for k, position in enumerate(own)}
        for tie in screen.ties:
            entries.append(
                entry := self._choice(tie, [self._choices(problem, own[x], own[y]) for x, y in tie.pairs.listed()])
            )
            on_lines.update(tie.rules(entry) if isinstance(entry, Choice) else ())
        subjects = {y for tie in screen.ties for y in tie.pairs.ys} if not screen.columns else set()
        recalled = {problem.index[screen.recall]} if screen.recall else set()
        added = [
            moved
            for y in subjects | recalled
            for rule in self._rules_into[own[y]]
            if rule.i in places and (y in recalled or rule.lag or len(self._by_pair[frozenset(rule[:2])]) > 1)
            if (moved := Rule(places[rule.i], y, *self._held(problem, rule)).oriented(self._calculus)) not in on_lines
        ]
        written = [tie.entry_of(entry) for tie, entry in zip(screen.ties, entries)]
        return Chosen(written, list(map(problem.as_json, added)))

    @staticmethod
    def _choice(tie: Tie, options: list[list[Choice]]) -> Any:
        if not any(options):
            return NONE
        shared = [choice for choice in options[0] if all(choice in own for own in options)]
        return MIXED if not shared else tie.suggested if tie.suggested in shared else shared[0]

    def _choices(self, problem: QualitativeProblem, x: int, y: int) -> list[Choice]:
        rules = self._by_pair.get(frozenset((x, y)), ())
        return [self._held(problem, rule if rule.i == x else rule.reversed(self._calculus)) for rule in rules]

    def _held(self, problem: QualitativeProblem, rule: Rule) -> Choice:
        """A rule in terms that the problem has."""
        if problem.takes_lags or not rule.lag:
            return Choice(rule.label, rule.lag)
        oriented = rule.oriented(self._calculus)
        label = self._target.label_under(oriented)
        return Choice(label if oriented == rule else self._calculus.converse(label))

    @cached_property
    def _by_pair(self) -> dict[frozenset[int], list[Rule]]:
        found = defaultdict(list)
        for rule in self._target.stated_rules():
            found[frozenset(rule[:2])].append(rule)
        return dict(found)

    @cached_property
    def _rules_into(self) -> defaultdict[int, list[Rule]]:
        found = defaultdict(list)
        for rule in (rule for rules in self._by_pair.values() for rule in rules):
            found[rule.j].append(rule)
        return found
