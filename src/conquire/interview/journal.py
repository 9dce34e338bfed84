"""The file of an interview: a header, and then one JSON record a line, which is only ever appended to.

So a copy that is made at any moment is a whole interview, and any number of processes can take turns on it.
"""

import json
import os
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from conquire.core.questions import Json
from conquire.errors import InputError, StorageError
from conquire.formats.files import sync_folder, write_whole
from conquire.interview import version1

VERSION = 2
SIGNATURE = b'{"conquire": "interview"'
HEADER = SIGNATURE + b', "version": %d}\n' % VERSION


def is_journal(path: Path) -> bool:
    """Whether a file starts as an interview of any version does."""
    try:
        if not path.is_file():
            return False
        with path.open("rb") as file:
            return file.read(len(version1.SIGNATURE) + len(SIGNATURE)).startswith((SIGNATURE, version1.SIGNATURE))
    except OSError:
        return False


class Journal:
    """One process's place in the file. It holds a lock only while it reads or writes."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._offset, self._last_line = 0, b""
        """How far it has been read, and the bytes that stand just before there."""
        self._stamp: tuple[int, int] | None = None
        self._unconverted: list[Json] | None = None
        """The records of a file of version 1, which stays as it is until there is something to add."""

    @property
    def has_news(self) -> bool:
        """Whether the file has changed since it was last read or written here."""
        try:
            return _stamp(self.path.stat()) != self._stamp
        except OSError:
            return False

    def read(self, everything: bool = False) -> tuple[Iterator[Json], bool]:
        """The records that are new, and whether they are all the records, since the file is not the one it was.

        They count as read once the last has been taken.
        """
        if not self.path.exists():
            return iter(()), False
        with self._locked("rb") as file:
            self._stamp = _stamp(os.fstat(file.fileno()))
            file.seek(self._offset - len(self._last_line))
            if everything or file.read(len(self._last_line)) != self._last_line:
                self._offset, self._last_line = file.seek(0), b""
            afresh, data = not self._offset, file.read()
        self._unconverted = None
        if afresh and data.startswith(version1.SIGNATURE):
            self._unconverted, self._stamp = version1.records(self.path), _stamp(self.path.stat())
            return iter(self._unconverted), True
        if afresh and not (data.startswith(SIGNATURE) or HEADER.startswith(data)):
            raise InputError(f"{self.path}: not a conquire interview")
        records = self._parsed(data)
        if afresh and next(records, {"version": VERSION}).get("version") != VERSION:
            raise InputError(f"{self.path}: written by a newer conquire; upgrade to open it")
        return records, afresh

    def append(self, records: Sequence[Json]) -> bool:
        """Put the records on disk. False, with nothing written, if there are news to read first."""
        now = round(time.time(), 3)
        data = _lines([record | {"time": now} for record in records])
        if self._unconverted is not None:
            return self._convert(data)
        with self._locked("r+b" if self._offset else "ab") as file:
            status = os.fstat(file.fileno())
            if _stamp(status) != self._stamp and (status.st_size or self._offset):
                return False
            if not self._last_line.endswith(b"\n"):
                data = (b"\n" if self._offset else HEADER) + data
            self._write(file, status.st_size, data)
            self._stamp = _stamp(os.fstat(file.fileno()))
        self._advance(data)
        return True

    def _write(self, file: BinaryIO, size: int, data: bytes) -> None:
        try:
            if size > self._offset:  # A crash has left half a line, which was never acknowledged.
                file.truncate(self._offset)
            file.seek(self._offset)
            written = 0
            while written < len(data):
                written += file.write(data[written:])
            getattr(os, "fdatasync", os.fsync)(file.fileno())
            if not self._offset:
                sync_folder(self.path.parent)
        except OSError as error:
            raise StorageError(f"{self.path}: cannot save ({error.strerror}). Earlier answers are safe.") from None

    def _convert(self, data: bytes) -> bool:
        if self.has_news:
            return False
        data = HEADER + _lines(self._unconverted or ()) + data
        write_whole(self.path, data)
        self._unconverted, self._stamp = None, None
        self._advance(data)
        return True

    def _parsed(self, data: bytes) -> Iterator[Json]:
        """The records in these bytes, which stand at the offset. A last line that was cut short is left there."""
        *lines, last = data.split(b"\n")
        is_whole, from_the_top = _record_in(last) is not None, not self._offset
        for number, line in enumerate([*lines, last] if is_whole else lines, 1):
            if (record := _record_in(line)) is not None:
                yield record
            elif line.strip():
                raise InputError(f"{self.path}: is damaged" + f" in line {number}" * from_the_top)
        self._advance(data if is_whole else data[: len(data) - len(last)])

    def _advance(self, data: bytes) -> None:
        if data:
            self._offset, self._last_line = self._offset + len(data), data[-200:]

    @contextmanager
    def _locked(self, mode: str) -> Iterator[BinaryIO]:
        import portalocker

        try:
            file: BinaryIO = self.path.open(mode, buffering=0)  # type: ignore[assignment]
        except OSError as error:
            if self._offset:
                raise StorageError(f"{self.path}: cannot be opened any more: {error.strerror}") from None
            raise InputError(f"{self.path}: cannot be opened: {error.strerror}") from None
        with file:
            try:
                portalocker.lock(file, portalocker.LOCK_EX)
            except portalocker.LockException as error:
                raise StorageError(f"{self.path}: cannot be locked: {error}") from None
            try:
                yield file
            finally:
                portalocker.unlock(file)


def _stamp(status: os.stat_result) -> tuple[int, int]:
    return status.st_size, status.st_mtime_ns


def _lines(records: Sequence[Json]) -> bytes:
    return "".join(f"{json.dumps(record)}\n" for record in records).encode()


def _record_in(line: bytes) -> Json | None:
    try:
        record = json.loads(line.decode())
    except (ValueError, RecursionError):
        return None
    return record if isinstance(record, dict) else None
