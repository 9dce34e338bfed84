"""Empirical Model Learning (Lombardi et al. 2017): a classifier, embedded as one approximate constraint."""

import warnings
from collections.abc import Callable, Sequence
from itertools import combinations

import numpy as np

from conquire.compiled import Array
from conquire.core.fit import Finding, Fit
from conquire.core.options import Options
from conquire.errors import InputError
from conquire.finite.examples import UNLABELLED, Examples
from conquire.finite.language.relation import relation
from conquire.finite.model import FiniteModel

LEAVES, NEURONS, PRECISION, FEWEST = 64, 12, 200, 10


def fit_tree(problem: FiniteModel, instances: Sequence[Examples], options: Options) -> Fit[FiniteModel]:
    return _embed(problem, instances[0], options, "decision tree", _tree)


def fit_network(problem: FiniteModel, instances: Sequence[Examples], options: Options) -> Fit[FiniteModel]:
    return _embed(problem, instances[0], options, "ReLU network", _network)


def _embed(
    problem: FiniteModel, examples: Examples, options: Options, kind: str, train: Callable[[Array, Array, int], str]
) -> Fit[FiniteModel]:
    from sklearn.model_selection import train_test_split

    if min(len(examples.solutions), len(examples.non_solutions)) < FEWEST:
        raise InputError(f"a {kind} needs at least {FEWEST} solutions and {FEWEST} non-solutions")
    values, labels = (part[examples.labels != UNLABELLED] for part in (examples.values, examples.labels))
    seen, unseen, seen_labels, unseen_labels = train_test_split(
        values, labels, test_size=0.25, stratify=labels, random_state=options.seed
    )
    embedded = relation(train(seen, seen_labels, options.seed), values.shape[1])
    model = problem.with_constraints([*problem.scoped, (embedded, tuple(range(values.shape[1])))])
    # Measured on the constraint itself, so that rounding is counted too.
    accuracy = float((model.compiled.violations(unseen).any(axis=0) != unseen_labels).mean())
    remark = f"Approximate: a {kind}, right on {accuracy:.1%} of {len(unseen):,} held-out examples"
    model.remarks = [*problem.remarks, remark]
    return Fit(
        "incomplete",
        model,
        "the model is approximate",
        [Finding(remark, "approximate")],
        figures={"accuracy": accuracy},
    )


def _tree(values: Array, labels: Array, seed: int) -> str:
    from sklearn.tree import DecisionTreeClassifier

    count = values.shape[1]
    features = {f"x[{k}]": values[:, k] for k in range(count)} | {"sum(x)": values.sum(axis=1)}
    for i, j in combinations(range(count if count <= 15 else 0), 2):
        features |= {f"x[{i}] - x[{j}]": values[:, i] - values[:, j], f"x[{i}] + x[{j}]": values[:, i] + values[:, j]}
    classifier = DecisionTreeClassifier(max_leaf_nodes=LEAVES, max_depth=20, min_samples_leaf=2, random_state=seed)
    tree, names = classifier.fit(np.column_stack(list(features.values())), labels).tree_, list(features)

    def accepts(node: int) -> str:
        if tree.children_left[node] < 0:
            return str(bool(tree.value[node, 0].argmax()))
        test, left, right = (
            f"{names[tree.feature[node]]} <= {int(np.floor(tree.threshold[node]))}",
            tree.children_left[node],
            tree.children_right[node],
        )
        return f"({test} and {accepts(left)} or not {test} and {accepts(right)})"

    return accepts(0) if tree.node_count > 1 else f"(x[0] == x[0]) == {accepts(0)}"


def _network(values: Array, labels: Array, seed: int) -> str:
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.neural_network import MLPClassifier

    mean, spread = values.mean(axis=0), values.std(axis=0) + 1e-9
    network = MLPClassifier(
        (NEURONS,), solver="lbfgs" if len(values) <= 10_000 else "adam", alpha=0.1, max_iter=300, random_state=seed
    )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        network.fit((values - mean) / spread, labels)
    weights = network.coefs_[0] / spread[:, None] * (spread[:, None] > 1e-6)
    inner = PRECISION / max(abs(weights).max(), 1e-9)
    offsets = np.rint((network.intercepts_[0] - mean @ weights) * inner).astype(int)
    outer = PRECISION / max(abs(network.coefs_[1]).max(), 1e-9)
    neurons = []
    for column, offset, weight in zip(
        np.rint(weights * inner).astype(int).T, offsets, np.rint(network.coefs_[1][:, 0] * outer).astype(int)
    ):
        products = [f"{factor} * x[{k}]" for k, factor in enumerate(column) if factor or not k]
        neurons.append(f"{weight} * max(0, sum([{', '.join(products)}, {offset}]))")
    return f"sum([{', '.join(neurons)}]) > {round(-network.intercepts_[1][0] * inner * outer)}"
