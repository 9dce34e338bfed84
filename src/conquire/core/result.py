"""The outcome of an acquisition."""

from dataclasses import dataclass, field
from typing import Generic, NamedTuple, TypeVar

from conquire.core.display import Displayable
from conquire.core.model import Model, Status
from conquire.core.questions import Answer, Json

Learned = TypeVar("Learned", bound=Model, covariant=True)


class DraftReview(NamedTuple):
    """The rules of a draft by what has become of them, and those that it lacked. Each is a sentence."""

    confirmed: list[str]
    redundant: list[str]
    """They hold, but follow from other rules."""
    dropped: list[str]
    unasked: list[str]
    new: list[str]

    def __str__(self) -> str:
        counts = {"confirmed": self.confirmed, "redundant": self.redundant, "dropped": self.dropped}
        parts = [f"{len(own):,} {word}" for word, own in (counts | {"not yet asked": self.unasked}).items() if own]
        return f"Rules of the draft: {', '.join(parts) or 'none that applies'}. It lacked {len(self.new) or 'none'}."


@dataclass(frozen=True)
class Result(Displayable, Generic[Learned]):
    """A model, and what can be claimed of it."""

    status: Status
    """`converged`: no model that fits the answers has other solutions. `collapsed`: none has any."""
    model: Learned
    """Of the problem's type. If incomplete, it still has every solution of the oracle's concept."""
    reason: str | None = None
    """Why it has not converged."""
    claim: str | None = None
    """If it has, what that covers."""
    questions: int = 0
    """A checklist counts once. The trials that end the interview do not count."""
    trials: int = 0
    lines: int = 0
    """Likewise, but each line of a checklist counts."""
    longest_wait: float = 0.0
    """Seconds between an answer and the next question."""
    figures: dict[str, float] = field(default_factory=dict)
    clash: list[Answer] = field(default_factory=list)
    unknown: list[Answer] = field(default_factory=list)
    confidence: float | None = None
    """With an error rate: the chance that every answer that the model rests on is right."""
    confidences: list[Json] = field(default_factory=list)
    draft: DraftReview | None = None
    """At level `open`, if a draft was given."""

    def to_json(self) -> Json:
        optional = {
            "reason": self.reason,
            "claim": self.claim,
            "confidence": self.confidence,
            "confidences": self.confidences,
            "draft": self.draft and self.draft._asdict(),
            "clash": [answer.to_json() for answer in self.clash],
            "unknown": [answer.to_json() for answer in self.unknown],
        }
        counts = {"questions": self.questions, "trials": self.trials, "lines": self.lines}
        wait = {"longest_wait": round(self.longest_wait, 6)}
        return {"status": self.status, **counts, **wait, **self.figures, **{k: v for k, v in optional.items() if v}}
