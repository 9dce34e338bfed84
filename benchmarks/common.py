"""What the benchmarks share. Every timed run also checks its result."""

import csv
import math
import random
import subprocess
import sys
import time
from pathlib import Path

import conquire
from conquire.experiments.grid import is_exact


def timed(function, *arguments, **keywords):
    started = time.perf_counter()
    result = function(*arguments, **keywords)
    return result, time.perf_counter() - started


def learn_exactly(target, oracle=None, **options):
    """The result and seconds of learning a target, once its solutions are known to be the target's.

    Unless asked for, there are no trials: they are measured apart.
    """
    options = {"trials": 0} | options
    result, seconds = timed(conquire.learn, target.without_constraints(), oracle or target.oracle(), **options)
    assert is_exact(result, target), result.reason
    return result, seconds


def peak_memory(code):
    """Time and memory of some code, run in a process of its own."""
    report = "import resource; print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)"
    command = [sys.executable, "-c", f"import conquire, common\n{code}\n{report}"]
    run, seconds = timed(subprocess.run, command, capture_output=True, check=True, cwd=Path(__file__).parent)
    return f"{seconds:.1f} s and {int(run.stdout.split()[-1]) / 1e6:.2f} GB"


def precedences(size, seed=0):
    """Each task follows one or two earlier ones, mostly recent."""
    rng = random.Random(seed)
    links = {(max(0, j - 1 - int(rng.expovariate(0.15))), j) for j in range(1, size) for _ in range(rng.randint(1, 2))}
    return conquire.QualitativeModel("allen", map(str, range(size)), [(str(i), str(j), "p m") for i, j in links])


def read_rows(path):
    return list(csv.DictReader(Path(path).read_text().splitlines()))


def geometric_mean(values):
    values = list(values)
    return math.exp(sum(map(math.log, values)) / len(values))


def table(header, rows):
    """Print a Markdown table."""
    rows = [[str(cell) for cell in row] for row in (header, ["---"] * len(header), *rows)]
    widths = [max(map(len, column)) for column in zip(*rows)]
    for row in rows:
        print("| " + " | ".join(cell.ljust(width) for cell, width in zip(row, widths)) + " |")
    print(flush=True)
