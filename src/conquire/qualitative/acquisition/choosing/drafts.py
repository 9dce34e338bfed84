"""A draft beside the rules that people have chosen."""

from collections.abc import Sequence

from conquire.compiled import Array
from conquire.core.result import DraftReview
from conquire.qualitative.acquisition.choosing.logic import Logic
from conquire.qualitative.rules import Rule


def review(draft: Sequence[Rule], logic: Logic, open_pairs: Array) -> DraftReview:
    """A rule that was changed counts as dropped, and the one in its place as new."""
    problem, chosen, drafted = logic.problem, set(logic.links), set(draft)

    def fate(rule: Rule) -> str:
        if rule in chosen:
            return "confirmed"
        if logic.implies(rule):
            return "redundant"
        return "unasked" if open_pairs[rule[:2]] else "dropped"

    by_fate: dict[str, list[Rule]] = {name: [] for name in DraftReview._fields}
    for rule in dict.fromkeys(draft):
        by_fate[fate(rule)].append(rule)
    by_fate["new"] = [claim.rule for claim in logic.direct if claim.rule not in drafted]
    gathered = (problem.repeats.gathered(rules) for rules in by_fate.values())
    return DraftReview(*([problem.rule_sentence(pairs, *rule[2:]) for pairs, rule in own] for own in gathered))
