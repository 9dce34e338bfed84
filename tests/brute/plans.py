"""The schedules of a small plan, by trying every start. A plan is its JSON document."""

from itertools import combinations

import numpy as np

from brute import networks


def relation(x, y):
    """With milestones: one on an end of a task meets it."""
    (a, b), (c, d) = x, y
    if (a == b or c == d) and (b == c or d == a):
        return "eq" if x == y else "m" if b == c else "mi"
    return networks.allen_relation(x, y)


def are_schedules(plan, starts):
    """For each row of starts."""
    start = dict(zip((task["name"] for task in plan["tasks"]), starts.T))
    length = {task["name"]: task["duration"] for task in plan["tasks"]}
    end = {name: start[name] + length[name] for name in start}
    holds = np.ones(len(starts), bool)
    for task in plan["tasks"]:
        latest = min(task.get("deadline", np.inf), plan.get("deadline", np.inf))
        holds &= (start[task["name"]] >= task.get("release", 0)) & (end[task["name"]] <= latest)
        holds &= start[task["name"]] % plan["grid"] == 0 if "grid" in plan else True
    for link in plan.get("links", ()):
        first, second = ({"S": start, "F": end}[letter] for letter in link.get("kind", "FS"))
        holds &= second[link["successor"]] >= first[link["predecessor"]] + link.get("lag", 0)
    for resource, capacity in plan.get("resources", {}).items():
        for moment in start.values():
            running = {name: (start[name] <= moment) & (moment < end[name]) for name in start}
            holds &= sum(t.get("demands", {}).get(resource, 0) * running[t["name"]] for t in plan["tasks"]) <= capacity
    for rule in plan.get("constraints", ()):
        x, y = rule["x"], rule["y"]
        offsets, places = np.unique(start[y] - start[x], return_inverse=True)
        found = [relation((0, length[x]), (offset, offset + length[y])) for offset in offsets.tolist()]
        holds &= np.isin(found, rule["relations"])[places]
    return holds


def schedules(plan, horizon, step=None):
    """Those with no start after the horizon. Quarters show every relation among three tasks."""
    times = np.arange(0, horizon + 1e-9, step or plan.get("grid", 0.25))
    starts = np.stack(np.meshgrid(*[times] * len(plan["tasks"]), indexing="ij"), -1).reshape(-1, len(plan["tasks"]))
    return starts[are_schedules(plan, starts)]


def shortest(plan, horizon):
    found = schedules(plan, horizon) + [task["duration"] for task in plan["tasks"]]
    return found.max(axis=1).min() if len(found) else None


def same_solutions(first, second):
    """Of two projects with the same numbers. It may miss that they are the same, but never says so wrongly."""
    lengths, forms = [task.duration for task in first.plan.tasks], []
    for project in (first, second):
        labels = networks.labels_of(project, first.entities)
        for i, j in combinations(range(len(lengths)), 2):
            edges = (-lengths[j], 0, lengths[i] - lengths[j], lengths[i])
            offsets = [edge + shift for edge in edges for shift in (-1 / 1024, 0, 1 / 1024)]
            labels[i][j] &= {relation((0, lengths[i]), (offset, offset + lengths[j])) for offset in offsets}
            labels[j][i] = networks.tables(first.calculus)[0](labels[i][j])
        forms.append((networks.closed(first.calculus, labels), sorted(project.plan.links)))
    return forms[0] == forms[1]
