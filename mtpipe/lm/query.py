"""Kernels that score a word at a time, with KenLM's minimal states (Heafield 2011).

A state is an array of `model.order` CONTEXT records: the words that can still matter, most
recent first, each with the back-off of the n-gram from it onwards. A record whose word is NO_WORD
ends the state; what follows that is arbitrary.
"""

import numpy as np

from mtpipe.formats.arpa import LOG_ZERO
from mtpipe.formats.lm.layout import NO_RIGHT_EXTENSION, SIGN, TRIE
from mtpipe.formats.lm.layout import UNKNOWN_WORD as UNKNOWN_WORD
from mtpipe.hashing import hash_bytes
from mtpipe.jit import kernel, prefetch
from mtpipe.lm.model import Model, find_word, locate, read, unigram
from mtpipe.lm.symbols import ESCAPES, word_key
from mtpipe.ragged import Array

CONTEXT = np.dtype((np.record, [("word", "u4"), ("backoff", "f4")]))
NO_WORD = np.uint32(0xFFFFFFFF)

_ESCAPED_KEYS = tuple((word_key(symbol), word_key(text)) for symbol, text in ESCAPES.items())
_LARGEST_SCORE = np.float32(1e6)


@kernel
def word_id(model: Model, text: Array, start: int, end: int) -> int:
    """The id of the word `text[start:end]` of users' text, which is never a control symbol."""
    key = hash_bytes(text, start, end)
    for symbol, escaped in _ESCAPED_KEYS:
        if key == symbol:
            key = escaped
    return find_word(model, key)


@kernel
def begin_state(model: Model, out: Array) -> None:
    """The state at the start of a sentence."""
    out[0].word, out[0].backoff = model.begin, as_float(unigram(model, model.begin)[1])
    out[1].word = NO_WORD


@kernel
def score_word(model: Model, state: Array, word: int, out: Array) -> tuple[np.float32, int]:
    """The word's log10 probability, and the length of the n-gram that gave it.

    `out`, which must not be `state`, becomes the state after the word.
    """
    probability, backoff = unigram(model, word)
    node, length, kept = np.uint64(word), 1, 0  # `kept` counts the words of the new state
    out[0].word = word
    while length < model.order:
        out[length - 1].backoff = as_float(backoff)
        if backoff != NO_RIGHT_EXTENSION:
            kept = length
        previous = state[length - 1].word
        if probability >= SIGN or previous == NO_WORD:
            break
        node, place = locate(model, length + 1, node, previous)
        found, longer, backoff = read(model, length + 1, node, place)
        if not found:
            break
        probability, out[length].word = longer, previous
        length += 1
    out[kept].word = NO_WORD

    score, unmatched = as_float(probability | SIGN), length - 1
    while state[unmatched].word != NO_WORD:
        score += state[unmatched].backoff
        unmatched += 1
    return finite(score), length


@kernel
def prefetch_word(model: Model, state: Array, word: int) -> None:
    """Start to load the first entries that `score_word` will read."""
    prefetch(model.data, model.tables[1].start + np.int64(word) * (model.tables[1].width >> 3))
    if model.kind != TRIE and state[0].word != NO_WORD:  # a trie must be searched to be located
        node, _ = locate(model, 2, np.uint64(word), state[0].word)
        if state[1].word != NO_WORD:
            locate(model, 3, node, state[1].word)


@kernel
def finite(score: np.float32) -> np.float32:
    """A damaged file may hold NaN or infinity, which would derail a search."""
    return score if abs(score) < _LARGEST_SCORE else np.float32(LOG_ZERO)


@kernel
def as_float(bits: np.uint32) -> np.float32:
    return np.uint32(bits).view(np.float32)
