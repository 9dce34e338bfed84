"""The outcome of fitting a model to examples."""

from dataclasses import dataclass, field
from typing import Generic, Literal, NamedTuple

from conquire.core.display import Displayable
from conquire.core.model import Status
from conquire.core.questions import Json
from conquire.core.result import Learned


class Finding(NamedTuple):
    text: str
    support: Literal["certain", "well supported", "not contradicted", "may be chance", "approximate"]
    in_model: bool = True
    details: Json = {}


@dataclass(frozen=True)
class Fit(Displayable, Generic[Learned]):
    """A model of some examples, and how well each of its rules is supported."""

    status: Status
    """`converged` only when it is proved that every model that fits the examples has the same solutions."""
    model: Learned
    reason: str | None = None
    findings: list[Finding] = field(default_factory=list)
    """Best supported first."""
    suspects: list[str] = field(default_factory=list)
    """Examples that clash, are probably mislabelled, or that the model does not explain."""
    figures: Json = field(default_factory=dict)

    def to_json(self) -> Json:
        findings = [{"text": f.text, "support": f.support, "in_model": f.in_model, **f.details} for f in self.findings]
        return {
            "status": self.status,
            "reason": self.reason,
            "findings": findings,
            "suspects": self.suspects,
            **self.figures,
        }
