"""`conquire fit` and `conquire classify`."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import conquire
from conquire.cli import common
from conquire.errors import located

if TYPE_CHECKING:
    from conquire import Fit, Model

Layout = Annotated[str | None, Option(metavar="rows|grid", help="Whether a row or a whole sheet is one example.")]
SHOWN_BREACHES = 20


def fit(
    files: Annotated[
        list[Path], Argument(metavar="EXAMPLES...", help="Solutions, with or without non-solutions; or logs.")
    ],
    problem_file: Annotated[
        Path | None, Option("--problem", metavar="FILE", help="Variables, language, known constraints.")
    ] = None,
    algorithm: Annotated[
        str, Option(metavar="NAME", help="modelseeker, conacq1, classacq, tree or network.")
    ] = "conquire",
    error_rate: Annotated[float, Option(metavar="P", help="The share of labels that may be wrong.")] = 0.0,
    layout: Layout = None,
    time_limit: Annotated[
        float, Option(min=0, metavar="SECONDS", help="Time for weighing rules and for proofs.")
    ] = 60.0,
    seed: common.Seed = 0,
    output: common.Output = None,
    as_json: common.AsJson = False,
) -> None:
    """Learn a model from examples alone."""
    common.check_output(output, problem_file, *files)
    common.announce_compilation()
    problem = common.load(problem_file, None, None) if problem_file else None
    sets = [common.load_examples(path, layout, problem) for path in files]
    if len(files) > 1:
        sets = [examples.from_file(str(path)) for path, examples in zip(files, sets)]
    fitted = conquire.fit(
        *sets, problem=problem, algorithm=algorithm, error_rate=error_rate, time_limit=time_limit, seed=seed
    )
    if output and fitted.status != "collapsed":
        common.save(fitted.model, output)
    common.finish(as_json, fitted.to_json(), _report(fitted), common.UNSATISFIABLE * (fitted.status == "collapsed"))


def classify(
    model_file: common.ModelFile,
    file: Annotated[Path, Argument(metavar="EXAMPLES")],
    layout: Layout = None,
    as_json: common.AsJson = False,
) -> None:
    """Which examples does the model accept, and what do the others break?"""
    model = common.load(model_file, None, None)
    examples, caveats = common.load_examples(file, layout, model).to_judge(), common.caveats(model_file, model)
    with located(file):
        broken = model.breaches(examples)
    document = {
        "accepted": [not own for own in broken],
        "broken": [[breach.constraint.to_json() for breach in own[:SHOWN_BREACHES]] for own in broken],
    }
    lines = (
        f"{title}: breaks {own[0]}" + f" (and {len(own) - 1} more)" * (len(own) > 1) if own else f"{title}: accepted"
        for title, own in zip(examples.titles(), broken)
    )
    common.finish(as_json, document | caveats, lines)


def _report(fitted: "Fit[Model]") -> Iterator[str]:
    yield f"{fitted.status.capitalize()}" + (f": {fitted.reason}." if fitted.reason else ".")
    for support, in_model in dict.fromkeys((finding.support, finding.in_model) for finding in fitted.findings):
        yield f"{support.capitalize()}{'' if in_model else ', and left out of the model'}:"
        yield from common.indented(f.text for f in fitted.findings if (f.support, f.in_model) == (support, in_model))
    if not fitted.findings and fitted.status != "collapsed":
        yield "No rule stands out from chance. More examples would help."
    if fitted.suspects:
        yield "Examples to look at again:"
        yield from common.indented(fitted.suspects)
