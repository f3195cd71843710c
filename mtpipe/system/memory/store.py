"""The entries of a translation memory, and the choice among them."""

import unicodedata
from collections.abc import Iterable
from typing import Any, NamedTuple

import regex

from mtpipe.documents.matches import EXACT, Match
from mtpipe.documents.units import Usage
from mtpipe.text.whitespace import one_line

ANYWHERE = Usage()
BLANKS = regex.compile(r"[^\S\xa0\u202f]+")


class Entry(NamedTuple):
    source: str
    target: str
    usage: Usage = ANYWHERE
    spelled: tuple[str, ...] = ()  # both texts with their edges and control characters, if any


class Memory:
    """Of two entries for one source and usage, the later counts."""

    def __init__(self, entries: Iterable[tuple[Any, ...]] = ()) -> None:
        self._entries: dict[str, list[Entry]] = {}  # the latest first
        for entry in entries:
            self._put(Entry(*entry))

    def __bool__(self) -> bool:
        return bool(self._entries)

    def add(self, source: str, target: str) -> None:
        """For every usage of the source."""
        self.remove(source)
        self._put(Entry(source, target))

    def remove(self, source: str) -> None:
        self._entries.pop(key_of(source), None)

    def _put(self, entry: Entry) -> None:
        key = key_of(entry.source)
        rivals = {(own.usage, _spelling(own)): own for own in self._entries.get(key, ())}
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


def _spelling(entry: Entry) -> str:
    return (entry.spelled or entry)[0]


def _fit(entry: Entry, usage: Usage) -> tuple[bool, ...]:
    own = entry.usage
    return own.plural == usage.plural, own.context == usage.context, not own.context


def key_of(text: str) -> str:
    return unicodedata.normalize("NFC", one_line(text))
