"""KenLM's probing binary: a header, hash tables with linear probing, then the words.

    vocabulary     key = hash of the spelling, word id
    unigrams       probability, back-off; indexed by word id
    middle orders  key = `extend_key` over the word ids from last to first, probability, back-off
    top order      key, probability

The kind with rest costs has a third value below the top order, which we do not use. A key takes
two 32-bit cells, and is aligned no better than they are.
"""

import struct
from collections.abc import Sequence
from typing import Any

import numpy as np

from mtpipe.formats.lm.kenlm_header import REST_COSTS, Header, probing_header
from mtpipe.formats.lm.layout import (
    MISSING,
    NO_RIGHT_EXTENSION,
    PROBING,
    UNKNOWN_WORD,
    Entry,
    Layout,
    extend_key,
    new_table,
    require,
)
from mtpipe.jit import (
    eight_bytes,
    equal_bytes,
    four_bytes,
    kernel,
    lowest_bit,
    multiply_high,
    prefetch,
)
from mtpipe.ragged import Array

MULTIPLIER = 1.5  # buckets per entry
KEY_CELLS = 2
_VOCABULARY = struct.Struct("<II")  # version, words
CACHE_LINE = 64


def header(counts: Sequence[int], words: int) -> bytes:
    """All that precedes the vocabulary table. `counts` give the tables their sizes."""
    return probing_header(counts, MULTIPLIER) + _VOCABULARY.pack(0, words)


def describe_table(count: int, values: int, start: int = 0, multiplier: float = MULTIPLIER) -> Any:
    """The TABLE record of a table made for `count` entries."""
    size = max(count + 1, int(np.float32(multiplier) * np.float32(count)))
    shape = {"width": 32 * (KEY_CELLS + values), "backoff_bits": 32 * (values > 1)}
    return new_table(start=start, entries=size, inverse=(2**64 - 1) // size, **shape)


def read_layout(data: memoryview, found: Header) -> Layout:
    version, words = _VOCABULARY.unpack_from(data, found.end)
    require(not version and 1 <= found.multiplier < 1000 and 0 < words <= found.counts[0] + 1)
    values = 3 if found.kind == REST_COSTS else 2
    tables = [describe_table(found.counts[0], 1, found.end + _VOCABULARY.size, found.multiplier)]
    tables.append(new_table(start=_end(tables[0]), entries=found.counts[0] + 1, width=32 * values))
    for n, count in enumerate(found.counts[1:], 2):
        values = values if n < len(found.counts) else 1
        tables.append(describe_table(count, values, _end(tables[-1]), found.multiplier))
    return Layout(PROBING, np.array(tables), words, _end(tables[-1]))


def buckets(data: Array, table: Any) -> Array:
    """[bucket, cell]"""
    return data[table.start : _end(table)].view(np.uint32).reshape(table.entries, -1)


def used(buckets: Array) -> tuple[Array, Array]:
    """The keys and values of the buckets that are not free."""
    keys = buckets[:, :KEY_CELLS].copy().view(np.uint64).ravel()
    rows = np.flatnonzero(keys)
    return keys.take(rows), buckets.take(rows, axis=0)[:, KEY_CELLS:]


@kernel
def _end(table: Any) -> int:
    return table.start + table.entries * (table.width >> 3)


@kernel
def home(table: Any, key: np.uint64) -> int:
    """The byte where probing starts: that of bucket `key % size`, found without dividing."""
    size = np.uint64(table.entries)
    rest = key - multiply_high(key, table.inverse) * size  # the quotient may be 1 short
    return table.start + (table.width >> 3) * np.int64(rest - size if rest >= size else rest)


@kernel
def probe(data: Array, table: Any, key: np.uint64, start: int) -> tuple[int, bool]:
    """The byte of the values in the key's bucket, or else in a free one; and if it was found."""
    at, end = start, _end(table)
    while True:
        stored = eight_bytes(data, at)
        if min(stored, stored ^ key) == 0:  # the key or a free bucket, in one branch
            return at + 4 * KEY_CELLS, stored != 0
        at += table.width >> 3
        if at == end:
            at = table.start
        if at == start:  # only a damaged table is full
            return at + 4 * KEY_CELLS, False


@kernel
def find_word(data: Array, table: Any, key: np.uint64) -> int:
    at, found = probe(data, table, key, home(table, key))
    return int(four_bytes(data, at)) if found else UNKNOWN_WORD


@kernel
def locate(data: Array, table: Any, node: np.uint64, word: int) -> tuple[np.uint64, int]:
    key = extend_key(node, word)
    return key, home(table, key)


@kernel
def locate_all(data: Array, table: Any, keys: Array, places: Array) -> None:
    """Find where to probe for each of some keys, and load that memory."""
    for i, key in enumerate(keys):
        places[i] = home(table, key)
    for place in places:  # in a loop of their own, the most loads overlap
        prefetch(data, place)
        prefetch(data, place + CACHE_LINE)
    # Pass over buckets by their first byte, with no branch for each to mispredict.
    firsts = last = np.uint64(1)
    for byte in range(0, CACHE_LINE, table.width >> 3):
        last = np.uint64(1) << np.uint64(byte)
        firsts |= last
    limit = _end(table) - CACHE_LINE
    for i, at in enumerate(places):
        if at <= limit:
            stops = equal_bytes(data, at, keys[i] & np.uint64(255)) | equal_bytes(data, at, 0)
            places[i] = at + lowest_bit(stops & firsts | last)
            runs_on = CACHE_LINE * (stops & firsts == 0)
            prefetch(data, at + 2 * runs_on)
            prefetch(data, at + 3 * runs_on)


@kernel
def read(data: Array, table: Any, node: np.uint64, place: int) -> Entry:
    at, found = probe(data, table, node, place)
    if not found:
        return MISSING
    backoff = four_bytes(data, at + 4) if table.backoff_bits else NO_RIGHT_EXTENSION
    return True, four_bytes(data, at), backoff
