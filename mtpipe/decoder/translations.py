"""Finished translations: their phrases, text and feature values."""

from typing import NamedTuple

import numpy as np

from mtpipe.decoder.features import distortion, language_model, reordering
from mtpipe.decoder.features.distortion import Distortion
from mtpipe.decoder.options import OptionStore, PhraseFeatures
from mtpipe.decoder.records import NONE, PHRASE, copy_phrase
from mtpipe.formats.table_reader import read_entry
from mtpipe.jit import compiled, kernel
from mtpipe.ragged import Array, Ragged
from mtpipe.vocabulary import LF, SPACE


class Wanted(NamedTuple):
    """What is wanted for each sentence."""

    size: int = 1
    distinct: bool = True
    phrases: bool = False


class Phrase(NamedTuple):
    start: int  # the source span
    end: int
    words: list[bytes]
    links: list[tuple[int, int]]  # source and target, counted within the phrase
    unknown: bool


class Translations(NamedTuple):
    """Those of one sentence, best first."""

    texts: list[bytes]
    scores: list[float]
    values: Array  # (translation, column), unweighted
    phrases: list[list[Phrase]]  # only if asked for


@compiled
def trace(steps: Array, ends: Array) -> tuple[Array, Array]:
    """The phrases that lead to each of these hypotheses or derivations, as ragged rows."""
    starts = np.zeros(len(ends) + 1, np.int64)
    for row, step in enumerate(ends):
        starts[row + 1] = starts[row]
        while steps[step].previous != NONE:
            starts[row + 1] += 1
            step = steps[step].previous
    phrases = np.empty(starts[-1], PHRASE)
    for row, step in enumerate(ends):
        for place in range(starts[row + 1] - 1, starts[row] - 1, -1):
            copy_phrase(steps[step], phrases[place])
            step = steps[step].previous
    return phrases, starts


@compiled
def describe(
    features: PhraseFeatures, jumps: Distortion, store: OptionStore, phrases: Array, starts: Array
) -> tuple[Array, Array, Array]:
    """The text, a line for each translation, and their feature values and scores."""
    rows, size = len(starts) - 1, 0
    for phrase in phrases:
        size += store.entry_starts[phrase.option + 1] - store.entry_starts[phrase.option]
    text, size = np.empty(size + rows, np.uint8), 0
    values, scores = np.zeros((rows, len(features.weights))), np.zeros(rows)
    for row in range(rows):
        own = phrases[starts[row] : starts[row + 1]]
        size = _write_line(store, own, text, size)
        _add_values(features, jumps, store, own, values[row])
        for column, weight in enumerate(features.weights):
            scores[row] += weight * values[row, column]
    return text[:size], values, scores


@kernel
def _write_line(store: OptionStore, phrases: Array, text: Array, size: int) -> int:
    first = size
    for phrase in phrases:
        for byte in store.entries[store.entry_starts[phrase.option] :]:
            if byte == LF:
                break
            text[size] = byte
            size += 1
    size -= size > first and text[size - 1] == SPACE
    text[size] = LF
    return size + 1


@kernel
def _add_values(
    features: PhraseFeatures, jumps: Distortion, store: OptionStore, phrases: Array, values: Array
) -> None:
    for phrase in phrases:
        for column in range(len(values)):
            values[column] += store.values[phrase.option, column]
    distortion.add_values(jumps, phrases, values)
    reordering.add_values(features.reordering, phrases, store.values, values)
    language_model.add_values(features.language_models, phrases, store.options, store.words, values)


def unpack(store: OptionStore, option: int, start: int, end: int) -> Phrase:
    words, links = read_entry(Ragged(store.entries, store.entry_starts), option)
    return Phrase(start, end, words, links, bool(store.options[option]["unknown"]))
