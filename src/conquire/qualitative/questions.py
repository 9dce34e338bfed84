"""Questions about the relations that an oracle allows between entities."""

from conquire.core.questions import Json, Question
from conquire.qualitative import wording
from conquire.qualitative.calculus import Calculus, Cell, Label, members
from conquire.qualitative.problem import Constraint, QualitativeProblem

SKETCH_LIMIT = 4
SKETCH_SCALE = 3
Span = tuple[int, int]


def dialects(problem: QualitativeProblem, i: int, j: int) -> wording.Dialects:
    return problem.dialect(i, j), problem.dialect(j, i)


def sketches_of(calculus: Calculus, label: Label) -> list[tuple[Span, Span]]:
    """Spans for x and y under each relation of a label, if there are few enough to take in."""
    if label.bit_count() > SKETCH_LIMIT or not calculus.sketches:
        return []
    y = calculus.sketches[calculus.relations[calculus.identity]]
    return [(calculus.sketches[calculus.relations[r]], y) for r in members(label)]


class RelationQuestion(Question):
    """Are `all` of the listed relations allowed, or `any`? Every cell starts with the same entity."""

    problem: QualitativeProblem

    def __init__(self, problem: QualitativeProblem, kind: str, *cells: Cell) -> None:
        self.problem, self.kind, self.cells = problem, kind, cells

    @property
    def items(self) -> list[Constraint]:
        return [self.problem.named(cell) for cell in self.cells]

    @property
    def text(self) -> str:
        problem, subject = self.problem, self.cells[0][0]
        items = [(problem.entities[j], dialects(problem, i, j), label) for i, j, label in self.cells]
        group = problem.group_name(subject, [j for _, j, _ in self.cells])
        return wording.question(self.kind, problem.entities[subject], items, group)

    @property
    def is_simple(self) -> bool:
        """Whether its text asks one simple thing, of one pair or of each of several."""
        (label, own), *others = {(label, dialects(self.problem, i, j)) for i, j, label in self.cells}
        return not others and wording.is_simple(self.kind, label, own)

    def content(self) -> Json:
        return {"items": [item.to_json() for item in self.items]}

    def sketches(self) -> list[tuple[Span, Span]]:
        """Only a question about one pair has them."""
        (i, j, label), *others = self.cells
        return [] if others else sketches_of(self.problem.dialect(i, j), label)

    def drawing(self) -> list[str]:
        names = [name if len(name) <= 24 else name[:23] + "…" for name in self.items[0][:2]]
        lines = []
        for spans in self.sketches():
            for name, (start, end) in zip(names, spans):
                bar = "├" + "─" * ((end - start) * SKETCH_SCALE - 1) + "┤" if end > start else "●"
                lines.append(f"{' ' * start * SKETCH_SCALE + bar:<{8 * SKETCH_SCALE}}{name}")
            lines.append("")
        return lines[:-1]

    def picture(self) -> Json:
        return {"sketches": self.sketches(), "round": self.problem.calculus.sketches_are_round}

    def key(self) -> object:
        return self.cells

    def __hash__(self) -> int:  # The same as the base class's, which a long interview calls a million times.
        return hash(self.cells)
