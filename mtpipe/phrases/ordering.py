"""Phrases in the order of `LC_ALL=C sort`: first into ranges, then within a range.

Phrases are compared as they stand in a table, with `|||` after them: `a b` comes before `a`.
"""

import numpy as np

from mtpipe.jit import compiled, prefetch
from mtpipe.phrases.corpus import Side
from mtpipe.ragged import Array
from mtpipe.spill import cut

AHEAD = 12  # how many records early to fetch their tokens, which lie all over memory
_SAMPLES_PER_RANGE = 200


class Ranges:
    """Consecutive ranges of one side's phrases, about equally common, told apart by two words.

    They depend on the text alone, so the output is cut and compressed alike in every run.
    """

    def __init__(self, side: Side, firsts: Array | None = None) -> None:
        self._side = side
        self.firsts = self._sample(len(side.tokens)) if firsts is None else firsts

    def _sample(self, tokens: int) -> Array:
        # Growing both the number and the size of ranges keeps spilled pieces large.
        count = int(tokens**0.5 / 10) + 1
        starts = np.linspace(0, tokens - 2, count * _SAMPLES_PER_RANGE).astype(np.int64)
        return first_keys(self._keys(starts, np.array(2)), count)

    def __len__(self) -> int:
        return len(self.firsts) + 1

    def find(self, starts: Array, lengths: Array) -> Array:
        return self.locate(self._keys(starts, lengths))

    def locate(self, keys: Array) -> Array:
        return np.searchsorted(self.firsts, keys, "right")

    def _keys(self, starts: Array, lengths: Array) -> Array:
        words, starts = self._side.tokens["word"], starts.astype(np.int64)
        second = np.where(lengths > 1, words[1:][starts], self._side.barrier)
        return words[starts].astype(np.int64) << 32 | second


def first_keys(sample: Array, count: int) -> Array:
    """The keys at which to cut a sample into about `count` equal ranges."""
    keys, weights = np.unique(sample, return_counts=True)
    return keys[cut(weights, len(sample) // count)[1:-1]]


def sort_phrases(side: Side, starts: Array, lengths: Array) -> tuple[Array, Array]:
    """The stable order of the phrases, and where in it each run of equal ones starts and ends."""
    # A radix sort whose digits are as many words as fit in 64 bits beside a row's number.
    word_bits, row_bits = side.spellings.rows.bit_length(), len(starts).bit_length()
    per_digit = (64 - row_bits) // word_bits
    digits = np.zeros((-(-int(lengths.max(initial=1)) // per_digit), len(starts)), np.uint64)
    _pack(side, starts.astype(np.int64), lengths.astype(np.int64), per_digit, word_bits, digits)
    rows = np.arange(len(starts), dtype=np.uint64)
    order = rows.view(np.int64)
    for digit in digits[::-1]:
        keys = digit[order] << row_bits | rows
        keys.sort()
        order = order[(keys & (1 << row_bits) - 1).view(np.int64)]
    changes = np.ones(len(order) + 1, np.bool_)
    changes[1:-1] = np.diff(digits.take(order, axis=1)).any(axis=0)
    return order, np.flatnonzero(changes)


@compiled
def _pack(
    side: Side, starts: Array, lengths: Array, per_digit: int, word_bits: int, digits: Array
) -> None:
    for row in range(len(starts)):
        prefetch(side.tokens, starts[min(row + AHEAD, len(starts) - 1)])
        for column in range(len(digits)):
            digit = np.uint64(0)
            for i in range(column * per_digit, (column + 1) * per_digit):
                # Reading a word that is not used costs less than a branch.
                word = side.tokens[np.uint64(starts[row] + min(i, lengths[row]))].word
                word = word if i < lengths[row] else side.barrier
                digit = digit << np.uint64(word_bits) | np.uint64(word)
            digits[column, row] = digit
