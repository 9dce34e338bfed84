"""An interview with a person at the terminal."""

from contextlib import suppress

from rich.padding import Padding
from rich.text import Text
from typer import Exit

from conquire.cli.outcome import EXIT_CODES
from conquire.cli.terminal import choosing
from conquire.cli.terminal.dialogue import UNDO, Dialogue
from conquire.cli.terminal.review import review
from conquire.cli.terminal.sheet import Sheet
from conquire.cli.terminal.yes_no import CHECKLIST_KEYS, KEYS, WORDS, parse_reply
from conquire.core.memory import short_pauses
from conquire.core.model import Model
from conquire.core.names import counted, quoted
from conquire.core.questions import Checklist, Question, Reply
from conquire.errors import InputError
from conquire.interview.interview import Interview
from conquire.qualitative.screens import Choose


class Terminal:
    """Shows questions, and reads the replies."""

    def __init__(self, use_stderr: bool) -> None:
        self._dialogue = Dialogue(use_stderr)
        self._sent: dict[Question, Sheet] = {}
        """So that an undo brings a screen back as it was filled in."""

    def is_renamed(self, old: str, new: str) -> bool:
        """Ask whether a name that has gone lives on as one that is new."""
        question = f"{quoted(old)} is gone and {quoted(new)} is new. Is it the same, renamed?"
        if old == new:
            question = f"Several tasks share a name. Is {quoted(new)} still the task that it was?"
        self._dialogue.print(question, style="bold")
        try:
            while (value := WORDS.get(self._dialogue.typed("y yes, keep its answers · n no · q quit"))) is None:
                pass
        except EOFError:
            self._dialogue.print("\nStopped. The interview is as it was.")
            raise Exit(EXIT_CODES["incomplete"]) from None
        return value

    def converse(self, interview: Interview[Model]) -> None:
        """Ask until nothing is left, or the person quits."""
        if interview.answers:
            self._dialogue.print(f"Carrying on after {counted(len(interview.answers), 'saved answer')}.")
        with suppress(EOFError), short_pauses():
            while True:
                while question := interview.ask():
                    self._put(interview, question)
                if not review(self._dialogue, interview):
                    return

    def _put(self, interview: Interview[Model], question: Question) -> None:
        dialogue, outlook = self._dialogue, interview.outlook()
        if outlook and outlook.news:
            dialogue.print(outlook.text, style="dim")
        dialogue.heading(str(interview.progress()))
        reply: Reply
        if isinstance(question, Choose):
            sheet = choosing.fill(dialogue, self._sent.get(question) or Sheet.as_suggested(question), outlook)
            wants_undo, reply = sheet is None, sheet.reply() if sheet else None
            self._sent.update({question: sheet} if sheet else {})
        else:
            wants_undo, reply = self._yes_or_no(interview, question)
        if wants_undo:
            dialogue.print("Taken back." if interview.undo() else "There is nothing to take back.")
            return
        try:
            interview.tell(question, reply)
        except InputError as error:  # Someone has answered it, or changed the problem, in the browser.
            dialogue.print(f"Not saved: {error}.", style="red")

    def _yes_or_no(self, interview: Interview[Model], question: Question) -> tuple[bool, Reply]:
        """Whether the person would rather undo their last reply, and if not, this one."""
        dialogue = self._dialogue
        if interview.clash and interview.is_repeat(question):
            dialogue.print("These answers cannot all hold, so they are asked again:", style="yellow")
            dialogue.numbered(map(str, interview.clash))
        if question.trial:
            dialogue.print("The rules are found. This is a trial, in case one was missed:")
        dialogue.print(question.headline, style="bold")
        if isinstance(question, Checklist):
            dialogue.numbered(line.text for line in question.lines)
        elif drawing := question.drawing():
            dialogue.print(Padding(Text("\n".join(drawing), style="cyan"), (1, 4), expand=False))
        keys = CHECKLIST_KEYS if isinstance(question, Checklist) else KEYS
        return dialogue.understood(
            keys, lambda text: (True, None) if text in UNDO else (False, parse_reply(question, text))
        )
