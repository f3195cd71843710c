"""Language models in the chart, where words may be added on both sides (Heafield et al. 2011).

A hypothesis has the usual state for its end, and a left state: those of its first words whose
n-grams may yet grow to the left, each with the score that it has so far. That is open while it
holds all of the hypothesis's words, and closed once later words are out of any context's reach.
"""

import numpy as np

from mtpipe.decoder.features.lm_steps import (
    BY_QUERY,
    BY_WORD,
    EMPTY_STATE,
    LN_10,
    LanguageModels,
    State,
    copy_state,
    end_score,
    state_of,
    take_step,
)
from mtpipe.decoder.records import NONE
from mtpipe.jit import kernel
from mtpipe.ragged import Array

OPEN, CLOSED = np.uint32(0xFFFFFFFE), np.uint32(0xFFFFFFFF)  # marks that end a left state

# A hypothesis so far: the state at its end, the words in its left state, that state's mark, and
# the change in its log probability.
Progress = tuple[State, int, np.uint32, float]


@kernel
def combine(lms: LanguageModels, candidate: np.record, option: np.record) -> None:
    for model in range(len(lms.models)):
        own = state_of(lms, candidate.state, model)
        left, word = lms.lefts[own], np.uint64(option.first_word)
        so_far: Progress = np.uint32(EMPTY_STATE), 0, OPEN, 0.0
        for run in range(3):
            stop = np.uint64(option.first_word + (option.cuts[run] if run < 2 else option.words))
            while word < stop:
                so_far = _add_word(lms, model, left, so_far, lms.words[word, model])
                word += np.uint64(1)
            if run < 2 and candidate.tails[run] != NONE:
                tail = state_of(lms, candidate.tails[run], model)
                so_far = _add_hypothesis(lms, model, left, so_far, tail)
        state, count, mark, change = so_far
        left[count].id = mark
        if candidate.last:
            change += end_score(lms, model, state)
        else:
            copy_state(lms, state, own)
            candidate.key = candidate.key * BY_QUERY + lms.steps[own].state_key
            for i in range(count + 1):
                candidate.key = (candidate.key + np.uint64(left[i].id)) * BY_WORD
        candidate.gain += lms.places[model].weight * change


@kernel
def _add_word(
    lms: LanguageModels, model: int, left: Array, so_far: Progress, word: np.record
) -> Progress:
    """The word has an id, and the log probability that it was given before."""
    state, count, mark, change = so_far
    state = take_step(lms, model, state, word.id)
    step = lms.steps[state]
    if mark == OPEN:
        left[count].id, left[count].logprob = word.id, step.logprob
        whole = step.state_words > count  # the state still has every word
        count += count < step.matched < lms.models[model].order
        mark = OPEN if whole else CLOSED
    return state, count, mark, change + (step.logprob - word.logprob)


@kernel
def _add_hypothesis(
    lms: LanguageModels, model: int, left: Array, so_far: Progress, tail: State
) -> Progress:
    inner, taken = lms.lefts[tail], 0
    if so_far[1] == 0 and so_far[2] == OPEN:  # nothing comes before it
        while inner[taken].id < OPEN:
            left[taken], taken = inner[taken], taken + 1
        return tail, taken, inner[taken].id, so_far[3]
    while inner[taken].id < OPEN and lms.steps[so_far[0]].state_words > taken:
        so_far, taken = _add_word(lms, model, left, so_far, inner[taken]), taken + 1
    if inner[taken].id == OPEN:
        return so_far
    # What the context still has of the state is no use to the next word, which backs off.
    state, count, _, change = so_far
    for i in range(taken, lms.steps[state].state_words):
        change += lms.states[state, i].backoff * LN_10
    return tail, count, CLOSED, change
