"""The learners of finite-domain networks, by name."""

from functools import partial

from conquire.core.acquisition import Algorithm
from conquire.core.options import levels_from
from conquire.finite.acquisition.knowledge import FiniteKnowledge
from conquire.finite.learners import complete, generalising, parts, quacq
from conquire.finite.learners.adaptive import adaptive

_PARTIAL, _RICH = levels_from("basic"), levels_from("yes-no")
ALGORITHMS: dict[str, Algorithm[FiniteKnowledge]] = {
    "conquire": Algorithm(adaptive, concurrent_levels=_PARTIAL),
    "conacq2": Algorithm(complete.conacq2),
    "matchmaker": Algorithm(parts.matchmaker),
    "quacq": Algorithm(partial(quacq.acquire, explain=quacq.one_constraint, complete=True), _PARTIAL),
    "multiacq": Algorithm(partial(quacq.acquire, explain=quacq.all_scopes, complete=True), _PARTIAL),
    "tquacq": Algorithm(partial(quacq.acquire, explain=quacq.one_constraint, complete=False), _PARTIAL),
    "mquacq2": Algorithm(partial(quacq.acquire, explain=quacq.several_constraints, complete=False), _PARTIAL),
    "growacq": Algorithm(quacq.growacq, _PARTIAL),
    "genacq": Algorithm(partial(generalising.with_follow_up, follow_up=generalising.genacq), _RICH),
    "mineask": Algorithm(partial(generalising.with_follow_up, follow_up=generalising.mine_and_ask), _RICH),
    "predictask": Algorithm(partial(generalising.with_follow_up, follow_up=generalising.predict_and_ask), _RICH),
}
