"""Interpolating finished models into one back-off model.

The result lists every n-gram of any model, with its exact interpolated probability. Back-offs are
then chosen so that probabilities sum to 1, which makes those of other n-grams approximate. A model
gives 0 to a word that only others know, so the result is a distribution over all their words.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from mtpipe.files import StrPath, TextFile, output
from mtpipe.formats.arpa import BEGIN, LOG_ZERO, UNKNOWN, ArpaReader, NGrams
from mtpipe.formats.arpa_writer import arpa_text, format_lines
from mtpipe.lm.compile import checked_ngrams, ngram_keys, probing_pieces
from mtpipe.lm.linear import fit_weights, normalising_backoffs, token_probabilities
from mtpipe.lm.model import from_binary
from mtpipe.parallel import ordered_map
from mtpipe.ragged import Array
from mtpipe.vocabulary import Vocabulary

_BATCH = 1 << 16  # n-grams that are written at once


class Component(NamedTuple):
    name: str
    orders: list[NGrams]
    vocabulary: Vocabulary


def read_component(path: StrPath, threads: int = 1) -> Component:
    reader = ArpaReader(path)
    batches = list(checked_ngrams(reader, threads))
    orders = []
    for n in range(1, len(reader.counts) + 1):
        own = (batch for batch in batches if batch.words.shape[1] == n)
        orders.append(NGrams(*map(np.concatenate, zip(_no_ngrams(n), *own))))
    return Component(str(reader.file), orders, reader.vocabulary)


def _no_ngrams(n: int) -> NGrams:
    return NGrams(np.zeros((0, n), np.int32), *np.zeros((2, 0), np.float32))


def fit(components: Sequence[Component], text: TextFile) -> Array:
    """The weights under which the text is likeliest."""
    blocks, each = [block.data for block in text.blocks()], []
    if not any(map(bytes.strip, blocks)):
        raise text.error("has no words to fit the weights on")
    for name, orders, vocabulary in components:
        pieces = probing_pieces([len(ngrams.words) for ngrams in orders], orders, vocabulary)
        each.append(token_probabilities(from_binary(np.concatenate(pieces).data, name), blocks))
    return fit_weights(np.stack(each))


def write_interpolated(
    components: Sequence[Component], weights: Array, path: StrPath, threads: int = 1
) -> list[int]:
    """Write the ARPA file, and return the number of n-grams of each order."""
    vocabulary = Vocabulary([UNKNOWN, BEGIN])
    models = [_renumbered(own.orders, vocabulary.add(own.vocabulary.words())) for own in components]
    tables = _union(models)
    orders = _interpolate(models, weights, tables)
    counts, spellings = [len(table.keys) for table in tables], vocabulary.spellings

    def lines(ngrams: NGrams) -> Iterator[Array]:
        starts = range(0, len(ngrams.words), _BATCH)
        batches = (NGrams(*(column[at : at + _BATCH] for column in ngrams)) for at in starts)
        return ordered_map(lambda batch: format_lines(batch, spellings), batches, threads)

    with output(path) as stream:
        stream.writelines(arpa_text(counts, map(lines, orders)))
    return counts


def _renumbered(orders: list[NGrams], ids: Array) -> list[NGrams]:
    return [ngrams._replace(words=ids[ngrams.words]) for ngrams in orders]


class _Table(NamedTuple):
    """The distinct n-grams of one order, sorted by their hashes."""

    keys: Array
    words: Array

    def find(self, words: Array, first: int = 0) -> Array:
        """The rows of the n-grams that start in this column."""
        keys = ngram_keys(words, first, first + self.words.shape[1])
        order, rows = (
            np.argsort(keys),
            np.empty(len(keys), np.int64),
        )  # sorted keys are found faster
        rows[order] = np.searchsorted(self.keys, keys[order])
        return rows


def _union(models: list[list[NGrams]]) -> list[_Table]:
    """All the n-grams, with any contexts and suffixes that pruning has taken."""
    tables: list[_Table] = []
    for n in range(max(map(len, models)), 0, -1):
        pieces = [orders[n - 1].words for orders in models if n <= len(orders)]
        if tables:
            pieces += [tables[0].words[:, :-1], tables[0].words[:, 1:]]
        words = np.concatenate(pieces)
        keys, rows = np.unique(ngram_keys(words, 0, n), return_index=True)
        tables.insert(0, _Table(keys, words[rows]))
    return tables


def _interpolate(
    models: list[list[NGrams]], weights: Array, tables: list[_Table]
) -> Iterator[NGrams]:
    """Each order comes once the next has given its back-offs."""
    below = tables[0]
    each = [_values(orders, below, np.full(len(below.keys), -np.inf)) for orders in models]
    mixed = _mixed(weights, each)
    mixed[below.words[:, 0] == 1] = 1  # <s> is never predicted
    for table in tables[1:]:
        context, suffix = below.find(table.words), below.find(table.words, 1)
        each = [
            _values(orders, table, backoffs[context] + logs[suffix])
            for orders, (logs, backoffs) in zip(models, each)
        ]
        longer = _mixed(weights, each)
        backoffs = normalising_backoffs(context, longer, mixed[suffix], len(mixed))
        yield NGrams(below.words, _log(mixed), _log(backoffs))
        below, mixed = table, longer
    yield NGrams(below.words, _log(mixed), np.zeros(0, np.float32))


def _values(orders: list[NGrams], table: _Table, backed_off: Array) -> tuple[Array, Array]:
    """One model's log probability and back-off for each row. Of repeats, the first stands."""
    logs, backoffs = backed_off.astype(np.float32), np.zeros(len(backed_off), np.float32)
    if (n := table.words.shape[1]) <= len(orders):
        rows = table.find(orders[n - 1].words)[::-1]
        logs[rows] = orders[n - 1].probabilities[::-1]
        backoffs[rows] = orders[n - 1].backoffs[::-1] * (n < len(orders))
    return logs, backoffs


def _mixed(weights: Array, each: list[tuple[Array, Array]]) -> Array:
    terms = (w * 10 ** logs.clip(max=0).astype(np.float64) for w, (logs, _) in zip(weights, each))
    return sum(terms, np.zeros(len(each[0][0])))


def _log(values: Array) -> Array:
    return np.log10(np.maximum(values, 10**LOG_ZERO)).astype(np.float32)
