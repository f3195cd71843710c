"""N-gram language models as a feature: their files, options, and the phrase search."""

from pathlib import Path

import numpy as np

from mtpipe.decoder.config import LM, Config, FileKind, Kind, switch
from mtpipe.decoder.factors import next_token, part_of
from mtpipe.decoder.features import lm_fragments
from mtpipe.decoder.features.hooks import Files, Hooks, Room
from mtpipe.decoder.features.lm_steps import (
    BY_QUERY,
    CACHE_ROWS,
    EMPTY_STATE,
    LEFT,
    PLACE,
    STEP,
    WALK,
    WORD,
    LanguageModels,
    State,
    cache_row,
    copy_state,
    describe,
    end_score,
    fill,
    query_key,
    state_of,
    take_step,
)
from mtpipe.decoder.records import BATCH, PhrasePair
from mtpipe.files import link_or_copy
from mtpipe.formats.bilingual import MAX_TOKEN_BYTES, write_token
from mtpipe.formats.moses_ini import Feature, Ini
from mtpipe.hashing import SEED
from mtpipe.jit import kernel, prefetch
from mtpipe.lm.model import Model, is_binary, load
from mtpipe.lm.query import (
    CONTEXT,
    NO_WORD,
    UNKNOWN_WORD,
    begin_state,
    prefetch_word,
    word_id,
)
from mtpipe.ragged import Array, frozen

_MOST_COPIED = 32 << 20  # bytes


def _score_count(ini: Ini, feature: Feature) -> int:
    return 1 + switch(ini, feature, "oov-feature", False)


def _open(path: Path, threads: int) -> Model:
    """A small model is copied. NumPy puts it in huge pages, where random reads are faster."""
    model = load(path, threads)
    small = model.data.nbytes <= _MOST_COPIED
    return model._replace(data=frozen(model.data.copy())) if small else model


def _compile(source: Path, target: Path, threads: int) -> None:
    from mtpipe.lm.writing import compile_arpa  # here, to spare the decoder's start-up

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
        part = part_of(config.factors.target, int(feature.settings.get("factor", 0)))
        bilingual = feature.settings.get("bilingual") == "1"
        places[i] = (*columns, *map(config.weight, columns), part, bilingual, False)
    places["only_falls"] = all((places["weight"] >= 0) & (places["unknown_weight"] <= 0))
    models, none = tuple(files[feature.name] for feature in features), np.empty(0)
    scratch = np.empty(BATCH, WALK), np.empty(BATCH, np.uint32), np.zeros(1, np.uint16)
    token = np.empty(MAX_TOKEN_BYTES, np.uint8)
    return LanguageModels(models, places, none, none, none, none, *scratch, token)


def _with_room(lms: LanguageModels, room: Room) -> LanguageModels:
    count = len(lms.models)
    words = lms.words if len(lms.words) == room.words else np.empty((room.words, count), WORD)
    steps = np.zeros(EMPTY_STATE + 1 + room.hypotheses * count, STEP)
    states = np.empty((len(steps), max(model.order for model in lms.models)), CONTEXT)
    steps[EMPTY_STATE]["state_key"], states[EMPTY_STATE, 0]["word"] = SEED, NO_WORD
    lefts = np.empty(states.shape, LEFT)
    return lms._replace(words=words, steps=steps, states=states, lefts=lefts)


@kernel
def _score_alone(
    lms: LanguageModels, pair: PhrasePair, option: np.record, values: Array, floor: float
) -> None:
    """Fills in the option's words, but gives up below the floor if they could only lower it."""
    for model in range(len(lms.models)):
        place = lms.places[model]
        state, following = np.uint32(EMPTY_STATE), 0
        for position in range(option.words):
            if option.estimate < floor and place.only_falls:
                return
            if position == option.cuts[0] or position == option.cuts[1]:
                state = np.uint32(EMPTY_STATE)  # what fills a gap is not known yet
            start, end, following = next_token(pair.target, following, place.part)
            word = lms.words[option.first_word + position, model]
            word.id = _word_id(lms, model, pair, position, start, end)
            state = take_step(lms, model, state, word.id)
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
        state = state_of(lms, 0, model)
        begin_state(lms.models[model], lms.states[state])
        describe(lms.states[state], lms.steps[state])
        lms.lefts[state, 0].id = lm_fragments.CLOSED


@kernel
def _score_candidates(
    lms: LanguageModels, candidates: Array, edges: Array, options: Array, last: bool
) -> None:
    """All the candidates take their first word, then some their second, and so on."""
    for model in range(len(lms.models)):
        lms.batch[0] += 1
        walking, position = _start_walks(lms, model, candidates, options, last), 0
        while walking:
            walks = lms.walks[:walking]
            _step_together(lms, model, walks, CACHE_ROWS + position % 2 * BATCH)
            position += 1
            walking = _charge(lms, model, candidates, walks, position, last)


@kernel
def _start_walks(
    lms: LanguageModels, model: int, candidates: Array, options: Array, last: bool
) -> int:
    count = 0
    for number, candidate in enumerate(candidates):
        option, walk = options[candidate.option], lms.walks[np.uint64(count)]
        walk.candidate, walk.state = number, state_of(lms, candidate.previous, model)
        walk.next, walk.end = option.first_word, option.first_word + option.words
        prefetch(lms.words, option.first_word * len(lms.models) + model)
        candidate.key *= BY_QUERY
        if option.words or last:
            count += 1
        else:
            candidate.key += lms.steps[walk.state].state_key
    return count


@kernel
def _step_together(lms: LanguageModels, model: int, walks: Array, spare_rows: int) -> None:
    """Set each walk's following state. Each loop starts the reads that the next one waits for."""
    lm, batch, misses = lms.models[model], lms.batch[0], 0
    for walk in walks:
        walk.word = lms.words[walk.next, model].id if walk.next < walk.end else lm.end
        walk.query = query_key(lms, model, walk.state, walk.word)
        prefetch(lms.steps, cache_row(walk.query))
    for number, walk in enumerate(walks):
        row = cache_row(walk.query)
        missed = lms.steps[row].query != walk.query
        row = np.uint32(spare_rows + number) if missed & (lms.steps[row].batch == batch) else row
        walk.following, lms.steps[row].query, lms.steps[row].batch = row, walk.query, batch
        lms.misses[np.uint64(misses)] = number
        misses += missed
    for number in lms.misses[:misses]:
        prefetch_word(lm, lms.states[walks[number].state], walks[number].word)
    for number in lms.misses[:misses]:
        walk, row = walks[number], walks[number].following
        fill(lm, lms.states[walk.state], walk.word, lms.states[row], lms.steps[row])


@kernel
def _charge(
    lms: LanguageModels, model: int, candidates: Array, walks: Array, taken: int, last: bool
) -> int:
    """Add what each step changed. Move the walks that go on to the front, and count them."""
    count, weight = 0, lms.places[model].weight
    for walk in walks:
        number, state, word, end = walk.candidate, walk.following, walk.next, walk.end
        candidate, step = candidates[number], lms.steps[state]
        alone = lms.words[word, model].logprob if word < end else np.float32(0)
        candidate.gain += weight * (step.logprob - alone)
        going = word < end
        if not last:
            # Once the context is forgotten, the remaining words score as they did alone.
            forgotten, final = step.state_words <= taken, lms.words[np.uint32(end - 1), model]
            going = (not forgotten) & (word + 1 < end)
            key = final.state_key if forgotten else step.state_key
            candidate.key += key * np.uint64(not going)
        moved = walks[np.uint64(count)]
        moved.candidate, moved.state, moved.next, moved.end = number, state, word + 1, end
        count += going
    return count


@kernel
def _keep(lms: LanguageModels, new: np.record, option: np.record, number: int) -> None:
    for model in range(len(lms.models)):
        state, first = state_of(lms, new.previous, model), option.first_word
        state = _after(lms, model, state, first, first + option.words, 0.0)[0]
        copy_state(lms, state, state_of(lms, number, model))


@kernel
def _after(
    lms: LanguageModels, model: int, state: State, first: int, stop: int, total: float
) -> tuple[State, float]:
    """The state after those of the options' words, and the total with their log probability."""
    for i in range(first, stop):
        state = take_step(lms, model, state, lms.words[i, model].id)
        total += lms.steps[state].logprob
    return state, total


@kernel
def _add_text_values(lms: LanguageModels, pieces: Array, options: Array, values: Array) -> None:
    for model in range(len(lms.models)):
        state, total = state_of(lms, 0, model), 0.0
        for piece in pieces:
            first = options[piece.option].first_word
            state, total = _after(lms, model, state, first + piece.first, first + piece.stop, total)
        total += end_score(lms, model, state)
        values[lms.places[model].column] = total


_SETTINGS = (
    "path",
    "order",
    "lazyken",
    "load",
    "oov-feature",
    "factor",
    "bilingual",
    "input-factor",
)
_FILE = FileKind("lm{}.bin", _open, _compile)
HOOKS = Hooks(
    {LM: Kind(_SETTINGS, _score_count, stateful=True, repeatable=True, file=_FILE)},
    _load,
    _with_room,
    score_alone=_score_alone,
    begin=_begin,
    score_candidates=_score_candidates,
    keep=_keep,
    combine=lm_fragments.combine,
    add_text_values=_add_text_values,
)
