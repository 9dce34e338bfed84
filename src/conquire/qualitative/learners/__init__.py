"""The learners of qualitative networks, by name."""

from functools import partial

from conquire.core.acquisition import Algorithm
from conquire.core.options import LEVELS
from conquire.qualitative.acquisition.knowledge import QualitativeKnowledge
from conquire.qualitative.learners.adaptive import adaptive
from conquire.qualitative.learners.geqca import geqca
from conquire.qualitative.learners.heuristics import HEURISTICS
from conquire.qualitative.learners.interviewer import interviewer

ALGORITHMS: dict[str, Algorithm[QualitativeKnowledge]] = {
    "conquire": Algorithm(adaptive, concurrent_levels=LEVELS),
    "geqca1": Algorithm(partial(geqca, universal_queries=False), heuristics=list(HEURISTICS)),
    "geqca2": Algorithm(partial(geqca, universal_queries=True), heuristics=list(HEURISTICS)),
    "lqcn": Algorithm(partial(geqca, universal_queries=False, heuristic="weighted"), heuristics=list(HEURISTICS)),
}
FOR_PEOPLE = Algorithm(interviewer, ["open"], concurrent_levels=["open"], checks_answers=True)
"""What `conquire` stands for at level `open`."""
