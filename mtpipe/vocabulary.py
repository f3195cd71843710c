"""Words as numbers. Words are bytes, and only space and tab separate them, as in Moses."""

from collections.abc import Iterable

import numpy as np

from mtpipe.hashing import find_or_add, hash_bytes, new_index, with_room
from mtpipe.jit import compiled, kernel
from mtpipe.ragged import Array, Ragged, grown, offsets

TAB, LF, SPACE = b"\t\n "


def as_array(data: bytes) -> Array:
    return np.frombuffer(data, np.uint8)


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
        spans, starts = split_words(text, lines.count(b"\n"))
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
    for position, byte in enumerate(text):
        if is_blank(byte) or byte == LF:
            spans[words, 0], spans[words, 1] = start, position
            words += position > start
            start = position + 1
            if byte == LF:
                line += 1
                starts[line] = words
    return spans[:words], starts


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
