"""A simulated expert, who knows a network."""

from conquire.core.questions import Checklist, Oracle, Question, Reply
from conquire.errors import InputError
from conquire.qualitative.problem import QualitativeProblem
from conquire.qualitative.questions import RelationQuestion


def expert(target: QualitativeProblem) -> Oracle:
    """An oracle that speaks of each pair as the target states it."""

    def answer(question: Question) -> Reply:
        if not isinstance(question, RelationQuestion):
            if isinstance(question, Checklist):
                return [answer(line) is True for line in question.lines]
            raise InputError("the target is a qualitative network, but the problem is not")
        problem = question.problem
        if problem.calculus.relations != target.calculus.relations:
            raise InputError(f"the target is in {target.calculus.name}, the problem in {problem.calculus.name}")
        every, names = question.kind == "all", problem.entities
        for i, j, label in question.cells:
            stated = target.labels.item(target.position(names[i]), target.position(names[j])) & label
            if (stated != label) if every else stated:
                return not every
        return every

    return answer
