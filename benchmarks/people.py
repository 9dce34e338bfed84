"""The level `open` with simulated people: minutes beside typing, slips, the estimates, and the waits.

python benchmarks/people.py DATA   # DATA has people/ and plans/
"""

import random
import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
from common import table

import conquire
from conquire.core.memory import short_pauses
from conquire.experiments.grid import is_exact
from conquire.experiments.person import SimulatedPerson

SEEDS = range(10)
MOMENTS = (0, 0.25, 0.5, 0.75)


def generated(size, seed=0):
    """Most tasks follow the one before. One link in twenty is an overlap, and no finish is left loose."""
    rng = random.Random(seed)
    words = ["".join(rng.choice("bcdfglmnprst") + rng.choice("aeiou") for _ in range(3)) for _ in range(size)]
    names = [f"{word} {rng.choice(words)}" for word in words]
    pairs = {(max(0, j - (1 if rng.random() < 0.7 else rng.randint(2, 8))), j) for j in range(1, size)}
    overlaps = {pair for pair in sorted(pairs) if rng.random() < 0.05}
    loose_ends = sorted(set(range(size - 1)) - {i for i, _ in pairs - overlaps})
    pairs |= {(i, min(size - 1, i + rng.randint(2, 12))) for i in loose_ends}
    links = [conquire.Link(names[i], names[j], *["SS", 1] * ((i, j) in overlaps)) for i, j in sorted(pairs)]
    return conquire.Project(conquire.Plan([conquire.Task(name, rng.randint(1, 5)) for name in names], links=links))


def shuffled(project, with_dates=False):
    tasks = [replace(task, phase=(), planned=task.planned * with_dates) for task in project.plan.tasks]
    random.Random(0).shuffle(tasks)
    return conquire.Project(replace(project.plan, tasks=tasks, links=list(project.given_links)))


def interview(target, draft, seed, slips):
    """Whether it was exact, its minutes, typing's, and for each screen: minutes, rules unsaid, and the estimates."""
    person, log = SimulatedPerson(target, seed, slips), []
    own = conquire.Interview(target.without_constraints(), person=True, draft=draft)
    while screen := own.ask():
        progress = own.progress()
        log.append((person.minutes, person.rules_unsaid, progress.minutes_left, progress.rules_missing))
        own.tell(screen, person(screen))
    return (
        is_exact(own.result(), target),
        person.minutes,
        person.typing_minutes,
        np.array([*log, (person.minutes, 0, 0, 0)]),
    )


def minutes_and_estimates(targets, pool):
    costs, estimates = [], []
    for name, (target, draft) in targets.items():
        exact, minutes, typing, logs = zip(*pool.map(interview, *zip(*((target, draft, k, False) for k in SEEDS))))
        despite_slips = [run[0] for run in pool.map(interview, *zip(*((target, draft, k, True) for k in SEEDS)))]
        found = [
            np.mean([1 - log[log[:, 0] <= times * typing[0], 1].min() / log[0, 1] for log in logs])
            for times in (1, 1.5)
        ]
        figures = f"{typing[0]:.0f}", f"{np.mean(minutes):.0f}", *(f"{share:.1%}" for share in found)
        costs.append([name, len(target.entities), *figures, sum(exact), sum(despite_slips)])
        spent, unsaid, left, missing = np.mean(
            [log[np.searchsorted(log[:, 0], log[-1, 0] * np.array(MOMENTS))] for log in logs], 0
        ).T
        rules = [f"{guess:.1f} / {truth:.1f}" for guess, truth in zip(missing, unsaid)]
        estimates.append(
            [name, *rules, *(f"{guess:.0f} / {np.mean(minutes) - gone:.0f}" for guess, gone in zip(left, spent))]
        )
    table(["plan", "tasks", "typing", "minutes", "found by then", "by 1.5 times that", "exact", "with slips"], costs)
    table(
        ["estimate / truth", *(f"{what} at {share:.0%}" for what in ("rules", "minutes") for share in MOMENTS)],
        estimates,
    )


def waits(size):
    """From a reply to the next screen with its estimates and its schedule, in a whole interview."""
    target = generated(size)
    oracle, own = target.oracle(), conquire.Interview(target.without_constraints(), person=True)
    screen, seconds = own.ask(), []
    with short_pauses():
        while screen:
            reply, started = oracle(screen), time.perf_counter()
            own.tell(screen, reply)
            screen, _, _ = own.ask(), own.progress(), own.outlook()
            seconds.append(time.perf_counter() - started)
    result, memory = own.result(), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    assert (
        result.status == "converged" and result.model.solve().details["makespan"] == target.solve().details["makespan"]
    )
    return [size, len(seconds), f"{np.median(seconds):.3f}", f"{max(seconds):.3f}", f"{memory:.2f}"]


def main(data):
    people = {path.stem: conquire.load(path) for path in sorted(data.glob("people/*.json"))}
    dated = conquire.load(data / "plans" / "residential_construction.csv")
    targets = {name: (target, None) for name, target in people.items() if not name.endswith(".draft")}
    targets |= {
        "house, with a draft": (people["house"], people["house.draft"]),
        "house, with dates": (dated, None),
        "house, shuffled": (shuffled(dated), None),
        "house, shuffled, with dates": (shuffled(dated, with_dates=True), None),
        "generated": (generated(60), None),
        "generated, shuffled": (shuffled(generated(60)), None),
    }
    with ProcessPoolExecutor() as pool:
        minutes_and_estimates(targets, pool)
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        table(["tasks", "screens", "median wait", "longest", "GB"], pool.map(waits, (200, 600, 2000)))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
