"""Sentence pairs as words, alike for raw and for tokenised text, in any script."""

import functools
import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mtpipe.jit import compiled
from mtpipe.ragged import Array, Ragged
from mtpipe.text.escapes import unescape
from mtpipe.text.protected import ITEM, PROTECTED
from mtpipe.text.unspaced import WordCutter
from mtpipe.vocabulary import LF, SPACE, Vocabulary
from mtpipe.wordalign.forms import word_forms
from mtpipe.wordalign.posteriors import Batch

BLANK, LETTERS, DIGITS, MARK = range(4)
_KINDS = {"L": LETTERS, "M": LETTERS, "Nd": DIGITS, "Cf": LETTERS, "Z": BLANK, "Cc": BLANK}
_MARKUP = re.compile("[</{%@]")  # far quicker to look for


class Types(NamedTuple):
    """What is known of each different word of some pairs."""

    spellings: Ragged  # code points in lower case, each row ending in LF
    kind: Array
    capital: Array
    key: Array  # a hash that ignores case
    folded: Array  # the same, as a small number

    @property
    def length(self) -> Array:
        return self.spellings.lengths() - 1


class Words(NamedTuple):
    """Both sides number their words in one series."""

    batch: Batch
    vocabulary: Vocabulary
    types: Types

    @property
    def pairs(self) -> int:
        return self.batch.source.rows

    def take(self, rows: Array) -> "Words":
        return self._replace(batch=self.batch.take(rows))

    def copied(self) -> tuple[Array, Array]:
        """For each word of each side, whether the other side has it too."""
        (source, target), folded = self.batch, self.types.folded
        return _shared(source, target, folded), _shared(target, source, folded)

    def lines(self, rows: Array) -> tuple[bytes, ...]:
        """These pairs as text, with a space after each word."""
        spellings = self.vocabulary.spellings
        return tuple(_spell(side, spellings).tobytes() for side in self.batch.take(rows))


def read_words(sources: Sequence[bytes], targets: Sequence[bytes]) -> Words:
    """A word is a run of letters, a run of digits, or any other mark. So is a whole tag or URL."""
    vocabulary = Vocabulary()
    batch = Batch(*(vocabulary.encode(_with_spaces(lines)) for lines in (sources, targets)))
    spellings = vocabulary.spellings
    text = np.insert(spellings.values, spellings.starts[1:], LF).tobytes().decode()
    given, lower = _rows(text), _rows(text.lower())
    initials, lower_initials = (rows.values[rows.starts[:-1]] for rows in (given, lower))
    key = word_forms(spellings).keys[:, -1].copy()
    folded = np.unique(key, return_inverse=True)[1]
    types = Types(lower, _kinds(initials), initials != lower_initials, key, folded)
    return Words(batch, vocabulary, types)


def _with_spaces(lines: Sequence[bytes]) -> bytes:
    text = unescape(b"\n".join([*lines, b""]).decode())
    plain = (
        PROTECTED.sub(ITEM, line) if _MARKUP.search(line) else line for line in text.split("\n")
    )
    text = unicodedata.normalize("NFC", WordCutter().lines("\n".join(plain).encode()).decode())
    characters = _code_points(text)
    return _spaced(characters, _kinds(characters)).tobytes().decode("utf-32-le").encode()


def sums(side: Ragged, values: Array) -> Array:
    """For each line, the total of its words' values."""
    totals = np.zeros(side.rows)
    _add_up(side.starts, values.astype(np.float64, copy=False), totals)
    return totals


@compiled
def _add_up(starts: Array, values: Array, totals: Array) -> None:
    for row in range(len(totals)):
        totals[row] = values[starts[row] : starts[row + 1]].sum()


def _code_points(text: str) -> Array:
    return np.frombuffer(text.encode("utf-32-le"), np.uint32)


def _rows(text: str) -> Ragged:
    characters = _code_points(text)
    return Ragged(characters, np.append(0, np.flatnonzero(characters == LF) + 1))


def _kinds(characters: Array) -> Array:
    table = np.zeros(characters.max(initial=0) + 1, np.uint8)
    table[characters] = 1
    present = np.flatnonzero(table)
    table[present] = list(map(_kind, present.tolist()))
    return table[characters]


@functools.cache
def _kind(character: int) -> int:
    category = unicodedata.category(chr(character))
    return _KINDS.get(category, _KINDS.get(category[0], MARK))


@compiled
def _spaced(characters: Array, kinds: Array) -> Array:
    out, size, last = np.empty(2 * len(characters), np.uint32), 0, BLANK
    for character, kind in zip(characters, kinds):
        out[size] = SPACE
        size += last != BLANK and (kind != last or kind == MARK)
        out[size] = character
        size += kind != BLANK or character == LF
        last = kind
    return out[:size]


@compiled
def _shared(side: Ragged, other: Ragged, folded: Array) -> Array:
    shared, last_row = np.empty(len(side.values), np.bool_), np.full(len(folded), -1)
    for row in range(len(side.starts) - 1):
        for word in other.values[other.starts[row] : other.starts[row + 1]]:
            last_row[folded[word]] = row
        for at in range(side.starts[row], side.starts[row + 1]):
            shared[at] = last_row[folded[side.values[at]]] == row
    return shared


@compiled
def _spell(side: Ragged, spellings: Ragged) -> Array:
    size = len(side.starts) - 1
    for word in side.values:
        size += spellings.starts[word + 1] - spellings.starts[word] + 1
    text, at = np.full(size, SPACE, np.uint8), 0
    for row in range(len(side.starts) - 1):
        for word in side.values[side.starts[row] : side.starts[row + 1]]:
            for byte in spellings.values[spellings.starts[word] : spellings.starts[word + 1]]:
                text[at] = byte
                at += 1
            at += 1
        text[at] = LF
        at += 1
    return text
