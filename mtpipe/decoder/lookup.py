"""From source phrases to options: the best rows of each table."""

import numpy as np

from mtpipe.decoder.features import reordering
from mtpipe.decoder.options import (
    CHOICE,
    OptionStore,
    PhraseFeatures,
    accept,
    draft,
    insert,
    rank_menu,
)
from mtpipe.decoder.records import SourcePhrase, record
from mtpipe.hashing import ABSENT, SEED, find, find_or_add, hash_bytes, mix
from mtpipe.jit import compiled, kernel
from mtpipe.ragged import Array
from mtpipe.tables.columns import Columns, bucket_of, entry_of, rows_of

TABLE_PLACE = record(("number", "i8"), ("column", "i8"), ("limit", "i8"))


@compiled
def collect(
    tables: tuple[Columns, ...],
    places: Array,
    features: PhraseFeatures,
    store: OptionStore,
    text: Array,
    words: Array,
    line_starts: Array,
    menus: Array,
) -> None:
    """Set `menus[word, length - 1]` to the menu of each span that the tables translate."""
    ranking = np.empty(max([place.limit for place in places]), CHOICE)
    hashes = [hash_bytes(text, words[i, 0], words[i, 1]) for i in range(len(words))]
    for line in range(len(line_starts) - 1):
        for start in range(line_starts[line], line_starts[line + 1]):
            source = SEED
            for length in range(min(menus.shape[1], line_starts[line + 1] - start)):
                source = mix(source, hashes[start + length])
                menu = find(store.known, source)
                if menu == ABSENT:
                    first = store.sizes[0].options
                    phrase = SourcePhrase(source, text, words[start : start + length + 1])
                    for i in range(len(tables)):
                        _add_best_rows(tables[i], places[i], features, store, phrase, ranking)
                    if store.sizes[0].options > first:
                        menu = rank_menu(store, range(first, store.sizes[0].options))
                        find_or_add(store.known, source, menu)
                menus[start, length] = menu


@kernel
def _add_best_rows(
    table: Columns,
    place: np.record,
    features: PhraseFeatures,
    store: OptionStore,
    source: SourcePhrase,
    ranking: Array,
) -> None:
    count, first_row = _rank_rows(table, place, features, store, source, ranking[: place.limit])
    for choice in ranking[:count]:
        row = int(np.int64(choice.item))
        _draft_row(table, place.column, features, store, source, row, -np.inf)
        values = store.values[store.sizes[0].options]
        reordering.look_up(
            features.reordering, source.key, table.targets[row], row - first_row, values
        )
        start, end = entry_of(table, row)
        accept(features, store, table.entries[start:end], place.number, row)


@kernel
def _rank_rows(
    table: Columns,
    place: np.record,
    features: PhraseFeatures,
    store: OptionStore,
    source: SourcePhrase,
    ranking: Array,
) -> tuple[int, int]:
    """Moses's table limit: keep the rows with the best estimates. Also returns the first row."""
    first_run, end_run = bucket_of(table, source.key)
    rows = count = first_row = 0
    for run in range(first_run, end_run):
        first, end = rows_of(table, run, source.key)
        first_row, rows = (first_row if rows else first), rows + end - first
    for run in range(first_run, end_run):
        first, end = rows_of(table, run, source.key)
        for row in range(first, end):
            estimate: float = 0.0
            if rows > len(ranking):
                floor = ranking[-1].score if count == len(ranking) else -np.inf
                estimate = _draft_row(table, place.column, features, store, source, row, floor)
            count = insert(ranking, count, estimate, row)
    return count, first_row


@kernel
def _draft_row(
    table: Columns,
    column: int,
    features: PhraseFeatures,
    store: OptionStore,
    source: SourcePhrase,
    row: int,
    floor: float,
) -> float:
    start, end = entry_of(table, row)
    return draft(
        features, store, source, table.entries[start:end], column, table.scores[row], False, floor
    )
