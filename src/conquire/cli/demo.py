"""`conquire demo`."""

from typing import TYPE_CHECKING, Annotated

from typer import Argument

import conquire
from conquire.cli import common
from conquire.cli.outcome import EXIT_CODES, report
from conquire.examples import EXAMPLES, example

if TYPE_CHECKING:
    from conquire import Model, QualitativeModel, Result
    from conquire.cli.terminal.dialogue import Dialogue

SHOWN_QUESTIONS = 8


def demo(
    name: Annotated[str, Argument(metavar="[EXAMPLE]", help=", ".join(EXAMPLES))] = "house",
    output: common.Output = None,
    as_json: common.AsJson = False,
) -> None:
    """Watch a bundled problem being learned from a simulated person."""
    from conquire.cli.terminal.dialogue import Dialogue
    from conquire.experiments.grid import is_exact

    common.announce_compilation()
    target = example(name)
    out = Dialogue(use_stderr=as_json)
    if isinstance(target, conquire.QualitativeModel):
        result, cost = _with_a_person(target, name, out)
    else:
        result, cost = _with_an_expert(target, name, out)
    if output:
        conquire.save(result.model, output)
    exact = is_exact(result, target)
    lines = [
        *report(result, output, with_figures=not cost),
        *cost,
        f"It has exactly the solutions of the hidden model: {'yes' if exact else 'NO'}.",
    ]
    common.finish(as_json, result.to_json() | {"exact": exact}, lines, EXIT_CODES[result.status])


def _with_a_person(target: "QualitativeModel", name: str, out: "Dialogue") -> tuple["Result[Model]", list[str]]:
    """Each screen is shown as the person leaves it."""
    from conquire.cli.terminal import drawing
    from conquire.cli.terminal.sheet import Sheet
    from conquire.experiments.person import SimulatedPerson

    out.print(f"A simulated person knows the rules of “{name}”, but not all come to mind.")
    out.print("conquire knows none. These are its screens, as they were filled in:")
    person, interview = SimulatedPerson(target), conquire.Interview(target.without_constraints(), person=True)
    while isinstance(screen := interview.ask(), conquire.Choose):
        out.heading(str(interview.progress()))
        interview.tell(screen, reply := person(screen))
        out.print(drawing.sheet(Sheet.as_filled(screen, reply)))
    cost = f"At set prices a word and a click, that took {person.minutes:.1f} minutes."
    return interview.result(), [
        cost,
        f"Typing the rules would take {person.typing_minutes:.1f}, and miss any that are forgotten.",
    ]


def _with_an_expert(target: "Model", name: str, out: "Dialogue") -> tuple["Result[Model]", list[str]]:
    out.print(f"A simulated expert knows the rules of the example “{name}”. conquire knows none, and asks:\n")
    expert, interview = (
        target.oracle(),
        conquire.Interview(target.without_constraints(), questions="yes-no", person=True),
    )
    while question := interview.ask():
        interview.tell(question, expert(question))
        if question.id <= SHOWN_QUESTIONS:
            out.print(f"{question.id:>4}. {question.headline} {'Yes' if interview.answers[-1].value else 'No'}.")
        elif question.id % 20 == 0:
            out.print(f"{question.id:>4}. … {interview.progress()}")
    return interview.result(), []
