"""Relations: users' expressions, parsed against an allow-list and never run as code."""

import ast
import hashlib
import operator
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache, reduce
from typing import Any
from weakref import WeakValueDictionary

from conquire.errors import InputError, located, unknown
from conquire.finite.language import terms
from conquire.finite.language.catalogue import FUNCTIONS, is_quadratic
from conquire.finite.language.terms import Term

PLACEHOLDERS = "abcdef"
NEVER = "x[0] != x[0]"
"""A relation that no value satisfies."""
LENGTH_LIMIT, DEPTH_LIMIT, POWER_LIMIT, TERM_LIMIT = 200_000, 100, 8, 1_000_000
_OPERATORS: dict[type, Callable[[Any, Any], Term]] = {
    ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod, ast.Eq: operator.eq, ast.NotEq: operator.ne, ast.Lt: operator.lt, ast.LtE: operator.le,
    ast.Gt: operator.gt, ast.GtE: operator.ge,
}  # fmt: skip


@dataclass(frozen=True, eq=False)
class Relation:
    """Over the placeholders `a` to `f`, or over `x`, the whole scope as a list. False where it divides by 0."""

    text: str
    arity: int
    term: Term
    is_global: bool

    def shape(self, order: Sequence[int]) -> str:
        """Equal for two relations, with their places in these orders, only if they mean the same."""
        return str(terms.fold(self.term, lambda node, args: _normal_form(node, args, order)))

    def spelled(self, names: Sequence[str]) -> str:
        """The expression with these names in its places."""
        tree = ast.parse(self.text, mode="eval")
        indexed = {id(node.value): node for node in ast.walk(tree) if isinstance(node, ast.Subscript)}
        for node in ast.walk(tree):
            if isinstance(node, ast.Name) and node.id in PLACEHOLDERS and len(node.id) == 1:
                node.id = names[PLACEHOLDERS.index(node.id)]
            elif isinstance(node, ast.Name) and node.id == "x":
                node.id = "x" if id(node) in indexed else f"[{', '.join(names)}]"
        text = ast.unparse(tree)
        return (text if len(text) < 2000 else f"{text[:200]}…") + (
            f", where x = [{', '.join(names)}]" if indexed else ""
        )

    @cached_property
    def is_disequality(self) -> bool:
        return self.arity == 2 and self.shape((0, 1)) == relation("a != b").shape((0, 1))


Scoped = tuple[Relation, tuple[int, ...]]
"""A constraint: a relation, and the positions of its variables."""
_IN_USE: WeakValueDictionary[tuple[str, int], Relation] = WeakValueDictionary()
"""Relations are compared by identity, so all spellings of one must give the same object."""


@lru_cache(maxsize=1 << 14)
def relation(text: str, arity: int | None = None) -> Relation:
    """`arity` is the length of the scope. By default, the last placeholder used tells it."""
    with located(f"relation {text[:80]!r}"):
        if len(text) > LENGTH_LIMIT:
            raise InputError(f"is longer than {LENGTH_LIMIT:,} characters")
        try:
            tree = ast.parse(text.strip(), mode="eval")
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            raise InputError("is not an expression such as a != b or abs(a - b) == 1") from None
        names = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
        used = max((k + 1 for k, name in enumerate(PLACEHOLDERS) if name in names), default=0)
        if arity is None and "x" not in names and used:
            return relation(text, used)
        value, defined = _Reader(terms.placeholders(max(used, arity or 1))).number(tree.body, 0)
        if not arity or (arity != used if "x" not in names else arity < used):
            raise InputError(
                f"is about {used} variables, not {arity}" if used and arity else "needs the placeholders a, b, ..."
            )
        parsed = Relation(ast.unparse(tree), arity, terms.all_of([*defined, value]), "x" in names)
        return _IN_USE.setdefault((parsed.text, arity), parsed)


class _Reader:
    """Each method gives a value, and the conditions under which it divides by no zero."""

    def __init__(self, scope: list[Term]) -> None:
        self.names: dict[str, Any] = {**dict(zip(PLACEHOLDERS, scope)), "x": scope}
        self.expansion = 0
        """About how many terms the calls so far stand for."""

    def number(self, node: ast.expr, depth: int) -> tuple[Term, list[Term]]:
        value, defined = self.read(node, depth)
        if isinstance(value, list):
            raise InputError(f"{ast.unparse(node)[:40]} is a list, where a number is needed")
        return terms.term(value), defined

    def read(self, node: ast.expr, depth: int) -> tuple[Any, list[Term]]:
        depth += 1
        if depth > DEPTH_LIMIT:
            raise InputError(f"is nested more than {DEPTH_LIMIT} deep")
        match node:
            case ast.Constant(value=int(constant)) if abs(constant) <= terms.MAGNITUDE_LIMIT:
                return int(constant), []
            case ast.UnaryOp(op=ast.USub(), operand=ast.Constant(value=int())):
                return -self.read(node.operand, depth)[0], []
            case ast.Name(id=name):
                if name not in self.names:
                    raise unknown("placeholder", name, PLACEHOLDERS)
                return self.names[name], []
            case ast.UnaryOp(op=ast.USub() | ast.UAdd() | ast.Not()):
                value, defined = self.number(node.operand, depth)
                return {ast.USub: 0 - value, ast.UAdd: value, ast.Not: ~value}[type(node.op)], defined
            case ast.BinOp(op=ast.Pow(), right=ast.Constant(value=int(power))) if 0 < power <= POWER_LIMIT:
                value, defined = self.number(node.left, depth)
                return reduce(operator.mul, [value] * power), defined
            case ast.BinOp() if type(node.op) in _OPERATORS:
                (left, first), (right, second) = self.number(node.left, depth), self.number(node.right, depth)
                if isinstance(node.op, ast.FloorDiv | ast.Mod) and not (right.op == "const" and right.value):
                    right, second = terms.choice(right, right, 1), [*second, right != 0]
                return _OPERATORS[type(node.op)](left, right), first + second
            case ast.Compare(ops=[ast.In() | ast.NotIn()], comparators=[ast.List() | ast.Tuple() | ast.Set() as items]):
                (value, first), (options, second) = self.number(node.left, depth), self.read(items, depth)
                found = terms.any_of(value == option for option in options)
                return found if isinstance(node.ops[0], ast.In) else ~found, first + second
            case ast.Compare() if all(type(op) in _OPERATORS for op in node.ops):
                sides = [self.number(side, depth) for side in (node.left, *node.comparators)]
                links = [
                    (_OPERATORS[type(op)](a, b), da + db) for op, (a, da), (b, db) in zip(node.ops, sides, sides[1:])
                ]
                return _chained(True, links)
            case ast.BoolOp():
                return _chained(isinstance(node.op, ast.And), [self.number(part, depth) for part in node.values])
            case ast.IfExp():
                (test, always), (then, if_so), (other, if_not) = (
                    self.number(n, depth) for n in (node.test, node.body, node.orelse)
                )
                return terms.choice(test, then, other), always + [~test | c for c in if_so] + [test | c for c in if_not]
            case ast.List() | ast.Tuple() | ast.Set():
                read = [self.number(item, depth) for item in node.elts]
                return [value for value, _ in read], [condition for _, defined in read for condition in defined]
            case ast.Subscript(value=ast.Name(id="x"), slice=ast.Constant(value=int(index))) if index < len(
                self.names["x"]
            ):
                return self.names["x"][index], []
            case ast.Call(func=ast.Name(id=name), args=[_, *_], keywords=[]):
                if name not in FUNCTIONS:
                    raise unknown("function", name, FUNCTIONS)
                arguments = [self.read(argument, depth) for argument in node.args]
                size = sum(len(value) for value, _ in arguments if isinstance(value, list))
                self.expansion += size * size // 2 if is_quadratic(name) else size
                if self.expansion > TERM_LIMIT:
                    raise InputError(f"stands for more than {TERM_LIMIT:,} terms; give {name} a shorter list")
                try:
                    return FUNCTIONS[name](*(value for value, _ in arguments)), [c for _, d in arguments for c in d]
                except (TypeError, ValueError, IndexError, AttributeError, ZeroDivisionError):
                    raise InputError(f"{name} cannot take these arguments") from None
        hint = "; divide with //" if isinstance(getattr(node, "op", None), ast.Div) else ""
        raise InputError(f"{ast.unparse(node)[:40]} is not allowed{hint}")


def _chained(both: bool, parts: list[tuple[Term, list[Term]]]) -> tuple[Term, list[Term]]:
    """Python's `and` (if `both`) or `or`, with its short circuit. Halving keeps a long chain cheap."""
    if len(parts) == 1:
        return parts[0]
    half = len(parts) // 2
    (left, always), (right, if_reached) = _chained(both, parts[:half]), _chained(both, parts[half:])
    defined = [*always, (~left if both else left) | terms.all_of(if_reached)] if if_reached else always
    if {left.op, right.op} <= terms.TRUTH_OPS:
        return left & right if both else left | right, defined
    return terms.choice(left, right, left) if both else terms.choice(left, left, right), defined


Linear = tuple[tuple[str, int], ...]
"""Coefficients by the text of what they multiply, which is empty for the constant."""


def _normal_form(node: Term, args: list[Linear], order: Sequence[int]) -> Linear:
    def combined(*scaled: tuple[Linear, int]) -> Linear:
        total: Counter[str] = Counter()
        for form, factor in scaled:
            total.update({atom: factor * coefficient for atom, coefficient in form})
        return tuple(sorted((atom, coefficient) for atom, coefficient in total.items() if coefficient))

    def unsigned(form: Linear) -> Linear:
        return max(form, combined((form, -1)))

    op: str = node.op
    parts: Any
    match op:
        case "var" | "const":
            return ((f"v{order[node.value]}", 1),) if op == "var" else combined(((("", 1),), node.value))
        case "sum" | "sub":
            return combined(*((form, -1 if op == "sub" and k else 1) for k, form in enumerate(args)))
        case "eq" | "ne":
            parts = unsigned(combined((args[0], 1), (args[1], -1)))
        case "lt" | "le":
            op, parts = "le", combined((args[0], 1), (args[1], -1), ((("", 1),), op == "lt"))
        case "abs":
            parts = unsigned(args[0])
        case _:
            parts = sorted(args) if op in ("mul", "min", "max", "and", "or", "all_different") else args
    # Spelled out, a term that shares its parts would be exponentially long.
    return ((hashlib.blake2b(f"{op}{parts}".encode(), digest_size=16).hexdigest(), 1),)
