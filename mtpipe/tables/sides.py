"""A Bloom filter of the source sides that have gaps, and of their beginnings.

It tells matching which way is worth going on. It is wrong about one key in a hundred, which costs
only a look-up that finds nothing. All the bits of a key are in one 64-bit cell.
"""

from collections.abc import Sequence

import numpy as np

from mtpipe.jit import compiled, kernel
from mtpipe.ragged import Array, frozen

BEGINS, WHOLE = 0, 18  # what a key may be: which of its bits choose those of the cell
_BITS_A_KEY = 10


def new_filter(prefixes: Array, sides: Array) -> Array:
    cells = np.zeros(1 << ((len(prefixes) + len(sides)) * _BITS_A_KEY // 64).bit_length(), "u8")
    _add(cells, prefixes, BEGINS)
    _add(cells, sides, WHOLE)
    return cells


def joined(filters: Sequence[Array]) -> Array:
    """One filter for the keys of them all. Their sizes are powers of two."""
    cells, *others = sorted([own for own in filters if own.any()] or filters, key=len)[::-1]
    for other in others:
        cells = cells | np.tile(other, len(cells) // len(other))
    return frozen(cells)


@compiled
def _add(cells: Array, keys: Array, role: int) -> None:
    for key in keys:
        cells[_cell(cells, key)] |= _bits(key, role)


@kernel
def may_be(cells: Array, key: np.uint64, role: int) -> bool:
    bits = _bits(key, role)
    return cells[_cell(cells, key)] & bits == bits


@kernel
def _cell(cells: Array, key: np.uint64) -> np.uint64:
    return key >> np.uint64(36) & np.uint64(len(cells) - 1)


@kernel
def _bits(key: np.uint64, role: int) -> np.uint64:
    bits = np.uint64(0)
    for shift in range(role, role + 18, 6):
        bits |= np.uint64(1) << (key >> np.uint64(shift) & np.uint64(63))
    return bits
