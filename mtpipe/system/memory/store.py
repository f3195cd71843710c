"""The entries of a translation memory, and the choice among them."""

import unicodedata
from collections.abc import Iterable
from threading import Lock
from typing import TYPE_CHECKING, Any, NamedTuple

import regex

from mtpipe.documents.matches import EXACT, Match
from mtpipe.documents.units import Usage
from mtpipe.text.whitespace import one_line

if TYPE_CHECKING:
    from mtpipe.system.memory.index import Index

ANYWHERE = Usage()
BLANKS = regex.compile(r"[^\S\xa0\u202f]+")


class Entry(NamedTuple):
    source: str
    target: str
    usage: Usage = ANYWHERE
    spelled: tuple[str, ...] = ()  # both texts with their edges and control characters, if any


class Memory:
    """Of two entries for one source and usage, the later counts. Threads may share it."""

    def __init__(self, entries: Iterable[tuple[Any, ...]] = ()) -> None:
        self._entries: dict[str, list[Entry]] = {}  # the latest first
        self._index: Index | None = None  # made when a close match is first wanted
        self._lock = Lock()
        for entry in entries:
            self._put(Entry(*entry))

    def __bool__(self) -> bool:
        return bool(self._entries)

    def add(self, source: str, target: str) -> None:
        """For every usage of the source."""
        with self._lock:
            self._entries[key := key_of(source)] = [Entry(source, target)]
            if self._index:
                self._index.extend([key])

    def remove(self, source: str) -> None:
        with self._lock:
            if self._entries.pop(key := key_of(source), None) and self._index:
                self._index.remove(key)

    def _put(self, entry: Entry) -> None:
        key = key_of(entry.source)
        if key not in self._entries:
            self._entries[key] = [entry]
            return
        rivals = {(own.usage, _spelling(own)): own for own in self._entries[key]}
        rivals.pop((entry.usage, _spelling(entry)), None)
        self._entries[key] = [entry, *rivals.values()]

    def get(self, text: str) -> str | None:
        match = self.same(text)
        return match and match.target.strip()

    def same(self, text: str, usage: Usage = ANYWHERE, layout: bool = False) -> Match | None:
        """An entry with this text, white space apart. Its target gets the text's edges.

        With `layout`, an entry that is spaced just as the text is comes back as it is.
        """
        if not (entries := self._entries.get(key_of(text))):
            return None
        entry = max(entries, key=lambda own: (_fit(own, usage), layout and _spelling(own) == text))
        fits = entry.usage.context in ("", usage.context) and entry.usage.plural == usage.plural
        if layout and _spelling(entry) == text:
            target = (entry.spelled or entry)[1]
        else:  # no-break spaces stay; line breaks, only if the text has some
            lines = "\n" in text.strip()
            target = entry.target if lines else BLANKS.sub(" ", entry.target)
            target = text.replace(text.strip(), target)
        return Match(entry.source, target, EXACT if fits else EXACT - 1)

    def closest(self, text: str, least: int, usage: Usage = ANYWHERE) -> Match | None:
        """The entry that has the most of the text's words, if it has `least` percent of them.

        Tags, punctuation, case and the values of numbers and placeholders only decide among equals.
        """
        with self._lock:
            percent, keys = self._indexed().closest(text, least)
            entries = [entry for key in keys for entry in self._entries[key]]
        if not entries:
            return None
        entry = max(entries, key=lambda own: (_fit(own, usage)[:2], _likeness(text, own.source)))
        return Match(entry.source, entry.target, min(percent, EXACT - 1))

    def _indexed(self) -> "Index":
        if self._index is None:
            from mtpipe.system.memory.index import Index

            self._index = Index()
            self._index.extend(self._entries)
        return self._index


def _likeness(text: str, other: str) -> int:
    """Minus the number of chunks that only one of them has, as they are spelled."""
    return -len(set(text.split()) ^ set(other.split()))


def _spelling(entry: Entry) -> str:
    return (entry.spelled or entry)[0]


def _fit(entry: Entry, usage: Usage) -> tuple[bool, ...]:
    own = entry.usage
    return own.plural == usage.plural, own.context == usage.context, not own.context


def key_of(text: str) -> str:
    return unicodedata.normalize("NFC", one_line(text))
