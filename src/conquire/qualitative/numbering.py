"""The numbers in names: "Paint level 3", "3rd floor paint", "Paint L03", "Paint block C", "Paint zone III"."""

import re
from collections.abc import Sequence

WORD = re.compile(r"\w+")
_NUMERAL = re.compile(r".*\d.*|.|[ivx]+")
_ROMAN = {"i": 1, "v": 5, "x": 10}
_LOOSE_ENDS = " -–—,:;./#"  # noqa: RUF001


def words(name: str) -> list[str]:
    return [word.casefold() for word in WORD.findall(name)]


def is_numeral(word: str) -> bool:
    """Whether the word may count something: one with a digit, a single letter, or a Roman number."""
    return bool(_NUMERAL.fullmatch(word))


def shape(name: str) -> tuple[str, ...]:
    """A name's words, with `#` for each numeral. Letters before a number stay: L3 is not B3."""
    return tuple(re.sub(r"\d.*|^\D+$", "#", word) if is_numeral(word) else word for word in words(name))


def values(numerals: Sequence[str]) -> list[tuple[int, ...]]:
    """What each of the numerals in one place counts, so that 9 comes before 10, and IX before X."""
    if all(set(word) <= _ROMAN.keys() for word in numerals):
        return [(_roman(word),) for word in numerals]
    return [tuple(int(run[:18]) if run.isdecimal() else ord(run) for run in _runs(word)) for word in numerals]


def without(name: str, places: Sequence[int]) -> str:
    """A name less the words in these places, and the punctuation that they leave behind."""
    spans = [match.span() for match in WORD.finditer(name)]
    for start, end in sorted((spans[place] for place in places), reverse=True):
        name = f"{name[:start]} {name[end:]}"
    name = re.sub(r"[(\[]\W*[)\]]", " ", name)
    return re.sub(r" ([)\],])", r"\1", " ".join(name.split())).strip(_LOOSE_ENDS)


def _runs(word: str) -> list[str]:
    """Its numbers, and a single letter that ends it, as in 3a. The "st" of 1st and the L of L3 count nothing."""
    return re.findall(r"\d+|(?<=\d)\D$|^\D$", word)


def _roman(word: str) -> int:
    digits = [_ROMAN[letter] for letter in word]
    return sum(-digit if digit < following else digit for digit, following in zip(digits, [*digits[1:], 0]))
