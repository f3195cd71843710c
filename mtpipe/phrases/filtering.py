"""The lines of a table that a given text can use: those whose source phrase occurs in it."""

from collections.abc import Iterator

import numpy as np

from mtpipe.files import Block, TextFile
from mtpipe.formats.fields import skip_blanks
from mtpipe.formats.table_reader import read_phrase
from mtpipe.hashing import ABSENT, SEED, find, find_or_add, hash_bytes, mix, new_index, with_room
from mtpipe.jit import compiled
from mtpipe.progress import progress
from mtpipe.ragged import Array, Ragged
from mtpipe.vocabulary import LF, as_array, split_words


class TableFilter:
    """Indexes the text's phrases only up to the longest that the table has shown so far."""

    def __init__(self, text: TextFile) -> None:
        data = b"".join(block.data for block in text.blocks())
        self._text = as_array(data)
        self._sentences = Ragged(*split_words(self._text, data.count(b"\n")))
        self._keys = np.full(len(self._sentences.values), SEED)  # of the phrase from each word on
        self._longest = self._sentences.lengths().max(initial=0)
        self._index = new_index(0)
        self._length = self._size = 0
        self.read = self.kept = 0  # lines of the table

    def filter(self, table: TextFile) -> Iterator[bytes]:
        for block in progress(table.blocks(), "filtering", "MB"):
            lines, keys, lengths = _source_phrases(table, block)
            while self._length < min(lengths.max(), self._longest):
                self._extend()
            keep = np.empty(len(keys), np.bool_)
            _look_up(self._index, keys, keep)
            self.read += len(keep)
            self.kept += int(keep.sum())
            yield lines.values[np.repeat(keep, lines.lengths())].tobytes()

    def _extend(self) -> None:
        self._length += 1
        self._index = with_room(self._index, self._size + len(self._keys))
        self._size = _add_phrases(
            self._text, self._sentences, self._length, self._keys, self._index, self._size
        )


def _source_phrases(table: TextFile, block: Block) -> tuple[Ragged, Array, Array]:
    """The lines, and the key and length of each one's source phrase."""
    text = as_array(block.data)
    starts = np.concatenate(([0], np.flatnonzero(text == LF) + 1))
    keys, lengths = np.empty(len(starts) - 1, np.uint64), np.empty(len(starts) - 1, np.int64)
    if (line := _read_sources(Ragged(text, starts), keys, lengths)) >= 0:
        message = "expected source ||| target ||| scores; name a table in text form first"
        raise table.error(message, block.first_line + line)
    return Ragged(text, starts), keys, lengths


@compiled
def _read_sources(lines: Ragged, keys: Array, lengths: Array) -> int:
    """Returns the first line that has words but no columns, or -1."""
    text, starts = lines
    for line in range(len(keys)):
        keys[line], lengths[line], end = read_phrase(text, skip_blanks(text, starts[line]))
        if lengths[line] and text[end] == LF:
            return line
    return -1


@compiled
def _add_phrases(
    text: Array, sentences: Ragged, length: int, keys: Array, index: Array, size: int
) -> int:
    """Lengthen each phrase by a word, if its sentence goes on, and add it to the index."""
    spans, starts = sentences
    for sentence in range(len(starts) - 1):
        for last in range(starts[sentence] + length - 1, starts[sentence + 1]):
            first = last + 1 - length
            keys[first] = mix(keys[first], hash_bytes(text, spans[last, 0], spans[last, 1]))
            size += find_or_add(index, keys[first], size) == size
    return size


@compiled
def _look_up(index: Array, keys: Array, found: Array) -> None:
    for i, key in enumerate(keys):
        found[i] = find(index, key) != ABSENT
