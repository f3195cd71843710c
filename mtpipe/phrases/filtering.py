"""The lines of a table that a given text can use: those whose source side occurs in one line.

A source side is one or more stretches of words. Only a rule has several, with gaps around them.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from mtpipe.files import Block, TextFile
from mtpipe.formats.fields import skip_blanks, word_end
from mtpipe.formats.table_reader import ends_column
from mtpipe.hashing import ABSENT, SEED, find, find_slot, hash_bytes, mix, new_index, with_room
from mtpipe.jit import compiled, kernel
from mtpipe.phrases.patterns import GAP, HEAD
from mtpipe.progress import progress
from mtpipe.ragged import Array, Ragged
from mtpipe.vocabulary import LF, as_array, split_words

# `before` is the number of gaps before it. A side's last stretch is empty, and so has those after.
_STRETCH = np.dtype((np.record, [("key", "u8"), ("length", "i4"), ("before", "i4"), ("at", "i4")]))
_HEAD, _GAP_START = as_array(HEAD), as_array(GAP[: len(HEAD) + 1])
_BEGIN, _END = as_array(b"<s>"), as_array(b"</s>")


class _Phrases(NamedTuple):
    """Where the text's phrases occur. Places count its words."""

    firsts: Array  # an index from a phrase to its first place
    nexts: Array  # (length - 1, place): the next place of the same phrase, or ABSENT
    lines: Array  # for each place, where its line starts and ends


class TableFilter:
    """Indexes the text's phrases only up to the longest that the table has shown so far."""

    def __init__(self, text: TextFile) -> None:
        data = b"".join(block.data for block in text.blocks())
        self._text = as_array(data)
        self._words, starts = split_words(self._text, data.count(b"\n"))
        self._keys = np.full(len(self._words), SEED)  # of the phrase from each word on
        self._longest, self._size = np.diff(starts).max(initial=0), 0
        lines = np.repeat(np.stack((starts[:-1], starts[1:]), 1), np.diff(starts), axis=0)
        self._phrases = _Phrases(new_index(0), np.empty((0, len(lines)), np.int32), lines)
        self.read = self.kept = 0  # lines of the table

    def filter(self, table: TextFile) -> Iterator[bytes]:
        for block in progress(table.blocks(), "filtering", "MB"):
            lines, sides = _source_sides(table, block)
            while len(self._phrases.nexts) < min(sides.values["length"].max(), self._longest):
                self._extend()
            keep = _look_up(self._phrases, sides)
            self.read += len(keep)
            self.kept += int(keep.sum())
            yield lines.values[np.repeat(keep, lines.lengths())].tobytes()

    def _extend(self) -> None:
        firsts, nexts, lines = self._phrases
        nexts = np.pad(nexts, ((0, 1), (0, 0)))
        self._phrases = _Phrases(with_room(firsts, self._size + len(lines)), nexts, lines)
        self._size += _add_phrases(self._text, self._words, self._keys, self._phrases)


def _source_sides(table: TextFile, block: Block) -> tuple[Ragged, Ragged]:
    """The lines, and the stretches of each one's source side."""
    text = as_array(block.data)
    lines = Ragged(text, np.concatenate(([0], np.flatnonzero(text == LF) + 1)))
    stretches = np.empty(2 * lines.rows + len(text) // len(_GAP_START), _STRETCH)
    starts = np.zeros(lines.rows + 1, np.int64)
    if (line := _read_sides(lines, Ragged(stretches, starts))) >= 0:
        message = "expected source ||| target ||| scores; name a table in text form first"
        raise table.error(message, block.first_line + line)
    return lines, Ragged(stretches[: starts[-1]], starts)


@compiled
def _read_sides(lines: Ragged, sides: Ragged) -> int:
    """Returns the first line that has words but no columns, or -1."""
    text, starts = lines
    for line in range(len(starts) - 1):
        start = end = skip_blanks(text, starts[line])
        last = start
        while not ends_column(text, end):
            last, end = end, skip_blanks(text, word_end(text, end))
        if start < end and text[end] == LF:
            return line
        is_rule = start < last and _is(text, last, word_end(text, last), _HEAD)
        out = sides.values[sides.starts[line] :]
        size = _read_stretches(text, start, last if is_rule else end, is_rule, out)
        sides.starts[line + 1] = sides.starts[line] + size
    return -1


@kernel
def _read_stretches(text: Array, at: int, end: int, is_rule: bool, out: Array) -> int:
    size = length = gaps = 0
    key = SEED
    while at < end:
        stop = word_end(text, at)
        if is_rule and _is(text, at, min(stop, at + len(_GAP_START)), _GAP_START):
            if length:
                size = _add_stretch(out, size, key, length, gaps)
                key, length, gaps = SEED, 0, 0
            gaps += 1
        elif not (is_rule and (_is(text, at, stop, _BEGIN) or _is(text, at, stop, _END))):
            key, length = mix(key, hash_bytes(text, at, stop)), length + 1
        at = skip_blanks(text, stop)
    if length:
        size, gaps = _add_stretch(out, size, key, length, gaps), 0
    return _add_stretch(out, size, SEED, 0, gaps if size else int(is_rule))


@kernel
def _add_stretch(out: Array, size: int, key: np.uint64, length: int, before: int) -> int:
    out[size].key, out[size].length, out[size].before = key, length, before
    return size + 1


@kernel
def _is(text: Array, start: int, end: int, word: Array) -> bool:
    same = end - start == len(word)
    for i in range(len(word) if same else 0):
        same &= text[start + i] == word[i]
    return same


@compiled
def _add_phrases(text: Array, words: Array, keys: Array, phrases: _Phrases) -> int:
    """Lengthen each phrase by a word, if its line goes on. Returns how many are distinct."""
    length, size = len(phrases.nexts), 0
    for first in range(len(keys) - 1, -1, -1):
        last = first + length - 1
        if last < phrases.lines[first, 1]:
            keys[first] = mix(keys[first], hash_bytes(text, words[last, 0], words[last, 1]))
            phrases.nexts[length - 1, first] = find(phrases.firsts, keys[first])
            size += phrases.nexts[length - 1, first] == ABSENT
            slot = phrases.firsts[find_slot(phrases.firsts, keys[first])]
            slot.key, slot.value = keys[first], first
    return size


@compiled
def _look_up(phrases: _Phrases, sides: Ragged) -> Array:
    found = np.empty(len(sides.starts) - 1, np.bool_)
    for i in range(len(found)):
        side = sides.values[sides.starts[i] : sides.starts[i + 1]]
        # A glue rule has no words, and neither has an empty line.
        found[i] = _occurs(phrases, side) if len(side) > 1 else side[0].before > 0
    return found


@kernel
def _occurs(phrases: _Phrases, side: Array) -> bool:
    """From each place of the first stretch, take the earliest places of the others."""
    for stretch in side[:-1]:
        stretch.at = find(phrases.firsts, stretch.key)
        if stretch.at == ABSENT:
            return False
    while side[0].at != ABSENT:
        free, line_end = phrases.lines[side[0].at, 0], phrases.lines[side[0].at, 1]
        if side[0].at >= free + side[0].before:
            for stretch in side[:-1]:
                while stretch.at < free + stretch.before:
                    stretch.at = phrases.nexts[stretch.length - 1, stretch.at]
                    if stretch.at == ABSENT:
                        return False
                free = stretch.at + stretch.length
            if free + side[-1].before <= line_end:
                return True
        side[0].at = phrases.nexts[side[0].length - 1, side[0].at]
    return False
