"""KenLM's probing binary, format version 5: a header, flat hash tables, then the words.

We address the file as 32-bit cells, since its 64-bit keys are aligned no better than that.

    vocabulary     key = hash of the spelling, word id
    unigrams       probability, back-off; indexed by word id
    middle orders  key = hash of the word ids from last to first, probability, back-off
    top order      key, probability

Sign bits carry two flags. A probability's is clear if a longer n-gram ends with this one (it
extends left). A back-off is -0.0 if it is zero and no longer n-gram starts with this one.
"""

import os
import struct
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from mtpipe.errors import UserError
from mtpipe.files import StrPath
from mtpipe.jit import kernel, multiply_high
from mtpipe.ragged import Array

MULTIPLIER = 1.5  # buckets per entry
KEY_CELLS, NARROW, WIDE = 2, 3, 4  # cells in a key, and in buckets with one or two values
SIGN = np.uint32(1 << 31)
NO_RIGHT_EXTENSION = SIGN  # the bits of -0.0
TABLE = np.dtype((np.record, [(name, "u8") for name in ("start", "width", "buckets", "inverse")]))

MAGIC = b"mmap lm http://kheafield.com/code "
_SIGNATURE = struct.pack(  # with test values for the machine's number formats
    "<56s3f3IQ", MAGIC + b"format version 5\n", 0, 1, -0.5, 1, 0xFFFFFFFF, 0, 1
)
_PARAMETERS = struct.Struct("<B3xfI?3xI")  # order, multiplier, kind, has words, kind's version
_COUNTS_AT = len(_SIGNATURE) + _PARAMETERS.size
_OTHER_KINDS = {
    1: "rest-cost",
    2: "trie",
    3: "quantised trie",
    4: "array-compressed trie",
    5: "quantised, array-compressed trie",
}
_ONE, _TWO, _HALF = np.uint64(1), np.uint64(2), np.uint64(32)


class OtherKind(UserError):
    """A KenLM binary that is not of the probing kind."""


class Layout(NamedTuple):
    tables: Array  # TABLE records: the vocabulary, then orders 2 and up
    unigrams: int  # their first cell
    words: int  # how many have ids


def is_binary(path: StrPath) -> bool:
    """Whether this is a KenLM binary in a plain file, which can be mapped into memory."""
    if path == "-" or not os.path.isfile(path):
        return False
    with open(path, "rb") as file:
        return file.read(len(MAGIC)) == MAGIC


def header(counts: Sequence[int], words: int) -> bytes:
    """All that precedes the vocabulary table. `counts` give the tables their sizes."""
    parameters = _PARAMETERS.pack(len(counts), MULTIPLIER, 0, True, 0)
    return _SIGNATURE + parameters + struct.pack(f"<{len(counts)}Q4xII", *counts, 0, words)


def describe_table(count: int, width: int, start: int = 0, multiplier: float = MULTIPLIER) -> Any:
    """The TABLE record of a table made for `count` entries."""
    buckets = max(count + 1, int(np.float32(multiplier) * np.float32(count)))
    return np.array([(start, width, buckets, (2**64 - 1) // buckets)], TABLE)[0]


def read_layout(data: memoryview, path: StrPath) -> Layout:
    """Where the tables are, once it is sure that they all lie within the data."""
    damaged = UserError("truncated or damaged; copy it again, or rerun mt-lm compile", path)
    if len(data) < _COUNTS_AT:
        raise damaged
    if data[: len(_SIGNATURE)] != _SIGNATURE:
        cause = "a KenLM binary that is unfinished, damaged or not of format version 5"
        raise UserError(f"{cause}; run mt-lm compile on its ARPA file", path)
    order, multiplier, kind, has_words, version = _PARAMETERS.unpack_from(data, len(_SIGNATURE))
    if kind in _OTHER_KINDS:
        cause = f"KenLM's {_OTHER_KINDS[kind]} format is not supported here"
        raise OtherKind(f"{cause}; give its ARPA file, or run mt-lm compile on that", path)
    fields = struct.Struct(f"<{order}Q4xII")
    end = _COUNTS_AT + fields.size
    if kind or version or order < 2 or not 1 <= multiplier < 1000 or len(data) < end:
        raise damaged
    *counts, version, words = fields.unpack_from(data, _COUNTS_AT)
    if version or max(counts) > len(data) or not 0 < words <= counts[0] + 1:
        raise damaged
    tables, cell = np.zeros(order, TABLE), end // 4
    for n, count in enumerate(counts, 1):
        tables[n - 1] = describe_table(count, WIDE if 1 < n < order else NARROW, cell, multiplier)
        cell += int(tables[n - 1].buckets * tables[n - 1].width)
        if n == 1:
            unigrams, cell = cell, cell + 2 * (count + 1)
    first_word = bytes(data[4 * cell : 4 * cell + 6])
    if 4 * cell > len(data) or has_words and (first_word != b"<unk>\0" or data[-1]):
        raise damaged
    return Layout(tables, unigrams, words)


@kernel
def extend_key(key: np.uint64, word: int | np.integer) -> np.uint64:
    """The key of an n-gram with one more word on its left. A unigram's key is its word id."""
    scattered = (np.uint64(word) + _ONE) * np.uint64(17894857484156487943)
    return (key * np.uint64(8978948897894561157)) ^ scattered


@kernel
def home_cell(table: Any, key: np.uint64) -> np.uint64:
    """Where probing starts: bucket `key % buckets`, found without dividing."""
    rest = key - multiply_high(key, table.inverse) * table.buckets  # the quotient may be 1 short
    return table.start + table.width * (rest - table.buckets if rest >= table.buckets else rest)


@kernel
def probe(cells: Array, table: Any, key: np.uint64) -> tuple[np.uint64, bool]:
    """The first value cell of the key's bucket, or else of a free one; and whether it was found."""
    at = home = home_cell(table, key)
    while True:
        stored = np.uint64(cells[at]) | np.uint64(cells[at + _ONE]) << _HALF
        if stored == key or stored == 0:
            return at + _TWO, stored != 0
        at += table.width
        if at == table.start + table.width * table.buckets:
            at = table.start
        if at == home:  # only a damaged table is full
            return at + _TWO, False
