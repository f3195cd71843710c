"""Our compact binary: a perfect hash table for each order, with fingerprints in place of words.

A key's hash picks a bucket of about four keys. The bucket's 16-bit pilot, chosen so that no two
keys collide, picks the slot, as in PTHash (Pibiri and Trani 2021). A look-up thus reads one pilot
and one slot, and never searches. The slot holds a few bits of the hash, and quantised values. An
n-gram that the model lacks is mistaken for another if those bits happen to match, as in Talbot and
Brants (2008).

    header      the first line, the order, the number of words
    vocabulary  a table whose values are word ids
    unigrams    probability, back-off as float32; indexed by word id
    each order  a table: its shape, codebooks, pilots and packed slots
    checksum    CRC-32 of all the rest

A table has equal parts, so that each can be built within the processor's cache.
"""

import struct
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from isal.isal_zlib import crc32

from mtpipe.errors import UserError
from mtpipe.files import StrPath
from mtpipe.formats.lm.layout import (
    COMPACT,
    MISSING,
    UNKNOWN_WORD,
    Entry,
    Layout,
    extend_key,
    new_table,
    read_bits,
    read_quantised,
    require,
)
from mtpipe.hashing import SEED
from mtpipe.jit import four_bytes, kernel, prefetch
from mtpipe.ragged import Array

MAGIC = b"mtpipe compact-lm "
SHIFT_BITS = 6  # a pilot's low bits shift the slots that its high bits scatter
SHIFTS = 1 << SHIFT_BITS
MOST_BITS = 57  # in a slot

_FIRST_LINE = MAGIC + b"1\n"
_HEADER = struct.Struct(f"<{len(_FIRST_LINE)}sIQ")
_SHAPE_FIELDS = "parts", "entries", "index_size", "key_bits", "backoff_bits", "probability_bits"
_SHAPE = struct.Struct("<3I3Bx")
_CHECKSUM = struct.Struct("<I")
_HALF, _ODD = np.uint64(32), np.uint64(0xD6E8FEB86659FD93)


def describe_table(shape: dict[str, int], at: int, quantised: bool) -> Any:
    """The TABLE record of a table that starts at a byte, given its `_SHAPE_FIELDS`."""
    table, at = new_table(**shape), at + _SHAPE.size
    table.width = table.key_bits + table.backoff_bits + table.probability_bits
    require(
        table.width <= MOST_BITS and table.entries > SHIFTS and table.parts and table.index_size
    )
    require(shape["parts"] * shape["entries"] < 1 << 40)
    if quantised:
        table.probabilities, table.backoffs = at, at + (4 << table.probability_bits)
        at = table.backoffs + (4 << table.backoff_bits)
    table.index, table.start = at, at + 2 * table.index_size
    return table


def blank_table(table: Any, codebooks: Iterable[Array]) -> Array:
    """The bytes of a table that starts at 0, with no keys yet."""
    data = np.zeros(_end(table), np.uint8)
    _SHAPE.pack_into(data.data, 0, *(table[name] for name in _SHAPE_FIELDS))
    for at, codebook in zip((table.probabilities, table.backoffs), codebooks):
        data[at : at + codebook.nbytes] = codebook.view(np.uint8)
    return data


def file_pieces(order: int, words: int, tables: Iterable[Array]) -> Iterator[memoryview]:
    """`tables` are the vocabulary's and those of orders 1 and up."""
    header = _HEADER.pack(_FIRST_LINE, order, words)
    checksum = crc32(header)
    yield memoryview(header)
    for table in tables:
        checksum = crc32(piece := table.data.cast("B"), checksum)
        yield piece
    yield memoryview(_CHECKSUM.pack(checksum))


def read_layout(data: memoryview, path: StrPath) -> Layout:
    first_line, order, words = _HEADER.unpack_from(data)
    if first_line != _FIRST_LINE:
        raise UserError("format version is not 1; upgrade mtpipe", path)
    body = data[: -_CHECKSUM.size]
    require(_CHECKSUM.pack(crc32(body)) == data[len(body) :] and order > 1 and 0 < words < 1 << 32)
    tables = [_read_table(body, _HEADER.size, quantised=False)]
    tables.append(new_table(start=_end(tables[0]), entries=words, width=64))
    at = _end(tables[0]) + 8 * words
    for _ in range(order - 1):
        tables.append(_read_table(body, at, quantised=True))
        at = _end(tables[-1])
    return Layout(COMPACT, np.array(tables), words, at)


def _read_table(data: memoryview, at: int, quantised: bool) -> Any:
    return describe_table(dict(zip(_SHAPE_FIELDS, _SHAPE.unpack_from(data, at))), at, quantised)


def _end(table: Any) -> int:
    """Slots are read eight bytes at a time, so eight more follow them."""
    return int(table.start + (table.parts * table.entries * table.width + 7) // 8 + 8)


@kernel
def hashed(key: Any) -> Any:
    """KenLM's keys are not mixed well enough in their low bits."""
    return (key ^ (key >> _HALF)) * _ODD


@kernel
def scaled(hash: Any, limit: int) -> Any:
    """A number below the limit, from the high bits: the hash's part, or its bucket."""
    return np.int64((hash >> _HALF) * np.uint64(limit) >> _HALF)


@kernel
def slot_in_part(table: Any, hash: np.uint64, pilot: int) -> int:
    scattered = (hash ^ np.uint64(pilot >> SHIFT_BITS) * SEED) * _ODD
    return scaled(scattered, table.entries - SHIFTS) + (pilot & (SHIFTS - 1))


@kernel
def fingerprint(table: Any, hash: np.uint64) -> int:
    """Never 0, which marks a free slot."""
    return max(int(np.int64(hash)) & ((1 << table.key_bits) - 1), 1)


@kernel
def _pilot_at(table: Any, hash: np.uint64) -> int:
    return table.index + 2 * scaled(hash, table.index_size)


@kernel
def _place(data: Array, table: Any, hash: np.uint64) -> int:
    """The first bit of the slot."""
    pilot = four_bytes(data, _pilot_at(table, hash)) & 0xFFFF
    slot = scaled(hash, table.parts) * table.entries + slot_in_part(table, hash, int(pilot))
    return slot * table.width


@kernel
def _holds(data: Array, table: Any, hash: np.uint64, place: int) -> bool:
    return read_bits(data, table.start, place, table.key_bits) == fingerprint(table, hash)


@kernel
def find_word(data: Array, table: Any, key: np.uint64) -> int:
    place = _place(data, table, hashed(key))
    word = read_bits(data, table.start, place + table.key_bits, table.probability_bits)
    return word if _holds(data, table, hashed(key), place) else UNKNOWN_WORD


@kernel
def locate(data: Array, table: Any, node: np.uint64, word: int) -> tuple[np.uint64, int]:
    key = extend_key(node, word)
    return key, _place(data, table, hashed(key))


@kernel
def locate_all(data: Array, table: Any, keys: Array, places: Array) -> None:
    """Find and load the slots of some keys. Loads overlap most in a loop of their own."""
    for i, key in enumerate(keys):
        places[i] = _pilot_at(table, hashed(key))
    for place in places:
        prefetch(data, place)
    for i, key in enumerate(keys):
        places[i] = _place(data, table, hashed(key))
    start = table.start
    for place in places:
        prefetch(data, start + (place >> 3))
        prefetch(data, start + (place >> 3) + 11)  # the last byte that `read` touches


@kernel
def read(data: Array, table: Any, node: np.uint64, place: int) -> Entry:
    if not _holds(data, table, hashed(node), place):
        return MISSING
    return read_quantised(data, table, place)
