"""Times each feature through each interface, at a usual size and at ten times it.

python benchmarks/width.py [WORD]   # only the features with WORD in their name

The usual sizes are 30 entities or tasks, 16 variables, 200 examples and 10,000 answers; ten times the
entities is a hundred times the pairs. Inputs are generated afresh. Command times include start-up.
"""

import base64
import os
import random
import subprocess
import sys
import tempfile
import warnings
from collections import defaultdict
from functools import partial
from pathlib import Path

import numpy as np
from common import precedences, table, timed

import conquire
from conquire.formats.writers import formats_of, render
from conquire.interview.families import family_of
from conquire.web.app import create_app
from conquire.web.store import Store

QUESTIONS, SEED = 100, random.randrange(10_000)
"""Learners are timed on their first questions, which is what a waiting person sees."""


class Web:
    def __init__(self, folder):
        self.store = Store(folder)
        self.client = create_app(self.store, ["localhost"]).test_client()

    def __call__(self, path, body=None):
        headers = {"Authorization": f"Bearer {self.store.owner_token}"}
        response = self.client.open(f"/api/{path}", method="POST" if body else "GET", json=body, headers=headers)
        assert response.status_code < 300, response.text
        return response.json

    def upload(self, action, path, **options):
        return self(
            action, {"file": {"name": path, "content": base64.b64encode(Path(path).read_bytes()).decode()}, **options}
        )

    def interview(self, path, target, level):
        base = f"interviews/{self.upload('interviews', path, ignore_links=True, questions=level)['id']}"
        state, oracle = self(f"{base}/question"), target.oracle()
        for _ in range(QUESTIONS):
            if question := state["question"]:
                replies = [oracle(family_of(target).question(line)) for line in question.get("questions", [question])]
                state = self(
                    f"{base}/answers",
                    {"question": question, "answer": replies if "questions" in question else replies[0]},
                )


def command(*words):
    run = subprocess.run(
        [sys.executable, "-m", "conquire", *map(str, words)], capture_output=True, stdin=subprocess.DEVNULL
    )
    assert run.returncode in (0, 3, 4), run.stderr


def models(scale):
    network, rng = precedences(30 * scale, SEED), random.Random(SEED)
    tasks = [conquire.Task(name, rng.randint(1, 9), {"crew": rng.randint(0, 2)}) for name in network.entities]
    plan = conquire.Project(conquire.Plan(tasks, {"crew": 12}), network.constraints)
    return {"network": network, "plan": plan, "grid": conquire.classic("latin", round((16 * scale) ** 0.5))}


def features(scale, web):
    """Yields each feature's name and its work through the API, the command line and the web."""
    for kind, model in models(scale).items():
        conquire.save(model, path := f"{kind}.json")
        base = f"interviews/{web.upload('interviews', path)['id']}"
        for name in (name for name in formats_of(model) if name not in ("svg", "png") and not name.endswith(".png")):
            yield (
                f"export {kind} {name}",
                partial(render, model, name),
                ("export", path, "--to", name),
                partial(web, f"{base}/export/{name}"),
            )
            if name in ("json", "yaml") or (kind, name) in READABLE:
                conquire.save(model, file := f"{kind}-out.{name}")
                yield (
                    f"read {kind} {name}",
                    partial(conquire.load, file),
                    ("export", file, "--to", "json"),
                    partial(web.upload, "preview", file),
                )
        yield f"check {kind}", model.check, ("check", path), None
        yield (
            f"solve {kind}",
            partial(model.solve, 10),
            ("solve", path, "--time-limit", 10),
            partial(web, f"{base}/solution"),
        )
        yield f"compare {kind}", partial(model.difference, model), ("compare", path, path), None
        for algorithm, level in LEARNERS[kind]:
            work = partial(
                conquire.learn,
                model.without_constraints(),
                model.oracle(),
                algorithm=algorithm,
                questions=level,
                max_questions=QUESTIONS,
            )
            words = (
                "learn",
                "--target",
                path,
                "--algorithm",
                algorithm,
                "--questions",
                level,
                "--max-questions",
                QUESTIONS,
            )
            yield (
                f"learn {kind} {algorithm} {level}",
                work,
                words,
                partial(web.interview, path, model, level) if algorithm == "conquire" else None,
            )
    yield from reasoning(conquire.load("network.json"))
    yield from benchmark_formats(conquire.load("plan.json"), web)
    yield from fitting(200 * scale)
    yield from resuming(10_000 * scale, web)


READABLE = {("network", name) for name in ("csp", "target", "csv", "xlsx")} | {
    ("plan", name) for name in ("csv", "xlsx", "xml")
}
OURS = [("conquire", level) for level in ("basic", "yes-no", "checklist")]
LEARNERS = {
    "network": OURS + [(name, "basic") for name in ("geqca1", "geqca2", "lqcn")],
    "plan": [*OURS, ("geqca2", "basic")],
    "grid": OURS
    + [(name, "yes-no") for name in "quacq multiacq tquacq mquacq2 growacq genacq mineask predictask".split()],
}


def reasoning(network):
    first, last = network.entities[0], network.entities[-1]
    for form in ("closure", "reduced", "minimal"):
        yield (
            f"form {form}",
            getattr(network, form),
            ("export", "network.json", "--form", form, "--to", "json", "--time-limit", 600),
            None,
        )
    yield "query why", partial(network.why, first, "p m", last), ("query", "network.json", first, last), None
    conquire.save(
        clashing := conquire.QualitativeModel("allen", network.entities, [*network.constraints, (last, first, "p")]),
        "clash.json",
    )
    yield "check conflict", clashing.check, ("check", "clash.json"), None


def benchmark_formats(plan, web):
    """Readers that have no writer."""
    tasks, after = (
        plan.plan.tasks,
        [[int(y) + 1 for x, y, _ in plan.constraints if x == name] for name in plan.entities],
    )
    rows = [
        f"{t.duration:g} {t.demands['crew']:g} {len(later)} {' '.join(map(str, later))}"
        for t, later in zip(tasks, after)
    ]
    xer = [
        "%T\tPROJECT",
        "%F\tproj_id\tproj_short_name",
        "%R\t1\tP",
        "%T\tTASK",
        "%F\tproj_id\ttask_id\ttask_name\ttarget_drtn_hr_cnt",
    ]
    xer += [f"%R\t1\t{t.name}\t{t.name}\t{t.duration * 8}" for t in tasks] + [
        "%T\tTASKPRED",
        "%F\tpred_task_id\ttask_id\tpred_type",
    ]
    durations, demands = [int(t.duration) for t in tasks], [int(t.demands["crew"]) for t in tasks]
    successors = ", ".join("{" + ", ".join(map(str, later)) + "}" for later in after)
    texts = {
        "txt": "\n".join(plan.entities),
        "rcp": "\n".join([f"{len(tasks)} 1", "12", *rows]),
        "dzn": f"rc = [12]; d = {durations}; rr = {demands}; suc = [{successors}];",
        "xer": "\n".join(xer + [f"%R\t{x}\t{y}\tPR_FS" for x, y, _ in plan.constraints]),
    }
    for suffix, text in texts.items():
        Path(file := f"made.{suffix}").write_text(text)
        yield (
            f"read {suffix}",
            partial(conquire.load, file),
            ("export", file, "--to", "json"),
            partial(web.upload, "preview", file),
        )


def fitting(count):
    rows = np.argsort(np.random.default_rng(SEED).random((count, 4, 4)), axis=2).reshape(count, -1)
    rows[::2, 0] = rows[::2, 1]
    header = [f'"x[{row},{column}]"' for row in range(4) for column in range(4)]
    np.savetxt(
        "examples.csv", np.c_[rows, np.arange(count) % 2], "%d", ",", header=",".join([*header, "label"]), comments=""
    )
    examples = conquire.load_examples("examples.csv")
    yield "read examples", partial(conquire.load_examples, "examples.csv"), None, None
    for name in ("conquire", "conacq1", "classacq", "tree", "network"):
        yield (
            f"fit {name}",
            partial(conquire.fit, examples, algorithm=name),
            ("fit", "examples.csv", "--algorithm", name),
            None,
        )
    conquire.save(model := conquire.fit(examples).model, "fitted.json")
    yield "classify", partial(conquire.classify, model, examples), ("classify", "fitted.json", "examples.csv"), None


def resuming(answers, web):
    target, journal = precedences(round((2.2 * answers) ** 0.5), SEED), web.store.folder / "long.interview"
    conquire.save(problem := target.without_constraints(), "long.json")

    def prepared(work):
        def prepare():
            if not journal.exists():
                conquire.learn(problem, target.oracle(), journal=journal, algorithm="geqca2", max_questions=answers)
            return work

        prepare.prepares = True
        return prepare

    def resume():
        with conquire.Interview(problem, journal=journal, algorithm="geqca2") as interview:
            interview.ask()

    def undo():
        with conquire.Interview(problem, journal=journal, algorithm="geqca2") as interview:
            return timed(lambda: (interview.undo(), interview.ask()))[1]

    yield "resume", prepared(resume), ("learn", "long.json", "--interview", journal, "--algorithm", "geqca2"), None
    yield "undo", prepared(undo), None, None
    yield "resume with our learner", None, None, partial(web, "interviews/long/question")


def seconds(work):
    if work is None:
        return ""
    work = partial(command, *work) if isinstance(work, tuple) else work() if hasattr(work, "prepares") else work
    own, elapsed = timed(work)
    return f"{own if isinstance(own, float) else elapsed:.2f}"


def main(word=""):
    warnings.simplefilter("ignore")
    results = defaultdict(list)
    for model in models(1).values():  # Kernels and libraries load once, outside the timings.
        model.warm_up(), render(model, "html"), model.solve()
    for scale in (1, 10):
        with tempfile.TemporaryDirectory() as scratch:
            os.chdir(scratch)
            web = Web(Path("kept").resolve())
            for name, *ways in features(scale, web):
                if word in name:
                    results[name] += map(seconds, ways)
                    print(scale, name, *results[name][-3:], file=sys.stderr)
            web.store.close()
            os.chdir(Path(__file__).parent)
    header = [f"{way} {size}" for size in ("usual", "10x") for way in ("API", "command", "web")]
    table([f"seconds (seed {SEED})", *header], [[name, *times] for name, times in results.items()])


if __name__ == "__main__":
    main(*sys.argv[1:])
