"""Filling one table of the compact format: a pilot for each bucket, and a slot for each key.

The largest buckets go first, while most slots are free. A bucket takes the first pilot that puts
all its keys in free slots. A bit map of those tests dozens of shifts at once.
"""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np

from mtpipe.formats.lm import compact
from mtpipe.formats.lm.compact import MOST_BITS, SHIFTS, fingerprint, scaled, slot_in_part
from mtpipe.formats.lm.layout import read_bits
from mtpipe.jit import compiled, eight_bytes, kernel, lowest_bit, put_eight_bytes
from mtpipe.ragged import Array, offsets

_PART_KEYS = 1 << 16
# With these, the chance that no pilot fits a bucket is below one in a trillion.
_BUCKET_KEYS = 4.5
_LOAD = 0.98
_PILOTS = 1 << 16


def count_parts(keys: int) -> int:
    return keys // _PART_KEYS + 1


def new_table(
    sizes: list[int], bits: dict[str, int], codebooks: Iterable[Array] = ()
) -> tuple[Any, Array]:
    """The TABLE record and the bytes of a table whose parts will have so many keys."""
    parts, buckets = len(sizes), int(max(sizes) / _BUCKET_KEYS) + 1
    size = math.ceil(max(sizes) / _LOAD) + 2 * SHIFTS
    shape = {"parts": parts, "entries": size, "index_size": parts * buckets}
    table = compact.describe_table(shape | bits, 0, quantised=bool(codebooks))
    return table, compact.blank_table(table, codebooks)


def fill_part(data: Array, table: Any, part: int, hashes: Array, values: Array) -> None:
    count = int(table.index_size // table.parts)
    buckets = (scaled(hashes, table.index_size) - part * count).astype(np.uint16)
    rows, sizes = np.argsort(buckets, kind="stable"), np.bincount(buckets, minlength=count)
    largest_first = np.argsort(-sizes.astype(np.int16), kind="stable")
    hashes = hashes.take(rows)
    pilots, slots = _choose_pilots(table, hashes, offsets(sizes), largest_first)
    data[table.index + 2 * part * count :][: 2 * count] = pilots.view(np.uint8)
    _write_slots(data, table, hashes, values.take(rows), slots + part * table.entries)


@compiled
def _choose_pilots(table: Any, hashes: Array, starts: Array, order: Array) -> tuple[Array, Array]:
    pilots, slots = np.zeros(len(order), np.uint16), np.empty(len(hashes), np.int64)
    taken = np.zeros(table.entries // 8 + 8, np.uint8)
    for bucket in order:
        first, end = starts[bucket], starts[bucket + 1]
        pilots[bucket] = _fit(table, hashes[first:end], slots[first:end], taken)
        for i in range(first, end):
            slots[i] += pilots[bucket] & (SHIFTS - 1)
            taken[slots[i] >> 3] |= 1 << (slots[i] & 7)
    return pilots, slots


@kernel
def _fit(table: Any, hashes: Array, slots: Array, taken: Array) -> int:
    """A bucket's pilot. `slots` become those of its keys before the shift."""
    for pilot in range(0, _PILOTS, SHIFTS):
        blocked = 0
        for i in range(len(hashes)):
            slots[i] = slot_in_part(table, hashes[i], pilot)
            blocked |= read_bits(taken, 0, slots[i], MOST_BITS)
        shift = lowest_bit(np.uint64(~blocked))
        if shift < MOST_BITS and not _collide(hashes, slots):
            return pilot + shift
    raise RuntimeError("no pilot fits a bucket")


@kernel
def _collide(hashes: Array, slots: Array) -> bool:
    """Equal hashes are one key, as in KenLM."""
    for i in range(len(hashes)):
        for k in range(i):
            if slots[i] == slots[k] and hashes[i] != hashes[k]:
                return True
    return False


@compiled
def _write_slots(data: Array, table: Any, hashes: Array, values: Array, slots: Array) -> None:
    for i, slot in enumerate(slots):
        bit, entry = slot * table.width, fingerprint(table, hashes[i]) | values[i] << table.key_bits
        at, shift = table.start + (bit >> 3), np.uint64(bit & 7)
        others = eight_bytes(data, at) & ~(np.uint64((1 << table.width) - 1) << shift)
        put_eight_bytes(data, at, others | np.uint64(entry) << shift)
