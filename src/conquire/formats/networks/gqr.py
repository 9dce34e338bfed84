"""GQR's .csp files: a header with the largest index, lines of `i j ( r r ... )`, and a full stop."""

import re
from collections import defaultdict
from collections.abc import Iterator

from conquire.errors import InputError
from conquire.formats import marks
from conquire.formats.files import Source
from conquire.formats.networks import numbered
from conquire.qualitative.calculi import CALCULI
from conquire.qualitative.model import QualitativeModel


def read(source: Source) -> Iterator[QualitativeModel]:
    networks: list[tuple[int, list[tuple[int, int, int, str]]]] = []
    comments: defaultdict[int, list[tuple[int, str]]] = defaultdict(list)
    texts: dict[str, str] = {}  # One copy of each label's text
    text, inside = source.text(), False
    for number, line in enumerate(text.splitlines(), 1):
        line, sign, comment = line.partition("#")
        if not (line := line.strip()) and sign:
            comments[len(networks) - 1].append((number, sign + comment.rstrip()))
        try:
            if line == ".":
                inside = False
            elif line and inside:
                pair, relations = line.split("(")
                x, y = pair.split()
                if relations[-1:] != ")":
                    raise ValueError
                networks[-1][1].append((number, int(x), int(y), texts.setdefault(relations, relations[:-1])))
            elif line:
                networks.append((int(line) + 1, []))
                inside = True
        except ValueError:
            expected = "`i j ( relations )` or `.`" if inside else "the largest entity number"
            raise InputError(f"line {number}: expected {expected}, not {line[:60]!r}") from None
    # Our own headers name the calculus, which "<", "=" and ">" alone would not tell.
    named = re.match(r"\s*\d+ #(\w+)\s*\n", text)
    if named and named[1] in CALCULI and not source.calculus:
        calculus = CALCULI[named[1]]()
    else:
        calculus = source.calculus_for(numbered.names_in(set(texts.values())))
    for k, (size, lines) in enumerate(networks):
        yield marks.with_comments(numbered.network(calculus, size, lines), comments[k])


def write(model: QualitativeModel) -> str:
    model, calculus = model.rules_alone(), model.calculus
    name_of = {relation: calculus.spellings.get(relation, relation).split()[0] for relation in calculus.relations}
    cells = calculus.cells(model.plain_labels)
    texts = {label: " ".join(name_of[r] for r in calculus.names(label)) for label in {cell[2] for cell in cells}}
    lines = (f"{i} {j} ( {texts[label]} )\n" for i, j, label in cells)
    return f"{len(model.entities) - 1} #{calculus.name}\n{''.join(lines)}{marks.comments(model)}.\n"
