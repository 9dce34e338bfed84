"""Logs of past projects, and the Allen relations that they show."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from conquire.compiled import Array
from conquire.errors import InputError
from conquire.qualitative.calculi.allen import RELATIONS, relate
from conquire.qualitative.problem import Constraint, QualitativeProblem


@dataclass(frozen=True)
class Log:
    """What happened in past projects. It may hold mistakes, so it steers questions and settles nothing."""

    cases: Mapping[str, Mapping[str, tuple[float, float]]]
    """For each case, the start and end of each of its tasks."""
    not_modelled: Sequence[str] = ()

    @property
    def tasks(self) -> list[str]:
        """Those of all cases."""
        return list(dict.fromkeys(task for spans in self.cases.values() for task in spans))

    def to_judge(self) -> Self:
        return self

    def titles(self) -> list[str]:
        return [f"case {case}" for case in self.cases]

    def from_file(self, name: str) -> Self:
        return self

    def relations(self, case: str, problem: QualitativeProblem) -> tuple[Array, Array]:
        """The case's tasks as positions in the problem, and the index of the relation between each two."""
        if problem.calculus.name != "allen":
            raise InputError(f"a log shows relations between intervals, not those of {problem.calculus.name}")
        starts, ends = np.array(list(self.cases[case].values())).T
        positions = np.array([problem.position(task) for task in self.cases[case]])
        return positions, relate(starts[:, None], ends[:, None], starts, ends)

    def support(self, problem: QualitativeProblem) -> Array:
        """`[i, j, r]`: in how many cases i r j held."""
        counts = np.zeros((*problem.labels.shape, len(RELATIONS)), np.int32)
        for case in self.cases:
            tasks, relations = self.relations(case, problem)
            counts[tasks[:, None], tasks, relations] += tasks[:, None] != tasks
        return counts

    def broken(self, case: str, problem: QualitativeProblem) -> list[Constraint]:
        """The constraints that a case breaks."""
        tasks, relations = self.relations(case, problem)
        labels = problem.labels[np.ix_(tasks, tasks)]
        pairs = np.argwhere(np.triu(labels >> relations.astype(labels.dtype) & 1 == 0, 1))
        return [problem.named((tasks[i], tasks[j], labels.item(i, j))) for i, j in pairs]


def as_log(examples: object) -> Log:
    """The examples, which must be a log."""
    if not isinstance(examples, Log):
        raise InputError("a network of intervals goes with a log (case, task, start, end), not with assignments")
    return examples
