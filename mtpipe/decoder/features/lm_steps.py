"""N-gram language models, behind a cache of the steps (state, word) -> (score, state).

A state is a row of `LanguageModels.states`. The first rows are the cache; then come spare rows
for a batch of candidates, the empty state and, for each model, the state of each hypothesis.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from mtpipe.decoder.records import BATCH, record
from mtpipe.hashing import SEED
from mtpipe.jit import kernel
from mtpipe.lm.model import Model
from mtpipe.lm.query import (
    NO_WORD,
    score_word,
)
from mtpipe.ragged import Array

State = np.uint32  # unsigned, which spares each access a test for negative indexes

CACHE_BITS = 14
CACHE_ROWS = 1 << CACHE_BITS
EMPTY_STATE = CACHE_ROWS + 2 * BATCH
LN_10 = math.log(10)
# Odd multipliers, for keys that take one multiplication a word.
BY_WORD, BY_QUERY = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xC6A4A7935BD1E995)

STEP = record(
    ("query", "u8"),
    ("state_key", "u8"),
    ("logprob", "f4"),
    ("state_words", "u1"),
    ("matched", "u1"),  # the length of the n-gram that gave the score
    ("batch", "u2"),  # the last that used it, and which may not evict it
)
# A candidate on its way through the words of its option.
WALK = record(
    ("query", "u8"),
    ("candidate", "u4"),
    ("next", "u4"),  # in `LanguageModels.words`
    ("end", "u4"),
    ("word", "u4"),
    ("state", "u4"),
    ("following", "u4"),  # the state after the word
)
# A target word of an option, as one model sees it when the option stands alone.
WORD = record(("id", "u4"), ("logprob", "f4"), ("state_key", "u8"))
# The start of a chart hypothesis: each word that may still be rescored, and then a mark.
LEFT = record(("id", "u4"), ("logprob", "f4"))
PLACE = record(
    ("column", "i4"),
    ("unknown_column", "i4"),  # for the count of words that the model lacks
    ("weight", "f8"),
    ("unknown_weight", "f8"),
    ("part", "i4"),  # of each token
    ("bilingual", "?"),
    ("only_falls", "?"),  # no word can add to the score
)


class LanguageModels(NamedTuple):
    models: tuple[Model, ...]
    places: Array
    words: Array  # (word, model)
    steps: Array  # how each state came about
    states: Array
    lefts: Array  # by the same rows as `states`, for hypotheses of the chart
    walks: Array
    misses: Array  # those walks whose step is not cached
    batch: Array  # its number
    token: Array  # room to spell a bilingual token


@kernel
def state_of(lms: LanguageModels, hypothesis: int, model: int) -> State:
    return np.uint32(EMPTY_STATE + 1 + hypothesis * len(lms.models) + model)


@kernel
def query_key(lms: LanguageModels, model: int, state: State, word: int) -> np.uint64:
    return (lms.steps[state].state_key + np.uint64(word * len(lms.models) + model)) * BY_QUERY


@kernel
def cache_row(query: np.uint64) -> State:
    return np.uint32(query >> np.uint64(64 - CACHE_BITS))


@kernel
def take_step(lms: LanguageModels, model: int, state: State, word: Any) -> State:
    """The state after the word; its row of `steps` has the score. Later steps may evict it."""
    query = query_key(lms, model, state, word)
    row = np.uint32(cache_row(query) ^ (cache_row(query) == state))
    if lms.steps[row].query != query:
        fill(lms.models[model], lms.states[state], word, lms.states[row], lms.steps[row])
        lms.steps[row].query = query
    return row


@kernel
def end_score(lms: LanguageModels, model: int, state: State) -> float:
    """That of </s>. With the type of other words' ids, the model's code is compiled only once."""
    return lms.steps[take_step(lms, model, state, np.uint32(lms.models[model].end))].logprob


@kernel(forceinline=False)
def fill(model: Model, state: Array, word: int, following: Array, step: np.record) -> None:
    log10, step.matched = score_word(model, state, word, following)
    step.logprob = log10 * LN_10
    describe(following, step)


@kernel
def describe(state: Array, step: np.record) -> None:
    key, words = SEED, 0
    while state[words].word != NO_WORD:
        key, words = (key + np.uint64(state[words].word)) * BY_WORD, words + 1
    step.state_key, step.state_words = key, words


@kernel
def copy_state(lms: LanguageModels, state: State, row: State) -> None:
    lms.steps[row] = lms.steps[state]
    for i in range(lms.states.shape[1]):
        lms.states[row, i] = lms.states[state, i]
