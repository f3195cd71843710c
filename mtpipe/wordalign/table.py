"""The table of pair counts that is consulted for every two words of every sentence pair.

A key picks one bucket, within one cache line, which is searched without a branch. A slot holds
the key's upper half and a float32. A full bucket drops its smallest count, which befalls under
one pair in a hundred; backing off covers for it.
"""

import numpy as np

from mtpipe.jit import compiled, kernel, prefetch
from mtpipe.ragged import Array

_WAYS = 4
_HALF = np.uint64(32)
_LOWER = np.uint64(2**32 - 1)
_LINE = 8  # slots


def new_table(capacity: int) -> Array:
    size = _WAYS * (capacity + 1024)
    room = np.zeros(size + _LINE, np.uint64)
    return room[-room.ctypes.data // 8 % _LINE :][:size]


@kernel
def _bucket(table: Array, key: np.uint64) -> np.uint64:
    buckets = np.uint64(len(table)) // np.uint64(_WAYS)
    return ((key & _LOWER) * buckets >> _HALF) * np.uint64(_WAYS)


@compiled
def insert(table: Array, keys: Array, counts: Array) -> None:
    for n in range(len(keys)):
        first = smallest = int(np.int64(_bucket(table, keys[n])))
        for slot in range(first + 1, first + _WAYS):
            if table[slot] & _LOWER < table[smallest] & _LOWER:
                smallest = slot
        bits = np.uint64(np.float32(counts[n]).view(np.uint32))  # ordered as the counts are
        if bits > table[smallest] & _LOWER:
            table[smallest] = keys[n] & ~_LOWER | bits


@kernel
def expect(table: Array, key: np.uint64) -> None:
    prefetch(table, np.int64(_bucket(table, key)))


@kernel
def look_up(table: Array, key: np.uint64) -> np.float32:
    """The count, or 0."""
    first, upper, least = _bucket(table, key), key & ~_LOWER, _LOWER + np.uint64(1)
    for way in range(_WAYS):
        least = min(least, table[first + np.uint64(way)] ^ upper)
    return np.uint32(least & _LOWER).view(np.float32)
