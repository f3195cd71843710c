"""KenLM's tries (Heafield 2011), quantised or not, with or without compressed pointers.

    vocabulary     a count, then the sorted hashes of all spellings but <unk>; ids follow that order
    codebooks      if quantised: the bits of each code, then for each order the values of the codes
    unigrams       probability, back-off, pointer; indexed by word id
    middle orders  packed bits: first word, values, pointer
    top order      packed bits: first word, probability

The n-grams that end with an entry's lie in the next table, sorted by first word, from its pointer
to the next entry's. A node is an entry's number. If pointers are compressed (Raj and Whittaker
2003) an entry has only their low bits, and an array before the table says at which entry the high
bits reach each value.
"""

import struct
from typing import Any

import numpy as np

from mtpipe.formats.lm.kenlm_header import ARRAY_TRIE, QUANTISED_ARRAY_TRIE, QUANTISED_TRIE, Header
from mtpipe.formats.lm.layout import (
    MISSING,
    NO_RIGHT_EXTENSION,
    TRIE,
    UNKNOWN_WORD,
    Entry,
    Layout,
    new_table,
    read_bits,
    read_quantised,
    require,
)
from mtpipe.jit import eight_bytes, kernel, multiply_high
from mtpipe.ragged import Array

_MOST_CODE_BITS = 25
_ABSENT = -1


def read_layout(data: memoryview, header: Header) -> Layout:
    counts = header.counts
    [hashes] = struct.unpack_from("<Q", data, header.end)
    require(hashes <= counts[0])
    vocabulary = new_table(start=header.end + 8, entries=hashes, width=64)
    tables = [new_table(entries=count, key_bits=counts[0].bit_length()) for count in counts[1:]]
    at = _read_values(data, header, tables, header.end + 8 + 8 * counts[0])
    # Its pointers have 64 bits, of which we can read enough.
    unigrams = new_table(start=at, width=128, probability_bits=32, backoff_bits=32, pointer_bits=56)
    at += 16 * (counts[0] + 2)
    for table, longer in zip(tables, [*counts[2:], 0]):
        table.pointer_bits = longer.bit_length()
        if header.kind >= ARRAY_TRIE and table is not tables[-1]:
            at = _read_pointers(data, table, longer, at)
        table.start, table.width = at, _pointer_at(table) + table.pointer_bits
        at += int((table.entries + 1) * table.width + 7) // 8 + 8
    return Layout(TRIE, np.array([vocabulary, unigrams, *tables]), hashes + 1, at)


def _read_values(data: memoryview, header: Header, tables: list[Any], at: int) -> int:
    """Describe each table's values, and return the end of the codebooks."""
    quantised = header.kind in (QUANTISED_TRIE, QUANTISED_ARRAY_TRIE)
    bits = [31, 32]  # a probability needs no sign
    if quantised:
        version, *bits = struct.unpack_from("3B", data, at)
        require(version == 2 and min(bits) > 0 and max(bits) <= _MOST_CODE_BITS)
        at += 8
    for table in tables:
        has_backoffs = table is not tables[-1]
        table.probability_bits, table.backoff_bits = bits[0], bits[1] * has_backoffs
        if quantised:
            table.probabilities, table.backoffs = at, at + (4 << bits[0])
            at += (4 << bits[0]) + (4 << bits[1]) * has_backoffs
    return at


def _read_pointers(data: memoryview, table: Any, longer: int, at: int) -> int:
    """Describe the array of high bits, and return its end. Their number saves the most space."""
    version, most = struct.unpack_from("2B", data, at)
    require(version == 0)
    bits, entries = int(table.pointer_bits), int(table.entries) + 1
    choices = range(min(bits, most) + 1)
    table.pointer_bits -= min(choices, key=lambda n: 64 * (longer >> bits - n) - entries * n)
    table.index, table.index_size = at + -at % 8 + 8, (longer >> table.pointer_bits) + 1
    return at + 8 * int(table.index_size + 1) + 7


@kernel
def _pointer_at(table: Any) -> int:
    return table.key_bits + table.backoff_bits + table.probability_bits


@kernel
def find_word(data: Array, table: Any, key: np.uint64) -> int:
    """Hashes are spread evenly, so a key's distance from one says how far to step."""
    first, end = 0, table.entries
    entry: Any = np.int64(multiply_high(key, np.uint64(end)))
    while first < end:
        entry = min(max(entry, first), end - 1)
        stored = eight_bytes(data, table.start + 8 * entry)
        if stored == key:
            return int(entry) + 1
        first, end = (entry + 1, end) if stored < key else (first, entry)
        step = np.int64(
            multiply_high(max(key, stored) - min(key, stored), np.uint64(table.entries))
        )
        entry += step if stored < key else -step
    return UNKNOWN_WORD


@kernel
def locate(data: Array, tables: Array, n: int, node: np.uint64, word: int) -> tuple[np.uint64, int]:
    """Interpolation search, as word ids are spread evenly too."""
    table = tables[n]
    first, end = _extensions(data, tables[n - 1], int(np.int64(node)))
    end = min(end, table.entries)  # in case of damage
    below, above = -1, tables[0].entries + 1  # the words on either side of the range
    while first < end:
        entry = first + (word - below) * (end - first) // (above - below)
        entry = min(max(entry, first), end - 1)
        stored = read_bits(data, table.start, entry * table.width, table.key_bits)
        if stored == word:
            return np.uint64(entry), entry * table.width
        if stored < word:
            first, below = entry + 1, stored
        else:
            end, above = entry, stored
    return node, _ABSENT


@kernel
def _extensions(data: Array, table: Any, entry: int) -> tuple[int, int]:
    bit = entry * table.width + _pointer_at(table)
    first = read_bits(data, table.start, bit, table.pointer_bits)
    end = read_bits(data, table.start, bit + table.width, table.pointer_bits)
    high, choices = 0, table.index_size
    while choices > 1:  # bisect for the last value that starts at or before the entry
        half = choices >> 1
        high += half * (_high_start(data, table, high + half) <= entry)
        choices -= half
    first += high << table.pointer_bits
    while high + 1 < table.index_size and _high_start(data, table, high + 1) <= entry + 1:
        high += 1
    return first, end + (high << table.pointer_bits)


@kernel
def _high_start(data: Array, table: Any, high: int) -> int:
    return int(np.int64(eight_bytes(data, table.index + 8 * high)))


@kernel
def read(data: Array, table: Any, node: np.uint64, place: int) -> Entry:
    if place == _ABSENT:
        return MISSING
    if table.probabilities:
        return read_quantised(data, table, place)
    bit = place + table.key_bits
    probability = np.uint32(read_bits(data, table.start, bit, 31))
    if not table.backoff_bits:
        return True, probability, NO_RIGHT_EXTENSION
    return True, probability, np.uint32(read_bits(data, table.start, bit + 31, 32))
