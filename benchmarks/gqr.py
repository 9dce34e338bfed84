"""Closure and search against GQR, on the same generated networks.

python benchmarks/gqr.py GQR_PROGRAM [FOLDER]   # FOLDER has networks/ and verdicts.csv

GQR's clock includes parsing. Its time on the same file with an empty constraint added is taken off.
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from common import peak_memory, read_rows, table, timed

import conquire
from conquire.formats.writers import render


def gqr(program, path, *words):
    """Its output, the seconds on its own clock, and those of the whole command."""
    command = [program, words[0], "-C", "allen", *words[1:], path]
    run, seconds = timed(subprocess.run, command, capture_output=True, text=True)
    return run.stdout, float(re.search(r"processing time: (\S+)", run.stdout)[1]), seconds


def reasoning_time(program, path, *words):
    output, seconds, whole = gqr(program, path, *words)
    (refuted := path.with_suffix(".refuted")).write_text(path.read_text().replace("\n.\n", "\n0 1 ( )\n.\n"))
    return output, seconds - gqr(program, refuted, *words)[1], whole


def closure_row(program, path, size, degree):
    conquire.save(model := conquire.random_network("allen", size, degree, 6.5), path)
    _, theirs, whole = reasoning_time(program, path, "pc")
    ours = min(model.check(closure_only=True).seconds for _ in range(3))
    closed = path.with_name("closed.csp")
    closed.write_text(re.search(r"^\d+ #.*?^\.$", gqr(program, path, "pc", "-S")[0], re.DOTALL | re.MULTILINE)[0])
    assert np.array_equal(conquire.load(closed).labels, model.closure().labels)
    command = [sys.executable, "-m", "conquire", "check", path, "--closure-only"]
    _, our_whole = timed(subprocess.run, command, check=True, capture_output=True)
    return [f"closure A({size}, {degree}, 6.5)", *ratio(theirs, ours), f"{whole:.2f} / {our_whole:.2f}"]


def search_row(program, path, size, degrees):
    models = [conquire.random_network("allen", size, degree, 6.5, None, seed) for seed, degree in enumerate(degrees)]
    path.write_bytes(b"".join(render(model, "csp") for model in models))
    output, theirs, _ = reasoning_time(program, path, "c", "-c", "horn")
    verdicts = [model.check(explain=False) for model in models]
    assert [verdict.satisfiable for verdict in verdicts] == [bit == "1" for bit in re.findall(r"#allen: (\d)", output)]
    name = f"search, {len(models)} of A({size}, {' to '.join(map(str, sorted({min(degrees), max(degrees)})))}, 6.5)"
    return [name, *ratio(theirs, sum(verdict.seconds for verdict in verdicts)), ""]


def ratio(theirs, ours):
    return f"{theirs:.3f}", f"{ours:.3f}", f"{theirs / ours:.1f}"


def check_verdicts(folder):
    expected = read_rows(folder / "verdicts.csv")
    files = {row["file"] for row in expected}
    found = {name: [m.check(explain=False) for m in conquire.load_all(folder / "networks" / name)] for name in files}
    for row in expected:
        verdict = found[row["file"]][int(row["index"])]
        assert (verdict.path_consistent, verdict.satisfiable) == (
            row["path_consistent"] == "1",
            row["satisfiable"] == "1",
        )
    print(f"All {len(expected)} verdicts agree.")


def main(program, folder=None):
    conquire.random_network("allen", 3, 2, 1).warm_up()
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "networks.csp")
        rows = [closure_row(program, path, size, degree) for size in (500, 1000) for degree in (size // 2, 10)]
        rows += [search_row(program, path, 80, [9.5, 10, 10.5] * 15), search_row(program, path, 100, [10] * 15)]
    table(["work", "GQR s", "ours s", "ratio", "whole commands s"], rows)
    print(
        "Closure of A(5000, 2500, 6.5):",
        peak_memory("assert conquire.random_network('allen', 5000, 2500, 6.5).closure()"),
    )
    if folder:
        check_verdicts(Path(folder))


if __name__ == "__main__":
    main(*sys.argv[1:])
