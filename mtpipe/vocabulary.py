"""Words as numbers. Words are bytes, and only space and tab separate them, as in Moses."""

from collections.abc import Iterable

import numpy as np

from mtpipe.hashing import find_or_add, hash_bytes, new_index, with_room
from mtpipe.jit import compiled, equal_bytes, kernel, lowest_bit
from mtpipe.ragged import Array, Ragged, grown, offsets

TAB, LF, SPACE = b"\t\n "


def as_array(data: bytes) -> Array:
    return np.frombuffer(data, np.uint8)


def count_lines(data: bytes) -> int:
    """As `data.count(b"\\n")`, which takes several times as long on a block."""
    return int(np.count_nonzero(as_array(data) == LF))


class Vocabulary:
    """Numbers words from 0 in order of first appearance. Not for use from several threads."""

    def __init__(self, words: Iterable[bytes] = ()) -> None:
        self._index = new_index(1024)
        self._text = np.zeros(0, np.uint8)
        self._starts = np.zeros(1, np.int64)
        self._size = 0
        self.add(words)

    def __len__(self) -> int:
        return self._size

    @property
    def index(self) -> Array:
        """For kernels: `find(index, hash_bytes(...))` is a word's number."""
        return self._index

    @property
    def spellings(self) -> Ragged:
        """Row i holds the bytes of word i."""
        starts = self._starts[: self._size + 1]
        return Ragged(self._text[: starts[-1]], starts)

    def words(self) -> list[bytes]:
        text, starts = self.spellings.values.tobytes(), self.spellings.starts.tolist()
        return [text[start:end] for start, end in zip(starts, starts[1:])]

    def add(self, words: Iterable[bytes]) -> Array:
        """The numbers of these non-empty words."""
        words = list(words)
        starts = offsets([len(word) for word in words])
        return self.intern(as_array(b"".join(words)), np.stack((starts[:-1], starts[1:]), 1))

    def encode(self, lines: bytes) -> Ragged:
        """A row of word numbers for each LF-terminated line."""
        text = as_array(lines)
        spans, starts = split_words(text, count_lines(lines))
        return Ragged(self.intern(text, spans), starts)

    def intern(self, text: Array, spans: Array) -> Array:
        """The numbers of the words `text[start:end]`, for each (start, end) row of `spans`."""
        ids = np.empty(len(spans), np.int32)
        self._text = grown(self._text, self._starts[self._size] + len(text))
        done = 0
        while done < len(spans):
            # Most words repeat, so make room for a slice at a time, not for every token.
            end = min(len(spans), done + max(4096, self._size // 2))
            self._index = with_room(self._index, self._size + end - done)
            self._starts = grown(self._starts, self._size + end - done + 1)
            known = Ragged(self._text, self._starts)
            self._size = _intern(text, spans[done:end], self._index, known, self._size, ids[done:])
            done = end
        return ids


@kernel
def is_blank(byte: int) -> bool:
    return byte == SPACE or byte == TAB


@compiled
def split_words(text: Array, lines: int) -> tuple[Array, Array]:
    """The (start, end) of every word, and the index of each line's first word."""
    spans = np.empty((len(text) // 2 + 1, 2), np.int64)
    starts = np.zeros(lines + 1, np.int64)
    words = line = start = 0
    for first in range(0, len(text), 64):
        ends = _separators(text, first)
        while ends:
            position = first + lowest_bit(ends)
            spans[np.uint64(words), 0], spans[np.uint64(words), 1] = start, position
            words += position > start
            start, ends = position + 1, ends & (ends - np.uint64(1))
            if text[np.uint64(position)] == LF:
                line += 1
                starts[line] = words
    return spans[:words], starts


@kernel
def _separators(text: Array, first: int) -> np.uint64:
    """A bit for each blank or LF among 64 bytes, or as many as are left."""
    if first + 64 <= len(text):
        blanks = equal_bytes(text, first, SPACE) | equal_bytes(text, first, TAB)
        return blanks | equal_bytes(text, first, LF)
    bits = np.uint64(0)
    for i, byte in enumerate(text[first:]):
        bits |= np.uint64(is_blank(byte) or byte == LF) << np.uint64(i)
    return bits


@compiled
def _intern(text: Array, spans: Array, index: Array, known: Ragged, size: int, ids: Array) -> int:
    for i in range(len(spans)):
        start, end = spans[i, 0], spans[i, 1]
        ids[i] = find_or_add(index, hash_bytes(text, start, end), size)
        if ids[i] == size:
            for k in range(end - start):
                known.values[known.starts[size] + k] = text[start + k]
            known.starts[size + 1] = known.starts[size] + end - start
            size += 1
    return size
