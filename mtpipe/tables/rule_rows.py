"""Rules as numbers of a byte or two, and look-up among them.

A row is the number of its shape plus one, the numbers of its target words, and its scores. A shape
is a count of words and their links, and a table has few. Rows stay in the order of the text, and a
0 ends each run of those with one source side. Runs are found as in `columns`.
"""

from typing import NamedTuple

import numpy as np

from mtpipe.formats.fields import write_byte, write_row
from mtpipe.hashing import SEED, mix
from mtpipe.jit import compiled, kernel
from mtpipe.ragged import Array, Ragged
from mtpipe.tables.compact.numbers import decode_one
from mtpipe.tables.compact.words import Words
from mtpipe.tables.table import Pairs
from mtpipe.vocabulary import LF

RUN = np.dtype((np.record, [("source", "u8"), ("start", "u4")]))


class Contents(NamedTuple):
    buckets: Array
    runs: Array
    rows: Array
    words: Words
    shapes: Ragged
    score_count: int


@compiled
def pack(sources: Array, shapes: Array, words: Ragged, codes: Array) -> tuple[Array, Array]:
    """The numbers of some rows, and their runs, whose starts count numbers."""
    numbers = np.empty(2 * len(sources) + len(words.values) + codes.size, np.uint32)
    runs, count, at = np.empty(len(sources), RUN), 0, 0
    for row, source in enumerate(sources):
        if not row or source != sources[row - 1]:
            runs[count].source, runs[count].start, count = source, at, count + 1
        numbers[at], at = shapes[row] + 1, at + 1
        for word in words.values[words.starts[row] : words.starts[row + 1]]:
            numbers[at], at = word, at + 1
        for code in codes[row]:
            numbers[at], at = code, at + 1
        if row + 1 == len(sources) or source != sources[row + 1]:
            numbers[at], at = 0, at + 1
    return numbers[:at], runs[:count]


@compiled
def look_up(table: Contents, sources: Array) -> tuple[Pairs, Array]:
    """The rows of the source sides with these keys, and the codes of the scores that they lack."""
    starts, size = np.zeros(len(sources) + 1, np.int64), 0
    for i, source in enumerate(sources):
        starts[i + 1] = starts[i]
        for run in range(*_bucket_of(table, source)):
            if table.runs[run].source == source:
                rows, entry_bytes = _measure(table, int(np.int64(table.runs[run].start)))
                starts[i + 1], size = starts[i + 1] + rows, size + entry_bytes
    rows, none = starts[-1], np.empty((starts[-1], 0), np.float32)
    entries = np.empty(size, np.uint8), np.zeros(rows + 1, np.int64)
    pairs = Pairs(starts, np.empty(rows, np.uint64), none, none, *entries)
    codes = np.empty((rows, table.score_count), np.uint32)
    for i, source in enumerate(sources):
        row = starts[i]
        if row < starts[i + 1]:
            for run in range(*_bucket_of(table, source)):
                at = int(np.int64(table.runs[run].start))
                while table.runs[run].source == source and table.rows[at]:
                    at, row = _unpack_row(table, at, pairs, row, codes[row]), row + 1
    return pairs, codes


@kernel
def _bucket_of(table: Contents, source: np.uint64) -> tuple[int, int]:
    bucket = np.int64(source & np.uint64(len(table.buckets) - 2))
    return int(np.int64(table.buckets[bucket])), int(np.int64(table.buckets[bucket + 1]))


@kernel
def _measure(table: Contents, at: int) -> tuple[int, int]:
    """The run's rows, and the bytes of their entries."""
    spellings, rows, size = table.words.spellings.starts, 0, 0
    while table.rows[at]:
        shape, at = decode_one(table.rows, at)
        rows, size = rows + 1, size + table.shapes.starts[shape] - table.shapes.starts[shape - 1]
        for _ in range(table.shapes.values[table.shapes.starts[shape - 1]]):
            word, at = decode_one(table.rows, at)
            size += spellings[word + 1] - spellings[word]
        for _ in range(table.score_count):
            at = decode_one(table.rows, at)[1]
    return rows, size


@kernel
def _unpack_row(table: Contents, at: int, pairs: Pairs, row: int, codes: Array) -> int:
    number, at = decode_one(table.rows, at)
    shape = table.shapes.values[table.shapes.starts[number - 1] : table.shapes.starts[number]]
    key, size = SEED, pairs.entry_starts[row]
    for _ in range(shape[0]):
        word, at = decode_one(table.rows, at)
        key = mix(key, table.words.hashes[word])
        size = write_row(pairs.entries, size, table.words.spellings, word)
    size = write_byte(pairs.entries, size, LF)
    for byte in shape[1:]:
        size = write_byte(pairs.entries, size, byte)
    pairs.targets[row], pairs.entry_starts[row + 1] = key, size
    for i in range(len(codes)):
        codes[i], at = decode_one(table.rows, at)
    return at
