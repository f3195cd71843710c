"""Kernels that score words, with KenLM's minimal states (Heafield 2011).

A state is an array of `model.order` CONTEXT records: the words that can still matter, most
recent first, each with the back-off of the n-gram from it onwards. A record whose word is NO_WORD
ends the state; what follows that is arbitrary.
"""

import numpy as np

from mtpipe.formats.arpa import LOG_ZERO
from mtpipe.formats.probing import NO_RIGHT_EXTENSION, SIGN, extend_key, probe
from mtpipe.hashing import hash_bytes
from mtpipe.jit import kernel
from mtpipe.lm.model import LanguageModel
from mtpipe.lm.symbols import ESCAPES, word_key
from mtpipe.ragged import Array

CONTEXT = np.dtype((np.record, [("word", "u4"), ("backoff", "f4")]))
NO_WORD = np.uint32(0xFFFFFFFF)
UNKNOWN_WORD = 0

_ESCAPED_KEYS = tuple((word_key(symbol), word_key(text)) for symbol, text in ESCAPES.items())
_ONE = np.uint64(1)
_LARGEST_SCORE = np.float32(1e6)


@kernel
def word_id(model: LanguageModel, text: Array, start: int, end: int) -> int:
    """The id of the word `text[start:end]` of users' text, which is never a control symbol."""
    key = hash_bytes(text, start, end)
    for symbol, escaped in _ESCAPED_KEYS:
        if key == symbol:
            key = escaped
    cell, found = probe(model.cells, model.tables[0], key)
    return int(model.cells[cell]) if found and model.cells[cell] < model.words else UNKNOWN_WORD


@kernel
def begin_state(model: LanguageModel, out: Array) -> None:
    """The state at the start of a sentence."""
    out[0].word = model.begin
    out[0].backoff = _as_float(model.cells[model.unigrams + 2 * model.begin + 1])
    out[1].word = NO_WORD


@kernel
def score_word(
    model: LanguageModel, state: Array, word: int, out: Array
) -> tuple[np.float32, bool]:
    """The word's log10 probability, and whether more context could have matched a longer n-gram.

    `out`, which must not be `state`, becomes the state after the word.
    """
    cells, key = model.cells, np.uint64(word)
    cell = np.uint64(model.unigrams) + key + key
    out[0].word = word
    matched = kept = np.uint64(0)  # words of context in the n-gram found; words in the new state
    while True:
        probability = cells[cell]
        extends_left = probability < SIGN
        if matched + _ONE == np.uint64(model.order):
            extends_left = False
            break
        backoff = cells[cell + _ONE]
        out[matched].backoff = _as_float(backoff)
        if backoff != NO_RIGHT_EXTENSION:
            kept = matched + _ONE
        previous = state[matched].word
        if not extends_left or previous == NO_WORD:
            break
        key = extend_key(key, previous)
        cell, found = probe(cells, model.tables[matched + _ONE], key)
        if not found:
            extends_left = False
            break
        matched += _ONE
        out[matched].word = previous
    out[kept].word = NO_WORD

    score = _as_float(probability | SIGN)
    while state[matched].word != NO_WORD:
        score += state[matched].backoff
        matched += _ONE
    # A damaged file may hold NaN or infinity, which would derail a search.
    return (score if abs(score) < _LARGEST_SCORE else np.float32(LOG_ZERO)), extends_left


@kernel
def _as_float(bits: np.uint32) -> np.float32:
    return np.uint32(bits).view(np.float32)
