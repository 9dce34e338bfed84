"""A statistical learner for examples with wrong labels, after ClassAcq (Prestwich et al. 2021)."""

from collections.abc import Sequence

import numpy as np

from conquire.core.fit import Finding, Fit
from conquire.core.options import Options
from conquire.finite.bias import Bias
from conquire.finite.examples import NON_SOLUTION, SOLUTION, Examples
from conquire.finite.fitting.conacq import with_candidates
from conquire.finite.model import FiniteModel
from conquire.finite.variables import random_values

SAMPLE, USUAL_ERROR_RATE, MARGIN = 10_000, 0.05, 3.0


def fit(problem: FiniteModel, instances: Sequence[Examples], options: Options) -> Fit[FiniteModel]:
    """Each candidate is judged alone, as in naive Bayes.

    A constraint is broken only by mislabelled solutions, and by those about as often as by non-solutions.
    Any other candidate is broken about as often as shuffled values would break it.
    """
    (examples,), rng = instances, np.random.default_rng(options.seed)
    bias = Bias(problem.variables.bounds, problem.language, problem.bias)
    known, constraints = bias.ids_of(problem.scoped), bias.constraints
    positive, negative = (rng.permutation(rows)[:SAMPLE] for rows in (examples.solutions, examples.non_solutions))
    count, error_rate = len(positive), options.error_rate or USUAL_ERROR_RATE
    uniform = random_values(problem.variables.bounds, rng, 2000)
    chance = (constraints.violation_counts(uniform) + 1) / 2002
    in_negatives = (constraints.violation_counts(negative) + chance) / (len(negative) + 1)
    mislabelled = error_rate * max(len(negative), count) / count
    if_true = (mislabelled * np.maximum(in_negatives, chance / 10)).clip(1e-9, chance / 2)
    broken = constraints.violation_counts(positive)
    evidence = broken * np.log(if_true / chance) + (count - broken) * np.log((1 - if_true) / (1 - chance))
    # Rare is not enough: the breaches must be no more than wrong labels can account for.
    chosen = (evidence > np.log(bias.size + 1) + MARGIN) & (
        broken <= 2 * count * if_true + 4 * np.sqrt(count * if_true) + 3
    )
    chosen[known] = True
    model = with_candidates(problem, bias, chosen)
    accepted = np.concatenate(
        [
            ~model.compiled.violations(rows).any(axis=0)
            for rows in np.array_split(examples.values, len(examples.values) // 4096 + 1)
        ]
    )
    wrong = np.flatnonzero(np.where(accepted, examples.labels == NON_SOLUTION, examples.labels == SOLUTION))
    findings = [Finding(text, "well supported") for text in model.describe()]
    reason = "the constraints are statistical findings, not proofs"
    return Fit("incomplete", model, reason, findings, [examples.place(row) for row in wrong.tolist()])
