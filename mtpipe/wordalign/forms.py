"""What the aligner sees in a spelling: the word without its case, its stems, its letter pairs."""

import re
import unicodedata
from typing import NamedTuple

import numpy as np

from mtpipe.hashing import SEED, mix
from mtpipe.jit import compiled
from mtpipe.ragged import Array, Ragged
from mtpipe.text.escapes import unescape
from mtpipe.vocabulary import LF

STEM_LETTERS = (3, 5)
_ACCENTS = re.compile("[\u0300-\u036f]")  # not the vowel signs of other scripts
_WIDE = 0x2E80  # from here on a character is a syllable or a word, and counts as three letters


class Forms(NamedTuple):
    """A row for each word."""

    keys: Array  # hashes of its stems, shortest first, and of the whole word
    bigrams: Array  # a set of 128 bits, in two halves
    alphabetic: Array  # whether it starts with a letter


def word_forms(spellings: Ragged) -> Forms:
    lines = np.insert(spellings.values, spellings.starts[1:], LF).tobytes().decode()
    folded = unicodedata.normalize("NFD", unescape(lines).casefold())
    plain = _code_points(without_accents(folded))
    initials = plain[np.flatnonzero(np.roll(plain, 1) == LF)]
    forms = Forms(
        np.empty((spellings.rows, len(STEM_LETTERS) + 1), np.uint64),
        np.zeros((spellings.rows, 2), np.uint64),
        np.strings.isalpha(initials.view("U1")),
    )
    for level, letters in enumerate(STEM_LETTERS):
        _hash_prefixes(plain, letters, forms.keys, level)
    _hash_prefixes(_code_points(folded), 2**62, forms.keys, len(STEM_LETTERS))
    _collect_bigrams(plain, forms.bigrams)
    return forms


def without_accents(text: str) -> str:
    return _ACCENTS.sub("", unicodedata.normalize("NFD", text))


def _code_points(text: str) -> Array:
    return np.frombuffer(text.encode("utf-32-le"), np.uint32)


@compiled
def _hash_prefixes(text: Array, letters: int, keys: Array, level: int) -> None:
    word, seen, key = 0, 0, mix(SEED, level)
    for character in text:
        if character == LF:
            keys[word, level] = key
            word, seen, key = word + 1, 0, mix(SEED, level)
        elif seen < letters:
            seen, key = seen + (3 if character >= _WIDE else 1), mix(key, character)


@compiled
def _collect_bigrams(text: Array, bigrams: Array) -> None:
    word = 0
    for at in range(len(text)):  # line ends stand for the edges of a word
        bit = mix(mix(SEED, text[at - 1]), text[at]) >> np.uint64(57)
        bigrams[word, bit >> np.uint64(6)] |= np.uint64(1) << (bit & np.uint64(63))
        word += text[at] == LF
