"""From text to n-grams with their probabilities, a partition of the vocabulary at a time.

An n-gram's probability needs its left extensions, the n-grams that share its context, and its
suffix. All of those have the same next-to-last word, so windows are partitioned by that word, and
only unigrams and discounts are global. The results are then dealt out by last word: that brings
each n-gram to where its back-off was computed, and puts the file in lmplz's order.
"""

import itertools
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from typing import NamedTuple, TypeVar

import numpy as np

from mtpipe.errors import UserError
from mtpipe.formats.arpa import BEGIN, END, UNKNOWN, NGrams
from mtpipe.jit import compiled
from mtpipe.lm import kneser_ney
from mtpipe.lm.counts import (
    BEGIN_ID,
    END_ID,
    NONE,
    Counts,
    count_orders,
    grouped,
    make_windows,
    sorted_rows,
)
from mtpipe.lm.kneser_ney import count_of_counts, interpolate
from mtpipe.lm.symbols import plain_words
from mtpipe.parallel import ordered_map
from mtpipe.progress import progress
from mtpipe.ragged import Array, grown
from mtpipe.spill import Partitions, cut
from mtpipe.vocabulary import Vocabulary

T = TypeVar("T")
# Of one order: the counts, each n-gram's probability, and each context's back-off and raw count.
Estimates = tuple[Counts, Array, Array, Array]

_LOG10_E = np.log10(np.e)  # natural logarithms take half the time
_PARTITIONS = 128  # aimed at; small ones stay in the processor's cache
_SMALLEST_PARTITION = 1 << 16  # in tokens


class Summary(NamedTuple):
    sentences: int
    tokens: int
    ngrams: list[int]  # of each order
    spilled: int  # bytes


class Trainer(ExitStack):
    """The passes, in the order in which they must run."""

    LABELS = 0  # columns before the words, in the tables of tokens and of windows

    def __init__(self, thresholds: list[int], memory: int, threads: int, warn: bool = True) -> None:
        super().__init__()
        self._warn = warn  # of a text that is too small
        self.thresholds, self.order = thresholds, len(thresholds)
        self.memory, self.threads = memory, threads
        self.vocabulary = Vocabulary([UNKNOWN, BEGIN, END])
        self.stores: list[Partitions] = []
        # The most that the stores hold for one token: itself, its window, n-grams and back-offs.
        cells = 1 + self.order + 2 * self.LABELS + sum(n + 2 for n in range(2, self.order + 1))
        self.token_bytes = 4 * cells

    def train(self, blocks: Iterable[bytes], name: str) -> None:
        """Get ready to give the n-grams of a text, which comes in blocks of lines."""
        self.deal(self.read(blocks, name))
        self.count()
        self.estimate()

    def _store(self, partitions: int, width: int) -> Partitions:
        """For rows of `width` int32. Stores share half the memory; the rest is for work in hand."""
        share = self.memory // 2 * 4 * width // self.token_bytes
        self.stores.append(self.enter_context(Partitions(partitions, f"V{4 * width}", share)))
        return self.stores[-1]

    def each_partition(self, work: Callable[[int], T], label: str) -> Iterable[T]:
        partitions = range(len(self.windows))
        return progress(
            ordered_map(work, partitions, self.threads), label, "parts", len(partitions)
        )

    def read(self, blocks: Iterable[bytes], name: str) -> Partitions:
        """Number and count the words. Return the tokens, in pieces of whole sentences."""
        corpus, raw = self._store(_PARTITIONS, self.LABELS + 1), np.zeros(0, np.int64)
        for number, tokens in enumerate(self.tokens(progress(blocks, "reading", "MB"))):
            raw = grown(raw, len(self.vocabulary))
            np.add.at(raw, tokens[:, -1], 1)
            corpus.append(number % _PARTITIONS, as_records(tokens))
        self.words = len(self.vocabulary)
        if self.words == END_ID + 1:
            raise UserError("has no words to train on", name)
        self.raw, self.ids = raw[: self.words], np.arange(self.words, dtype=np.int32)
        return corpus

    def tokens(self, blocks: Iterable[bytes]) -> Iterator[Array]:
        for block in blocks:
            sentences = self.vocabulary.encode(plain_words(block))
            yield np.insert(sentences.values, sentences.starts[1:], END_ID)[:, None]

    def windows_of(self, tokens: Array) -> Array:
        return make_windows(tokens.ravel(), self.order)

    def words_of(self, rows: Array) -> Array:
        return np.ascontiguousarray(rows[:, self.LABELS :])

    def deal(self, corpus: Partitions) -> None:
        """Cut the vocabulary into ranges, and give each window to that of its next-to-last word."""
        weights = self.raw.copy()
        weights[BEGIN_ID] = weights[END_ID]
        size = max(int(weights.sum()) // _PARTITIONS, _SMALLEST_PARTITION)
        # Each thread has up to three partitions in hand, and they get the other half of the memory.
        self.threads = max(1, min(self.threads, self.memory // (6 * size * self.token_bytes)))
        lengths = np.diff(cut(weights, size))
        self.partition_of = np.repeat(np.arange(len(lengths), dtype=np.int32), lengths)
        self.windows = self._store(len(lengths), self.LABELS + self.order)
        for number in range(_PARTITIONS if self.order > 1 else 0):
            windows = self.windows_of(as_table(corpus.take(number)))
            windows, starts = grouped(windows, windows.shape[1] - 2, self.partition_of)
            self.windows.extend(as_records(windows), starts)

    def count(self) -> None:
        """Sort the windows, and find the discounts and the unigram probabilities."""
        having = np.zeros((self.order, kneser_ney.COUNT_CLASSES), np.int64)
        adjusted, quirk = self.raw, np.zeros_like(having[1:])
        if self.order > 1:
            adjusted = np.zeros_like(self.raw)
            for second_words, part, its_quirk in self.each_partition(self._count, "counting"):
                np.add.at(adjusted, second_words, 1)
                having[1:] += part
                quirk = quirk if its_quirk is None else its_quirk
        having[0] = count_of_counts(np.append(adjusted[:-1], self.raw[-1]))  # see `_count`
        having[1:] += quirk
        self.discounts = kneser_ney.discounts(having, self._warn)
        self.kept = kneser_ney.kept_words(self.raw, self.thresholds[0])
        self.unigrams = kneser_ney.unigram_probabilities(adjusted, self.kept, self.discounts[0])

    def _count(self, partition: int) -> tuple[Array, Array, Array | None]:
        """The bigrams' second words, the counts of counts, and a correction to those.

        For the discounts, lmplz takes the raw count of the n-grams in the file's last window, which
        ends in the newest word. On small texts that shows in the third digit, so we follow it.
        """
        rows = as_table(self.windows.take(partition))
        context = range(self.LABELS, rows.shape[1] - 1)
        rows = rows.take(sorted_rows(rows, context, self.words), axis=0)
        self.windows.append(partition, as_records(rows))
        windows = self.words_of(rows)
        last = np.flatnonzero(windows[:, -1] == self.words - 1)[-1:]
        having, quirk = [], []
        for n, counts in enumerate(count_orders(windows, self.words), 2):
            if n == 2:
                second_words = counts.suffix
            having.append(count_of_counts(counts.adjusted))
            ngram = counts.in_window[last]
            ngram = ngram[ngram != NONE]
            quirk.append(
                count_of_counts(counts.raw[ngram]) - count_of_counts(counts.adjusted[ngram])
            )
        return second_words, np.array(having), np.array(quirk) if len(last) else None

    def estimate(self) -> None:
        """Fill `tables[n]` with words and log probabilities, and `backoffs[n]` to match."""
        orders = range(2, self.order + 1)
        self.tables = {n: self._store(len(self.windows), n + 1) for n in orders}
        self.backoffs = {n - 1: self._store(len(self.windows), 1) for n in orders}
        self.sizes = [int(np.count_nonzero(self.kept))] + [0] * len(orders)
        for tables in self.each_partition(self._estimate, "estimating") if orders else ():
            for n, (table, starts) in enumerate(tables, 2):
                self.tables[n].extend(as_records(table), starts)
                self.sizes[n - 1] += len(table)
        if not self.kept.all():
            self.vocabulary = Vocabulary(itertools.compress(self.vocabulary.words(), self.kept))
        self.new_ids = np.cumsum(self.kept, dtype=np.int32) - 1

    def estimates(self, rows: Array) -> Iterator[Estimates]:
        """For orders 2 and up, from a partition's sorted windows."""
        probabilities = self.unigrams
        for n, counts in enumerate(count_orders(rows, self.words), 2):
            probabilities, backoffs, occurrences = interpolate(
                counts, self.discounts[n - 1], self.thresholds[n - 1], probabilities
            )
            yield counts, probabilities, backoffs, occurrences

    def _estimate(self, partition: int) -> list[tuple[Array, Array]]:
        windows, tables = as_table(self.windows.take(partition)), []
        for n, estimates in enumerate(self.estimates(windows), 2):
            counts, probabilities, backoffs, occurrences = estimates
            threshold = self.thresholds[n - 1]
            kept = occurrences > self.thresholds[n - 2]
            if n == 2:
                kept = self.kept[windows[counts.window[counts.contexts[:-1]], -2]]
            self.backoffs[n - 1].append(partition, as_records(_log(backoffs[kept])[:, None]))
            listed = counts.raw > threshold if threshold else slice(None)
            table = _join(windows, counts.window[listed], n, _log(probabilities[listed]))
            tables.append(grouped(table, n - 1, self.partition_of))
        return tables

    def summary(self) -> Summary:
        sentences, tokens = int(self.raw[END_ID]), int(self.raw[END_ID + 1 :].sum())
        return Summary(sentences, tokens, self.sizes, sum(store.spilled for store in self.stores))

    def ngrams(self, n: int, convert: Callable[[NGrams], T]) -> Iterator[T]:
        """Those of one order, in batches that threads convert. They can be had only once."""
        yield from self.each_partition(lambda p: convert(self._ngrams(n, p)), f"writing {n}-grams")

    def _ngrams(self, n: int, partition: int) -> NGrams:
        if n == 1:
            words = np.flatnonzero(self.kept & (self.partition_of == partition)).astype(np.int32)
            table = np.stack((words, _log(self.unigrams[words])), axis=1)
        else:
            table, _ = grouped(as_table(self.tables[n].take(partition)), n - 1, self.ids)
        backoffs = np.zeros(len(table) if n < self.order else 0, np.float32)
        if n < self.order:  # whatever can be followed is a context, and they come in this order
            followed = (table[:, n - 1] == BEGIN_ID) | (table[:, n - 1] > END_ID)
            backoffs[followed] = self.backoffs[n].take(partition).view(np.float32)
        return NGrams(*_split(table, self.new_ids), backoffs)


def as_records(table: Array) -> Array:
    return table.reshape(-1).view(f"V{4 * table.shape[1]}")


def as_table(records: Array) -> Array:
    return records.view(np.int32).reshape(-1, records.itemsize // 4)


def _log(probabilities: Array) -> Array:
    """Base-10 logarithms as float32, in the int32 cells that tables are made of."""
    return np.minimum((np.log(probabilities) * _LOG10_E).astype(np.float32), 0).view(np.int32)


@compiled
def _join(windows: Array, rows: Array, n: int, values: Array) -> Array:
    """The last n words of some windows, each with a value."""
    table = np.empty((len(rows), n + 1), np.int32)
    for i, row in enumerate(rows):
        for k in range(n):
            table[i, k] = windows[np.uint64(row), np.uint64(windows.shape[1] - n + k)]
        table[i, n] = values[i]
    return table


@compiled
def _split(table: Array, new_ids: Array) -> tuple[Array, Array]:
    """The words and the values that `_join` put together."""
    words, values = np.empty((len(table), table.shape[1] - 1), np.int32), table[:, -1].copy()
    for i in range(len(words)):
        for k in range(words.shape[1]):
            words[i, k] = new_ids[np.uint64(table[i, k])]
    return words, values.view(np.float32)
