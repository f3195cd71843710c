"""Bonuses for taught bigrams and trigrams that cross from one phrase into the next.

The n-grams come with one sentence's `Guide`, and without one the feature does nothing. It has no
line in moses.ini: its values are added to those of a column that has a weight.
"""

from typing import NamedTuple

import numpy as np

from mtpipe.decoder.config import Config
from mtpipe.decoder.factors import next_token, word_part
from mtpipe.decoder.features.hooks import Files, Hooks, Room
from mtpipe.decoder.records import NONE, PhrasePair
from mtpipe.hashing import ABSENT, EMPTY, SEED, SLOT, find, find_or_add, hash_bytes, mix, new_index
from mtpipe.jit import compiled, kernel
from mtpipe.ragged import Array

NO_NGRAMS = np.empty(0, SLOT)


class Junctions(NamedTuple):
    ngrams: Array  # an index from an n-gram's key to its place in `bonuses`
    bonuses: Array  # unweighted
    opening: Array  # the key of the word that stands before a sentence
    words: Array  # the hash of each target word of the options
    # For each hypothesis: the key of its last word, and of its last two if they are in the index.
    contexts: Array
    starts: Array  # for each hypothesis of the chart: its first two words, as far as it has them
    part: int  # of each token
    column: int
    weight: float


def _load(config: Config, files: Files) -> Junctions:
    part, column = word_part(config), config.bonus_column
    keys, contexts = np.empty(0, np.uint64), np.empty((0, 2), np.uint64)
    weight = config.weight(column)
    return Junctions(NO_NGRAMS, np.empty(0), keys, keys, contexts, contexts, part, column, weight)


def _with_room(junctions: Junctions, room: Room) -> Junctions:
    kept = len(junctions.words) == room.words
    words = junctions.words if kept else np.empty(room.words, np.uint64)
    contexts, starts = np.empty((2, room.hypotheses, 2), np.uint64)
    return junctions._replace(words=words, contexts=contexts, starts=starts)


def with_ngrams(junctions: Junctions, opening: Array, keys: Array, bonuses: Array) -> Junctions:
    index = new_index(2 * len(keys))  # most look-ups miss, which is quicker in an emptier index
    _add_keys(index, keys)
    return junctions._replace(ngrams=index, bonuses=bonuses, opening=opening)


@compiled
def _add_keys(index: Array, keys: Array) -> None:
    for place, key in enumerate(keys):
        find_or_add(index, key, place)


@kernel
def _score_alone(
    junctions: Junctions, pair: PhrasePair, option: np.record, values: Array, floor: float
) -> None:
    """Only notes the words, since the option is cached for sentences with other n-grams."""
    following = 0
    for position in range(0 if option.estimate < floor else option.words):
        start, end, following = next_token(pair.target, following, junctions.part)
        junctions.words[option.first_word + position] = hash_bytes(pair.target, start, end)


@kernel
def _cross(
    junctions: Junctions, last: np.uint64, last_two: np.uint64, words: Array
) -> tuple[float, np.uint64, np.uint64]:
    """The bonus for putting the words after this context, and the context after them."""
    bonus = 0.0
    for position, word in enumerate(words):
        if position < 2 and last_two != EMPTY:
            trigram = find(junctions.ngrams, mix(last_two, word))
            bonus += 0.0 if trigram == ABSENT else junctions.bonuses[trigram]
        last, last_two = mix(SEED, word), mix(last, word)
        bigram = find(junctions.ngrams, last_two)
        if bigram == ABSENT:
            last_two = EMPTY
        elif position == 0:
            bonus += junctions.bonuses[bigram]
    return bonus, last, last_two


@kernel
def _begin(junctions: Junctions, empty: np.record) -> None:
    if len(junctions.ngrams):
        junctions.contexts[0, 0], junctions.contexts[0, 1] = junctions.opening[0], EMPTY
        junctions.starts[0] = junctions.opening[0]  # nothing can come before it


@kernel
def _score_candidates(
    junctions: Junctions, candidates: Array, edges: Array, options: Array, last: bool
) -> None:
    if len(junctions.ngrams):
        for candidate in candidates:
            old, option = junctions.contexts[candidate.previous], options[candidate.option]
            words = junctions.words[option.first_word :][: option.words]
            bonus, word, two_words = _cross(junctions, old[0], old[1], words)
            candidate.gain += junctions.weight * bonus
            candidate.key += word + two_words


@kernel
def _keep(junctions: Junctions, new: np.record, option: np.record, number: int) -> None:
    if len(junctions.ngrams):
        old, kept = junctions.contexts[new.previous], junctions.contexts[number]
        words = junctions.words[option.first_word :][: option.words]
        _, kept[0], kept[1] = _cross(junctions, old[0], old[1], words)


@kernel
def _combine(junctions: Junctions, candidate: np.record, option: np.record) -> None:
    if len(junctions.ngrams):
        starts, context = junctions.starts[candidate.state], junctions.contexts[candidate.state]
        starts[:] = context[:] = EMPTY
        words, first = junctions.words[option.first_word :], 0
        for run in range(3):
            stop = option.cuts[run] if run < 2 else option.words
            bonus, first = _append(junctions, starts, context, words[first:stop]), stop
            tail = candidate.tails[run] if run < 2 else NONE
            if tail != NONE:
                inner = junctions.starts[tail]
                count = int(inner[0] != EMPTY) + int(inner[1] != EMPTY)
                bonus += _append(junctions, starts, context, inner[:count])
                if count == 2:
                    context[0], context[1] = junctions.contexts[tail]
            candidate.gain += junctions.weight * bonus
        candidate.key = mix(mix(mix(candidate.key, starts[0]), starts[1]), context[0] + context[1])


@kernel(forceinline=False)
def _append(junctions: Junctions, starts: Array, context: Array, words: Array) -> float:
    """Put the words at the end of a hypothesis of the chart. Returns their bonus."""
    for word in words[:2]:
        if starts[1] == EMPTY:
            starts[int(starts[0] != EMPTY)] = word
    bonus, context[0], context[1] = _cross(junctions, context[0], context[1], words)
    return bonus


@kernel
def _add_text_values(junctions: Junctions, pieces: Array, options: Array, values: Array) -> None:
    if len(junctions.ngrams):
        last, last_two = junctions.opening[0], EMPTY
        for piece in pieces:
            words = junctions.words[options[piece.option].first_word :][piece.first : piece.stop]
            bonus, last, last_two = _cross(junctions, last, last_two, words)
            values[junctions.column] += bonus


HOOKS = Hooks(
    {},
    _load,
    _with_room,
    score_alone=_score_alone,
    begin=_begin,
    score_candidates=_score_candidates,
    keep=_keep,
    combine=_combine,
    add_text_values=_add_text_values,
)
