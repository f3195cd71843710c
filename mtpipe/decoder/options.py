"""Translation options: target phrases that are scored out of context, and ranked in lists.

A thread keeps the options that it has prepared, since most phrases recur.
"""

from typing import NamedTuple

import numpy as np

from mtpipe.decoder.factors import View, room_for, write_words
from mtpipe.decoder.features import registry
from mtpipe.decoder.features.registry import OPTION_FIELDS, Features
from mtpipe.decoder.records import NONE, RANKINGS, PhrasePair, record
from mtpipe.formats.fields import write_byte
from mtpipe.hashing import new_index
from mtpipe.jit import compiled, kernel
from mtpipe.ragged import Array
from mtpipe.tables.table import Pairs, Phrases
from mtpipe.vocabulary import LF, SPACE

# A translation of a source phrase, wherever that occurs. What the search reads comes first.
OPTION = record(
    ("first_word", "i4"),  # options' target words are numbered in one series
    ("words", "i4"),
    ("lookahead", "f4"),  # a guess at what it will add to the next phrase's score
    *OPTION_FIELDS,
    ("estimate", "f8"),  # its score out of context
    ("by_ranking", "f4", RANKINGS),  # what an edge that chooses that ranking adds to the estimate
    ("table", "i2"),  # where it came from; NONE if from the input
    ("unknown", "?"),  # it is for a word that no table has
    ("text_start", "i8"),  # in `OptionStore.text`: its words as they are output,
    ("entry_start", "i8"),  # and then its entry as in the table
    ("entry_end", "i8"),
)
# The options of one source phrase. Its rankings follow one another from `first` on.
OPTION_LIST = record(("first", "i4"), ("options", "i4"))
RANKED = record(("score", "f4"), ("number", "u4"))
SIZES = record(*((name, "i8") for name in ("options", "words", "text", "lists", "ranked")))


class OptionStore(NamedTuple):
    weights: Array
    shown: View  # what is output of each target token
    word_capacity: int
    options: Array
    values: Array  # (option, column): unweighted, out of context
    text: Array
    lists: Array
    ranked: Array
    known: Array  # an index from source phrase to list
    sizes: Array


def new_store(capacity: int, weights: Array, shown: View) -> OptionStore:
    return OptionStore(
        weights,
        shown,
        4 * capacity,
        np.empty(capacity, OPTION),
        np.empty((capacity, len(weights)), np.float32),
        np.empty(64 * capacity, np.uint8),
        np.empty(capacity, OPTION_LIST),
        np.empty(RANKINGS * capacity, RANKED),
        new_index(capacity),
        np.zeros(1, SIZES),
    )


class Origin(NamedTuple):
    """Where a batch of phrase pairs comes from."""

    table: int  # or NONE
    column: int  # of their first score
    limit: int  # how many to keep for each source phrase
    unknown: bool = False


@compiled
def add_options(
    features: Features, store: OptionStore, phrases: Phrases, pairs: Pairs, origin: Origin
) -> tuple[Array, Array, Array] | None:
    """Make options of the pairs with the best estimates, which is Moses's table limit.

    Returns the source phrase and the row of each new option, and which of them are to be listed.
    The others were pushed out by later rows. Returns None if the store is full.
    """
    size = len(pairs.targets)
    owners, rows, listed = (
        np.empty(size, np.int64),
        np.empty(size, np.int64),
        np.zeros(size, np.bool_),
    )
    ranking, made = np.empty(min(origin.limit, size), RANKED), 0
    for owner, span in enumerate(phrases.spans):
        source, count = (phrases.text, phrases.words[span.start : span.start + span.length]), 0
        for row in range(pairs.starts[owner], pairs.starts[owner + 1]):
            entry = pairs.entries[pairs.entry_starts[row] : pairs.entry_starts[row + 1]]
            if not _has_room(store, len(entry)):
                return None
            floor = ranking[-1].score if count == len(ranking) else -np.inf
            estimate = _draft(features, store, source, pairs, row, origin, floor)
            if np.float32(estimate) > floor:
                _accept(store, entry)
                count = _insert(ranking, count, estimate, made)
                owners[made], rows[made], made = owner, row, made + 1
        for ranked in ranking[:count]:
            listed[ranked.number] = True
    return owners[:made], rows[:made], listed[:made]


@compiled
def estimates(features: Features, store: OptionStore, phrases: Phrases, pairs: Pairs) -> Array:
    """For pairs with a score in each column. The store needs room for one, and keeps none."""
    scores, origin = np.empty(len(pairs.targets)), Origin(NONE, 0, 0, False)
    for owner, span in enumerate(phrases.spans):
        source = phrases.text, phrases.words[span.start : span.start + span.length]
        for row in range(pairs.starts[owner], pairs.starts[owner + 1]):
            scores[row] = _draft(features, store, source, pairs, row, origin, -np.inf)
    return scores


@kernel
def _has_room(store: OptionStore, entry_bytes: int) -> bool:
    sizes = store.sizes[0]
    return (
        sizes.options < len(store.options)
        and sizes.words + entry_bytes <= store.word_capacity
        and sizes.text + entry_bytes + room_for(store.shown, entry_bytes, entry_bytes)
        <= len(store.text)
    )


@kernel
def _draft(
    features: Features,
    store: OptionStore,
    source: tuple[Array, Array],
    pairs: Pairs,
    row: int,
    origin: Origin,
    floor: float,
) -> float:
    """Score an option in the first free place. It may be abandoned once it is below the floor."""
    sizes = store.sizes[0]
    entry = pairs.entries[pairs.entry_starts[row] : pairs.entry_starts[row + 1]]
    option, values = store.options[sizes.options], store.values[sizes.options]
    text_bytes, option.words = measure(entry)
    option.first_word, option.table, option.unknown = sizes.words, origin.table, origin.unknown
    option.estimate = values[:] = 0
    for column, score in enumerate(pairs.scores[row], origin.column):
        values[column] = score
        option.estimate += store.weights[column] * score
    pair = PhrasePair(source[0], source[1], entry[:text_bytes], entry[text_bytes + 1 :])
    registry.score_alone(features, pair, option, values, floor)
    return option.estimate


@kernel
def measure(entry: Array) -> tuple[int, int]:
    """The bytes and the words of the entry's text."""
    size = words = 0
    for i, byte in enumerate(entry):
        if byte == LF:
            break
        size = i + 1 if byte == SPACE else size
        words += byte == SPACE
    return size, words


@kernel
def _accept(store: OptionStore, entry: Array) -> None:
    """Keep the option that was drafted last."""
    sizes = store.sizes[0]
    option = store.options[sizes.options]
    option.text_start = sizes.text
    at = write_words(store.text, sizes.text, entry[: measure(entry)[0]], store.shown)
    option.entry_start = at
    for byte in entry:
        at = write_byte(store.text, at, byte)
    option.entry_end = sizes.text = at
    sizes.options += 1
    sizes.words += option.words


@compiled
def finish_options(features: Features, store: OptionStore, first: int) -> None:
    """From `first` on, once they have all of their values."""
    for number in range(first, store.sizes[0].options):
        option = store.options[number]
        option.lookahead = option.by_ranking[:] = 0
        registry.finish_option(features, option, store.values[number])


@kernel
def new_list(store: OptionStore) -> int:
    """The number of a list that is empty so far."""
    sizes = store.sizes[0]
    store.lists[sizes.lists].options = 0
    sizes.lists += 1
    return sizes.lists - 1


@compiled
def fill_lists(store: OptionStore, lists: Array, options: Array) -> None:
    """Put each option in the list given beside it. Those of one list must be neighbours."""
    start = 0
    for end in range(1, len(lists) + 1):
        if end == len(lists) or lists[end] != lists[start]:
            _rank(store, store.lists[lists[start]], options[start:end])
            start = end


@kernel
def _rank(store: OptionStore, option_list: np.record, options: Array) -> None:
    sizes = store.sizes[0]
    option_list.first, option_list.options = sizes.ranked, len(options)
    for way in range(RANKINGS):
        ranking = store.ranked[sizes.ranked : sizes.ranked + len(options)]
        for count, number in enumerate(options):
            option = store.options[number]
            score = option.estimate + option.by_ranking[way] + option.lookahead
            _insert(ranking, count, score, number)
        sizes.ranked += len(options)


@kernel
def _insert(ranking: Array, count: int, score: float, number: int) -> int:
    """Keep the ranking sorted, best first, dropping the worst if it is full. Returns the count."""
    place = count
    while place > 0 and ranking[place - 1].score < np.float32(score):
        if place < len(ranking):
            ranking[place] = ranking[place - 1]
        place -= 1
    if place < len(ranking):
        ranking[place].score, ranking[place].number = score, number
    return min(count + 1, len(ranking))
