"""Unknown source words, read as other forms of known words or as compounds of them.

No language is assumed: forms differ in their last letters, and the parts of a compound (Koehn and
Knight 2003) may be such forms, which covers linking letters. Readings compete with copying the
word, on four values that tuning weighs: whether it is a form, whether it is a compound, the letters
changed, and whether it has a capital and so may be a name.
"""

import bisect
import functools
import math
import os
import unicodedata
from collections.abc import Callable, Iterator
from typing import NamedTuple

from mtpipe.files import TextFile

MAX_LETTERS = 40
MIN_STEM, MAX_ENDING = 4, 3
MIN_PART, MAX_PARTS = 3, 3
FORMS, COMPOUNDS = 3, 2  # readings of each kind
_NEIGHBOURS = 30  # in alphabetical order, on each side
_LETTER_COST, _PART_COST = 1.5, 1.5  # against the log of a count


class Reading(NamedTuple):
    words: tuple[str, ...]
    changed: int  # letters


class KnownWords:
    def __init__(self, file: TextFile) -> None:
        """From lines of a count and a word, as `uniq -c` writes them."""
        self._counts: dict[str, int] = {}
        for number, line in enumerate(file.lines(), 1):
            count, _, word = line.strip(" \t").partition(" ")
            if count and not (count.isdecimal() and int(count[:18])):
                raise file.error("expected a count and a word, as from sort | uniq -c", number)
            if word:
                self._counts[word] = int(count[:18])
        self._sorted = sorted(self._counts)

    def readings(self, word: str) -> list[Reading]:
        if len(word) > MAX_LETTERS or not _is_word(word):
            return []
        forms = functools.cache(self._forms)
        compounds = sorted(self._compounds(word, MAX_PARTS, forms), key=self._cost)
        whole = [form for form in forms(word) if form.changed]
        return whole[:FORMS] + [found for found in compounds if len(found.words) > 1][:COMPOUNDS]

    def _forms(self, word: str) -> list[Reading]:
        """The known words that differ from it only in a short ending, nearest first."""
        stem = word[: max(MIN_STEM, len(word) - MAX_ENDING)]
        place, found = bisect.bisect_left(self._sorted, word), []
        for other in self._sorted[max(0, place - _NEIGHBOURS) : place + _NEIGHBOURS]:
            if other.startswith(stem):
                shared = len(os.path.commonprefix((word, other)))
                changed = len(word) + len(other) - 2 * shared
                if len(other) - shared <= MAX_ENDING and changed <= shared / 2:
                    found.append(Reading((other,), changed))
        return sorted(found, key=self._cost)

    def _compounds(self, word: str, parts: int, forms: "Forms") -> Iterator[Reading]:
        yield from forms(word)[:1]
        for cut in range(MIN_PART, len(word) - MIN_PART + 1) if parts > 1 else ():
            for first in forms(word[:cut])[:1] if word[cut - 1] != "-" else ():
                rest = word[cut:].removeprefix("-")
                for spelling in dict.fromkeys((rest, rest.capitalize(), rest.lower())):
                    for last in self._compounds(spelling, parts - 1, forms):
                        yield Reading(first.words + last.words, first.changed + last.changed)

    def _cost(self, reading: Reading) -> float:
        frequency = sum(math.log(self._counts[word]) for word in reading.words) / len(reading.words)
        return _LETTER_COST * reading.changed + _PART_COST * len(reading.words) - frequency


Forms = Callable[[str], list[Reading]]


def values_of(word: str, reading: Reading) -> list[float]:
    compound = len(reading.words) > 1
    return [not compound, compound, reading.changed, word[0].isupper()]


def _is_word(token: str) -> bool:
    """Letters, their marks and hyphens: never a number, an address or a symbol."""
    return token[0].isalpha() and all(unicodedata.category(c)[0] in "LM" or c == "-" for c in token)
