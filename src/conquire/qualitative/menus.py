"""The rules that a person can pick on a line of a screen, as a terminal or a page shows them."""

from typing import NamedTuple

from conquire.core.questions import Json
from conquire.qualitative import rules, wording
from conquire.qualitative.calculus import Label
from conquire.qualitative.problem import QualitativeProblem
from conquire.qualitative.questions import Span, sketches_of


class Option(NamedTuple):
    """A rule of x and y."""

    code: str
    """What to type for it."""
    text: str
    """A phrase about y, in which "it" is x."""
    label: Label
    lag_text: str
    """What its lag counts, such as "days after it starts". Empty if it cannot have one."""
    overlaps: bool
    """Whether it is a link that allows overlap, so that its lag should be asked."""
    sketches: list[tuple[Span, Span]]
    """Where y and x lie under each of its relations, if they are regions."""


def options(problem: QualitativeProblem) -> list[Option]:
    """The usual one comes first."""
    calculus, found = problem.calculus, []
    codes = {label: code for code, (label, _) in calculus.rule_names.items()}
    for number, (label, text) in enumerate(rules.menu(calculus).items(), 1):
        code, lag_text = codes.get(label, str(number)), ""
        if problem.takes_lags and code.isupper():
            lag_text = f"{problem.timing().unit}s after it {'starts' if code[0] == 'S' else 'ends'}"
        sketches = sketches_of(calculus, calculus.converse(label)) if calculus.sketches_are_round else []
        found.append(Option(code, text, label, lag_text, bool(lag_text) and label != calculus.order, sketches))
    return found


def for_page(problem: QualitativeProblem) -> Json:
    """The options, and the single relations from which any other rule can be put together."""
    calculus = problem.calculus

    def entry(label: Label) -> Json:
        names = {"relations": calculus.names(label), "converse": calculus.names(calculus.converse(label))}
        sentence = wording.rule("{x}", "{y}", label, calculus, calculus)
        return names | {"direction": rules.direction(calculus, label), "sentence": sentence}

    offered = [{k: v for k, v in own._asdict().items() if k != "label"} | entry(own.label) for own in options(problem)]
    single = [{"text": rules.plain_phrase(calculus, 1 << r), **entry(1 << r)} for r in range(calculus.size)]
    about = {"ids": problem.ids(), "unit": problem.timing().unit, "has_order": bool(calculus.order)}
    return about | {"menu": offered, "single_relations": single}
