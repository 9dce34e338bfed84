"""A simulated expert, who knows a finite-domain network."""

from conquire.core.questions import Checklist, Oracle, Question, Reply
from conquire.errors import InputError
from conquire.finite.engine.scopes import LocalConsequences
from conquire.finite.problem import FiniteProblem
from conquire.finite.questions import Holds, Membership


def expert(target: FiniteProblem) -> Oracle:
    """An oracle that judges by the target's constraints."""
    rules = LocalConsequences(target.compiled, target.scoped)

    def answer(question: Question) -> Reply:
        if isinstance(question, Checklist):
            return [answer(line) is True for line in question.lines]
        if isinstance(question, Holds):
            return all(target.scoped_of(constraint) in rules for constraint in question.constraints)
        if not isinstance(question, Membership):
            raise InputError("the target is a finite-domain model, but the problem is not")
        return not target.broken_by(question.assignment)

    return answer
