"""Planners' rows, with their summaries and repeated names, to and from a project."""

import warnings
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from conquire.core.names import counted
from conquire.errors import InputError, LossWarning, located
from conquire.formats import marks
from conquire.formats.marks import Mark
from conquire.formats.plans import planned
from conquire.qualitative.problem import Constraint
from conquire.scheduling.plan import TASK_LIMIT, Link, Plan, Task, with_resources_unified
from conquire.scheduling.project import Project

LINK_LIMIT = 200_000
DEPTH_LIMIT = 30


class Reference(NamedTuple):
    """A link, as its successor's row gives it."""

    predecessor: str
    kind: str = "FS"
    lag: float = 0
    percent: bool = False
    """Whether the lag is a percentage of the predecessor's duration."""


@dataclass
class Row:
    id: str
    name: str
    place: str = ""
    duration: float | None = None
    level: int = 1
    active: bool = True
    references: list[Reference] = field(default_factory=list)
    rules: list[tuple[str, str]] = field(default_factory=list)
    """Allen relations to other rows, by their ids."""
    demands: Mapping[str, float] = field(default_factory=dict)
    release: float = 0
    deadline: float | None = None
    phase: tuple[str, ...] = ()
    summary: bool = False
    marks: str = ""
    """Such as "unfinished; 7: open": see `marks.py`. The number is the id of a row."""
    shown_id: str = ""
    """What people know it by, where that is not its `id`."""
    dates: tuple[str, str] = ("", "")
    """Its start and finish, as they are written."""


def check_size(rows: int) -> None:
    """Allows for summary rows."""
    if rows > 2 * TASK_LIMIT:
        raise InputError(f"has {rows:,} rows; a plan has at most {TASK_LIMIT:,} tasks")


def project_of(rows: Sequence[Row], capacities: Mapping[str, float], notes: Iterable[str], **plan: Any) -> Project:
    check_size(len(rows))
    notes, by_id = list(notes), dict[str, Row]()
    for row in rows:
        if by_id.setdefault(row.id, row) is not row:
            raise InputError(f"{row.place}: the ID {row.id} is also that of {by_id[row.id].place}")
    linked = {id for row in rows for reference in row.references for id in (row.id, reference.predecessor)}
    leaves = _leaves([row for row in rows if row.name or row.duration or row.id in linked])
    if inactive := sum(not row.active for row in rows):
        notes.append(f"{counted(inactive, 'inactive row')}, with their links")
    tasks = [row for row in rows if row.id in leaves and row.active and not row.summary]
    names = _distinct_names(tasks)
    links, constraints = list[Link](), []
    for row in rows:
        with located(row.place):
            for id in (*(reference.predecessor for reference in row.references), *(id for id, _ in row.rules)):
                if id not in by_id:
                    raise InputError(f"there is no task {id!r} to link to")
            for reference in row.references:
                if len(links) + len(leaves[reference.predecessor]) * len(leaves[row.id]) > LINK_LIMIT:
                    raise InputError(f"the plan has more than {LINK_LIMIT:,} links between tasks")
                links += _links(by_id[reference.predecessor], row, reference, leaves, names, notes)
            constraints += [(names[row.id], names[id], text) for id, text in row.rules if {row.id, id} <= names.keys()]
    for row in tasks:
        if row.duration is None:
            raise InputError(
                f"{row.place}: {names[row.id]!r} has no duration; give one, or 0 for a milestone."
                " If it is a heading, add a column Outline Level, or move it to a column Phase"
            )
    if staffed := sum(row.summary and row.active and bool(row.demands) for row in rows):
        notes.append(f"the resources of {counted(staffed, 'summary row')}")
    made = with_resources_unified(_tasks(tasks, names), capacities)
    if unlimited := sorted({name for task in made for name in task.demands} - capacities.keys()):
        notes.append(
            f"the capacity of {counted(len(unlimited), 'resource')}, such as {unlimited[0]!r}: the file gives none"
        )
    project = Project(Plan(made, _sufficient(capacities, made, notes), links, not_modelled=notes, **plan), constraints)
    return _with_marks(project, rows, names)


def rows_of(project: Project, tool: str, keeps_rules: bool) -> list[Row]:
    """The project's rows with its fewest links. Warns of what links cannot say.

    Unless the file `keeps_rules` that are no links, the links that only approach them are marked as open.
    """
    rows: list[Row] = []
    row_of, above = {}, tuple[str, ...]()
    for task in project.plan.tasks:
        phase = tuple(task.phase)
        for depth in range(1, len(phase) + 1):
            if phase[:depth] != above[:depth]:
                rows.append(Row(str(len(rows) + 1), phase[depth - 1], level=depth, summary=True))
        fields: dict[str, Any] = {name: getattr(task, name) for name in ("duration", "demands", "release", "deadline")}
        rows.append(Row(str(len(rows) + 1), task.name, level=len(phase) + 1, **fields))
        row_of[task.name], above = rows[-1], phase
        if project.plan.deadline is not None:
            rows[-1].deadline = min(
                project.plan.deadline, project.plan.deadline if task.deadline is None else task.deadline
            )
    links, others = project.as_links()
    for link in links:
        row_of[link.successor].references.append(Reference(row_of[link.predecessor].id, link.kind, link.lag))
    for x, y, relations in others:
        row_of[x].rules.append((row_of[y].id, " ".join(relations)))
        lose(f"{tool} has no link for: {project.sentence(Constraint(x, y, relations))}")
    marked, index = marks.marks_of(project), project.index
    if not keeps_rules:
        marked = {(index[x], index[y]): Mark.OPEN for x, y, _ in others} | marked
    notes = {row.id: [marks.UNFINISHED] for row in rows if marks.is_unfinished(project)}  # Any row may be deleted.
    for first, second in (*(link[:2] for link in links), *((y, x) for x, y, _ in others if keeps_rules)):
        if mark := marked.get((min(index[first], index[second]), max(index[first], index[second]))):
            notes.setdefault(row_of[second].id, []).append(f"{row_of[first].id}: {mark}")
    for row in rows:
        row.marks = "; ".join(dict.fromkeys(notes.get(row.id, ())))
    if project.plan.grid:
        lose(f"{tool} does not keep the time grid")
    return rows


def lose(message: str) -> None:
    warnings.warn(message, LossWarning, stacklevel=2)


def _tasks(rows: Sequence[Row], names: Mapping[str, str]) -> list[Task]:
    in_phase = Counter((row.name, row.phase[-1:]) for row in rows)
    namesakes = {row.id: row.name for row in rows if in_phase[row.name, row.phase[-1:]] > 1}
    ids = [row.shown_id or row.id for row in rows]
    if ids == [str(k + 1) for k in range(len(rows))]:  # That goes without saying.
        ids = [""] * len(rows)
    return [
        Task(names[r.id], r.duration or 0, r.demands, r.release, r.deadline, r.phase, namesakes.get(r.id, ""), id, span)
        for r, id, span in zip(rows, ids, planned.spans([row.dates for row in rows]))
    ]


def _with_marks(project: Project, rows: Sequence[Row], names: Mapping[str, str]) -> Project:
    marked, unfinished = [], False
    for row in rows:
        for entry in filter(None, map(str.strip, row.marks.split(";"))):
            other, _, word = entry.rpartition(":")
            if entry.lower() == marks.UNFINISHED:
                unfinished = True
                continue
            with located(f"{row.place}: {marks.HEADING}"):
                mark = marks.mark_named(word)
            # If the rows have been renumbered since, the mark may be about any of this task's links.
            tied = {*(reference.predecessor for reference in row.references), *(id for id, _ in row.rules)}
            ids = {other.strip()} & tied or tied
            marked += [
                (project.index[names[id]], project.index[names[row.id]], mark)
                for id in ids
                if id != row.id and {id, row.id} <= names.keys()
            ]
    return marks.with_marks(project, marked, unfinished)


def _leaves(rows: Sequence[Row]) -> dict[str, list[Row]]:
    """The tasks that each row stands for. Marks the summaries, and gives each task its phase and their dates."""
    leaves: dict[str, list[Row]] = {row.id: [] for row in rows}
    above: list[Row] = []
    for row, following in zip(rows, [*rows[1:], None]):
        above = [summary for summary in above if summary.level < row.level]
        row.active &= all(summary.active for summary in above)
        row.summary |= following is not None and following.level > row.level
        if row.summary:
            above.append(row)
            if len(above) > DEPTH_LIMIT:
                raise InputError(f"{row.place}: phases are nested more than {DEPTH_LIMIT} deep")
        elif row.active:
            row.phase = (*(summary.name for summary in above if summary.level and summary.name), *row.phase)
            row.release = max(owner.release for owner in (*above, row))
            row.deadline = min((owner.deadline for owner in (*above, row) if owner.deadline is not None), default=None)
            for owner in (*above, row):
                leaves[owner.id].append(row)
    return leaves


def _distinct_names(tasks: Sequence[Row]) -> dict[str, str]:
    names = {row.id: row.name or f"Task {row.id}" for row in tasks}
    counts, in_phase = Counter(names.values()), Counter((row.name, row.phase[-1:]) for row in tasks)
    for row in tasks:
        if counts[names[row.id]] > 1:
            mark = row.phase[-1] if row.phase and in_phase[row.name, row.phase[-1:]] == 1 else f"ID {row.id}"
            names[row.id] += f" ({mark})"
    return names


def _links(
    first: Row,
    second: Row,
    reference: Reference,
    leaves: Mapping[str, list[Row]],
    names: Mapping[str, str],
    notes: list[str],
) -> Iterator[Link]:
    _, kind, lag, percent = reference
    if first is second:
        raise InputError("the task is its own predecessor")
    # A phase's finish bounds all its tasks from above and its start from below, but not the reverse.
    if (len(leaves[first.id]) > 1 and kind[0] == "S") or (len(leaves[second.id]) > 1 and kind[1] == "F"):
        notes.append(f"the {kind} link from {first.name!r} to {second.name!r}, since one of them is a phase")
        return
    if {row.id for row in leaves[first.id]} & {row.id for row in leaves[second.id]}:
        raise InputError(f"{first.name!r} and {second.name!r} cannot be linked, since one contains the other")
    if percent and lag and first.duration is None:
        raise InputError(f"the lag is a percentage, but {first.name!r} has no duration")
    lag = lag * (first.duration or 0) / 100 if percent else lag
    for predecessor in leaves[first.id]:
        yield from (Link(names[predecessor.id], names[successor.id], kind, lag) for successor in leaves[second.id])


def _sufficient(capacities: Mapping[str, float], tasks: Sequence[Task], notes: list[str]) -> dict[str, float]:
    """Planning tools let one task overload a resource; no schedule could then respect its capacity."""
    needed = {
        name: max((task.demands.get(name, 0) for task in tasks if task.duration), default=0) for name in capacities
    }
    for name in (name for name, capacity in capacities.items() if needed[name] > capacity):
        notes.append(
            f"the capacity of {name!r}, {capacities[name]:g}: one task alone needs {needed[name]:g}, so that is used"
        )
    return {name: max(capacity, needed[name]) for name, capacity in capacities.items() if needed[name]}
