"""What the formats with numbered entities share."""

from collections.abc import Sequence

import numpy as np

from conquire.errors import InputError, located
from conquire.qualitative.calculus import Calculus
from conquire.qualitative.model import QualitativeModel
from conquire.qualitative.problem import check_size


def network(calculus: Calculus, size: int, lines: Sequence[tuple[int, int, int, str]]) -> QualitativeModel:
    """The network of lines (line number, x, y, relations). Repeated pairs are intersected."""
    check_size(calculus, size)
    label_of: dict[str, int] = {}
    for number, x, y, relations in lines:
        if relations not in label_of:
            with located(f"line {number}"):
                label_of[relations] = calculus.label(relations.replace(",", " ").split())
        if not (0 <= x < size and 0 <= y < size):
            raise InputError(f"line {number}: entities are numbered 0 to {size - 1}, but it relates {x} and {y}")
        if x == y and not label_of[relations] >> calculus.identity & 1:
            raise InputError(f"line {number}: relates entity {x} to itself by something other than identity")
    stated = np.full((size, size), calculus.universal, calculus.dtype)
    rows, columns = (np.array([line[k] for line in lines], int) for k in (1, 2))
    np.bitwise_and.at(stated, (rows, columns), np.array([label_of[line[3]] for line in lines], calculus.dtype))
    labels = stated & calculus.converse_all(stated).T & calculus.free_labels(size)
    listed = np.zeros((size, size), bool)
    listed[rows, columns] = listed[columns, rows] = rows != columns
    return QualitativeModel(calculus, map(str, range(size))).with_labels(labels, np.where(listed, labels, 0))


def names_in(texts: set[str]) -> set[str]:
    return {name for text in texts for name in text.replace(",", " ").split()}
