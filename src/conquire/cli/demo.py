"""`conquire demo`."""

from typing import Annotated

from typer import Argument

import conquire
from conquire.cli import common
from conquire.cli.outcome import EXIT_CODES, report
from conquire.examples import EXAMPLES, example

SHOWN_QUESTIONS = 8


def demo(
    name: Annotated[str, Argument(metavar="[EXAMPLE]", help=", ".join(EXAMPLES))] = "house",
    output: common.Output = None,
    as_json: common.AsJson = False,
) -> None:
    """Watch a bundled problem being learned from a simulated expert."""
    from conquire.experiments.grid import is_exact

    common.announce_compilation()
    target = example(name)
    expert, problem = target.oracle(), target.without_constraints()
    say = common.note if as_json else print
    say(f"A simulated expert knows the rules of the example “{name}”. conquire knows none, and asks:\n")
    interview = conquire.Interview(problem, questions="yes-no", person=True)
    while question := interview.ask():
        interview.tell(question, expert(question))
        if question.id <= SHOWN_QUESTIONS:
            say(f"{question.id:>4}. {question.headline} {'Yes' if interview.answers[-1].value else 'No'}.")
        elif question.id % 20 == 0:
            say(f"{question.id:>4}. … {interview.progress()}")
    result = interview.result()
    if output:
        conquire.save(result.model, output)
    exact = is_exact(result, target)
    lines = [
        *report(result, output),
        f"It has exactly the solutions of the expert's model: {'yes' if exact else 'NO'}.",
    ]
    common.finish(as_json, result.to_json() | {"exact": exact}, lines, EXIT_CODES[result.status])
