"""How often each target phrase was extracted, which the sentences of a source phrase cannot tell.

p(f|e) needs c(e), and Kneser-Ney the number of distinct pairs with e. Most target phrases are
extracted at one place only, where both can be counted on the spot. The others, and those of a
weight above 1, are kept in a hash table, by a 16-bit fingerprint of their key and with a byte for
each count.
"""

import math
from typing import NamedTuple

import numpy as np

from mtpipe.jit import compiled, kernel
from mtpipe.ragged import Array, offsets
from mtpipe.tables.compact.numbers import STEPS, quantise
from mtpipe.tables.compact.words import phrase_key

_PER_BUCKET = 8  # at most, on average: one phrase in 8,000 then takes another's counts
_COUNTS = np.array([round(math.exp(code / STEPS)) for code in range(256)])


class TargetCounts(NamedTuple):
    buckets: Array  # where the cells start for each value of a key's top `bits` bits
    cells: Array  # the key's next 16 bits, then c(e), then the distinct pairs
    bits: int


@compiled
def repeated_targets(tokens: Array, hashes: Array, pairs: Array) -> Array:
    """For pairs as `count_pairs` gives them: keys, with the two counts in their last 16 bits."""
    found, size, first = np.empty(len(pairs), np.uint64), 0, 0
    while first < len(pairs):
        pair = pairs[first]
        repeated = pair.target_count > pair.target_pairs
        for other in pairs[first + 1 : first + pair.target_pairs]:
            repeated |= other.target != pair.target
        if repeated:
            key = phrase_key(hashes, tokens[pair.target : pair.target + pair.target_length])
            counts = _code(pair.target_count) << 8 | _code(pair.target_pairs)
            found[size] = key & ~np.uint64(0xFFFF) | np.uint64(counts)
            size += 1
        first += pair.target_pairs
    return found[:size].copy()


@kernel
def _code(count: int) -> int:
    return min(quantise(1 / count), 255)


def index_targets(repeated: Array) -> TargetCounts:
    repeated = np.sort(repeated)
    bits = max(1, (len(repeated) // _PER_BUCKET).bit_length())
    sizes = np.bincount((repeated >> 64 - bits).view(np.int64), minlength=1 << bits)
    cells = repeated >> 32 - bits & 0xFFFF0000 | repeated & 0xFFFF
    return TargetCounts(offsets(sizes).astype(np.uint32), cells.astype(np.uint32), bits)


@kernel
def counts_of(targets: TargetCounts, key: np.uint64, here: int) -> tuple[int, int]:
    """c(e) and the distinct pairs, for a phrase that is in `here` pairs at one of its places."""
    bucket = np.int64(key >> np.uint64(64 - targets.bits))
    fingerprint = np.int64(key >> np.uint64(48 - targets.bits)) & 0xFFFF
    for cell in targets.cells[targets.buckets[bucket] : targets.buckets[bucket + 1]]:
        if cell >> 16 == fingerprint:
            return _COUNTS[cell >> 8 & 255], _COUNTS[cell & 255]
    return here, here
