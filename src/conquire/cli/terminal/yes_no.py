"""Typed replies to yes-no questions and checklists."""

import re

from conquire.core.questions import Checklist, Question, Reply, Value
from conquire.errors import InputError

WORDS: dict[str, bool | None] = {"y": True, "yes": True, "n": False, "no": False, "?": None, "don't know": None}
KEYS = "y yes · n no · ? don't know · u undo · q quit"
CHECKLIST_KEYS = "Which lines are a YES? all · none · 1 3-5 · all but 2 · ?4 marks a don't know · u undo · q quit"


def parse_reply(question: Question, typed: str) -> Reply:
    count = len(question.lines)
    if not isinstance(question, Checklist):
        if typed not in WORDS:
            raise InputError("Type y, n or ?.")
        return WORDS[typed]
    letters = re.sub(r"[\s,]", "", typed)
    if len(letters) == count and set(letters) <= set("yn?"):
        return [WORDS[letter] for letter in letters]
    match = re.fullmatch(r"(all|none|\?(?!\d)|)\s*(but|except|)((?:[\s,]*\??\d{1,4}(?:-\d{1,4})?(?!\d))*)", typed)
    if (
        not match
        or not typed
        or (match[2] and not (match[1] == "all" and match[3]))
        or (match[1] == "none" and re.search(r"(?<![?\d-])\d", match[3]))
    ):
        raise InputError(f"Type the numbers of the lines that are a yes, or one y or n for each of the {count} lines.")
    usual = {"all": True, "?": None}.get(match[1], False)
    values: list[Value] = [usual] * count
    for doubt, first, last in re.findall(r"(\??)(\d+)(?:-(\d+))?", match[3]):
        if not 1 <= int(first) <= int(last or first) <= count:
            raise InputError(f"The lines are numbered 1 to {count}.")
        for line in range(int(first) - 1, int(last or first)):
            values[line] = None if doubt else not usual
    return values
