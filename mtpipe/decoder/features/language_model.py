"""N-gram language models, behind a cache of the steps (state, word) -> (score, state).

A state is a row of `LanguageModels.states`. The first rows are the cache; then come the empty
state and, for each model, the state of each hypothesis.
"""

import math
from typing import NamedTuple

import numpy as np

from mtpipe.decoder.config import LM, Config
from mtpipe.decoder.factors import WHOLE, next_token
from mtpipe.decoder.records import SourcePhrase, record
from mtpipe.formats.bilingual import MAX_TOKEN_BYTES, write_token
from mtpipe.hashing import SEED, mix
from mtpipe.jit import kernel
from mtpipe.lm.model import LanguageModel
from mtpipe.lm.query import CONTEXT, NO_WORD, UNKNOWN_WORD, begin_state, score_word, word_id
from mtpipe.ragged import Array

CACHE_ROWS = 1 << 14
EMPTY_STATE = CACHE_ROWS
LN_10 = math.log(10)

STEP = record(("query", "u8"), ("state_key", "u8"), ("logprob", "f4"), ("state_words", "i4"))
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
    models: tuple[LanguageModel, ...]
    places: Array
    steps: Array  # how each state came about
    states: Array
    token: Array  # room to spell a bilingual token


def load(config: Config, models: dict[str, LanguageModel]) -> LanguageModels:
    """Each thread needs its own."""
    features = config.of_kind(LM)
    places = np.empty(len(features), PLACE)
    for i, feature in enumerate(features):
        columns = [*config.columns[feature.name], config.spare_column][:2]
        part = int(feature.settings.get("factor", 0)) if config.factored else WHOLE
        places[i] = (
            *columns,
            *map(config.weight, columns),
            part,
            feature.settings.get("bilingual") == "1",
            False,
        )
    places["only_falls"] = all((places["weight"] >= 0) & (places["unknown_weight"] <= 0))
    return with_room(tuple(models[feature.name] for feature in features), places, 0)


def with_room(models: tuple[LanguageModel, ...], places: Array, hypotheses: int) -> LanguageModels:
    rows = EMPTY_STATE + 1 + hypotheses * len(models)
    steps = np.zeros(rows, STEP)
    states = np.empty((rows, max(model.order for model in models)), CONTEXT)
    steps[EMPTY_STATE]["state_key"], states[EMPTY_STATE, 0]["word"] = SEED, NO_WORD
    return LanguageModels(models, places, steps, states, np.empty(MAX_TOKEN_BYTES, np.uint8))


@kernel
def _state_of(lms: LanguageModels, hypothesis: int, model: int) -> np.uint64:
    return np.uint64(EMPTY_STATE + 1 + hypothesis * len(lms.models) + model)


@kernel
def _step(lms: LanguageModels, model: int, state: np.uint64, word: int) -> np.uint64:
    """The state after the word; its row of `steps` has the score. Later steps may evict it."""
    query = mix(lms.steps[state].state_key, np.int64(word) * len(lms.models) + model)
    row = query & np.uint64(CACHE_ROWS - 1)
    row ^= np.uint64(row == state)
    if lms.steps[row].query != query:
        _fill(lms, model, state, word, row)
        lms.steps[row].query = query
    return row


@kernel(forceinline=False)
def _fill(lms: LanguageModels, model: int, state: np.uint64, word: int, row: np.uint64) -> None:
    log10, _ = score_word(lms.models[model], lms.states[state], word, lms.states[row])
    lms.steps[row].logprob = log10 * LN_10
    _describe(lms.states[row], lms.steps[row])


@kernel
def _describe(state: Array, step: np.record) -> None:
    key, words = SEED, 0
    while state[words].word != NO_WORD:
        key, words = mix(key, state[words].word), words + 1
    step.state_key, step.state_words = key, words


@kernel
def score_alone(
    lms: LanguageModels,
    source: SourcePhrase,
    text: Array,
    links: Array,
    words: Array,
    values: Array,
    floor: float,
) -> float:
    """Fill in an option's words, and return their score with no context.

    Gives up once that is below the floor, if more words could only lower it.
    """
    score = 0.0
    for model in range(len(lms.models)):
        place = lms.places[model]
        state, following, count = np.uint64(EMPTY_STATE), 0, 0
        while following < len(text) and (score >= floor or not place.only_falls):
            start, end, following = next_token(text, following, place.part)
            word = words[count, model]
            if place.bilingual:
                size = write_token(
                    lms.token, 0, text[start:end], count, links, source.text, source.bounds
                )
                word.id = word_id(lms.models[model], lms.token, 0, size)
            else:
                word.id = word_id(lms.models[model], text, start, end)
            state = _step(lms, model, state, word.id)
            word.logprob, word.state_key = lms.steps[state].logprob, lms.steps[state].state_key
            unknown = word.id == UNKNOWN_WORD
            values[place.column] += word.logprob
            values[place.unknown_column] += unknown
            score += place.weight * word.logprob + place.unknown_weight * unknown
            count += 1
    return score


@kernel
def begin(lms: LanguageModels, hypothesis: int) -> None:
    for model in range(len(lms.models)):
        state = _state_of(lms, hypothesis, model)
        begin_state(lms.models[model], lms.states[state])
        _describe(lms.states[state], lms.steps[state])


@kernel
def score_in_context(
    lms: LanguageModels, hypothesis: int, words: Array, last: bool
) -> tuple[float, np.uint64]:
    """What the context adds to the words' score alone, and a key for the state after them."""
    gain, key = 0.0, SEED
    for model in range(len(lms.models)):
        state, change = _state_of(lms, hypothesis, model), 0.0
        state_key = lms.steps[state].state_key
        for i in range(len(words)):
            state = _step(lms, model, state, words[i, model].id)
            change += lms.steps[state].logprob - words[i, model].logprob
            state_key = lms.steps[state].state_key
            if lms.steps[state].state_words <= i + 1 and not last:
                # The context is forgotten, so the remaining words score as they did alone.
                state_key = words[len(words) - 1, model].state_key
                break
        if last:
            change += lms.steps[_step(lms, model, state, lms.models[model].end)].logprob
        gain += lms.places[model].weight * change
        key = key * np.uint64(31) + state_key
    return gain, key


@kernel
def keep_state(lms: LanguageModels, previous: int, words: Array, hypothesis: int) -> None:
    """Store the state of a hypothesis that survived pruning."""
    for model in range(len(lms.models)):
        state, kept = _state_of(lms, previous, model), _state_of(lms, hypothesis, model)
        for i in range(len(words)):
            state = _step(lms, model, state, words[i, model].id)
        lms.steps[kept] = lms.steps[state]
        for i in range(lms.states.shape[1]):
            lms.states[kept, i] = lms.states[state, i]


@kernel
def add_values(
    lms: LanguageModels, phrases: Array, options: Array, words: Array, values: Array
) -> None:
    """Hypothesis 0 must hold the state at the start of a sentence."""
    for model in range(len(lms.models)):
        state, total = _state_of(lms, 0, model), 0.0
        for phrase in phrases:
            option = options[phrase.option]
            for i in range(option.first_word, option.first_word + option.words):
                state = _step(lms, model, state, words[i, model].id)
                total += lms.steps[state].logprob
        total += lms.steps[_step(lms, model, state, lms.models[model].end)].logprob
        values[lms.places[model].column] = total
