"""Time from an answer to the next question, over HTTP, on a generated plan. The clients share the machine."""

import base64
import json
import random
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from functools import partial
from http.client import HTTPConnection
from itertools import product
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
from common import table, timed

import conquire
from conquire.interview.families import family_of

TASKS, ANSWERS_EACH, SECONDS = 120, 200, 15
TARGETS = {1: 100, 50: 300}
"""Milliseconds at the 95th percentile, by the number of respondents."""


def write_plan(path):
    """Each task follows one or two of the twelve before it."""
    rng, rows = random.Random(0), ["Name,Duration,Predecessors"]
    for number in range(1, TASKS + 1):
        earlier = range(max(1, number - 12), number)
        links = rng.sample(earlier, min(len(earlier), rng.randint(1, 2)))
        rows.append(f'task {number},{rng.randint(1, 10)}d,"{",".join(map(str, links))}"')
    path.write_text("\n".join(rows))


@contextmanager
def serving(folder):
    """The address of a new server, and its owner's token."""
    command = [sys.executable, "-m", "conquire", "serve", "--port", "0", "--folder", folder]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            link = urlsplit(server.stdout.readline().split()[1])
            yield link.netloc, link.fragment.removeprefix("token=")
        finally:
            server.kill()  # No orderly shutdown: what was acknowledged must be on disk already.


@contextmanager
def client(address, token):
    def call(path, body=None):
        headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
        connection.request("POST" if body else "GET", f"/api/{path}", body and json.dumps(body).encode(), headers)
        response = connection.getresponse()
        content = json.load(response)
        assert response.status < 300, content
        return content

    with closing(HTTPConnection(address, timeout=120)) as connection:
        yield call


def respond(address, base, target, pause, deadline, person):
    """The seconds that each reply took, how many brought no question, and every line that was answered."""
    oracle, waits, idle, said = target.oracle(), [], 0, []
    with client(address, person["token"]) as call:
        time.sleep(random.Random(person["name"]).uniform(0, pause))  # People do not answer in step.
        state = call(f"{base}/question")
        while not state["finished"] and len(waits) < ANSWERS_EACH and time.monotonic() < deadline:
            if not (question := state["question"]):
                time.sleep(1.5)  # As the page does.
                state = call(f"{base}/question")
                continue
            lines = [family_of(target).question(line) for line in question.get("questions", [question])]
            values = [oracle(line) is True for line in lines]
            time.sleep(pause)
            body = {"question": question, "answer": values if "questions" in question else values[0]}
            state, seconds = timed(call, f"{base}/answers", body)
            waits.append(seconds)
            idle += not state["question"] and not state["finished"]
            said += [(person["name"], line.key(), value) for line, value in zip(lines, values)]
    return waits, idle, said


def measure(level, people, pause):
    with tempfile.TemporaryDirectory() as folder:
        write_plan(plan := Path(folder, "plan.csv"))
        target, upload = (
            conquire.load(plan),
            {"name": plan.name, "content": base64.b64encode(plan.read_bytes()).decode()},
        )
        with serving(folder) as (address, token), client(address, token) as call:

            def interview(people, pause, seconds):
                id = call("interviews", {"file": upload, "ignore_links": True, "questions": level})["id"]
                for number in range(people):
                    team = call(f"interviews/{id}/team", {"name": f"person {number}"})["respondents"]
                work = partial(respond, address, f"interviews/{id}", target, pause, time.monotonic() + seconds)
                with ThreadPoolExecutor(people) as pool:
                    return id, list(pool.map(work, team))

            interview(1, 0, 3)  # Loads the kernels.
            id, outcomes = interview(people, pause, SECONDS)
        with conquire.open_interview(Path(folder, f"{id}.interview")) as kept:
            stored = [(answer.respondent, answer.question.key(), answer.value) for answer in kept.answers]
    waits, idle, said = zip(*outcomes)
    assert sorted(stored) == sorted(line for lines in said for line in lines), "an answer was lost or doubled"
    milliseconds = 1000 * np.concatenate(waits)
    median, slow = np.percentile(milliseconds, [50, 95])
    verdict = f"{TARGETS[people]}: {'met' if slow < TARGETS[people] else 'missed'}"
    return level, people, pause, len(milliseconds), sum(idle), f"{median:.0f}", f"{slow:.0f}", verdict


if __name__ == "__main__":
    table(
        ["questions", "respondents", "pause, s", "answers", "told to wait", "median, ms", "95th, ms", "target, ms"],
        [measure(*case) for case in product(["checklist", "yes-no"], TARGETS, [0, 1])],
    )
    print("Every answer was in the journal, once, after the server was killed.")
