"""What the binary formats share: a description of their tables, and the bits of their values.

Values are float32, whose sign bits carry two flags, as in KenLM. A probability's is set if it is
known that no longer n-gram ends with this one. A back-off is -0.0 if it is zero and no longer
n-gram starts with this one.
"""

from typing import Any, NamedTuple

import numpy as np

from mtpipe.jit import eight_bytes, four_bytes, kernel
from mtpipe.ragged import Array

PROBING, TRIE, COMPACT = range(3)
UNKNOWN_WORD = 0
SIGN = np.uint32(1 << 31)
NO_RIGHT_EXTENSION = SIGN  # the bits of -0.0
PROBABILITY, BACKOFF = 0, 1  # the order of an n-gram's values

_FIELDS = (
    "start",  # the byte of the first entry
    "entries",  # used or free; in the compact format, those of each part
    "width",  # bits in an entry
    "key_bits",  # the fields of an entry
    "backoff_bits",
    "probability_bits",
    "pointer_bits",
    "backoffs",  # the byte of the codebook, or 0 if these values are not quantised
    "probabilities",
    "index",  # the byte of a trie's high bits of pointers, or of the compact format's pilots
    "index_size",
    "parts",
)
TABLE = np.dtype((np.record, [*((name, "i8") for name in _FIELDS), ("inverse", "u8")]))

Entry = tuple[bool, np.uint32, np.uint32]  # whether it is there; its probability; its back-off
MISSING: Entry = False, SIGN, NO_RIGHT_EXTENSION


class Layout(NamedTuple):
    """Whatever the tables hold, the kernels stay within the file."""

    kind: int
    tables: Array  # TABLE records: the vocabulary, then orders 1 and up
    words: int  # how many have ids
    end: int  # the byte after the tables


def new_table(**fields: int) -> Any:
    return np.array([tuple(fields.get(name, 0) for name in TABLE.names or ())], TABLE)[0]


def require(condition: object) -> None:
    """Readers of layouts raise ValueError, or struct.error, if the file is damaged."""
    if not condition:
        raise ValueError("damaged")


@kernel
def extend_key(key: np.uint64, word: int | np.integer) -> np.uint64:
    """KenLM's hash of an n-gram with one more word on its left. A unigram's is its word id."""
    scattered = (np.uint64(word) + np.uint64(1)) * np.uint64(17894857484156487943)
    return (key * np.uint64(8978948897894561157)) ^ scattered


@kernel
def read_bits(data: Array, start: int, bit: int, count: int) -> int:
    """Up to 57 bits, of which the first lies `bit` bits after the byte `start`."""
    bits = eight_bytes(data, start + (bit >> 3)) >> np.uint64(bit & 7)
    return int(np.int64(bits & ((np.uint64(1) << np.uint64(count)) - np.uint64(1))))


@kernel
def read_quantised(data: Array, table: Any, bit: int) -> Entry:
    """An entry's key is followed by the codes of its back-off, if it has one, and probability."""
    bit += table.key_bits
    code = read_bits(data, table.start, bit + table.backoff_bits, table.probability_bits)
    probability = np.uint32(four_bytes(data, table.probabilities + 4 * code) & ~SIGN)
    if not table.backoff_bits:
        return True, probability, NO_RIGHT_EXTENSION
    code = read_bits(data, table.start, bit, table.backoff_bits)
    return True, probability, four_bytes(data, table.backoffs + 4 * code)
