"""Expected counts: all that training learns, and all that a saved model holds."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mtpipe.hashing import SEED, find_or_add, mix, new_index, with_room
from mtpipe.jit import compiled, kernel, prefetch
from mtpipe.jit.vectors import LANES, load, store
from mtpipe.ragged import Array, grown

# `count` sums a word pair's link probabilities, and `squares` sums their squares.
PAIR = np.dtype(
    (np.record, [("source", "i4"), ("target", "i4"), ("count", "f4"), ("squares", "f4")])
)
SIDES = ("source", "target")
_AHEAD = 16
_SLICE = 1 << 15


class WordCounts(NamedTuple):
    """A row for each word of one language."""

    frequency: Array
    jumps: Array  # the jumps by which it was reached

    def padded(self, words: int) -> "WordCounts":
        """A copy to add to, with rows for a vocabulary that has grown."""
        counts = WordCounts(np.zeros(words), np.zeros((words, LANES), np.float32))
        for new, old in zip(counts, self):
            new[: len(old)] = old
        return counts


class Counts(NamedTuple):
    pairs: Array
    words: tuple[WordCounts, ...]  # source, target
    dictionary: Array  # more pairs, which say nothing of how frequent or often linked words are


_NO_WORDS = WordCounts(np.zeros(0), np.zeros((0, LANES), np.float32))
NO_COUNTS = Counts(np.zeros(0, PAIR), (_NO_WORDS, _NO_WORDS), np.zeros(0, PAIR))

_SUM = np.dtype(
    (np.record, [("source", "i4"), ("target", "i4"), ("count", "f8"), ("squares", "f8")])
)


class PairSums:
    """Adds up rows for the same pair in the order given, so rounding never varies."""

    def __init__(self) -> None:
        self._index = new_index(0)
        self._sums = np.zeros(0, _SUM)
        self._size = 0

    def add(self, pairs: Array, new_numbers: Sequence[Array] = ()) -> None:
        """If given, the new numbers replace those of the source and target words."""
        while len(pairs):
            # Most pairs repeat, so make room for a slice at a time.
            part, pairs = pairs[:_SLICE].copy(), pairs[_SLICE:]
            for side, numbers in zip(SIDES, new_numbers):
                part[side] = numbers[part[side]]
            self._index = with_room(self._index, self._size + len(part))
            self._sums = grown(self._sums, self._size + len(part))
            self._size = _add_pairs(part, self._index, self._sums, self._size)

    def pairs(self) -> Array:
        return self._sums[: self._size].astype(PAIR)


@kernel
def _key(pair: np.record) -> np.uint64:
    return mix(SEED, (np.int64(pair.source) << 32) + pair.target)


@compiled
def _add_pairs(pairs: Array, index: Array, sums: Array, size: int) -> int:
    places = np.empty(len(pairs), np.int32)
    for n in range(len(pairs)):
        prefetch(index, np.int64(_key(pairs[min(n + _AHEAD, len(pairs) - 1)])) & (len(index) - 1))
        places[n] = find_or_add(index, _key(pairs[n]), size)
        size += places[n] == size
    for n in range(len(pairs)):
        pair, row = pairs[n], sums[places[n]]
        row.source, row.target = pair.source, pair.target
        row.count += pair.count
        row.squares += pair.squares
    return size


@compiled
def add_rows(sums: Array, places: Array, rows: Array) -> None:
    """`sums[places] += rows`, with repeats."""
    for n in range(len(places)):
        store(sums[places[n]], 0, load(sums[places[n]], 0) + load(rows[n], 0))
