"""The qualitative side of an interview."""

from collections.abc import Sequence

from conquire.core.acquisition import Algorithm, Past, Renaming, Verdicts, algorithm_for
from conquire.core.model import ConstraintLike, ExampleSet, Model
from conquire.core.options import Options
from conquire.core.questions import Answer, Json, Question
from conquire.errors import InputError
from conquire.qualitative.acquisition.carrying import carry, less_contested
from conquire.qualitative.acquisition.knowledge import QualitativeKnowledge
from conquire.qualitative.learners import ALGORITHMS
from conquire.qualitative.logs import Log, as_log
from conquire.qualitative.model import QualitativeModel
from conquire.qualitative.questions import RelationQuestion


class QualitativeFamily:
    """See `Family`."""

    def __init__(self, problem: QualitativeModel) -> None:
        self.problem = problem

    def algorithm(self, options: Options) -> Algorithm[QualitativeKnowledge]:
        if options.questions == "complete":
            raise InputError("the level complete is for finite domains; a qualitative network needs basic or above")
        return algorithm_for(options, ALGORITHMS, "qualitative networks")

    def knowledge(
        self, options: Options, examples: ExampleSet | None, verdicts: Verdicts, past: Sequence[Past]
    ) -> QualitativeKnowledge:
        knowledge = QualitativeKnowledge(
            less_contested(self.problem, past), options, as_log(examples) if examples else None
        )
        for question, value in verdicts.items():
            assert isinstance(question, RelationQuestion)
            knowledge.absorb(question, value)
        return knowledge

    def question(self, content: Json) -> RelationQuestion:
        cells = [self.problem.cell(item["x"], item["y"], item["relations"]) for item in content["items"]]
        others = {j for i, j, label in cells if label and i == cells[0][0]}
        if content["kind"] not in ("all", "any") or not 0 < len(others) == len(cells):
            raise InputError("a question is `all` or `any`, with one x, and some relations for each y")
        return RelationQuestion(self.problem, content["kind"], *cells)

    def reason(self, constraint: ConstraintLike) -> tuple[Question, bool]:
        denied = self.problem.negation(self.problem.cell_of(constraint))
        if not denied[2]:
            raise InputError("it allows every relation, so it is no reason")
        return RelationQuestion(self.problem, "any", denied), False

    def suited(self, examples: object) -> Log:
        log = as_log(examples)
        for case in log.cases:
            log.relations(case, self.problem)
        names = {task: self.problem.entities[self.problem.position(task)] for task in log.tasks}
        return Log({case: {names[task]: span for task, span in spans.items()} for case, spans in log.cases.items()})

    def check_akin(self, earlier: Model) -> None:
        if self._akin(earlier).calculus.relations != self.problem.calculus.relations:
            raise InputError(f"it is in the calculus {self._akin(earlier).calculus.name}")

    def mistakable(self, earlier: Model) -> set[str]:
        before, now = self._akin(earlier).namesakes(), self.problem.namesakes()
        shared = set(earlier.names) & set(self.problem.names)
        return {
            name for key, group in before.items() if _reshuffled(group, now.get(key, [])) for name, _ in group
        } & shared

    def carry(self, past: Past) -> list[Answer]:
        return carry(past, self.problem)

    def carry_examples(self, examples: ExampleSet, names: Renaming) -> Log | None:
        cases = {
            case: kept
            for case, spans in as_log(examples).cases.items()
            if (kept := {names[task]: span for task, span in spans.items() if task in names})
        }
        return Log(cases) if cases else None

    @staticmethod
    def _akin(earlier: Model) -> QualitativeModel:
        if not isinstance(earlier, QualitativeModel):
            raise InputError("it is about variables with finite domains")
        return earlier


def _reshuffled(before: list[tuple[str, object]], now: list[tuple[str, object]]) -> bool:
    """Whether namesakes have other names than before, or have swapped them."""
    if [name for name, _ in before] != [name for name, _ in now]:
        return set(before) != set(now)
    earlier_traits = {traits for _, traits in before}
    return any(new != old and new in earlier_traits for (_, old), (_, new) in zip(before, now))
