"""Users' names for things, and how sentences quote them."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

from conquire.errors import InputError

NAME_LIMIT = 500
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def index_of(names: Sequence[str], what: str) -> dict[str, int]:
    """The position of each name, once all are known to be fit for questions and files."""
    index: dict[str, int] = {}
    for position, name in enumerate(names):
        if not name.strip() or len(name) > NAME_LIMIT or _UNPRINTABLE.search(name):
            raise InputError(f"{what} {position + 1}: {name[:40]!r} is not 1 to {NAME_LIMIT} printable characters")
        if index.setdefault(name, position) != position:
            raise InputError(f"duplicate name {name!r}: {what} {index[name] + 1} and {what} {position + 1}")
    return index


def folded(name: str) -> str:
    """What all the ways to type one name have in common: letter case and spacing are lost."""
    return " ".join(unicodedata.normalize("NFC", name).casefold().split())


class Spellings:
    """Finds the name that another spelling stands for."""

    def __init__(self, names: Iterable[str] = ()) -> None:
        self._by_fold: dict[str, list[str]] = {}
        for name in names:
            self._by_fold.setdefault(folded(name), []).append(name)

    def find(self, spelling: str) -> str | None:
        """The name itself, or the only one that differs from it in letter case or spacing alone."""
        alike = self._by_fold.get(folded(spelling), [])
        if spelling in alike:
            return spelling
        if len(alike) > 1:
            raise InputError(f"{spelling!r} could be {listed(map(repr, alike), 'or')}; spell it as one of them")
        return alike[0] if alike else None

    def unified(self, spelling: str) -> str:
        """Likewise, but a new name is from now on known by this spelling."""
        if (name := self.find(spelling)) is None:
            self._by_fold[folded(spelling)] = [spelling]
        return spelling if name is None else name


def quoted(name: str) -> str:
    return f"“{name}”"


def listed(words: Iterable[str], conjunction: str = "and") -> str:
    *others, last = words
    return f"{', '.join(others)} {conjunction} {last}" if others else last


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
