"""The votes on each question, and how far to trust their verdict."""

import math
from collections import Counter
from collections.abc import Iterator

from conquire.core.questions import Answer, Question, Value

USUAL_ERROR_RATE, RECORD_WEIGHT = 0.05, 10
"""A respondent starts as if with this record over this many answers."""


class Ledger:
    """With an error rate, repeats are independent votes. Without one, a respondent's last word stands."""

    def __init__(self, error_rate: float) -> None:
        self.error_rate = error_rate
        self.votes: dict[Question, list[Answer]] = {}
        self.verdicts: dict[Question, Value] = {}
        self.ranks: dict[Question, int] = {}
        """With an error rate: how many questions had been answered before each."""
        self._checked: Counter[str] = Counter()
        self._outvoted: Counter[str] = Counter()
        self._judged: dict[Question, list[tuple[str, bool]]] = {}

    def add(self, answer: Answer) -> bool:
        """Whether it overturns an earlier verdict."""
        question = answer.question
        votes = self.votes.setdefault(question, [])
        votes.append(answer)
        if len(votes) == 1:
            self.verdicts[question] = answer.value
            if self.error_rate:
                self.ranks[question] = len(self.ranks)
            return False
        if not all(isinstance(vote.value, bool | None) for vote in votes):  # Of choices, the last one stands.
            before = self.verdicts.pop(question)
            self.verdicts[question] = answer.value
            return answer.value != before
        before, lead = self.verdicts[question], self.lead(question)
        # In a tie, which will be asked again, the latest word leads unless any word may be wrong.
        tied = before if self.error_rate else next((vote.value for vote in self._counting(question)[::-1]), None)
        self.verdicts[question] = verdict = lead > 0 if abs(lead) > 1e-9 else tied
        self._update_records(question, verdict if abs(lead) > 1 else None)
        return verdict != before

    def lead(self, question: Question) -> float:
        """The log-odds of yes, from the votes alone."""
        return sum(self.weight(vote.respondent) * (1 if vote.value else -1) for vote in self._counting(question))

    def risk(self, question: Question) -> float:
        """The chance that the verdict is wrong. A learner's prediction may spare a repeat, but no more."""
        chance = min(0.9, max(0.1, self.votes[question][0].question.chance))
        odds = (self.lead(question) + math.log(chance / (1 - chance))) * (1 if self.verdicts[question] else -1)
        return 1 / (1 + math.exp(min(50, odds)))

    def weight(self, respondent: str) -> float:
        usual = self.error_rate or USUAL_ERROR_RATE
        rate = (self._outvoted[respondent] + usual * RECORD_WEIGHT) / (self._checked[respondent] + RECORD_WEIGHT)
        rate = min(0.45, max(rate, usual)) if respondent else usual
        return math.log((1 - rate) / rate)

    def disputes(self) -> Iterator[list[Answer]]:
        """The votes on each question that respondents answered differently."""
        for question in self._judged:
            votes = self._counting(question)
            if len({vote.value for vote in votes}) > 1 and len({vote.respondent for vote in votes}) > 1:
                yield votes

    def _counting(self, question: Question) -> list[Answer]:
        votes = self.votes[question]
        if not self.error_rate:
            last = {vote.respondent: vote for vote in votes}
            votes = [vote for vote in votes if vote is last[vote.respondent]]
        return [vote for vote in votes if vote.value is not None]

    def _update_records(self, question: Question, verdict: Value) -> None:
        for respondent, wrong in self._judged.get(question, ()):
            self._checked[respondent] -= 1
            self._outvoted[respondent] -= wrong
        judged = (
            [] if verdict is None else [(vote.respondent, vote.value != verdict) for vote in self._counting(question)]
        )
        self._judged[question] = judged
        for respondent, wrong in judged:
            self._checked[respondent] += 1
            self._outvoted[respondent] += wrong
