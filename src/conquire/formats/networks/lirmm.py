"""LIRMM's qualitative .target files: lines of `Name Name ... i j`."""

from collections.abc import Iterator
from itertools import combinations

from conquire.errors import InputError
from conquire.formats import marks
from conquire.formats.files import Source
from conquire.formats.networks import numbered
from conquire.qualitative.model import QualitativeModel


def read(source: Source) -> Iterator[QualitativeModel]:
    lines, comments = [], []
    for number, line in enumerate(map(str.strip, source.text().splitlines()), 1):
        if line.startswith(("#", "%", "c ")):
            comments.append((number, line))
        elif line:
            try:
                relations, x, y = line.rsplit(None, 2)
                lines.append((number, int(x), int(y), relations))
            except ValueError:
                raise InputError(f"line {number}: expected relations and then two numbers, not {line[:60]!r}") from None
    if lines:
        calculus = source.calculus_for(numbered.names_in({line[3] for line in lines}))
        size = 1 + max(max(x, y) for _, x, y, _ in lines)
        yield marks.with_comments(numbered.network(calculus, size, lines), comments)


def can_hold(model: QualitativeModel) -> bool:
    """The format has names for the relations of two calculi."""
    return model.calculus.name in ("allen", "rcc8")


def write(model: QualitativeModel) -> str:
    model = model.rules_alone()
    if not model.labels.all():
        raise InputError("a .target file cannot hold a pair that has no relation left")
    name_of = {relation: text.split()[-1] for relation, text in model.calculus.spellings.items()}
    lines = (
        f"{' '.join(name_of[relation] for relation in model.calculus.names(model.plain_labels.item(i, j)))} {i} {j}\n"
        for i, j in combinations(range(len(model.entities)), 2)
    )
    return "".join(lines) + marks.comments(model, free_pairs_too=True)
