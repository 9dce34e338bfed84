"""Where one respondent has taken back a rule that another has chosen."""

from collections import defaultdict
from collections.abc import Sequence

from conquire.core.questions import Answer
from conquire.qualitative.acquisition.choosing.logic import Logic
from conquire.qualitative.choices import MIXED, Choice, Tie
from conquire.qualitative.pairs import Pairs


def disagreements(answers: Sequence[Answer], logic: Logic) -> list[list[Answer]]:
    """For each such line, everyone's last word. It is settled if the owner, who has no name, spoke last."""
    last_words = defaultdict[Pairs, dict[str, Answer]](dict)
    for answer in answers:
        if isinstance(answer.question, Tie) and answer.value not in (None, MIXED):
            last_words[answer.question.pairs.either_way][answer.respondent] = answer
    standing = {claim.rule for claim in logic.claims}

    def is_undone(answer: Answer) -> bool:
        tie, value = answer.question, answer.value
        rules = tie.rules(value) if isinstance(tie, Tie) and isinstance(value, Choice) else ()
        return any(rule not in standing and not logic.implies(rule) for rule in rules)

    in_turn = (sorted(own.values(), key=lambda answer: answer.number) for own in last_words.values())
    return [own for own in in_turn if own[-1].respondent and any(map(is_undone, own[:-1]))]
