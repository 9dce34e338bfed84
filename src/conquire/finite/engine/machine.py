"""A small register machine that evaluates any relation on many value tuples (*lanes*) at once."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from conquire.compiled import Array, kernel, shared
from conquire.finite.language import terms
from conquire.finite.language.relation import Relation

OPS = "const sum sub mul div mod abs min max lt le eq ne not if element all_different".split()
CONST, SUM, SUB, MUL, DIV, MOD, ABS, MIN, MAX, LT, LE, EQ, NE, NOT, IF, ELEMENT, ALL_DIFFERENT = range(len(OPS))
LANES = 128
Index = int | np.int64


class Machine(NamedTuple):
    """Constraints as flat arrays. A relation's first registers hold its scope; each step fills the next."""

    steps: Array
    """Rows of (op, first operand, end of operands). A constant's value stands in for the first."""
    operands: Array
    programs: Array
    """Where each relation's steps start."""
    kinds: Array
    """Each constraint's relation."""
    starts: Array
    members: Array
    """Constraint c is on `members[starts[c] : starts[c + 1]]`."""
    incident_starts: Array
    incident: Array
    """Likewise, the constraints on each variable."""
    registers: int


def assemble(relations: Sequence[Relation], kinds: Array, starts: Array, members: Array, variables: int) -> Machine:
    steps, operands, programs = [np.empty((0, 3), np.int64)], list[int](), [0]
    for own_steps, own_operands in map(_program, relations):
        steps.append(own_steps + (own_steps[:, :1] != CONST) * np.array([0, len(operands), len(operands)]))
        operands += own_operands
        programs.append(programs[-1] + len(own_steps))
    owners = np.repeat(np.arange(len(kinds), dtype=np.int32), np.diff(starts))
    incident_starts = np.concatenate([[0], np.bincount(members, minlength=variables).cumsum()])
    incident = owners[np.argsort(members.astype(np.uint16), kind="stable")]
    registers = max((relation.arity + len(own) for relation, own in zip(relations, steps[1:])), default=1)
    indices = (
        np.asarray(part, np.int32) for part in (operands, programs, kinds, starts, members, incident_starts, incident)
    )
    return Machine(np.concatenate(steps), *indices, registers)  # type: ignore[call-arg,arg-type]


def code_of(op: str) -> int:
    return OPS.index({"and": "min", "or": "max"}.get(op, op))


@lru_cache(maxsize=1 << 12)
def _program(relation: Relation) -> tuple[Array, list[int]]:
    steps, operands = list[tuple[int, int, int]](), list[int]()

    def emit(node: terms.Term, registers: list[int]) -> int:
        if node.op == "var":
            return node.value
        op = code_of(node.op)
        steps.append((op, node.value, 0) if op == CONST else (op, len(operands), len(operands) + len(registers)))
        operands.extend(registers)
        return relation.arity + len(steps) - 1

    terms.fold(relation.term, emit)
    return np.array(steps), operands


@shared
def run(steps: Array, operands: Array, first: int, end: int, arity: int, file: Array, lanes: int) -> int:
    """Run a program whose scope is loaded in the register file. Returns the register of its result."""
    out = arity - 1
    for step in range(first, end):
        out += 1
        op, start, stop = steps[step, 0], steps[step, 1], steps[step, 2]
        if op == CONST:
            for lane in range(lanes):
                file[out, lane] = start
            continue
        a, b = operands[start], operands[min(start + 1, stop - 1)]
        if LT <= op <= NE:
            below, equal, above = op != EQ, op == LE or op == EQ, op == NE  # noqa: SIM109
            for lane in range(lanes):
                x, y = file[a, lane], file[b, lane]
                file[out, lane] = (below & (x < y)) | (equal & (x == y)) | (above & (x > y))
        elif op == SUB:
            for lane in range(lanes):
                file[out, lane] = file[a, lane] - file[b, lane]
        elif op == ABS:
            for lane in range(lanes):
                file[out, lane] = abs(file[a, lane])
        elif op == SUM or op == MIN or op == MAX:  # noqa: SIM109
            for lane in range(lanes):
                file[out, lane] = file[a, lane]
            for operand in range(start + 1, stop):
                for lane in range(lanes):
                    x, y = file[out, lane], file[operands[operand], lane]
                    file[out, lane] = x + y if op == SUM else min(x, y) if op == MIN else max(x, y)
        elif op == ALL_DIFFERENT:
            for lane in range(lanes):
                file[out, lane] = 1
            for one in range(start, stop):
                for other in range(start, one):
                    for lane in range(lanes):
                        file[out, lane] &= file[operands[one], lane] != file[operands[other], lane]
        else:
            for lane in range(lanes):
                x, y = file[a, lane], file[b, lane]
                if op == MUL:
                    file[out, lane] = x * y
                elif op == DIV:
                    file[out, lane] = x // y
                elif op == MOD:
                    file[out, lane] = x % y
                elif op == NOT:
                    file[out, lane] = x == 0
                else:
                    file[out, lane] = file[operands[start + 1 + (x == 0 if op == IF else x)], lane]
    return out


@shared
def try_values(
    machine: Machine, c: Index, values: Array, variable: int, options: Array, lanes: Any, file: Array
) -> int:
    """Evaluate constraint c on `values`, with `variable` at each of its options in turn."""
    start, arity, kind = machine.starts[c], machine.starts[c + 1] - machine.starts[c], machine.kinds[c]
    for position in range(arity):
        member = machine.members[start + position]
        for lane in range(lanes):
            file[position, lane] = options[lane] if member == variable else values[member]
    return run(machine.steps, machine.operands, machine.programs[kind], machine.programs[kind + 1], arity, file, lanes)


@kernel
def covered(machine: Machine, assigned: Array, values: Array, only_violated: bool) -> Array:
    """The constraints whose variables are all assigned."""
    found, count = np.empty(len(machine.kinds), np.int32), 0
    file = np.empty((machine.registers, LANES), np.int64)
    for variable in range(len(assigned)):
        if not assigned[variable]:
            continue
        for entry in range(machine.incident_starts[variable], machine.incident_starts[variable + 1]):
            c = np.int64(machine.incident[entry])
            inside = machine.members[machine.starts[c]] == variable
            for place in range(machine.starts[c] + 1, machine.starts[c + 1]):
                inside = inside and assigned[machine.members[place]]
            if inside and not (
                only_violated
                and file[try_values(machine, c, values, variable, values[variable:], np.int64(1), file), 0]
            ):
                found[count] = c
                count += 1
    return found[:count].copy()


@kernel
def tabulate(machine: Machine, ids: Array, columns: Array, stop_after: int, table: Array) -> Array:
    """Count each constraint's violations in the examples `columns[variable, example]`, until `stop_after`.

    Unless `table` is empty, `table[constraint, example]` is set for each violation.
    """
    counts, file = np.zeros(len(ids), np.int64), np.empty((machine.registers, LANES), np.int64)
    for first in range(0, columns.shape[1], LANES):
        lanes = min(LANES, columns.shape[1] - first)
        for row in range(len(ids)):
            if counts[row] >= stop_after:
                continue
            c = ids[row]
            start, arity, kind = machine.starts[c], machine.starts[c + 1] - machine.starts[c], machine.kinds[c]
            for position in range(arity):
                for lane in range(lanes):
                    file[position, lane] = columns[machine.members[start + position], first + lane]
            out = run(
                machine.steps, machine.operands, machine.programs[kind], machine.programs[kind + 1], arity, file, lanes
            )
            for lane in range(lanes):
                counts[row] += file[out, lane] == 0
            for lane in range(lanes if len(table) else 0):
                table[row, first + lane] = file[out, lane] == 0
    return counts
