"""An interview with a person at the terminal."""

import re
import sys
from collections.abc import Iterable, Sequence
from typing import TypeVar

from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text
from typer import Exit

from conquire.cli.outcome import EXIT_CODES
from conquire.core.model import Model
from conquire.core.names import counted, quoted
from conquire.core.questions import Checklist, Question, Reply, Value
from conquire.errors import InputError
from conquire.interview.interview import Interview

Item = TypeVar("Item")
WORDS: dict[str, bool | None] = {"y": True, "yes": True, "n": False, "no": False, "?": None, "don't know": None}
KEYS = "y yes · n no · ? don't know · u undo · q quit"
CHECKLIST_KEYS = "Which lines are a YES? all · none · 1 3-5 · all but 2 · ?4 marks a don't know · u undo · q quit"


class Terminal:
    """Shows questions, in which users' names stay text, and reads the replies."""

    def __init__(self, use_stderr: bool) -> None:
        self._console = Console(stderr=use_stderr, markup=False, highlight=False, emoji=False)

    def is_renamed(self, old: str, new: str) -> bool:
        """Ask whether a name that has gone lives on as one that is new."""
        if old == new:
            self._console.print(
                f"Several tasks share a name. Is {quoted(new)} still the task that it was?", style="bold"
            )
        else:
            self._console.print(
                f"{quoted(old)} is gone and {quoted(new)} is new. Is it the same, renamed?", style="bold"
            )
        try:
            while (value := WORDS.get(self._typed("y yes, keep its answers · n no · q quit"))) is None:
                pass
        except EOFError:
            self._console.print("\nStopped. The interview is as it was.")
            raise Exit(EXIT_CODES["incomplete"]) from None
        return value

    def converse(self, interview: Interview[Model]) -> None:
        """Ask until nothing is left, or the person quits."""
        if interview.answers:
            self._console.print(f"Carrying on after {counted(len(interview.answers), 'saved answer')}.")
        try:
            while True:
                while question := interview.ask():
                    self._put(interview, question)
                if not self._review(interview):
                    return
        except EOFError:
            pass

    def _typed(self, hint: str) -> str:
        self._console.print(hint, style="dim")
        self._console.print("> ", end="")
        try:
            line = sys.stdin.readline()
        except UnicodeDecodeError:
            raise InputError(f"what was typed is not {sys.stdin.encoding} text") from None
        if not line or line.strip().lower() in ("q", "quit"):
            raise EOFError
        return line.strip().lower()

    def _put(self, interview: Interview[Model], question: Question) -> None:
        self._console.print()
        self._console.rule(Text(str(interview.progress()), style="dim"), align="left", style="dim")
        if interview.clash and interview.is_repeat(question):
            self._console.print("These answers cannot all hold, so they are asked again:", style="yellow")
            self._console.print(_numbered(map(str, interview.clash)))
        if question.trial:
            self._console.print("The rules are found. This is a trial, in case one was missed:")
        self._console.print(question.headline, style="bold")
        if isinstance(question, Checklist):
            self._console.print(_numbered(line.text for line in question.lines))
        elif drawing := question.drawing():
            self._console.print(Padding(Text("\n".join(drawing), style="cyan"), (1, 4), expand=False))
        while (typed := self._typed(CHECKLIST_KEYS if isinstance(question, Checklist) else KEYS)) not in ("u", "undo"):
            try:
                reply = parse_reply(question, typed)
            except InputError as error:
                self._console.print(str(error), style="red")
                continue
            try:
                interview.tell(question, reply)
            except InputError as error:  # Someone has answered it, or changed the problem, in the browser.
                self._console.print(f"Not saved: {error}.", style="red")
            return
        self._console.print("Taken back." if interview.undo() else "There is nothing to take back.")

    def _review(self, interview: Interview[Model]) -> bool:
        """Let the person trace the rules to their answers. True if they changed one."""
        result = interview.result()
        if not interview.answers or interview.options.max_questions is not None:
            return False
        rules = [] if result.clash else result.model.review()
        self._console.print(
            "\nThese answers cannot all hold:"
            if result.clash
            else "\nPlease check the rules:"
            if rules
            else "\nNo rules were found.",
            style="bold",
        )
        self._console.print(_numbered(map(str, result.clash) if result.clash else (text for text, _ in rules)))
        while typed := self._typed(
            "Enter finishes · a number to look into that one · /words searches your answers · u undo"
        ):
            if typed in ("u", "undo"):
                return bool(interview.undo())
            if typed.startswith("/"):
                answers = [
                    answer
                    for answer in interview.answers
                    if all(word in str(answer).lower() for word in typed[1:].split())
                ]
            elif clashing := _pick(typed, result.clash):
                answers = [clashing]
            elif rule := _pick(typed, rules):
                answers = interview.why(rule[1].to_json())
            else:
                continue
            self._console.print(_numbered(map(str, answers)) if answers else "No answer of yours is behind that.")
            if answers and (answer := _pick(self._typed("The number of an answer to change, or Enter"), answers)):
                self._console.print(answer.question.text, style="bold")
                if (word := self._typed("y yes · n no · ? don't know · Enter leaves it")) in WORDS:
                    interview.correct(answer.number, WORDS[word])
                    return True
        return False


def _pick(typed: str, items: Sequence[Item]) -> Item | None:
    return items[int(typed) - 1] if re.fullmatch("[0-9]{1,9}", typed) and 1 <= int(typed) <= len(items) else None


def _numbered(lines: Iterable[str]) -> Padding:
    table = Table.grid(padding=(0, 2))
    table.add_column(justify="right", style="cyan")
    table.add_column(overflow="fold")
    for number, line in enumerate(lines, 1):
        table.add_row(str(number), Text(line))
    return Padding(table, (0, 1), expand=False)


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
