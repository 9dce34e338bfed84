"""The learner of level `open`, for people. It always shows the screen that finds most rules in a second.

Lists suggest the likely rules, a task's own screen draws on memory, and grids sweep up the pairs that are left.
Then, or when little else is to be found, the rules are read back.
"""

import time
from collections.abc import Iterator

from conquire.core.acquisition import Learner
from conquire.qualitative.acquisition.choosing import parameters
from conquire.qualitative.acquisition.choosing.knowledge import ChoiceKnowledge
from conquire.qualitative.learners.interviewer import checks, grids, lists
from conquire.qualitative.learners.interviewer.desk import Desk, Offer
from conquire.qualitative.screens import Choose


def interviewer(knowledge: ChoiceKnowledge) -> Learner:
    turn = 0
    while not knowledge.collapsed:
        turn = max(turn, knowledge.testimony.turn) + 1
        if screen := _next_screen(Desk(knowledge, turn)):
            screen.before = knowledge.logic.before if knowledge.logic.clash is None else None
        elif not knowledge.pending:
            knowledge.conclude(time.monotonic() + knowledge.options.time_limit, thorough=True)
            if not knowledge.unconfirmed_clash():
                break
            continue
        yield screen
    return None


def _next_screen(desk: Desk) -> Choose | None:
    if desk.knowledge.logic.clash is not None:
        return checks.about_the_clash(desk)
    if screen := checks.disputed(desk):
        return screen
    offers = [offer for offer in _searches(desk) if offer] if desk.open.any() else []
    if not any(offer.screen.columns for offer in offers) and (screen := lists.exceptions(desk)):
        return screen
    if offers := [offer for offer in (*offers, checks.read_back(desk)) if offer]:
        return max(offers, key=lambda offer: offer.rate).screen
    second_looks = (grids.best(desk, board, again=True) for board in desk.boards(again=True))
    offers = [offer for offer in second_looks if offer and offer.rate > parameters.SECOND_LOOK]
    return max(offers, key=lambda offer: offer.rate).screen if offers else None


def _searches(desk: Desk) -> Iterator[Offer | None]:
    yield lists.from_memory(desk)
    for board in desk.boards():
        yield lists.of_likely_rules(desk, board)
        yield grids.best(desk, board)
