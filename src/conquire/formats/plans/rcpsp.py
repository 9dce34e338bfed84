"""Benchmark instances of the RCPSP: PSPLIB .sm, Patterson .rcp and MiniZinc .dzn."""

import re
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from conquire.errors import InputError
from conquire.formats.files import Source
from conquire.scheduling.plan import Link, Plan, Task
from conquire.scheduling.project import Project


def read(source: Source) -> Iterator[Project]:
    import psplib

    kind = "psplib" if source.path.suffix.lower() == ".sm" else "patterson"
    with tempfile.TemporaryDirectory() as folder:  # The library reads only paths, in the locale's encoding.
        (copy := Path(folder, "instance")).write_text(source.text(), "ascii", "replace")
        try:
            instance = psplib.parse(copy, instance_format=kind)
        except (ValueError, IndexError, StopIteration, RuntimeError) as error:
            raise InputError(f"is not a whole {kind} instance: {str(error) or 'it ends too soon'}") from None
    if any(len(activity.modes) != 1 for activity in instance.activities):
        raise InputError("has tasks with several modes; only single-mode instances can be read")
    renewable = [k for k, resource in enumerate(instance.resources) if resource.renewable]
    modes = [activity.modes[0] for activity in instance.activities]
    if any(len(mode.demands) != len(instance.resources) for mode in modes):
        raise InputError("does not give one capacity for each resource that its tasks use")
    yield _project(
        [mode.duration for mode in modes],
        [instance.resources[k].capacity for k in renewable],
        [[mode.demands[k] for mode in modes] for k in renewable],
        [activity.successors for activity in instance.activities],
        first=1,
        notes=["non-renewable resources"] if len(renewable) < len(instance.resources) else [],
    )


def read_dzn(source: Source) -> Iterator[Project]:
    """Tasks are named from 0, as in the .target files that go with these."""
    statements = (part.partition("=") for part in re.sub("%.*", "", source.text()).split(";"))
    values = {name.strip(): value for name, _, value in statements}
    if missing := [name for name in ("rc", "d", "rr", "suc") if name not in values]:
        raise InputError(f"has no value for {missing[0]}; it is not an instance of MiniZinc's RCPSP model")
    capacities, durations, demands = (_integers(name, values[name]) for name in ("rc", "d", "rr"))
    successors = [[k - 1 for k in _integers("suc", text)] for text in re.findall(r"\{([^{}]*)\}", values["suc"])]
    count = len(durations)
    if len(demands) != count * len(capacities) or len(successors) != count:
        raise InputError(f"d lists {count} tasks, so rr needs {count} numbers a resource and suc needs {count} sets")
    yield _project(
        durations,
        capacities,
        [demands[k * count : (k + 1) * count] for k in range(len(capacities))],
        successors,
        first=0,
    )


def _integers(name: str, text: str) -> list[int]:
    words = re.findall(r"[^\s,|\[\]]+", text)
    if odd := [word for word in words if not re.fullmatch(r"[0-9]{1,9}", word)]:
        raise InputError(f"{name}: expected whole numbers, not {odd[0][:40]!r}")
    return [int(word) for word in words]


def _project(
    durations: Sequence[int],
    capacities: Sequence[int],
    demands: Sequence[Sequence[int]],
    successors: Sequence[Sequence[int]],
    first: int,
    notes: Sequence[str] = (),
) -> Project:
    resources = {f"R{k}": capacity for k, capacity in enumerate(capacities, 1)}
    tasks = [
        Task(str(k + first), duration, {name: row[k] for name, row in zip(resources, demands) if row[k]})
        for k, duration in enumerate(durations)
    ]
    links = [Link(str(k + first), str(later + first)) for k, row in enumerate(successors) for later in row]
    return Project(Plan(tasks, resources, links, not_modelled=notes))
