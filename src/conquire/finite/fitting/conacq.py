"""Conacq.1: everything in the language that the examples do not contradict, and how much of it is certain."""

import time
from collections.abc import Sequence

import numpy as np

from conquire.compiled import Array
from conquire.core.fit import Finding, Fit
from conquire.core.names import counted
from conquire.core.options import Options
from conquire.finite import summary
from conquire.finite.acquisition.examples import absorb_examples
from conquire.finite.acquisition.version_space import LEARNED, REJECTED, VersionSpace
from conquire.finite.bias import Bias
from conquire.finite.engine import search
from conquire.finite.engine.scopes import Scopes
from conquire.finite.examples import Examples
from conquire.finite.model import FiniteModel


def fit(problem: FiniteModel, instances: Sequence[Examples], options: Options) -> Fit[FiniteModel]:
    (examples,) = instances
    bias = Bias(problem.variables.bounds, problem.language, problem.bias)
    space = VersionSpace(bias, bias.ids_of(problem.scoped))
    if clash := absorb_examples(space, examples):
        return Fit(
            "collapsed",
            problem,
            f"no network of the language fits {examples.listed(clash)}",
            suspects=[examples.place(row) for row in clash],
        )
    deadline = time.monotonic() + min(options.time_limit, 2 * options.cutoff)
    for clause in list(space.clauses()):
        if len(clause) <= 20 and time.monotonic() < deadline:
            space.settle(clause[bias.constraints.arities[clause].argmax()], deadline)
    reason = _why_not_converged(space, deadline)
    model = with_candidates(problem, bias, space.status != REJECTED)
    if (
        not len(examples.solutions)
        and not reason
        and model.check(options.time_limit, explain=False).satisfiable is False
    ):
        return Fit("collapsed", model, "the examples leave no solution")
    learned = {bias.constraints[c] for c in np.flatnonzero(space.status == LEARNED).tolist()}
    certain = model.with_constraints(c for c in model.scoped if not reason or c in learned)
    findings = [Finding(text, "certain") for text in certain.describe()]
    findings += [
        Finding(text, "not contradicted") for text in model.describe() if Finding(text, "certain") not in findings
    ]
    figures = {"certain": len(certain.scoped), "not_contradicted": len(model.scoped) - len(certain.scoped)}
    return Fit("incomplete" if reason else "converged", model, reason, findings, figures=figures)


def with_candidates(problem: FiniteModel, bias: Bias, chosen: Array) -> FiniteModel:
    """The problem with these candidates added, less those that others on their scope imply."""
    needed = summary.locally_needed(bias.constraints, Scopes(), chosen, time.monotonic() + 5)
    needed[bias.ids_of(problem.scoped)] = False
    return problem.with_constraints([*problem.scoped, *(bias.constraints[c] for c in np.flatnonzero(needed).tolist())])


def _why_not_converged(space: VersionSpace, deadline: float) -> str | None:
    """Converged means that no assignment could be a solution and yet break a candidate that is left."""
    left = np.flatnonzero(space.open)
    if not len(left):
        return None
    try:
        witness = search.find(
            space.bias.constraints, space.learned, deadline, break_some=left, clauses=list(space.clauses())
        )
    except TimeoutError:
        return f"{counted(len(left), 'candidate')} not settled, and the test for convergence ran out of time"
    return None if witness is None else "models with different solutions fit these examples"
