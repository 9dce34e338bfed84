"""Constraints, families and assignments as people read them."""

import re
from collections.abc import Sequence

import numpy as np

from conquire.compiled import Array
from conquire.core.names import listed
from conquire.core.verdicts import Grid
from conquire.finite.bias import Variant
from conquire.finite.language import families
from conquire.finite.language.catalogue import CATALOGUE, FUNCTIONS
from conquire.finite.language.families import Condition, Family
from conquire.finite.language.groupings import Bands, Blocks, Diagonals, Grouping, Names
from conquire.finite.language.linkings import WithResult
from conquire.finite.language.relation import NEVER, PLACEHOLDERS, Scoped
from conquire.finite.language.rules import Rule
from conquire.finite.variables import Vocabulary

_CHECK = re.compile(r"(\w+)\((?:(\w+)\(x\)|x)((?:, -?\d+)*)\)(?: (==|<=|>=) (.+))?")
"""A function of the catalogue, on a view of the values, with arguments and a bound."""


def constraint(vocabulary: Vocabulary, scoped: Scoped) -> str:
    relation, scope = scoped
    names = [vocabulary.names[variable] for variable in scope]
    if relation.text == NEVER:
        return "nothing is allowed, since the answers contradict each other"
    if relation.text == "all_different(x)":
        return f"{listed(names)} are all different"
    if named := vocabulary[scope[0]].values and re.fullmatch(r"a ([=!]=) (-?\d+)", relation.text):
        return f"{names[0]} is {'not ' * (named[1] == '!=')}{vocabulary[scope[0]].shown(int(named[2]))}"
    return relation.spelled(names)


def family(vocabulary: Vocabulary, of: Family, variant: Variant) -> str:
    """A claim, without its full stop, that the variant holds on every scope of the family."""
    relation, order = variant
    letters, arrays = PLACEHOLDERS[: relation.arity], of.arrays or ("",)
    one_array, names = len(set(arrays)) == 1, vocabulary.dimension_names(arrays[0]) if arrays[0] else ()
    if relation.is_disequality and one_array and (partitions := of.partitions) is not None:
        groupings: Sequence[Grouping] = partitions
        match partitions:
            case []:
                return f"the values of {arrays[0] or 'all variables'} are all different"
            case [Bands(0, height), Bands(1, width)] if len(names) == 2:
                groupings = [Blocks(height, width)]
        return f"the values in every {listed(own.noun(names) for own in groupings)} of {arrays[0]} are all different"
    if one_array:
        who = f"{listed(letters)} in {arrays[0]}" if arrays[0] else f"variables {listed(letters)}"
    else:
        who = listed(f"{letter} in {array or 'no array'}" for letter, array in zip(letters, arrays))
    symmetric = relation.arity == 1 or (relation.arity == 2 and relation.shape((0, 1)) == relation.shape((1, 0)))
    ordered = one_array and not symmetric and not any(isinstance(c, families.Step) for c in of.conditions)
    conditions = (_condition(condition, names, relation.arity) for condition in of.conditions)
    where = [f"all {who}", *conditions, *["in the order listed"] * ordered]
    return f"{relation.spelled([letters[place] for place in order])} for {', '.join(where)}"


def _condition(condition: Condition, names: Names, arity: int) -> str:
    match condition:
        case families.Together(partition):
            return "on a common diagonal" if partition == Diagonals() else f"in the same {partition.noun(names)}"
        case families.Apart(axis):
            return f"not in the same {names[axis]}"
        case families.At(axis, index):
            return f"in {names[axis]} {index}"
        case families.Step(axis, step):
            whose, way = "b" if arity == 2 else "each next one", "further on" if step > 0 else "back"
            return f"with {whose}'s {names[axis]} {abs(step)} {way}"
        case families.Touching(corners):
            return "touching, corners included" if corners else "side by side or one above the other"
        case families.OfType(name):
            return f"of type {name}"


def rule(vocabulary: Vocabulary, of: Rule) -> str:
    """A rule over a grouping as a sentence, without its full stop."""
    cells, match = vocabulary.arrays[of.array], _CHECK.fullmatch(of.check)
    place = f"In {of.grouping.text(vocabulary.dimension_names(of.array))} of {of.array or 'the variables'}"
    if not match or match[1] not in CATALOGUE or (match[2] and match[2] not in FUNCTIONS):
        return f"{place}: {of.check}"
    name, view, arguments, sign, bound = match.groups("")
    if name == "first" and bound == "value":
        return f"{place}: the cell {sign} that number"
    entry, given = CATALOGUE[name], arguments.split(", ")[1:]
    if entry.parameter in ("value", "two values"):
        given = [vocabulary[cells.flat[0]].shown(int(value)) for value in given]
    result = of.grouping.variable if isinstance(of.grouping, WithResult) else None
    amount = {"<=": "at most ", ">=": "at least "}.get(sign, "") + (result or bound)
    template = entry.function.__doc__ or name
    template += " {amount}" * (bool(sign) and "{amount}" not in template)
    claim = template.format(*given, "", "", amount=amount)
    if result:
        return f"The values of {of.array} {claim}"
    return f"{place}, the {FUNCTIONS[view].__doc__ if view else 'values'} {claim}"


def grids(vocabulary: Vocabulary, variables: Sequence[int], values: Sequence[int]) -> list[Grid]:
    """An assignment as the tables that its arrays are. Arrays with nothing assigned are left out."""
    shown = np.full(len(vocabulary), "", object)
    shown[list(variables)] = [vocabulary[variable].shown(value) for variable, value in zip(variables, values)]
    found: list[Grid] = []
    for name, grid in vocabulary.arrays.items():
        if not name:
            rows = [[vocabulary.names[variable], shown[variable]] for variable in grid if shown[variable]]
            found += [("", [["", "value"], *rows])] * bool(rows)
        elif shown[grid].any():
            found.append((f"{name} ({', '.join(vocabulary.dimension_names(name))})", _table(shown[grid])))
    return found


def drawing(found: Sequence[Grid]) -> list[str]:
    lines = []
    for title, rows in found:
        rows = [[cell or "·" * bool(k) for cell in row] for k, row in enumerate(rows)]
        widths = [max(map(len, column)) for column in zip(*rows)]
        lines += (
            [title] * bool(title) + ["  ".join(cell.rjust(w) for cell, w in zip(row, widths)) for row in rows] + [""]
        )
    return lines[:-1]


def _table(cells: Array) -> list[list[str]]:
    cells = cells[None] if cells.ndim == 1 else cells
    headings = [",".join(map(str, index)) for index in np.ndindex(cells.shape[1:])]
    return [["", *headings], *([str(k), *row.ravel()] for k, row in enumerate(cells))]
