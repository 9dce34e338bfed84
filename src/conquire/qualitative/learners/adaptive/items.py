"""Items that test guesses: which relations they name, how likely they pass, and what they would prune."""

from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np

from conquire.compiled import Array
from conquire.qualitative import wording
from conquire.qualitative.calculus import Calculus, Cell, Label
from conquire.qualitative.learners.adaptive.beliefs import Beliefs

Line = tuple[str, tuple[Cell, ...]]
"""The kind and the cells of a question."""
KINDS = ("all", "any")


@dataclass(frozen=True, eq=False)
class Phrasebook:
    """For each kind of question, the labels that its items may have, the most familiar first."""

    universal: Label
    labels: dict[str, list[Label]]


@cache
def all_phrases(calculus: Calculus) -> Phrasebook:
    """The labels that have a phrase of their own."""
    return Phrasebook(calculus.universal, {kind: list(wording.phrases(calculus)) for kind in KINDS})


@cache
def simple_phrases(dialects: wording.Dialects) -> Phrasebook:
    """The labels whose questions are fit for a person."""
    calculus = dialects[0]
    labels = [label for label in wording.phrases(calculus) if label]
    simple = {kind: [label for label in labels if wording.is_simple(kind, label, dialects)] for kind in KINDS}
    return Phrasebook(calculus.universal, simple)


def testing(calculus: Calculus, kind: str, guesses: Array, open_labels: Array, book: Phrasebook | None) -> Array:
    """For each guess, the open relations that it allows (`all`) or denies (`any`); 0 if there are none.

    With a phrasebook, the nearest label that it has.
    """
    expected = guesses if kind == "all" else ~guesses & calculus.universal
    needed = expected & open_labels
    if book is None:
        return needed
    pairs = zip(needed.ravel().tolist(), expected.ravel().tolist())
    return np.array([_worded(book, kind, *pair) for pair in pairs], calculus.dtype).reshape(needed.shape)


def pruning(beliefs: Beliefs, denied: Array, rows: Array | slice = slice(None)) -> Array:
    """The logarithm of roughly what closure would remove if the relations in `denied` were."""
    calculus, shape = beliefs.calculus, (-1,) + (1,) * (denied.ndim - 1)
    gone, left = calculus.unpack(denied), calculus.unpack(beliefs.closed[rows].reshape(shape) & ~denied)
    assume, deny = (gain[rows].reshape(*shape, calculus.size) for gain in (beliefs.assume_gain, beliefs.deny_gain))
    # What is left prunes about as much as its weakest relation, if it is narrow.
    narrow = np.where(np.isin(left.sum(axis=-1), (1, 2)), np.where(left, assume, np.inf).min(axis=-1), 0)
    return np.log1p(np.maximum((gone * deny).sum(axis=-1), narrow))


def entropy(chance: Array | float) -> Array:
    chance = np.clip(chance, 1e-9, 1 - 1e-9)
    return -chance * np.log2(chance) - (1 - chance) * np.log2(1 - chance)


@lru_cache(maxsize=1 << 16)
def _worded(book: Phrasebook, kind: str, needed: Label, expected: Label) -> Label:
    """A label of the book that covers most of `needed` and stays within `expected`."""
    known = book.labels[kind]
    if not needed or (kind == "any" and expected in known):  # The model then says what the oracle means.
        return needed and expected
    if expected == book.universal and needed.bit_count() > 2:
        return expected
    if needed in known:
        return needed
    return max((label for label in known if not label & ~expected), key=lambda label: (label & needed).bit_count())
