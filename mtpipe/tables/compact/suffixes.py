"""Which source phrases are frequent, and where the rare ones occur in the packed sentences.

The index is a suffix array (Manber and Myers 1993): the byte of every source word, in order of the
words from there on.
"""

from typing import NamedTuple

import numpy as np

from mtpipe.jit import compiled, eight_bytes, kernel, prefetch, put_eight_bytes
from mtpipe.phrases.concordance import Concordance
from mtpipe.phrases.ordering import AHEAD
from mtpipe.ragged import Array
from mtpipe.tables.compact.numbers import decode_one
from mtpipe.tables.compact.sentences import BARRIER


class Suffixes(NamedTuple):
    places: Array  # bytes, which hold a number of `bits` bits for each suffix
    bits: int
    size: int


@compiled
def frequent_lengths(text: Concordance, max_length: int, rare: int) -> Array:
    """For each token, the length of the longest phrase from it that occurs over `rare` times."""
    positions = text.positions
    shared = np.zeros(len(positions) + 1, np.uint8)  # words in common with the suffix before
    for i in range(1, len(positions)):
        prefetch(text.tokens, positions[min(i + AHEAD, len(positions) - 1)])
        shared[i] = _shared_words(text.tokens, positions[i - 1], positions[i], max_length)
    by_suffix, lengths = np.zeros(len(positions), np.uint8), np.zeros(len(positions), np.uint8)
    for length in range(1, max_length + 1):
        first = 0
        for end in range(1, len(shared)):
            if shared[end] < length:
                if end - first > rare:
                    by_suffix[first:end] = length
                first = end
    for i, position in enumerate(positions):
        lengths[position] = by_suffix[i]
    return lengths


@kernel
def _shared_words(tokens: Array, one: int, other: int, most: int) -> int:
    for i in range(most):
        if tokens[one + i].word != tokens[other + i].word or tokens[one + i].word == BARRIER:
            return i
    return most


def pack_suffixes(text: Concordance, places: Array) -> Suffixes:
    """`places` has the byte of each token."""
    positions = text.positions[np.count_nonzero(text.tokens["word"][:-1] == BARRIER) :]
    bits = int(places.max()).bit_length()
    suffixes = Suffixes(np.zeros(len(positions) * bits // 8 + 8, np.uint8), bits, len(positions))
    _pack(positions, places, suffixes)
    return suffixes


@compiled
def _pack(positions: Array, places: Array, suffixes: Suffixes) -> None:
    for i, position in enumerate(positions):
        byte, bit = divmod(i * suffixes.bits, 8)
        word = eight_bytes(suffixes.places, byte) | np.uint64(places[position] << bit)
        put_eight_bytes(suffixes.places, byte, word)


@kernel
def place_of(suffixes: Suffixes, i: int) -> int:
    bit = i * suffixes.bits
    return (
        int(np.int64(eight_bytes(suffixes.places, bit >> 3))) >> (bit & 7)
        & (1 << suffixes.bits) - 1
    )


@kernel
def find_occurrences(suffixes: Suffixes, data: Array, words: Array, most: int) -> tuple[int, int]:
    """The range of suffixes that start with the words, cut short after `most`."""
    first, high = 0, suffixes.size
    while first < high:
        middle = (first + high) >> 1
        if _compare(data, place_of(suffixes, middle), words) < 0:
            first = middle + 1
        else:
            high = middle
    end, limit = first, min(first + most, suffixes.size)
    while end < limit and _compare(data, place_of(suffixes, end), words) == 0:
        end += 1
    return first, end


@kernel
def _compare(data: Array, at: int, words: Array) -> int:
    """The 0 that ends the sentence is less than any word."""
    for word in words:
        number, at = decode_one(data, at)
        if number != word + 1:
            return number - (word + 1)
    return 0
