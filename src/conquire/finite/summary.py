"""A set of constraints as a modeller would write it: without needless ones, in families and groups."""

import math
from collections.abc import Sequence
from contextlib import suppress
from itertools import combinations

import numpy as np

from conquire.compiled import Array
from conquire.finite import wording
from conquire.finite.bias import Bias, Variant, all_scopes
from conquire.finite.engine import portable, search
from conquire.finite.engine.constraints import Constraints
from conquire.finite.engine.scopes import Scopes
from conquire.finite.language.families import Families
from conquire.finite.language.relation import Scoped, relation
from conquire.finite.variables import Vocabulary

SCOPE_LIMIT = 1_000_000


def locally_needed(constraints: Constraints, scopes: Scopes, present: Array, deadline: float) -> Array:
    """Of the constraints in the mask `present`, those that the others within their scope do not imply."""
    needed, seen = present.copy(), np.zeros(len(present), bool)
    decided: dict[tuple[int, bytes], Array] = {}
    for c in np.flatnonzero(present & (constraints.arities <= 6)).tolist():
        if seen[c]:
            continue
        scope = scopes.around(constraints, c)
        seen[scope.ids[scope.own]], hold, patterns = True, present[scope.ids], scope.patterns
        if (key := (id(patterns), hold.tobytes())) not in decided:
            decided[key], own = hold, np.flatnonzero(scope.own & hold)[::-1]
            for place in own[np.argsort(patterns.broken[:, own].sum(axis=0), kind="stable")]:  # Weakest first
                hold[place] = False
                try:
                    hold[place] = not patterns.implied(hold, [], np.arange(len(hold)) == place, deadline).any()
                except TimeoutError:
                    hold[place] = True
        needed[scope.ids[scope.own]] = decided[key][scope.own]
    return needed


def without_implied(constraints: Constraints, present: Array, doubtful: Array, deadline: float) -> Array:
    """The mask `present`, less those of `doubtful` that the rest are quickly shown to imply."""
    present = present.copy()
    for c in doubtful[present[doubtful]]:
        present[c], implied = False, False
        with suppress(TimeoutError):
            implied = (
                search.find(constraints, np.flatnonzero(present), deadline, break_some=np.array([c]), quick=True)
                is None
            )
        present[c] = not implied
    return present


def in_words(vocabulary: Vocabulary, constraints: Sequence[Scoped]) -> list[tuple[str, Scoped]]:
    """Sentences for the plain constraints, each with one of those that it stands for."""
    plain = [constraint for constraint in constraints if not constraint[0].is_global]
    listed, lines = Bias(vocabulary.bounds, (), plain), list[tuple[str, Scoped]]()
    left = np.ones(listed.size, bool)
    for scopes, variants, ids in listed.blocks:
        arity = scopes.shape[1]
        if math.comb(len(vocabulary), arity) > SCOPE_LIMIT:
            continue
        every = all_scopes(len(vocabulary), arity)
        families, shape = Families(vocabulary, every), [len(vocabulary)] * arity
        rows = np.asarray(np.ravel_multi_index(every.T, shape)).searchsorted(
            np.asarray(np.ravel_multi_index(scopes.T, shape))
        )
        cells, sizes = families.cell_of[rows], np.bincount(families.cell_of)
        for column, variant in enumerate(variants):
            stated = ids[:, column] >= 0
            true = stated | (ids[:, _stronger(vocabulary, variants, variant)] >= 0).any(axis=1)
            whole = np.flatnonzero(
                ~families.cells[:, np.bincount(cells[true], minlength=len(sizes)) < sizes].any(axis=1)
            )
            costs = np.array([families.families[family].cost for family in whole])
            while len(whole):
                gains = families.cells[whole] @ np.bincount(cells[stated], minlength=len(sizes))
                best = (gains / (2 + costs)).argmax()
                if gains[best] < max(2, costs[best]):
                    break
                covered = stated & families.cells[whole[best], cells]
                lines.append(
                    (
                        wording.family(vocabulary, families.families[whole[best]], variant),
                        listed.constraints[ids[covered, column][0]],
                    )
                )
                left[ids[covered, column]], stated = False, stated & ~covered
    everything = [listed.constraints[c] for c in range(listed.size)]
    rest = [constraint for constraint, unsaid in zip(everything, left) if unsaid]
    if unsaid := {frozenset(scope) for own, scope in rest if own.is_disequality}:
        groups = portable.with_all_different(constraint for constraint in everything if constraint[0].is_disequality)
        groups = [group for group in groups if not unsaid.isdisjoint(map(frozenset, combinations(group[1], 2)))]
        rest = groups + [constraint for constraint in rest if not constraint[0].is_disequality]
    return lines + [
        (wording.constraint(vocabulary, c), (relation("a != b"), c[1][:2]) if c[0].is_global else c) for c in rest
    ]


def _stronger(vocabulary: Vocabulary, variants: Sequence[Variant], variant: Variant) -> list[int]:
    """The variants that imply this one on all values that any variable has."""
    low, high, arity = vocabulary.bounds.min(), vocabulary.bounds.max(), variant.relation.arity
    patterns = Scopes().around(Constraints.of(np.tile([low, high], (arity, 1)), variants), 0).patterns
    broken = patterns.broken[patterns.broken[:, variants.index(variant)]]
    return np.flatnonzero(broken.all(axis=0)).tolist() if patterns.complete else []
