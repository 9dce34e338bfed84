"""A plain list of names, one a line."""

from collections.abc import Iterable, Iterator

from conquire.core.names import Spellings
from conquire.errors import InputError
from conquire.formats.files import Source
from conquire.qualitative.model import QualitativeModel

NOT_NAMES = ("# ", "```")
"""How a heading and a fence begin in Markdown."""


def read(source: Source) -> Iterator[QualitativeModel]:
    yield from_lines(enumerate(source.text().splitlines(), 1), source)


def from_lines(lines: Iterable[tuple[int, str]], source: Source) -> QualitativeModel:
    line_of, spellings = dict[str, int](), Spellings()
    for number, line in lines:
        name = " ".join(line.split())
        if name and not name.startswith(NOT_NAMES) and line_of.setdefault(spellings.unified(name), number) != number:
            raise InputError(
                f"line {number}: duplicate name {name!r}, first on line {line_of[spellings.unified(name)]}"
            )
    if not line_of:
        raise InputError("holds no names")
    return QualitativeModel(source.calculus or "allen", line_of)
