"""A finite-domain model as CPMpy source, MiniZinc or XCSP3. Users' names appear only as quoted text."""

import json
from collections.abc import Callable, Mapping
from itertools import combinations
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from conquire.core.cpsat import EXPORTED_MODEL_CLASS, MINIZINC_ADVICE
from conquire.finite.engine import portable
from conquire.finite.language import terms
from conquire.finite.language.terms import Term
from conquire.finite.model import FiniteModel

# A template takes the arguments one by one, as {0}, or all together, as {all}.
CPMPY = {
    "sum": "cp.sum([{all}])", "sub": "({0} - {1})", "mul": "({0} * {1})", "div": "({0} // {1})", "mod": "({0} % {1})",
    "abs": "abs({0})", "min": "cp.min([{all}])", "max": "cp.max([{all}])", "lt": "({0} < {1})", "le": "({0} <= {1})",
    "eq": "({0} == {1})", "ne": "({0} != {1})", "and": "cp.all([{all}])", "or": "cp.any([{all}])", "not": "(~{0})",
    "if": "cp.Element([{2}, {1}], cp.max([{0}, 0]))", "element": "cp.Element([{rest}], {0})",
    "all_different": "cp.AllDifferent([{all}])", "false": "cp.BoolVal(False)",
}  # fmt: skip
MINIZINC = {
    "sum": "sum([{all}])", "sub": "({0} - {1})", "mul": "({0} * {1})", "div": "({0} div {1})", "mod": "({0} mod {1})",
    "abs": "abs({0})", "min": "min([{all}])", "max": "max([{all}])", "lt": "({0} < {1})", "le": "({0} <= {1})",
    "eq": "({0} = {1})", "ne": "({0} != {1})", "and": "forall([{all}])", "or": "exists([{all}])", "not": "(not {0})",
    "if": "(if {0} then {1} else {2} endif)", "element": "[{rest}][{0} + 1]", "all_different": "alldifferent([{all}])",
    "false": "false",
}  # fmt: skip
XCSP3 = {op: f"{op}({{all}})" for op in "sub mul div mod abs min max lt le eq ne and or not if".split()} | {
    "sum": "add({all})"
}


def cpmpy(model: FiniteModel) -> str:
    variables = "".join(f"    cp.intvar({v.lb}, {v.ub}, name={v.name!r}),\n" for v in model.variables)
    count, (domains, wholes) = len(model.variables), portable.stated(model.scoped, model.variables.bounds)
    texts = _texts(wholes, CPMPY, lambda k: f"x[{k}]" if k < count else f"aux[{k - count}]")
    constraints = "".join(f"    {text},\n" for text in texts)
    auxiliary = f"aux = [cp.intvar(low, high) for low, high in {domains[count:]}]\n" * (len(domains) > count)
    return f'''"""Written by conquire."""

import cpmpy as cp


{EXPORTED_MODEL_CLASS}

x = [
{variables}]
{auxiliary}model = Model([
{constraints}])

if __name__ == "__main__":
    if model.solve():
        for variable in x:  # One that is in no constraint has no value.
            print(variable.name, "=", variable.lb if variable.value() is None else variable.value())
    else:
        print("unsatisfiable")
'''


def minizinc(model: FiniteModel) -> str:
    count, (lows, highs) = len(model.variables), model.variables.bounds.T.tolist()
    domains, wholes = portable.stated(model.scoped, model.variables.bounds)
    texts = _texts(wholes, MINIZINC, lambda k: f"x[{k + 1}]" if k < count else f"aux{k - count}")
    constraints = "".join(f"constraint {text};\n" for text in texts)
    auxiliary = "".join(f"var {low}..{high}: aux{k};\n" for k, (low, high) in enumerate(domains[count:]))
    return f"""% Written by conquire.
{MINIZINC_ADVICE}
include "alldifferent.mzn";

array[1..{count}] of string: name = {json.dumps(model.variables.names, ensure_ascii=False)};
array[1..{count}] of int: low = {lows};
array[1..{count}] of int: high = {highs};
array[1..{count}] of var {min(lows)}..{max(highs)}: x;
{auxiliary}
constraint forall(k in 1..{count})(x[k] in low[k]..high[k]);
{constraints}
solve :: int_search(x, dom_w_deg, indomain_min) satisfy;
output [name[k] ++ " = " ++ show(x[k]) ++ "\\n" | k in 1..{count}];
"""


def xcsp3(model: FiniteModel) -> str:
    root = Element("instance", format="XCSP3", type="CSP")
    variables, constraints = SubElement(root, "variables"), SubElement(root, "constraints")
    for k, variable in enumerate(model.variables):
        SubElement(variables, "var", id=f"x{k}", note=variable.name).text = f"{variable.lb}..{variable.ub}"
    domains, wholes = portable.stated(model.scoped, model.variables.bounds)
    for k in range(len(model.variables), len(domains)):
        SubElement(variables, "var", id=f"x{k}").text = "{}..{}".format(*domains[k])
    for whole in wholes:
        if whole.op == "all_different" and all(arg.op == "var" for arg in whole.args):
            SubElement(constraints, "allDifferent").text = " ".join(f"x{arg.value}" for arg in whole.args)
        elif whole.op != "const":
            SubElement(constraints, "intension").text = _text(terms.fold(whole, _in_basic_terms), XCSP3, "x{}".format)
        elif not whole.value:
            SubElement(constraints, "intension").text = f"gt(x0,{model.variables[0].ub})"
    indent(root)
    return tostring(root, encoding="unicode")


def _texts(wholes: list[Term], templates: Mapping[str, str], variable: Callable[[int], str]) -> list[str]:
    return [
        templates["false"] if w.op == "const" else _text(w, templates, variable)
        for w in wholes
        if w.op != "const" or not w.value
    ]


def _text(whole: Term, templates: Mapping[str, str], variable: Callable[[int], str]) -> str:
    comma = "," if templates is XCSP3 else ", "

    def write(node: Term, args: list[str]) -> str:
        if node.op == "var":
            return variable(node.value)
        if node.op == "const":
            return f"({node.value})" if node.value < 0 and templates is not XCSP3 else str(node.value)
        return templates[node.op].format(*args, all=comma.join(args), rest=comma.join(args[1:]))

    return terms.fold(whole, write)


def _in_basic_terms(node: Term, args: list[Term]) -> Term:
    """XCSP3's expressions have neither of these."""
    if node.op == "all_different":
        return terms.all_of(a != b for a, b in combinations(args, 2))
    if node.op == "element":
        return terms.total((args[0] == k) * item for k, item in enumerate(args[1:]))
    return Term(node.op, *args, value=node.value)
