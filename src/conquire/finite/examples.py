"""Complete assignments, labelled as solutions or not."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from conquire.compiled import Array
from conquire.core.model import ExampleSet
from conquire.errors import InputError
from conquire.finite.variables import VALUE_LIMIT, Variable, Vocabulary, array

SOLUTION, NON_SOLUTION, UNLABELLED = 1, 0, -1


@dataclass(frozen=True)
class Examples:
    """Complete assignments, each labelled as a solution, a non-solution or neither. See `of`."""

    variables: Vocabulary
    values: Array
    """A row an example."""
    labels: Array
    data: Mapping[str, Any] = field(default_factory=dict)
    """What the instance is given besides its variables, such as a graph."""
    places: Sequence[str] = ()
    """Where each example stands in its file."""
    stated_bounds: bool = False
    """If not, the bounds are only the extremes of these examples."""
    not_modelled: Sequence[str] = ()

    @classmethod
    def of(cls, solutions: Any, non_solutions: Any = (), name: str = "x") -> Self:
        """From arrays whose first axis counts the examples, or from data frames with a column a variable."""
        columns = list(getattr(solutions, "columns", ()))
        try:
            parts = [np.asarray(p[columns] if columns and len(p) else p, float) for p in (solutions, non_solutions)]
            values = np.concatenate([part for part in parts if len(part)])
        except (ValueError, TypeError, KeyError, OverflowError):
            raise InputError("examples must be numbers, at least one example, and all of one shape") from None
        if (
            values.ndim < 2
            or not values.size
            or not ((values == np.round(values)) & (abs(values) <= VALUE_LIMIT)).all()
        ):
            raise InputError(f"each example must be an array of whole numbers within ±{VALUE_LIMIT:,}")
        low, high = int(values.min()), int(values.max())
        named = [Variable(column, low, high) for column in columns if isinstance(column, str)]
        variables = named if named and len(named) == len(columns) else array(name, values.shape[1:], low, high)
        labels = np.repeat([SOLUTION, NON_SOLUTION], [len(part) for part in parts])
        return cls(Vocabulary(variables), values.reshape(len(values), -1).astype(np.int64), labels)

    @property
    def solutions(self) -> Array:
        return self.values[self.labels == SOLUTION]

    @property
    def non_solutions(self) -> Array:
        return self.values[self.labels == NON_SOLUTION]

    def to_judge(self) -> Self:
        unlabelled = self.labels == UNLABELLED
        return self.only(unlabelled) if self.stated_bounds or unlabelled.any() else self

    def titles(self) -> list[str]:
        return [self.place(row) for row in range(len(self.values))]

    def from_file(self, name: str) -> Self:
        return replace(self, places=[f"{name}: {place}" for place in self.places])

    def gainsaid(self, judged: Sequence[tuple[Array, int]]) -> Array:
        """The mask of the examples that these assignments, each with a label, give another label."""
        mask = np.zeros(len(self.values), bool)
        for values, label in judged:
            rows = self._rows.get(values.tobytes(), [])
            mask[rows] = self.labels[rows] != label
        return mask

    def less(self, judged: Sequence[tuple[Array, int]]) -> Self:
        """Without those."""
        wrong = self.gainsaid(judged)
        return self.only(~wrong) if wrong.any() else self

    @cached_property
    def _rows(self) -> dict[bytes, list[int]]:
        rows: dict[bytes, list[int]] = {}
        for row, values in enumerate(self.values):
            rows.setdefault(values.tobytes(), []).append(row)
        return rows

    def place(self, row: int) -> str:
        return self.places[row] if self.places else f"example {row + 1}"

    def listed(self, rows: Iterable[int]) -> str:
        return ", ".join(f"{self.place(row)} ({'a' if self.labels[row] else 'no'} solution)" for row in rows)

    def only(self, rows: Array) -> Self:
        places = [self.place(row) for row in np.arange(len(self.values))[rows].tolist()]
        return replace(self, values=self.values[rows], labels=self.labels[rows], places=places)

    def fit_in_order(self, variables: Vocabulary) -> bool:
        """Whether these are one unnamed array with a cell for each of those variables."""
        return len(self.variables) == len(variables) and list(self.variables.arrays) == ["x"]

    def over(self, variables: Vocabulary, within_bounds: bool = True) -> Self:
        """The same examples for a problem's variables: by name, or in order if they are one array of that size."""
        if set(self.variables.names) == set(variables.names):
            order = [self.variables.position(name) for name in variables.names]
        elif self.fit_in_order(variables):
            order = list(range(len(variables)))
        else:
            odd = next(
                name
                for name in (*variables.names, *self.variables.names)
                if name not in variables.positions or name not in self.variables.positions
            )
            raise InputError(f"the examples and the problem must have the same variables, but only one has {odd!r}")
        values = self.values[:, order]
        for k, (theirs, ours) in enumerate(zip(variables, (self.variables[position] for position in order))):
            if ours.values and ours.values != theirs.values:
                codes = {
                    theirs.shown(value).lower(): value for value in range(theirs.lb, theirs.lb + len(theirs.values))
                }
                used = np.unique(values[:, k]).tolist()
                if odd_values := [ours.shown(value) for value in used if ours.shown(value).lower() not in codes]:
                    raise InputError(f"{odd_values[0]!r} is not a value of {theirs.name}")
                values[:, k] = np.array([codes[ours.shown(value).lower()] for value in used])[
                    np.searchsorted(used, values[:, k])
                ]
        outside = (values < variables.bounds[:, 0]) | (values > variables.bounds[:, 1])
        moved = replace(self, variables=variables, values=values, stated_bounds=True)
        if not within_bounds or not outside.any():
            return moved
        for row, k in np.argwhere(outside & (self.labels == SOLUTION)[:, None]).tolist():
            raise InputError(f"{self.place(row)}: {variables.names[k]} = {values[row, k]} lies outside its domain")
        return moved.only(outside.sum(axis=1) == 0)  # Such non-solutions say nothing about the constraints.


def as_example_set(examples: ExampleSet | ArrayLike) -> ExampleSet:
    """An array or a data frame is taken for solutions."""
    return examples if isinstance(examples, ExampleSet) else Examples.of(examples)


def as_assignments(examples: ExampleSet) -> Examples:
    """The examples, which must be assignments."""
    if not isinstance(examples, Examples):
        raise InputError("variables go with assignments, not with a log (case, task, start, end)")
    return examples
