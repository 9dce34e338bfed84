"""Rules that quantify over groups of cells, and so hold for arrays of any size."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from conquire.errors import InputError
from conquire.finite.language.groupings import Grouping, Setting
from conquire.finite.language.relation import Scoped, relation


class Rule(NamedTuple):
    """A relation on each group of an array's cells."""

    array: str
    grouping: Grouping
    check: str
    """The relation, in which the names of `symbols`, `n`, `index` and `value` stand for numbers."""

    @property
    def uses_data(self) -> bool:
        """Whether it needs an instance's input data."""
        return self.grouping.uses_data or "data_" in self.check

    def stated(self, setting: Setting) -> list[Scoped]:
        """A constraint for each group."""
        if self.array not in setting.vocabulary.arrays:
            raise InputError(f"has no array {self.array!r}, which the model's rules are about")
        try:
            groups = self.grouping.groups(setting.vocabulary.arrays[self.array], setting)
            values = self.grouping.values(setting)
        except InputError:
            raise
        except (LookupError, ValueError, TypeError, ArithmeticError):
            raise InputError(f"its {self.array!r} does not have the shape that the model's rules are about") from None
        numbers, stated = symbols(self.array, setting), []
        for k, group in enumerate(groups):
            own = {"n": len(group), "index": k, "value": values[k] if values else 0}
            stated.append((relation(_filled(self.check, numbers | own), len(group)), tuple(map(int, group))))
        return stated


def symbols(array: str, setting: Setting) -> dict[str, int]:
    """The numbers of an instance that a rule's bounds may depend on."""
    cells, bounds = setting.vocabulary.arrays[array], setting.vocabulary.bounds
    found = {"high": int(bounds[cells].max()), "low": int(bounds[cells].min())}
    found |= dict(zip(("rows", "columns"), cells.shape)) if cells.ndim == 2 else {}
    given = {key: value for key, value in setting.data.items() if type(value) is int and key.isidentifier()}
    return found | {f"data_{key}": value for key, value in given.items()}


def _filled(text: str, numbers: Mapping[str, int]) -> str:
    return re.sub(r"\b[a-z_]\w*\b(?!\()", lambda name: f"({numbers[name[0]]})" if name[0] in numbers else name[0], text)
