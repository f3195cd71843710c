"""Translation options: target phrases, scored out of context and ranked into menus.

A thread keeps the options that it has prepared, since most phrases recur.
"""

from typing import NamedTuple

import numpy as np

from mtpipe.decoder.factors import write_words
from mtpipe.decoder.features import language_model, penalties, reordering
from mtpipe.decoder.features.language_model import LanguageModels
from mtpipe.decoder.features.penalties import Penalties
from mtpipe.decoder.features.reordering import Reordering
from mtpipe.decoder.records import MONOTONE, NONE, OPTION, WORD, SourcePhrase, record
from mtpipe.formats.fields import write_byte
from mtpipe.formats.table_reader import read_phrase
from mtpipe.hashing import new_index
from mtpipe.jit import compiled, kernel
from mtpipe.ragged import Array
from mtpipe.tables.columns import DamagedTable
from mtpipe.vocabulary import LF, SPACE

# A menu holds the options of a source phrase, as one ranking for each orientation.
MENU = record(("first_choice", "i4"), ("options", "i4"), ("best", "f4"))
CHOICE = record(("score", "f4"), ("item", "u4"))
SIZES = record(("options", "i8"), ("words", "i8"), ("menus", "i8"), ("choices", "i8"))


class OptionStore(NamedTuple):
    options: Array
    values: Array  # (option, column): unweighted, out of context
    words: Array  # (word, language model)
    entries: Array  # as in a table, but without factors
    entry_starts: Array
    menus: Array
    choices: Array
    known: Array  # an index from source phrase to menu
    sizes: Array


class PhraseFeatures(NamedTuple):
    """What scores an option out of context."""

    weights: Array
    shown: int  # the part of each target token that is output
    penalties: Penalties
    reordering: Reordering
    language_models: LanguageModels


class Full(Exception):
    """The caller must try again with more room."""


def new_options(capacity: int, columns: int, language_models: int) -> OptionStore:
    return OptionStore(
        np.empty(capacity, OPTION),
        np.empty((capacity, columns), np.float32),
        np.empty((4 * capacity, language_models), WORD),
        np.empty(40 * capacity, np.uint8),
        np.zeros(capacity + 1, np.int64),
        np.empty(capacity // 4, MENU),
        np.empty(3 * capacity, CHOICE),
        new_index(capacity // 4),
        np.zeros(1, SIZES),
    )


@kernel
def draft(
    features: PhraseFeatures,
    store: OptionStore,
    source: SourcePhrase,
    entry: Array,
    column: int,
    scores: Array,
    unknown: bool,
    floor: float,
) -> float:
    """Score an option in the first free place. It may be abandoned once it is below the floor."""
    sizes = store.sizes[0]
    if sizes.options == len(store.options) or sizes.words + len(entry) > len(store.words):
        raise Full
    option, values = store.options[sizes.options], store.values[sizes.options]
    text_bytes, option.words = _measure(entry)
    option.first_word, option.unknown = sizes.words, unknown

    values[:] = 0
    for i, score in enumerate(scores):
        values[column + i] = score
    penalties.score_alone(features.penalties, option, values)
    estimate = _weighted(features.weights, values)
    text, links, words = entry[:text_bytes], entry[text_bytes + 1 :], store.words[sizes.words :]
    option.estimate = estimate + language_model.score_alone(
        features.language_models, source, text, links, words, values, floor - estimate
    )
    return option.estimate


@kernel
def _weighted(weights: Array, values: Array) -> float:
    total = 0.0
    for i in range(len(values)):
        total += weights[i] * values[i]
    return total


@kernel
def _measure(entry: Array) -> tuple[int, int]:
    """The bytes and the words of the entry's text."""
    size = words = 0
    for i, byte in enumerate(entry):
        if byte == LF:
            return size, words
        size = i + 1 if byte == SPACE else size
        words += byte == SPACE
    raise DamagedTable


@kernel
def accept(
    features: PhraseFeatures, store: OptionStore, entry: Array, table: int, row: int
) -> None:
    """Keep the option that was drafted last."""
    sizes = store.sizes[0]
    option, values = store.options[sizes.options], store.values[sizes.options]
    if not abs(_weighted(features.weights, values)) < 1e30:
        raise DamagedTable
    reordering.weigh(features.reordering, features.weights, values, option)
    first_byte = store.entry_starts[sizes.options]
    if first_byte + len(entry) > len(store.entries):
        raise Full
    text_bytes, _ = _measure(entry)
    at = write_words(store.entries, first_byte, entry[:text_bytes], features.shown)
    for byte in entry[text_bytes:]:
        at = write_byte(store.entries, at, byte)
    store.entry_starts[sizes.options + 1] = at
    option.table, option.row = table, row
    sizes.options += 1
    sizes.words += option.words


@kernel
def rank_menu(store: OptionStore, options: range | Array) -> int:
    sizes = store.sizes[0]
    if sizes.menus == len(store.menus) or sizes.choices + 3 * len(options) > len(store.choices):
        raise Full
    menu = store.menus[sizes.menus]
    menu.first_choice, menu.options = sizes.choices, len(options)
    for orientation in range(3):
        ranking, count = store.choices[sizes.choices : sizes.choices + len(options)], 0
        for number in options:
            option = store.options[number]
            score = option.estimate + option.backward[orientation] + option.outlook
            count = insert(ranking, count, score, number)
        sizes.choices += len(options)
    menu.best = store.choices[menu.first_choice + MONOTONE * len(options)].score
    sizes.menus += 1
    return sizes.menus - 1


@kernel
def insert(ranking: Array, count: int, score: float, item: int) -> int:
    """Keep the ranking sorted, best first, dropping the worst if it is full. Returns the count."""
    place = count
    while place > 0 and ranking[place - 1].score < np.float32(score):
        if place < len(ranking):
            ranking[place] = ranking[place - 1]
        place -= 1
    if place < len(ranking):
        ranking[place].score, ranking[place].item = score, item
    return min(count + 1, len(ranking))


@compiled
def add_option(
    features: PhraseFeatures,
    store: OptionStore,
    line: Array,
    entry: Array,
    values: Array,
    unknown: bool,
) -> int:
    """An option from the input, for the source phrase on `line`. `values` has its table scores."""
    source = SourcePhrase(read_phrase(line, 0)[0], line, np.empty((0, 2), np.int64))
    draft(features, store, source, entry, 0, values, unknown, -np.inf)
    drafted = store.values[store.sizes[0].options]
    reordering.look_up(features.reordering, source.key, read_phrase(entry, 0)[0], 0, drafted)
    accept(features, store, entry, NONE, 0)
    return store.sizes[0].options - 1


@compiled
def add_menu(store: OptionStore, options: Array) -> int:
    return rank_menu(store, options)
