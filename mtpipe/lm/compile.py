"""From n-grams to the hash tables of KenLM's probing binary.

Queries rely on every n-gram having both its shorter forms: its context and its suffix. Pruning
by SRILM or IRSTLM removes some, so those are put back with the probability that backing off
gives them, which changes no score.
"""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from mtpipe.formats.arpa import BEGIN, END, ArpaReader, NGrams
from mtpipe.formats.lm import probing
from mtpipe.formats.lm.layout import BACKOFF, NO_RIGHT_EXTENSION, PROBABILITY, SIGN, extend_key
from mtpipe.formats.lm.probing import CACHE_LINE, KEY_CELLS, home, probe
from mtpipe.hashing import EMPTY
from mtpipe.jit import compiled, kernel, prefetch, put_eight_bytes
from mtpipe.progress import log, progress
from mtpipe.ragged import Array
from mtpipe.vocabulary import Vocabulary

MISSING_UNKNOWN = -100.0  # KenLM's log10 probability for <unk> in a model without it
_AHEAD = 32  # keys between a prefetch and its use
_OVERFILL = 1.2  # restored n-grams go into spare buckets, as in KenLM, while enough stay free
_TRUSTED_COUNT = 1 << 24  # a header's larger counts get their memory as the n-grams arrive


def probing_from_arpa(reader: ArpaReader, threads: int = 1) -> list[memoryview]:
    return probing_pieces(reader.counts, checked_ngrams(reader, threads), reader.vocabulary)


def checked_ngrams(reader: ArpaReader, threads: int) -> Iterator[NGrams]:
    positive = 0
    for ngrams in progress(reader.ngrams(threads), "reading the model", "MB"):
        positive += int(np.count_nonzero(ngrams.probabilities > 0))
        np.minimum(ngrams.probabilities, 0, out=ngrams.probabilities)
        yield ngrams
    if positive:
        log.warning("warning: %s: %d log probabilities above 0 taken as 0", reader.file, positive)
    words = reader.vocabulary.words()
    for symbol in (BEGIN, END):
        if symbol not in words:
            log.warning(
                "warning: %s has no %s, so <unk> stands for it", reader.file, symbol.decode()
            )
    if not reader.vocabulary.spellings.values.all():
        raise reader.file.error("has a word with a NUL byte; is it damaged?")


def probing_pieces(
    counts: list[int], ngrams: Iterable[NGrams], vocabulary: Vocabulary
) -> list[memoryview]:
    """The file, given the number of n-grams of each order and all of them, shortest first."""
    builder, words = _Builder(counts), _Table(counts[0], 1)
    for batch in ngrams:
        builder.add(batch)
    keys, ids = word_keys(vocabulary)
    words.insert(keys, ids[:, None])
    pieces: list[Any] = [
        probing.header([table.capacity for table in (words, *builder.tables)], len(vocabulary)),
        words.buckets,
        builder.unigrams(),
        *(table.buckets for table in builder.tables),
        b"\0".join(vocabulary.words()) + b"\0",
    ]
    return [memoryview(piece).cast("B") for piece in pieces]


def word_keys(vocabulary: Vocabulary) -> tuple[Array, Array]:
    """The hash and the id of each word but <unk>, which is whatever a model does not list."""
    slots = vocabulary.index[vocabulary.index["key"] != EMPTY]
    slots = slots[np.argsort(slots["value"])[1:]]
    return slots["key"].copy(), slots["value"].astype(np.uint32)


def value_bits(ngrams: NGrams, top: int) -> Array:
    """[n-gram, value], with each back-off that is zero flagged."""
    values = np.empty((len(ngrams.words), 2), np.uint32)
    values[:, PROBABILITY], values[:, BACKOFF] = (
        ngrams.probabilities.view(np.uint32),
        NO_RIGHT_EXTENSION,
    )
    if ngrams.words.shape[1] < top:
        np.copyto(values[:, BACKOFF], ngrams.backoffs.view(np.uint32), where=ngrams.backoffs != 0)
    return values


class _Table:
    """One hash table. It ends at the size for `declared` entries unless many more arrive."""

    def __init__(self, declared: int, values: int) -> None:
        self.declared, self.values = declared, values
        self._allocate(min(declared, _TRUSTED_COUNT))

    def _allocate(self, capacity: int) -> None:
        self.capacity, self.size = capacity, 0
        self.shape = probing.describe_table(capacity, self.values)
        self.buckets = np.zeros((self.shape.entries, KEY_CELLS + self.values), np.uint32)

    def insert(self, keys: Array, values: Array) -> None:
        needed = self.size + len(keys)
        room = self.capacity if self.capacity < self.declared else int(self.capacity * _OVERFILL)
        if needed > room:
            old = probing.used(self.buckets)
            self._allocate(max(needed, min(self.declared, 8 * needed)))
            self.insert(*old)
        values = np.ascontiguousarray(values[:, : self.values])
        self.size += _insert(self.buckets.reshape(-1), self.shape, keys, values)


class _Builder:
    def __init__(self, counts: list[int]) -> None:
        self.counts = counts
        *middle, top = counts[1:] or [0]  # KenLM needs order 2, if only an empty table of it
        self.tables = [_Table(count, 2) for count in middle]
        self.tables.append(_Table(top, 1))
        self._listed: list[tuple[Array, Array]] = []
        self._unigrams: Array | None = None

    def unigrams(self) -> Array:
        """[word, value], to be asked for only when all have been added."""
        if self._unigrams is None:
            words, values = map(np.concatenate, zip(*self._listed))
            self._unigrams = np.zeros((len(words) + 1, 2), np.uint32)
            self._unigrams[0] = np.array([MISSING_UNKNOWN, -0.0], np.float32).view(np.uint32)
            words, first = np.unique(words, return_index=True)
            self._unigrams[words] = values[first]
        return self._unigrams

    def add(self, ngrams: NGrams) -> None:
        words, order = ngrams.words, ngrams.words.shape[1]
        values = value_bits(ngrams, len(self.counts))
        if order == 1:
            self._listed.append((words[:, 0].copy(), values))
            return
        values[:, PROBABILITY] |= SIGN
        self.tables[order - 2].insert(ngram_keys(words, 0, order), values)
        self._extend(words, 1, PROBABILITY)
        self._extend(words, 0, BACKOFF)

    def _extend(self, words: Array, first: int, value: int) -> Array:
        """Flag one value of the shorter n-grams that start at word `first`, and return it."""
        order = words.shape[1] - 1
        if order == 1:
            bits = self.unigrams()[words[:, first], value]
            clear = (bits == NO_RIGHT_EXTENSION) | (value == PROBABILITY)
            self.unigrams()[words[clear, first], value] &= ~SIGN
            return bits.view(np.float32)
        table = self.tables[order - 2]
        keys = ngram_keys(words, first, first + order)
        bits, missing = _flag(table.buckets.reshape(-1), table.shape, keys, value)
        if not missing.any():
            return bits.view(np.float32)
        pruned = np.unique(words[missing, first : first + order], axis=0)
        backed_off = self._extend(pruned, 0, BACKOFF) - abs(self._extend(pruned, 1, PROBABILITY))
        self.add(NGrams(pruned, backed_off, np.zeros_like(backed_off)))
        return self._extend(words, first, value)


@compiled
def ngram_keys(words: Array, first: int, end: int) -> Array:
    keys = np.empty(len(words), np.uint64)
    for row in range(len(words)):
        key = np.uint64(words[row, end - 1])
        for i in range(end - 2, first - 1, -1):
            key = extend_key(key, words[row, np.uint64(i)])
        keys[row] = key
    return keys


@compiled
def _insert(cells: Array, table: Any, keys: Array, values: Array) -> int:
    """Return how many keys were new. Of repeated ones the first stands, as in KenLM."""
    data, added = cells.view(np.uint8), 0
    for row in range(len(keys)):
        at, found = _find(data, table, keys, row)
        if not found:
            put_eight_bytes(data, at - 4 * KEY_CELLS, keys[row])
            for i in range(values.shape[1]):
                cells[np.uint64((at >> 2) + i)] = values[row, i]
            added += 1
    return added


@compiled
def _flag(cells: Array, table: Any, keys: Array, value: int) -> tuple[Array, Array]:
    """Mark entries as extending. Return the value's bits, and which keys are missing."""
    bits, missing = np.empty(len(keys), np.uint32), np.empty(len(keys), np.bool_)
    data = cells.view(np.uint8)
    for row in range(len(keys)):
        at, found = _find(data, table, keys, row)
        cell = np.uint64((at >> 2) + value)
        bits[row], missing[row] = cells[cell], not found
        if value == PROBABILITY or cells[cell] == NO_RIGHT_EXTENSION:
            cells[cell] &= ~SIGN
    return bits, missing


@kernel
def _find(data: Array, table: Any, keys: Array, row: int) -> tuple[int, bool]:
    later = home(table, keys[min(row + _AHEAD, len(keys) - 1)])
    prefetch(data, later)
    prefetch(data, later + CACHE_LINE)  # probing often runs on
    return probe(data, table, keys[row], home(table, keys[row]))
