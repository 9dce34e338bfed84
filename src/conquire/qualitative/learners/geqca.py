"""GEQCA-II, Algorithm 1 of Belaid, Belmecheri, Gotlieb, Lazaar and Spieker.

Without universal queries it is GEQCA-I, and GEQCA-I with the Weighted heuristic is LQCN.
"""

from collections.abc import Iterator

from conquire.core.acquisition import Learner
from conquire.qualitative.acquisition.knowledge import QualitativeKnowledge
from conquire.qualitative.acquisition.statements import Pair
from conquire.qualitative.calculus import members
from conquire.qualitative.learners.heuristics import HEURISTICS
from conquire.qualitative.questions import RelationQuestion


def geqca(knowledge: QualitativeKnowledge, universal_queries: bool, heuristic: str = "path-lex") -> Learner:
    heuristic = knowledge.options.heuristic or heuristic
    return _acquire(knowledge, HEURISTICS[heuristic](knowledge.network, knowledge.options.seed), universal_queries)


def _acquire(knowledge: QualitativeKnowledge, pairs: Iterator[Pair], universal_queries: bool) -> Learner:
    problem, network, universal = knowledge.problem, knowledge.network, knowledge.calculus.universal
    if not knowledge.propagate():
        return None
    for i, j in pairs:
        label = knowledge.open_label(i, j)
        if universal_queries and label == universal and not knowledge.said.clauses(i, j):  # Line 7
            question = RelationQuestion(problem, "all", (i, j, universal))
            if question not in knowledge.unknown and (yield question):
                continue
        if problem.background:  # Line 8
            knowledge.assume_background_of(i, j)
        for r in members(label):
            if problem.background:  # Line 11
                knowledge.consult_background(i, j, network.label(i, j) & 1 << r)
                if not network.label(i, j) >> r & 1:
                    continue
            yield RelationQuestion(problem, "all", (i, j, 1 << r))  # Lines 13 and 14
        if not knowledge.propagate():  # Line 17
            return None
    return None
