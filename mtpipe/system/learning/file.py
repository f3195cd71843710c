"""lessons.jsonl: what a system was taught, a line for each pair, oldest first.

Writers lock the system's folder, and either append whole lines or replace the file in one step.
Readers take no lock, and ignore a last line that was cut short, so a kill can lose only that.
"""

import fcntl
import json
import os
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import BinaryIO, NamedTuple

from mtpipe.errors import UserError
from mtpipe.files import TEMPORARY_PREFIX, atomic_path, link_or_copy

NAME = "lessons.jsonl"
_OPENING = b'{"source": "'


class Lesson(NamedTuple):
    source: str
    target: str
    call: int = 0  # pairs that were taught together share a number, and are equally recent
    # The rest is derived, and is made anew for another build or after an edit.
    source_words: str = ""  # as the phrase table would spell them
    target_words: str = ""
    links: str = ""
    stamp: int = 0

    def stamp_for(self, build: int) -> int:
        return zlib.crc32("\0".join((*self[:2], *self[3:-1])).encode(), build)


class LessonFile:
    """Follows the file as it grows or is replaced. For one thread at a time."""

    def __init__(self, folder: Path) -> None:
        self.path, self.lines = folder / NAME, 0
        self._open: BinaryIO | None = None  # while it is, no other file can get its number
        self._seen: tuple[int, ...] = ()
        self._last = b""  # the last whole line, which ends at the offset
        self._offset = 0

    def __del__(self) -> None:
        if self._open:
            self._open.close()

    def changed(self) -> bool:
        """Safe from any thread."""
        try:
            return _identity(os.stat(self.path)) != self._seen
        except FileNotFoundError:  # the folder too is missing while a rebuild swaps it
            return bool(self._seen) and self.path.parent.is_dir()

    def read(self) -> tuple[list[Lesson], bool]:
        """The lessons that are new since the last call, and whether they replace all others."""
        try:
            file = open(self.path, "rb", buffering=0)
        except FileNotFoundError:
            self._seen, self._offset, self.lines, self._last = (), 0, 0, b""
            return [], True
        try:
            status = os.fstat(file.fileno())
            afresh = not self._continues(file, status)
            offset, count = (0, 0) if afresh else (self._offset, self.lines)
            file.seek(offset)
            *lines, torn = (data := file.readall()).split(b"\n")
            numbered = enumerate(lines, count + 1)
            lessons = [self._parse(line, number) for number, line in numbered if line.strip()]
            lessons += self._unended(torn, count + len(lines) + 1)
        except BaseException:
            file.close()
            raise
        if self._open:
            self._open.close()
        self._open, self._seen = file, _identity(status)
        self._offset, self.lines = offset + len(data) - len(torn), count + len(lines)
        self._last = lines[-1] + b"\n" if lines else b"" if afresh else self._last
        return lessons, afresh

    def rewind(self) -> None:
        """Have the next `read` give everything."""
        self._seen = (0, 0, 0)

    def _unended(self, line: bytes, number: int) -> list[Lesson]:
        """An editor may leave a whole line without its end, and a kill leaves the start of one."""
        try:
            return [self._parse(line, number)]
        except UserError:
            start = line.strip(b"\0 \t\r")
            if _OPENING.startswith(start[: len(_OPENING)]) and b"\r" not in start:
                return []
            raise

    def _continues(self, file: BinaryIO, status: os.stat_result) -> bool:
        """An editor or cp may have written over the file in place."""
        if not self._seen or status.st_ino != self._seen[0] or status.st_size == self._seen[1]:
            return False
        return (
            os.pread(file.fileno(), len(self._last), self._offset - len(self._last)) == self._last
        )

    def _parse(self, line: bytes, number: int) -> Lesson:
        try:
            lesson = Lesson(**json.loads(line))
            if (
                tuple(map(type, lesson)) == _TYPES
                and lesson.source.strip()
                and lesson.target.strip()
            ):
                lesson.stamp_for(0)  # refuses lone surrogates
                return lesson
        except (ValueError, TypeError, RecursionError):
            pass
        raise UserError("this lesson is damaged; mend or delete the line", self.path, number)

    @property
    def torn(self) -> bool:
        """Whether the last line has no end. Nothing may be appended then."""
        return bool(self._seen) and self._seen[1] > self._offset

    def append(self, lessons: Iterable[Lesson]) -> None:
        with open(self.path, "ab") as file:
            _write(file, lessons)

    def remove(self) -> None:
        self._sweep()
        self.path.unlink(missing_ok=True)

    def _sweep(self) -> None:
        for left_by_a_kill in self.path.parent.glob(TEMPORARY_PREFIX + NAME):
            left_by_a_kill.unlink(missing_ok=True)

    def replace(self, lessons: Iterable[Lesson]) -> None:
        self._sweep()
        with atomic_path(self.path) as temporary, open(temporary, "wb") as file:
            if self.path.exists():
                temporary.chmod(self.path.stat().st_mode)
            _write(file, lessons)


_TYPES = tuple(map(type, Lesson("", "")))


def _identity(status: os.stat_result) -> tuple[int, ...]:
    return status.st_ino, status.st_size, status.st_mtime_ns


def _write(file: BinaryIO, lessons: Iterable[Lesson]) -> None:
    lines = (json.dumps(lesson._asdict(), ensure_ascii=False) + "\n" for lesson in lessons)
    file.writelines(map(str.encode, lines))
    file.flush()
    os.fsync(file.fileno())


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Keeps other writers out. A rebuild may put another folder there while we wait."""
    while True:
        handle = os.open(folder, os.O_RDONLY)
        try:
            fcntl.flock(handle, fcntl.LOCK_EX)
            if os.path.samestat(os.fstat(handle), os.stat(folder)):
                yield
                return
        finally:
            os.close(handle)


@contextmanager
def carried_over(old: Path, new: Path) -> Iterator[None]:
    """Give a new system the lessons of the old one, whose place it takes in this block.

    A spare copy lies beside the two meanwhile, for the next build if this one is killed.
    """
    spare = old.with_name(f"{old.name}.{NAME}")
    with locked(old) if old.is_dir() else nullcontext():
        if old.is_dir():  # so any spare is out of date, and may hold what has been forgotten
            spare.unlink(missing_ok=True)
        if (old / NAME).exists():
            link_or_copy(old / NAME, spare)
        if spare.exists():
            link_or_copy(spare, new / NAME)
        yield
        spare.unlink(missing_ok=True)
