"""A system's lessons, kept in step with their file, which other processes may write too."""

import os
import re
import threading
import zlib
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from mtpipe.errors import UserError, strings
from mtpipe.progress import log
from mtpipe.system import description
from mtpipe.system.learning.file import Lesson, LessonFile, locked
from mtpipe.system.memory.store import key_of

MAX_CHARACTERS = 10_000
_SLACK = 100  # replaced lines that the file may hold, beyond one for each lesson
_NOT_TEXT = re.compile(r"[\0-\x08\x0e-\x1b\ud800-\udfff\ufffe\uffff]")  # nor could TMX hold these

Align = Callable[[list[Lesson]], Iterable[Lesson]]
Hold = Callable[[dict[str, Lesson], bool], None]  # they replace those with their keys, or else all


class Lessons:
    """May be called from several threads."""

    def __init__(self, folder: Path, align: Align, hold: Hold) -> None:
        self._folder, self._align, self._hand_on = folder, align, hold
        self._file, self._lock = LessonFile(folder), threading.RLock()
        self._build = _build_of(folder)
        self._held: dict[str, Lesson] = {}  # by their sources' keys, oldest first
        self._calls, self._reading = 0, False

    def refresh(self) -> None:
        """Take in what others have taught or forgotten."""
        if self._file.changed() or self._reading:
            with self._lock:
                if self._catch_up():
                    with suppress(UserError), self._writing():  # to spare later runs the aligning
                        if _build_of(self._folder) == self._build:
                            self._replace(self._held.values())

    def _catch_up(self) -> bool:
        """Returns whether lessons had to be aligned, since they were not for this build."""
        try:
            self._reading = True
            if not self._file.changed():
                return False
            read, only = self._file.read()
            lessons = _latest(read)
            stale = [own for own in lessons.values() if own.stamp != own.stamp_for(self._build)]
            if len(stale) > _SLACK:
                log.info("aligning %d lessons for this build of the system", len(stale))
            lessons.update(_latest(self._aligned(stale)))
            self._hold(lessons, only and bool(self._held))
            return bool(stale)
        except BaseException:
            self._file.rewind()  # what was read may not be held
            raise
        finally:
            self._reading = False

    def _aligned(self, lessons: list[Lesson]) -> list[Lesson]:
        aligned = self._align(lessons) if lessons else ()
        return [own._replace(stamp=own.stamp_for(self._build)) for own in aligned]

    def _hold(self, lessons: dict[str, Lesson], only: bool) -> None:
        self._hand_on(lessons, only)
        self._held = {} if only else self._held
        for key, lesson in lessons.items():
            self._held.pop(key, None)
            self._held[key], self._calls = lesson, max(self._calls, lesson.call)

    def learn(self, pairs: Iterable[tuple[str, str]]) -> int:
        given = list(_latest(Lesson(*_checked(*own)) for own in enumerate(pairs)).values())
        if not given:
            return 0
        check_writable(self._folder)
        self.refresh()
        lessons = self._aligned(given)  # the slow part, so before others are kept out
        with self._writing():
            lessons = [lesson._replace(call=self._calls + 1) for lesson in lessons]
            if self._file.torn or self._file.lines > 2 * len(self._held) + _SLACK:
                self._replace([*self._held.values(), *lessons])
            else:
                self._file.append(lessons)
                self._catch_up()
        return len(lessons)

    def forget(self, sources: Iterable[str]) -> int:
        keys = set(map(key_of, strings(sources, "sources")))
        with self._writing():
            kept = [lesson for key, lesson in self._held.items() if key not in keys]
            if forgotten := len(self._held) - len(kept):
                self._replace(kept)
            return forgotten

    def _replace(self, lessons: Iterable[Lesson]) -> None:
        self._file.replace(lessons)
        self._catch_up()

    @contextmanager
    def _writing(self) -> Iterator[None]:
        check_writable(self._folder)
        try:
            with self._lock, locked(self._folder):
                self._catch_up()
                yield
        except OSError as error:
            raise UserError(f"cannot be written ({error.strerror})", self._file.path) from error


def taught_pairs(folder: Path) -> list[tuple[str, str]]:
    """Oldest first."""
    return [lesson[:2] for lesson in _latest(LessonFile(folder).read()[0]).values()]


def forget_all(folder: Path) -> None:
    """This needs no models, and works on a damaged file too."""
    check_writable(folder)
    with locked(folder):
        LessonFile(folder).remove()


def check_writable(folder: Path) -> None:
    places = folder, *filter(Path.exists, [LessonFile(folder).path])
    if not all(os.access(place, os.W_OK) for place in places):
        remedy = "copy the folder to a place where you may write, and teach the copy"
        raise UserError(f"cannot learn, because it is read-only; {remedy}", folder)


def _build_of(folder: Path) -> int:
    """system.json has a checksum of every model."""
    return zlib.crc32((folder / description.NAME).read_bytes())


def _latest(lessons: Iterable[Lesson]) -> dict[str, Lesson]:
    latest: dict[str, Lesson] = {}
    for lesson in lessons:
        latest.pop(key := key_of(lesson.source), None)
        latest[key] = lesson
    return latest


def _checked(index: int, pair: tuple[str, str]) -> tuple[str, str]:
    if isinstance(pair, str) or not isinstance(pair, Collection) or len(pair) != 2:
        raise TypeError(f"pairs[{index}] is not a source and a target")
    source, target = (text.strip() for text in strings(pair, f"pairs[{index}]"))
    if fault := fault_of(source) or fault_of(target):
        raise UserError(f"pairs[{index}] {fault}")
    return source, target


def fault_of(text: str) -> str | None:
    if not key_of(text):
        return "has an empty side; give a text and its translation"
    if len(text) > MAX_CHARACTERS:
        return f"has a side of over {MAX_CHARACTERS:,} characters; teach it sentence by sentence"
    if _NOT_TEXT.search(text):
        return "holds a control character or a lone surrogate; take that out"
    return None
