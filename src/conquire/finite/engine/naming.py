"""Auxiliary variables for subterms that are too costly to spell out.

Solvers and modelling languages read terms as trees, and a term that shares its parts, such as a
circuit, is exponentially larger as a tree.
"""

from collections import Counter
from typing import NamedTuple

from conquire.compiled import Array
from conquire.finite.language import terms
from conquire.finite.language.terms import Bounds, Term

SIZE_LIMIT, DEPTH_LIMIT = 24, 24


class _Built(NamedTuple):
    term: Term
    span: Bounds
    size: int
    depth: int


class Namer:
    def __init__(self, bounds: Array) -> None:
        self.domains: list[Bounds] = [(low, high) for low, high in bounds.tolist()]
        """Of the problem's variables, and then of the auxiliary ones."""
        self.definitions: list[Term] = []
        """They fix each auxiliary variable, and rule nothing out."""

    def shortened(self, whole: Term) -> Term:
        uses = Counter[int]()

        def count(node: Term, _: list[None]) -> None:
            uses.update(map(id, node.args))
            if node.op == "element":  # XCSP3 repeats the index for each item.
                uses[id(node.args[0])] += 1

        def build(node: Term, args: list[_Built]) -> _Built:
            rebuilt = Term(node.op, *(arg.term for arg in args), value=node.value)
            span = terms.bounds_of(node, [arg.span for arg in args], self.domains)
            size, depth = 1 + sum(arg.size for arg in args), 1 + max((arg.depth for arg in args), default=0)
            if node is whole or (depth <= DEPTH_LIMIT and (size <= SIZE_LIMIT or uses[id(node)] == 1)):
                return _Built(rebuilt, span, size, depth)
            name = Term("var", value=len(self.domains))
            self.domains.append(span)
            self.definitions.append(name == rebuilt)
            return _Built(name == 1 if node.op in terms.TRUTH_OPS else name, span, 1, 1)

        terms.fold(whole, count)
        return terms.fold(whole, build).term
