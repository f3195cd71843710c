"""One language's words, by their numbers."""

from typing import NamedTuple

import numpy as np

from mtpipe.hashing import SEED, find_or_add, hash_bytes, mix, new_index
from mtpipe.jit import compiled, kernel
from mtpipe.ragged import Array, Ragged, frozen, offsets
from mtpipe.vocabulary import SPACE


class Words(NamedTuple):
    spellings: Ragged  # each with a space after it
    hashes: Array


def spaced(spellings: Ragged) -> Array:
    """The bytes in which words are saved."""
    return np.insert(spellings.values, spellings.starts[1:], SPACE)


def read_words(text: Array) -> Words:
    starts = offsets(np.diff(np.flatnonzero(text == SPACE), prepend=-1))

    return Words(Ragged(text, starts), _hashes(frozen(text), starts))


@compiled
def _hashes(text: Array, starts: Array) -> Array:
    hashes = np.empty(len(starts) - 1, np.uint64)
    for i in range(len(hashes)):
        hashes[i] = hash_bytes(text, starts[i], starts[i + 1] - 1)
    return hashes


@kernel
def phrase_key(hashes: Array, tokens: Array) -> np.uint64:
    key = SEED
    for token in tokens:
        key = mix(key, hashes[token.word])
    return key


def index_of(hashes: Array) -> Array:
    """From a word's hash to its number."""
    index = new_index(len(hashes))
    _add_all(index, hashes)
    return index


@compiled
def _add_all(index: Array, hashes: Array) -> None:
    for number, key in enumerate(hashes):
        find_or_add(index, key, number)
