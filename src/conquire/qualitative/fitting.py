"""Allen networks from logs of past projects."""

from collections.abc import Sequence

import numpy as np

from conquire.compiled import Array
from conquire.core.fit import Finding, Fit
from conquire.core.model import Model
from conquire.errors import InputError
from conquire.qualitative.calculi.allen import RELATIONS
from conquire.qualitative.logs import Log
from conquire.qualitative.model import QualitativeModel
from conquire.qualitative.problem import Constraint

SURPRISE_LIMIT = 0.15
"""A rule is well supported if the next case is estimated to show a new relation less often than this."""
REDUCING_SECONDS = 5


def fit_logs(logs: Sequence[Log], problem: Model | None) -> Fit[QualitativeModel]:
    """Each pair is presumed to allow just the relations that were seen. Pairs that never met stay free."""
    log = Log(
        {
            f"{case} ({k})" if k > 1 else case: spans
            for k, own in enumerate(logs, 1)
            for case, spans in own.cases.items()
        }
    )
    problem = problem or QualitativeModel("allen", log.tasks)
    if not isinstance(problem, QualitativeModel):
        raise InputError("a log goes with a network of intervals, and variables with assignments")
    known, calculus = problem.without_presumptions().with_status(None), problem.calculus
    for case in log.cases:
        for constraint in log.broken(case, known):
            raise InputError(f"case {case!r} breaks a known constraint: {known.sentence(constraint)}")
    counts = log.support(known)
    seen = calculus.pack(counts > 0)
    guessed = (seen != 0) & (seen != calculus.universal) & (known.confirmed == 0) & (known.labels == calculus.universal)
    model = known.with_labels(np.where(guessed, seen, known.labels), known.confirmed, guessed)
    findings = [_finding(model, constraint, counts) for constraint in model.reduced(REDUCING_SECONDS).constraints]
    findings.sort(key=lambda finding: finding.support != "well supported")
    if model.closure() is None:
        return Fit("collapsed", model, "no one project with all the tasks could keep to what was seen", findings)
    support = [{**model.named(c).to_json(), "seen": _by_name(counts[c[:2]])} for c in calculus.cells(model.labels)]
    reason = "a log shows what happened, never what is forbidden"
    return Fit("incomplete", model, reason, findings, figures={"support": support})


def _finding(model: QualitativeModel, constraint: Constraint, counts: Array) -> Finding:
    own = counts[model.position(constraint.x), model.position(constraint.y)]
    # Good-Turing: relations seen once tell how often an unseen one will turn up.
    sure = ((own == 1).sum() + 1) / (own.sum() + 1) < SURPRISE_LIMIT
    support = _by_name(own)
    cases = ", ".join(f"{name} in {count}" for name, count in support.items())
    text = f"{model.sentence(constraint)} Seen: {cases or 'never'}."
    return Finding(text, "well supported" if sure else "may be chance", True, {**constraint.to_json(), "seen": support})


def _by_name(counts: Array) -> dict[str, int]:
    return {name: int(count) for name, count in zip(RELATIONS, counts) if count}
