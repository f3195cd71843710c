"""Hash functions, and an open-addressing index from 64-bit keys to small numbers.

Things are identified by their 64-bit hash alone, as in KenLM. Arithmetic here must stay in
uint64: signed overflow is undefined in compiled code.
"""

import numpy as np

from mtpipe.jit import compiled, eight_bytes, kernel
from mtpipe.ragged import Array

_MURMUR = np.uint64(0xC6A4A7935BD1E995)
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)

SLOT = np.dtype((np.record, [("key", "u8"), ("value", "i4")]))
EMPTY = np.uint64(0)  # the key of a free slot
ABSENT = -1


@kernel
def hash_bytes(text: Array, start: int, end: int) -> np.uint64:
    """MurmurHash64A with seed 0, which is how KenLM identifies words."""
    state = np.uint64(end - start) * _MURMUR
    while start + 8 <= end:
        block = eight_bytes(text, start) * _MURMUR
        state = (state ^ (_fold(block) * _MURMUR)) * _MURMUR
        start += 8
    if start < end:
        state = (state ^ _little_endian(text, start, end)) * _MURMUR
    return _fold(_fold(state) * _MURMUR)


@kernel
def _little_endian(text: Array, start: int, end: int) -> np.uint64:
    """One to seven bytes. A loop over them would mostly end on a mispredicted branch."""
    if start + 8 <= len(text):
        return eight_bytes(text, start) & ~(~np.uint64(0) << np.uint64(8 * (end - start)))
    value = np.uint64(0)
    for i in range(end - start):
        value |= np.uint64(text[np.uint64(start + i)]) << np.uint64(8 * i)
    return value


@kernel
def _fold(value: np.uint64) -> np.uint64:
    return value ^ (value >> np.uint64(47))


@kernel
def mix(state: np.uint64, value: int | np.integer) -> np.uint64:
    """Extend the hash of a sequence by one number. Start from `SEED`."""
    state = (state ^ np.uint64(value)) * _GOLDEN
    state = (state ^ (state >> np.uint64(32))) * _MURMUR
    return state ^ (state >> np.uint64(29))


SEED = np.uint64(0x243F6A8885A308D3)


def new_index(capacity: int) -> Array:
    """An empty index for up to `capacity` keys. Its size is a power of two."""
    return np.zeros(1 << max(3, (capacity * 3 // 2).bit_length()), SLOT)


@kernel
def find_slot(index: Array, key: np.uint64) -> np.uint64:
    """The slot that holds the key, or the free one where it belongs. Keys must be well mixed."""
    mask = np.uint64(len(index) - 1)
    slot = key & mask
    while index[slot].key != key and index[slot].key != EMPTY:
        slot = (slot + np.uint64(1)) & mask
    return slot


@kernel
def find(index: Array, key: np.uint64) -> int:
    slot = index[find_slot(index, key)]
    return ABSENT if slot.key == EMPTY else slot.value


@kernel
def find_or_add(index: Array, key: np.uint64, value: int) -> int:
    """The key's value, which becomes `value` if the key is new. The index must have room."""
    slot = index[find_slot(index, key)]
    if slot.key == EMPTY:
        slot.key, slot.value = key, value
    return slot.value


def with_room(index: Array, capacity: int) -> Array:
    """The index, or a larger copy if it cannot hold `capacity` keys."""
    if capacity * 3 // 2 < len(index):
        return index
    larger = new_index(capacity)
    _copy_keys(index, larger)
    return larger


@compiled
def _copy_keys(index: Array, larger: Array) -> None:
    for slot in index:
        if slot.key != EMPTY:
            find_or_add(larger, slot.key, slot.value)
