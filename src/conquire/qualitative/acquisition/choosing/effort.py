"""What screens cost a person, by the prices in `parameters.py`."""

from conquire.qualitative import numbering
from conquire.qualitative.acquisition.choosing.parameters import LINE, SCREEN, WORD
from conquire.qualitative.screens import Choose


def reading(text: str) -> float:
    return WORD * len(numbering.words(text))


def seconds(screen: Choose) -> float:
    """To read it, without any clicks."""
    return SCREEN + reading(screen.text) + sum(LINE + reading(line.text) for line in screen.placed)
