"""A whole interview in one call."""

import tempfile
from concurrent.futures import Executor
from itertools import count
from os import PathLike
from pathlib import Path
from typing import Any

from numpy.typing import ArrayLike

from conquire.core.model import ExampleSet, Model
from conquire.core.options import Level, Options
from conquire.core.questions import Oracle
from conquire.core.result import Result
from conquire.errors import ConquireError, OracleError
from conquire.interview.edits import Renames
from conquire.interview.interview import Interview, Problem


def learn(
    problem: Problem,
    oracle: Oracle,
    *,
    journal: str | PathLike[str] | None = None,
    examples: ExampleSet | ArrayLike | None = None,
    draft: Model | None = None,
    renamed: Renames | None = None,
    questions: Level | None = None,
    algorithm: str = Options.algorithm,
    heuristic: str | None = None,
    cutoff: float = Options.cutoff,
    time_limit: float = Options.time_limit,
    seed: int = Options.seed,
    max_questions: int | None = None,
    trials: int | None = None,
    error_rate: float | None = None,
    repair: bool | None = None,
    patience: float = Options.patience,
    person: bool = False,
    workers: int = 1,
    executor: Executor | None = None,
) -> Result[Problem]:
    """Learn a problem's constraints from an oracle.

    If the oracle fails with an OracleError and there is no journal, its answers are saved to one that it names.

    Args:
        problem: What to learn about; its constraints are taken as known.
        oracle: A function from a question to its reply, such as a `ProgramOracle` or a model's `oracle()`.
        journal: The file in which every answer is kept, and from which the interview carries on.
        examples: Solutions and non-solutions to start from, or a `Log` that steers the questions.
        draft: Rules that may be wrong, such as last year's plan. They steer the questions, and settle nothing.
        renamed: New names by the old ones, where the journal is about an earlier version of the problem.
        questions: The richest kind of question that the oracle takes. By default `yes-no`.
        algorithm: The learner: `conquire`, a published one, or your own as `module:function`.
        heuristic: The order of pairs in GEQCA.
        cutoff: Seconds of reasoning between two questions.
        time_limit: Seconds for the final proof, and again for explaining a collapse.
        seed: Of the random choices.
        max_questions: Stop after this many questions and trials in this run.
        trials: How many assignments test a finished finite-domain model. By default 400, or 5 for a person.
        error_rate: The chance that any one answer is wrong. By default the journal's, or 0.
        repair: Whether answers that clash are asked again before the interview collapses. By default they are.
        patience: Seconds after which a question that is still out goes to another worker too.
        person: Whether a person answers, who gets questions that word simply, and few trials.
        workers: How many questions the oracle is given at once.
        executor: Where those run. By default, on threads.
    """
    interview = Interview(
        problem,
        journal=journal,
        examples=examples,
        draft=draft,
        renamed=renamed,
        questions=questions,
        algorithm=algorithm,
        heuristic=heuristic,
        cutoff=cutoff,
        time_limit=time_limit,
        seed=seed,
        max_questions=max_questions,
        trials=trials,
        error_rate=error_rate,
        repair=repair,
        patience=patience,
        person=person,
    )
    try:
        return interview.run(oracle, workers, executor)
    except OracleError as error:
        if journal is None and interview.answers:
            saved = rescue(interview, Path(tempfile.mkdtemp(prefix="conquire-"), "answers"))
            raise OracleError(f"{error}. The answers so far are saved; carry on with journal={str(saved)!r}") from None
        raise


def rescue(interview: Interview[Any], near: Path) -> Path:
    """Save an interview under a new name that nothing opens by default, since the oracle may have changed by then."""
    names = (near.with_name(f"{near.stem}.saved-{number}.interview") for number in count(1))
    path = next(name for name in names if not name.exists())
    try:
        interview.save(path)
    except ConquireError:  # The folder may be read-only.
        interview.save(path := Path(tempfile.mkdtemp(prefix="conquire-"), path.name))
    return path
