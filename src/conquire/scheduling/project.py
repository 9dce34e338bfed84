"""An Allen network over the tasks of a plan."""

import copy
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from typing import Literal, Self

import numpy as np

from conquire.compiled import Array
from conquire.core.model import Model, Overview
from conquire.core.names import counted, listed
from conquire.core.verdicts import Solution, Verdict
from conquire.errors import InputError
from conquire.qualitative.background import Background
from conquire.qualitative.calculi.allen import allen, allen_with_milestones, milestone_dialect
from conquire.qualitative.calculus import Calculus, Cell, Label
from conquire.qualitative.model import EXPLANATION_SECONDS, QualitativeModel
from conquire.qualitative.problem import Constraint, Relations
from conquire.qualitative.repeats import Repeats
from conquire.qualitative.rules import Rule, Timing
from conquire.scheduling import comparing, links
from conquire.scheduling.background import PlanBackground, load_solver
from conquire.scheduling.floats import early_and_late
from conquire.scheduling.formulation import formulate
from conquire.scheduling.plan import LINK_KINDS, Link, Plan, exact, number


class Project(QualitativeModel):
    """Its solutions are the schedules that satisfy both its constraints and its plan.

    The plan's links become known constraints. Those with a lag also stay in `plan`, since no Allen
    relation says how long a gap is. `constraints` and `background` are those of `QualitativeModel`.
    """

    has_schedule = takes_lags = True
    schedule: Solution | None = None
    """Set by `scheduled`, for exports that show times."""

    def __init__(
        self, plan: Plan, constraints: Iterable[tuple[str, str, Relations]] = (), background: Sequence[Background] = ()
    ) -> None:
        self.plan = replace(plan, links=[link for link in plan.links if link.lag])
        self.not_modelled = plan.not_modelled
        calculus = allen() if plan.durations.all() else allen_with_milestones()
        super().__init__(calculus, plan.index, constraints, [PlanBackground(self.plan), *background])
        self.phases = [tuple(task.phase) for task in plan.tasks]
        self.given_links = {link: links.as_cell(plan, link) for link in plan.links}
        """Each with the relations that it leaves. Those depend on the durations, so files keep the links."""
        self.given_constraints = self.labels
        self.labels = self.labels & calculus.labels_of(len(self.entities), self.given_links.values())
        for i, j, _ in self.given_links.values():
            self.confirmed[i, j], self.confirmed[j, i] = self.labels[i, j], self.labels[j, i]

    def without_constraints(self) -> Self:
        return type(self)(replace(self.plan, links=()), background=self.background[1:])

    def rules_alone(self) -> QualitativeModel:
        labels = self.plain_labels
        network = QualitativeModel(self.calculus, self.entities)
        return network.with_labels(labels, labels & self.confirmed, self.presumed).with_status(self.status)

    def instants(self) -> set[str]:
        return {task.name for task in self.plan.tasks if not task.duration}

    def namesakes(self) -> dict[object, list[tuple[str, object]]]:
        groups: dict[object, list[tuple[str, object]]] = {}
        for task in self.plan.tasks:
            if task.namesake_of:
                traits = task.duration, tuple(task.demands.items())
                groups.setdefault((task.namesake_of, *task.phase), []).append((task.name, traits))
        return groups

    def dialect(self, i: int, j: int) -> Calculus:
        milestones = not self.plan.tasks[i].duration, not self.plan.tasks[j].duration
        return milestone_dialect(*milestones) if any(milestones) else self.calculus

    @cached_property
    def repeats(self) -> Repeats:
        # Namesakes in a file were told apart by their phase, or by their ID.
        stems = [t.namesake_of or t.name.removesuffix(f" ({t.phase[-1]})" if t.phase else "") for t in self.plan.tasks]
        return Repeats(self.entities, self.phases, stems)

    def ids(self) -> list[str]:
        given = [task.id for task in self.plan.tasks]
        return given if all(given) and len(set(given)) == len(given) else super().ids()

    def stated_rules(self) -> list[Rule]:
        standing = self._standing_links()
        linked = self.calculus.labels_of(len(self.entities), standing.values())
        by_lag = sorted(standing, key=lambda link: link.lag)  # Of two links of one kind, the longer lag says it all.
        lags = {(*standing[link][:2], links.usual_label(link.kind)): link.lag for link in by_lag}
        others = (rule for rule in super().stated_rules() if linked.item(rule.i, rule.j) & ~rule.label)
        return [*sorted(Rule(*cell, lag) for cell, lag in lags.items()), *map(self._unlike_a_link, others)]

    def _unlike_a_link(self, rule: Rule) -> Rule:
        """Between milestones, "p or m" means strictly before, which a link does not."""
        spoken = ~self.dialect(rule.i, rule.j).unspoken
        if (self.label_under(rule) ^ rule.label) & spoken and not all(self.plan.durations[[rule.i, rule.j]]):
            return rule._replace(label=rule.label & spoken)
        return rule

    def label_under(self, rule: Rule) -> Label:
        if kind := links.kind_of(rule.label):
            first, second = self.plan.tasks[rule.i], self.plan.tasks[rule.j]
            return links.label_between(first.duration, second.duration, kind, rule.lag, self.plan.grid)
        if rule.lag:
            raise InputError(f"a lag goes with a link: {listed(LINK_KINDS, 'or')}")
        return rule.label

    def with_rules(self, rules: Sequence[Rule]) -> Self:
        names, kinds = self.entities, [links.kind_of(rule.label) for rule in rules]
        added = [Link(names[rule.i], names[rule.j], kind, rule.lag) for rule, kind in zip(rules, kinds) if kind]
        plan = replace(self.plan, links=list(dict.fromkeys([*self._standing_links(), *added])))
        project = type(self)(plan, background=self.background[1:])
        others = self.calculus.labels_of(len(names), (rule[:3] for rule, kind in zip(rules, kinds) if not kind))
        project.given_constraints = others & self.given_constraints
        labels = project.labels & self.labels & others
        return project.with_labels(labels, np.where(labels == self.labels, self.confirmed, labels))

    def without_rules_on(self, pairs: Array) -> Self:
        kept = [link for link, cell in self.given_links.items() if not pairs[cell[:2]]]
        project, freed = (
            type(self)(replace(self.plan, links=kept), background=self.background[1:]),
            super().without_rules_on(pairs),
        )
        project.given_constraints = np.where(pairs, freed.labels, self.given_constraints)
        return project.with_labels(freed.labels, freed.confirmed, freed.presumed).with_status(self.status)

    def has_time_for_anything(self) -> bool:
        return not self.background[1:] and not np.isfinite(self.plan.windows).all(axis=1).any()

    def timing(self) -> Timing:
        tasks = self.plan.tasks
        lengths, releases = [task.duration for task in tasks], [task.release for task in tasks]
        return Timing(lengths, releases, self.plan.unit.removesuffix("s") or "unit", bool(self.plan.loads))

    def planned(self) -> Mapping[str, tuple[float, float]]:
        return {task.name: (task.planned[0], task.planned[-1]) for task in self.plan.tasks if task.planned}

    def _rule_text(self, x: str, y: str, rule: Rule) -> str:
        if rule.lag and links.kind_of(self.calculus.converse(rule.label)):
            x, y, rule = y, x, rule.reversed(self.calculus)
        if not (rule.lag and (kind := links.kind_of(rule.label))):
            return super()._rule_text(x, y, rule)
        first, second = ({"S": "start", "F": "end"}[end] for end in kind)
        lag = self.timing().amount(abs(rule.lag))
        return f"{y} cannot {second} until {lag} {'after' if rule.lag > 0 else 'before'} {x} {first}s."

    def direct_rules(self) -> list[Rule]:
        lagged = (rule for rule in self.stated_rules() if rule.lag)
        return [*(Rule(*self.cell(*constraint)).oriented(self.calculus) for constraint in self._beyond_lags()), *lagged]

    def as_links(self) -> tuple[list[Link], list[Constraint]]:
        """The fewest links that say what the model says, and the constraints that links can only approach."""
        found, others = list(self.plan.links), []
        for constraint in self._beyond_lags():
            link, is_exact = links.as_link(self.plan, self.cell(*constraint))
            found += [link] if link else []
            others += [] if is_exact else [constraint]
        return found, others

    def as_stated(self) -> tuple[list[Link], list[Cell]]:
        """The given links that stand as they were given, and the constraints that are needed besides."""
        calculus, size, labels = self.calculus, len(self.entities), self.plain_labels
        as_given = labels == self.given_constraints & calculus.labels_of(size, self.given_links.values())
        as_given &= (labels == self.confirmed) & ~self.presumed
        kept = {link: cell for link, cell in self.given_links.items() if link.lag or as_given[cell[:2]]}
        needed = np.where(as_given, self.given_constraints, labels)
        needed[as_given & (labels == calculus.labels_of(size, kept.values()))] = calculus.universal
        return list(kept), calculus.cells(needed)

    def beyond_links(self) -> list[str]:
        return [self.sentence(constraint) for constraint in self.as_links()[1]]

    def overview(self) -> Overview:
        duration = f"Duration ({self.plan.unit})" if self.plan.unit else "Duration"
        rows = [
            [t.name, f"{t.duration:g}", " / ".join(t.phase), ", ".join(f"{v:g} {k}" for k, v in t.demands.items())]
            for t in self.plan.tasks
        ]
        return Overview(counted(len(rows), "task"), ["Task", duration, "Phase", "Needs"], rows, self.calculus.name)

    def warm_up(self) -> None:
        super().warm_up()
        load_solver()

    def check(self, time_limit: float = math.inf, closure_only: bool = False, explain: bool = True) -> Verdict:
        verdict = super().check(time_limit, closure_only, explain)
        if verdict.satisfiable is False and explain:
            cells = (self.cell_of(constraint.to_json()) for constraint in verdict.conflict)
            rules = QualitativeModel(self.calculus, self.entities, map(self.named, cells))
            if rules.check(EXPLANATION_SECONDS, explain=False).satisfiable:
                return replace(verdict, explanation=[*verdict.explanation, f"All tasks keep to {self._numbers()}."])
        return verdict

    def solve(self, time_limit: float = math.inf) -> Solution:
        """The shortest schedule, as each task's start and end."""
        from conquire.scheduling.solver import find_schedule

        deadline = self.reasoner(time_limit).deadline
        labels = self.plain_labels
        for background in self.background[1:]:
            labels = background.possible(labels)
        if self.reasoner().closed(labels).empty:  # CP-SAT is slow to refute a cycle.
            return self._unsatisfiable()
        problem = formulate(self.plan, labels)
        starts, proved, bound = find_schedule(problem, deadline, shortest=True)
        if starts is None:
            return self._unsatisfiable() if proved else Solution("unknown", None, {"reason": "the time limit ran out"})
        early, late = early_and_late(problem, starts)
        times = [
            [number(tick * problem.step) for tick in row]
            for row in np.column_stack([early, early + problem.durations]).tolist()
        ]
        makespan = max(end for _, end in times)
        details = {
            "makespan": makespan,
            "bound": number(bound * problem.step),
            "critical": [name for name, slack in zip(self.entities, late - early) if not slack],
            "unit": self.plan.unit,
            "smallest_gap": number(problem.step) if problem.step != self.plan.tick else None,
        }
        details = {key: value for key, value in details.items() if value not in (None, "")}
        status: Literal["optimal", "feasible"] = "optimal" if makespan == details["bound"] else "feasible"
        return Solution(status, dict(zip(self.entities, times)), details)

    def difference(self, other: Model, time_limit: float = math.inf) -> QualitativeModel | None:
        if not isinstance(other := self.comparable(other), Project):
            return super().difference(other, time_limit)
        theirs, reasoner = comparing.in_terms_of(other.plan, self.plan), self.reasoner(time_limit)
        if (network := reasoner.closed(self.labels)).empty:
            return None
        if any(exact(a.duration) != exact(b.duration) for a, b in zip(self.plan.tasks, theirs.tasks)):
            return self if reasoner.satisfiable(self.plain_labels, network) else None
        order = [other.index[name] for name in self.entities]
        labels = other.plain_labels[np.ix_(order, order)]
        labels[network.labels() & ~labels == 0] = self.calculus.universal  # Closure shows that these hold.
        found = comparing.exception(self.plan, self.plain_labels, theirs, labels, reasoner.deadline)
        return Project(found) if found else None

    def beyond_numbers(self, network: QualitativeModel, time_limit: float) -> "Project | None":
        """A network says nothing of durations, so any of its timelines will do, once stretched not to fit."""
        found = network.solve(time_limit)
        if found.status == "unsatisfiable":
            return None
        if not isinstance(found.solution, dict):
            raise TimeoutError
        first = self.plan.tasks[0]
        stretch = Fraction(2 if np.ptp(found.solution[first.name]) == first.duration else 1)
        spans = ((start * stretch, end * stretch) for start, end in found.solution.values())
        return Project(comparing.pinned(found.solution, spans, self.plan.unit))

    def scheduled(self, solution: Solution) -> Self:
        project = copy.copy(self)
        project.schedule = solution
        return project

    def _standing_links(self) -> dict[Link, Cell]:
        """Less those that were only presumed, and have been dropped."""
        return {
            k: cell for k, cell in self.given_links.items() if k.lag or not self.labels[cell[:2]] & ~np.uint16(cell[2])
        }

    def _unsatisfiable(self) -> Solution:
        """Blames the rules if they conflict whatever the numbers are, as a loop of links does."""
        verdict = self.rules_alone().with_status(None).check(EXPLANATION_SECONDS, closure_only=True)
        if verdict.explanation:
            return Solution(
                "unsatisfiable", None, {"reason": f"these cannot all hold: {' '.join(verdict.explanation)}"}
            )
        return Solution("unsatisfiable", None, {"reason": f"no schedule meets the rules with {self._numbers()}"})

    def _numbers(self) -> str:
        stated = {
            "durations": True,
            "deadlines": np.isfinite(self.plan.windows).all(axis=1).any(),
            "release times": self.plan.windows[:, 0].any(),
            "lags": self.plan.links,
            "capacities": self.plan.loads,
            "background knowledge": self.background[1:],
        }
        return f"the plan's {listed(name for name, present in stated.items() if present)}"

    def _beyond_lags(self) -> list[Constraint]:
        """A link is not left out because of what a lag happens to give with today's durations."""

        def left_by(some: Iterable[Link]) -> Array:
            return self.calculus.labels_of(len(self.entities), (links.as_cell(self.plan, link) for link in some))

        is_said_by_lags = left_by(self.plan.links) & ~self.plain_labels == 0
        lag_free = left_by(link._replace(lag=0) for link in self.plan.links if link.lag > 0)
        cells = self._needed_cells(np.where(is_said_by_lags, lag_free, self.plain_labels), 5 * EXPLANATION_SECONDS)
        return [self.named(cell) for cell in cells if not is_said_by_lags[cell[:2]]]
