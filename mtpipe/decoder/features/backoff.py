"""Unknown source words, read as other forms of known words or as compounds of them.

No language is assumed: forms differ in their last letters, and each part of a compound (Koehn and
Knight 2003) may end in spare letters, which covers linking and inflection. Readings compete with
copying the word, on four values that tuning weighs: whether it is a form, whether it is a
compound, the letters changed, and whether it has a capital and so may be a name.
"""

import bisect
import math
import os
import sys
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from mtpipe.decoder.config import BACKOFF, FileKind, Kind
from mtpipe.decoder.features.hooks import Hooks
from mtpipe.files import TextFile, write_chunks

MAX_LETTERS = 40
MIN_STEM, MAX_ENDING, FORMS = 4, 3, 3
MAX_SPARE, MAX_PARTS = 2, 3
_NEIGHBOURS = 30  # in alphabetical order, on each side
_LAST = chr(sys.maxunicode)
_LETTER_COST = 1.5  # against the log of a count
_UNIT = 10.0  # a reading pays table and LM scores that a copy does not, and must be able to win


class Reading(NamedTuple):
    words: tuple[str, ...]
    changed: int  # letters


class KnownWords:
    def __init__(self, file: TextFile) -> None:
        """From lines of a count and a word, as `uniq -c` writes them."""
        self.counts: dict[str, int] = {}
        for number, line in enumerate(file.lines(), 1):
            count, _, word = line.strip(" \t").partition(" ")
            if count and not (count.isdecimal() and int(count[:18])):
                raise file.error("expected a count and a word, as from sort | uniq -c", number)
            if word:
                self.counts[word] = int(count[:18])
        self._sorted = sorted(self.counts)

    def readings(self, word: str) -> list[Reading]:
        """Its nearest forms, or else its likeliest split into the fewest parts."""
        if not MIN_STEM <= len(word) <= MAX_LETTERS or not is_word(word):
            return []
        forms = sorted(self._forms(word), key=self._cost)[:FORMS]
        for parts in range(2, MAX_PARTS + 1) if not forms else ():
            if compounds := list(self._compounds(word, parts)):
                return [min(compounds, key=self._cost)]
        return forms

    def _forms(self, word: str) -> Iterator[Reading]:
        stem = word[: max(MIN_STEM, len(word) - MAX_ENDING)]
        place = bisect.bisect_left(self._sorted, word)
        near = max(0, place - _NEIGHBOURS), min(place + _NEIGHBOURS, len(self._sorted))
        first, end = (bisect.bisect_left(self._sorted, at, *near) for at in (stem, stem + _LAST))
        for other in self._sorted[first:end]:
            if len(other) <= len(word) + MAX_ENDING and is_word(other):
                shared = len(os.path.commonprefix((word, other)))
                changed = len(word) + len(other) - 2 * shared
                if len(other) - shared <= MAX_ENDING and 0 < changed < shared / 2:
                    yield Reading((other,), changed)

    def _compounds(self, word: str, parts: int) -> Iterator[Reading]:
        if parts == 1:
            yield from self._parts(word)
            return
        for cut in range(MIN_STEM, len(word) - MIN_STEM + 1):
            for first in self._parts(word[:cut]):
                for rest in self._compounds(word[cut:].removeprefix("-"), parts - 1):
                    yield Reading(first.words + rest.words, first.changed + rest.changed)

    def _parts(self, letters: str) -> Iterator[Reading]:
        for spare in range(min(MAX_SPARE, len(letters) - MIN_STEM) + 1):
            stem = letters[: len(letters) - spare]
            for word in dict.fromkeys((stem, stem.capitalize(), stem.lower())):
                if word in self.counts and "-" not in letters:
                    yield Reading((word,), spare)

    def _cost(self, reading: Reading) -> float:
        frequency = sum(math.log(self.counts[word]) for word in reading.words) / len(reading.words)
        return _LETTER_COST * reading.changed - frequency


def values_of(word: str, reading: Reading) -> list[float]:
    compound = len(reading.words) > 1
    return [_UNIT * n for n in (not compound, compound, reading.changed, word[0].isupper())]


def is_word(token: str) -> bool:
    """Letters, their marks and inner hyphens: never a number, an address or a symbol."""
    if token.isalpha():
        return True
    letters = all(unicodedata.category(c)[0] in "LM" or c == "-" for c in token)
    return letters and token.strip("-") == token


def copy_text(source: Path, target: Path, threads: int) -> None:
    write_chunks((block.data for block in TextFile(source).blocks()), target)


# Its values come with the options that `decoder.unknown_words` makes of the readings.
_FILE = FileKind("source-words{}", lambda path, threads: KnownWords(TextFile(path)), copy_text)
HOOKS = Hooks({BACKOFF: Kind(("path",), lambda ini, feature: 4, file=_FILE)})
