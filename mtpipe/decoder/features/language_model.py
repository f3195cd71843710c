"""N-gram language models, behind a cache of the steps (state, word) -> (score, state).

A state is a row of `LanguageModels.states`. The first rows are the cache; then come the empty
state and, for each model, the state of each hypothesis.
"""

import math
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mtpipe.decoder.config import LM, Config, FileKind, Kind, switch
from mtpipe.decoder.factors import WHOLE, next_token
from mtpipe.decoder.features.hooks import Files, Hooks, Room
from mtpipe.decoder.records import PhrasePair, record
from mtpipe.files import link_or_copy
from mtpipe.formats.bilingual import MAX_TOKEN_BYTES, write_token
from mtpipe.formats.moses_ini import Feature, Ini
from mtpipe.hashing import SEED, mix
from mtpipe.jit import kernel
from mtpipe.lm.model import Model, is_binary, load
from mtpipe.lm.query import CONTEXT, NO_WORD, UNKNOWN_WORD, begin_state, score_word, word_id
from mtpipe.lm.writing import compile_arpa
from mtpipe.ragged import Array

CACHE_ROWS = 1 << 14
EMPTY_STATE = CACHE_ROWS
LN_10 = math.log(10)

STEP = record(("query", "u8"), ("state_key", "u8"), ("logprob", "f4"), ("state_words", "i4"))
# A target word of an option, as one model sees it when the option stands alone.
WORD = record(("id", "u4"), ("logprob", "f4"), ("state_key", "u8"))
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
    token: Array  # room to spell a bilingual token


def _score_count(ini: Ini, feature: Feature) -> int:
    return 1 + switch(ini, feature, "oov-feature", False)


def _compile(source: Path, target: Path, threads: int) -> None:
    if is_binary(source):
        load(source)
        link_or_copy(source, target)
    else:
        compile_arpa(source, target, threads)


def _load(config: Config, files: Files) -> LanguageModels:
    features = config.of_kind(LM)
    places = np.empty(len(features), PLACE)
    for i, feature in enumerate(features):
        columns = [*config.columns[feature.name], config.spare_column][:2]
        part = int(feature.settings.get("factor", 0)) if config.factored else WHOLE
        bilingual = feature.settings.get("bilingual") == "1"
        places[i] = (*columns, *map(config.weight, columns), part, bilingual, False)
    places["only_falls"] = all((places["weight"] >= 0) & (places["unknown_weight"] <= 0))
    models, none = tuple(files[feature.name] for feature in features), np.empty(0)
    return LanguageModels(models, places, none, none, none, np.empty(MAX_TOKEN_BYTES, np.uint8))


def _with_room(lms: LanguageModels, room: Room) -> LanguageModels:
    count = len(lms.models)
    words = lms.words if len(lms.words) == room.words else np.empty((room.words, count), WORD)
    steps = np.zeros(EMPTY_STATE + 1 + room.hypotheses * count, STEP)
    states = np.empty((len(steps), max(model.order for model in lms.models)), CONTEXT)
    steps[EMPTY_STATE]["state_key"], states[EMPTY_STATE, 0]["word"] = SEED, NO_WORD
    return lms._replace(words=words, steps=steps, states=states)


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
def _score_alone(
    lms: LanguageModels, pair: PhrasePair, option: np.record, values: Array, floor: float
) -> None:
    """Fills in the option's words, but gives up below the floor if they could only lower it."""
    for model in range(len(lms.models)):
        place = lms.places[model]
        state, following = np.uint64(EMPTY_STATE), 0
        for position in range(option.words):
            if option.estimate < floor and place.only_falls:
                return
            start, end, following = next_token(pair.target, following, place.part)
            word = lms.words[option.first_word + position, model]
            word.id = _word_id(lms, model, pair, position, start, end)
            state = _step(lms, model, state, word.id)
            word.logprob, word.state_key = lms.steps[state].logprob, lms.steps[state].state_key
            unknown = word.id == UNKNOWN_WORD
            values[place.column] += word.logprob
            values[place.unknown_column] += unknown
            option.estimate += place.weight * word.logprob + place.unknown_weight * unknown


@kernel
def _word_id(
    lms: LanguageModels, model: int, pair: PhrasePair, position: int, start: int, end: int
) -> int:
    word = pair.target[start:end]
    if lms.places[model].bilingual:
        size = write_token(lms.token, 0, word, position, pair.links, pair.source, pair.source_words)
        word = lms.token[:size]
    return word_id(lms.models[model], word, 0, len(word))


@kernel
def _begin(lms: LanguageModels, empty: np.record) -> None:
    for model in range(len(lms.models)):
        state = _state_of(lms, 0, model)
        begin_state(lms.models[model], lms.states[state])
        _describe(lms.states[state], lms.steps[state])


@kernel
def _extend(
    lms: LanguageModels, hypotheses: Array, new: np.record, option: np.record, last: bool
) -> None:
    words = lms.words[option.first_word : option.first_word + option.words]
    gain, key = 0.0, SEED
    for model in range(len(lms.models)):
        state, change = _state_of(lms, new.previous, model), 0.0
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
    new.gain += gain
    new.key += key


@kernel
def _keep(lms: LanguageModels, new: np.record, option: np.record, number: int) -> None:
    for model in range(len(lms.models)):
        state = _after(lms, model, _state_of(lms, new.previous, model), option, 0.0)[0]
        kept = _state_of(lms, number, model)
        lms.steps[kept] = lms.steps[state]
        for i in range(lms.states.shape[1]):
            lms.states[kept, i] = lms.states[state, i]


@kernel
def _after(
    lms: LanguageModels, model: int, state: np.uint64, option: np.record, total: float
) -> tuple[np.uint64, float]:
    """The state after the option's words, and the total with their log probability added."""
    for i in range(option.first_word, option.first_word + option.words):
        state = _step(lms, model, state, lms.words[i, model].id)
        total += lms.steps[state].logprob
    return state, total


@kernel
def _add_values(
    lms: LanguageModels, phrases: Array, options: Array, option_values: Array, values: Array
) -> None:
    for model in range(len(lms.models)):
        state, total = _state_of(lms, 0, model), 0.0
        for phrase in phrases:
            state, total = _after(lms, model, state, options[phrase.option], total)
        total += lms.steps[_step(lms, model, state, lms.models[model].end)].logprob
        values[lms.places[model].column] = total


_SETTINGS = ("path", "order", "lazyken", "load", "oov-feature", "factor", "bilingual")
_FILE = FileKind("lm{}.bin", load, _compile)
HOOKS = Hooks(
    {LM: Kind(_SETTINGS, _score_count, stateful=True, repeatable=True, file=_FILE)},
    _load,
    _with_room,
    score_alone=_score_alone,
    begin=_begin,
    extend=_extend,
    keep=_keep,
    add_values=_add_values,
)
