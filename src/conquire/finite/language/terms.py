"""Integer expressions as trees. Evaluation, solving and every export start from these."""

from collections.abc import Callable, Iterable, Sequence
from functools import reduce
from typing import Any, TypeVar

import numpy as np

from conquire.errors import InputError

TRUTH_OPS = frozenset({"lt", "le", "eq", "ne", "and", "or", "not", "all_different"})
MAGNITUDE_LIMIT = 1 << 60
Bounds = tuple[int, int]
Result = TypeVar("Result")


class Term:
    """`op` applied to `args`; for "var" and "const", `value` is the scope position or the number.

    Python's operators build terms, with Python's meaning. Truth values count as 0 and 1.
    """

    __slots__ = ("args", "op", "value")

    def __init__(self, op: str, *args: "Term | int", value: int = 0) -> None:
        self.op, self.args, self.value = op, tuple(map(term, args)), value

    def __add__(self, other: "Term | int") -> "Term":
        return Term("sum", self, other)

    def __sub__(self, other: "Term | int") -> "Term":
        return Term("sub", self, other)

    def __rsub__(self, other: int) -> "Term":
        return Term("sub", other, self)

    def __mul__(self, other: "Term | int") -> "Term":
        return Term("mul", self, other)

    def __floordiv__(self, other: "Term | int") -> "Term":
        return Term("div", self, other)

    def __mod__(self, other: "Term | int") -> "Term":
        return Term("mod", self, other)

    def __abs__(self) -> "Term":
        return Term("abs", self)

    def __lt__(self, other: "Term | int") -> "Term":
        return Term("lt", self, other)

    def __le__(self, other: "Term | int") -> "Term":
        return Term("le", self, other)

    def __gt__(self, other: "Term | int") -> "Term":
        return Term("lt", other, self)

    def __ge__(self, other: "Term | int") -> "Term":
        return Term("le", other, self)

    def __eq__(self, other: Any) -> "Term":  # type: ignore[override]
        return Term("eq", self, other)

    def __ne__(self, other: Any) -> "Term":  # type: ignore[override]
        return Term("ne", self, other)

    def __and__(self, other: "Term") -> "Term":
        return all_of([self, other])

    def __or__(self, other: "Term") -> "Term":
        return any_of([self, other])

    def __invert__(self) -> "Term":
        return Term("not", truth(self))

    __radd__, __rmul__, __hash__ = __add__, __mul__, object.__hash__


def term(value: Term | int) -> Term:
    return value if isinstance(value, Term) else Term("const", value=int(value))


def placeholders(count: int) -> list[Term]:
    return [Term("var", value=position) for position in range(count)]


def truth(value: Term) -> Term:
    return value if value.op in TRUTH_OPS else value != 0


# Given NumPy arrays in place of terms, these compute at once. One definition of a global constraint
# thus serves both to test it on examples and to state it to a solver.


def all_of(parts: Iterable[Any]) -> Any:
    return _joined("and", list(parts), np.logical_and, term(0) == 0)


def any_of(parts: Iterable[Any]) -> Any:
    return _joined("or", list(parts), np.logical_or, term(0) != 0)


def total(parts: Iterable[Any]) -> Any:
    return _joined("sum", list(parts), lambda a, b: np.add(a, b, dtype=np.int64), term(0))


def least(parts: Iterable[Any]) -> Any:
    return _joined("min", list(parts), np.minimum, term(0))


def greatest(parts: Iterable[Any]) -> Any:
    return _joined("max", list(parts), np.maximum, term(0))


def all_different(parts: Sequence[Any]) -> Any:
    if _are_arrays(parts):
        return np.diff(np.sort(np.stack(parts, axis=-1))).all(axis=-1)
    return Term("all_different", *parts) if len(parts) > 1 else all_of([])


def choice(condition: Any, then: Any, otherwise: Any) -> Any:
    if _are_arrays([condition]):
        return np.where(condition, then, otherwise)
    return Term("if", truth(condition), then, otherwise)


def element(items: Sequence[Any], index: Any) -> Any:
    """The item at an index, which is held within the list."""
    index = greatest([least([index, len(items) - 1]), 0])
    return (
        np.take_along_axis(np.stack(items), index[None], 0)[0] if _are_arrays(items) else Term("element", index, *items)
    )


def fold(root: Term, combine: Callable[[Term, list[Result]], Result]) -> Result:
    """Combine bottom-up, visiting shared subterms once."""
    done: dict[int, Result] = {}
    stack = [root]
    while stack:
        node = stack[-1]
        if waiting := [arg for arg in node.args if id(arg) not in done]:
            stack += waiting
        elif id(stack.pop()) not in done:
            done[id(node)] = combine(node, [done[id(arg)] for arg in node.args])
    return done[id(root)]


def bounds_of(node: Term, args: Sequence[Bounds], domains: Sequence[Bounds]) -> Bounds:
    """Bounds on a node's value from those of its arguments."""
    lows, highs = [low for low, _ in args], [high for _, high in args]
    size = [max(-low, high) for low, high in args]
    match node.op:
        case "var":
            low, high = domains[node.value]
        case "const":
            low = high = node.value
        case "sum":
            low, high = sum(lows), sum(highs)
        case "sub":
            low, high = lows[0] - highs[1], highs[0] - lows[1]
        case "mul":
            products = [a * b for a in args[0] for b in args[1]]
            low, high = min(products), max(products)
        case "div":
            low, high = 0 if min(lows) >= 0 else -size[0], size[0]
        case "mod":
            low, high = min(0, lows[1]), max(0, highs[1])
        case "abs":
            low, high = 0, size[0]
        case "min" | "max":
            low, high = (min(lows), min(highs)) if node.op == "min" else (max(lows), max(highs))
        case "if" | "element":
            low, high = min(lows[1:]), max(highs[1:])
        case _:
            low, high = 0, 1
    if max(-low, high) > MAGNITUDE_LIMIT:
        raise InputError("its values can grow past 60 bits on these domains")
    return low, high


def _are_arrays(parts: Sequence[Any]) -> bool:
    return any(isinstance(part, np.ndarray) for part in parts)


def _joined(op: str, parts: list[Any], on_arrays: Callable[[Any, Any], Any], empty: Term) -> Any:
    if _are_arrays(parts):
        return reduce(on_arrays, parts, 0) if op == "sum" else reduce(on_arrays, parts)
    wholes = [truth(term(part)) if op in TRUTH_OPS else term(part) for part in parts]
    parts = [part for whole in wholes for part in (whole.args if whole.op == op and op in TRUTH_OPS else [whole])]
    return Term(op, *parts) if len(parts) > 1 else parts[0] if parts else empty
