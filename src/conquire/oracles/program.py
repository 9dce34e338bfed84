"""An oracle that is another program, spoken to in JSON lines."""

import json
import queue
import shlex
import subprocess
import threading
import uuid
from contextlib import suppress
from typing import IO, Any, Self

from conquire.core.questions import Because, Chosen, Json, Question, Reply
from conquire.errors import InputError, OracleError

REPLY_LIMIT = 1 << 24
"""Bytes in one reply."""


_PROGRAMS: dict[tuple[str, int], "_Program"] = {}
"""By oracle and thread. They are kept here so that an oracle can be sent to other processes."""


def request(question: Question) -> Json:
    return {"id": question.id, **question.to_json()}


class ProgramOracle:
    """Starts `command`, without a shell, once for each thread that asks. It has `timeout` seconds for each reply."""

    def __init__(self, command: str, timeout: float = 60.0) -> None:
        self.command, self.timeout, self._key = command, timeout, uuid.uuid4().hex

    def start(self) -> "_Program":
        key = self._key, threading.get_ident()
        if key not in _PROGRAMS:
            _PROGRAMS[key] = _Program(self.command, self.timeout)
        return _PROGRAMS[key]

    def __call__(self, question: Question) -> Reply:
        return self.exchange(request(question))

    def exchange(self, message: Json) -> Reply:
        return self.start().exchange(message)

    def close(self) -> None:
        for program in [_PROGRAMS.pop(key) for key in list(_PROGRAMS) if key[0] == self._key]:
            program.stop()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class _Program:
    def __init__(self, command: str, timeout: float) -> None:
        self._timeout = timeout
        try:
            words = shlex.split(command) or [""]
            self._process = subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        except (OSError, ValueError) as error:
            raise InputError(f"cannot start the oracle {command!r}: {error}") from None
        self._requests: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self._replies: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        # A thread does the talking, so that a program that neither reads nor writes can be timed out.
        threading.Thread(target=self._talk, args=(self._process.stdin, self._process.stdout), daemon=True).start()

    def exchange(self, message: Json) -> Reply:
        self._requests.put(json.dumps(message).encode() + b"\n")
        try:
            line = self._replies.get(timeout=min(self._timeout, threading.TIMEOUT_MAX))
        except queue.Empty:
            raise OracleError(
                f"the oracle gave no reply to question {message['id']} within {self._timeout:g} s "
                "(does it flush its output after each line?)"
            ) from None
        if not line:
            raise OracleError(
                f"the oracle stopped (exit code {self.stop()}) before it answered question {message['id']}"
            )
        return _answer_in(line, message["id"])

    def _talk(self, to_program: IO[bytes], from_program: IO[bytes]) -> None:
        with from_program, suppress(OSError), to_program:
            while (request := self._requests.get()) is not None:
                to_program.write(request)
                to_program.flush()
                while (line := from_program.readline(REPLY_LIMIT)).isspace():
                    pass
                self._replies.put(line)
        self._replies.put(b"")

    def stop(self) -> int:
        self._requests.put(None)
        try:
            return self._process.wait(timeout=2)
        except subprocess.TimeoutExpired:
            self._process.kill()
            return self._process.wait()


def _answer_in(line: bytes, question_id: int) -> Any:
    try:
        reply = json.loads(line)
        if reply["id"] == question_id:
            answer, reasons = reply["answer"], reply.get("because")
            if reply.get("added"):
                return Chosen(answer, reply["added"])
            return Because(reasons) if answer is False and reasons else answer
    except (ValueError, TypeError, KeyError, RecursionError):
        pass
    raise OracleError(
        f"the oracle replied {line.decode(errors='replace').strip()[:120]!r} to question {question_id}; "
        f'expected a line such as {{"id": {question_id}, "answer": true}}'
    )
