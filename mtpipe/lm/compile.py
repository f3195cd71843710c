"""From ARPA text to the hash tables of KenLM's probing binary.

Queries rely on every n-gram having both its shorter forms: its context and its suffix. Pruning
by SRILM or IRSTLM removes some, so those are put back with the probability that backing off
gives them, which changes no score.
"""

from typing import Any

import numpy as np

from mtpipe.files import StrPath, output
from mtpipe.formats import probing
from mtpipe.formats.arpa import BEGIN, END, ArpaReader, NGrams
from mtpipe.formats.probing import KEY_CELLS, NO_RIGHT_EXTENSION, SIGN, extend_key, home_cell, probe
from mtpipe.hashing import EMPTY
from mtpipe.jit import compiled, kernel, prefetch
from mtpipe.progress import log, progress
from mtpipe.ragged import Array

MISSING_UNKNOWN = -100.0  # KenLM's log10 probability for <unk> in a model without it
_PROBABILITY, _BACKOFF = 0, 1  # the values of a bucket
_CACHE_LINE = 16  # in cells
_AHEAD = 32  # keys between a prefetch and its use
_OVERFILL = 1.2  # restored n-grams go into spare buckets, as in KenLM, while enough stay free
_TRUSTED_COUNT = 1 << 24  # a header's larger counts get their memory as the n-grams arrive


def compile_arpa(source: StrPath, destination: StrPath, threads: int = 1) -> list[int]:
    """Write the binary, and return the number of n-grams of each order."""
    with output(destination) as stream:
        reader = ArpaReader(source)
        for part in binary_parts(reader, threads):
            stream.write(part)
    return reader.counts


def binary_parts(reader: ArpaReader, threads: int = 1) -> list[memoryview]:
    """The pieces of the binary file, in order."""
    builder = _Builder(reader.counts)
    positive = 0
    for ngrams in progress(reader.ngrams(threads), "reading the model", "MB"):
        positive += int(np.count_nonzero(ngrams.probabilities > 0))
        np.minimum(ngrams.probabilities, 0, out=ngrams.probabilities)
        builder.add(ngrams)
    if positive:
        log.warning("warning: %s: %d log probabilities above 0 taken as 0", reader.file, positive)

    words = reader.vocabulary.words()
    for symbol in (BEGIN, END):
        if symbol not in words:
            log.warning(
                "warning: %s has no %s, so <unk> stands for it", reader.file, symbol.decode()
            )
    if any(b"\0" in word for word in words):
        raise reader.file.error("has a word with a NUL byte; is it damaged?")
    slots = reader.vocabulary.index[reader.vocabulary.index["key"] != EMPTY]
    slots = slots[np.argsort(slots["value"])[1:]]  # <unk> is whatever is not in the table
    vocabulary = _Table(reader.counts[0], probing.NARROW)
    vocabulary.insert(slots["key"].copy(), slots["value"].astype(np.uint32)[:, None])

    parts: list[Any] = [
        probing.header([table.capacity for table in (vocabulary, *builder.tables)], len(words)),
        vocabulary.cells,
        builder.unigrams(),
        *(table.cells for table in builder.tables),
        b"\0".join(words) + b"\0",
    ]
    return [memoryview(part).cast("B") for part in parts]


class _Table:
    """One hash table. It ends at the size for `declared` entries unless many more arrive."""

    def __init__(self, declared: int, width: int) -> None:
        self.declared, self.width = declared, width
        self._allocate(min(declared, _TRUSTED_COUNT))

    def _allocate(self, capacity: int) -> None:
        self.capacity, self.size = capacity, 0
        self.shape = probing.describe_table(capacity, self.width)
        self.cells = np.zeros(int(self.shape.buckets) * self.width, np.uint32)

    def insert(self, keys: Array, values: Array) -> None:
        needed = self.size + len(keys)
        room = self.capacity if self.capacity < self.declared else int(self.capacity * _OVERFILL)
        if needed > room:
            buckets = self.cells.reshape(-1, self.width)
            used = buckets[buckets[:, :KEY_CELLS].any(axis=1)]
            self._allocate(max(needed, min(self.declared, 8 * needed)))
            self.insert(used[:, :KEY_CELLS].copy().view(np.uint64).ravel(), used[:, KEY_CELLS:])
        values = np.ascontiguousarray(values[:, : self.width - KEY_CELLS])
        self.size += _insert(self.cells, self.shape, keys, values)


class _Builder:
    def __init__(self, counts: list[int]) -> None:
        self.counts = counts
        *middle, top = counts[1:] or [0]  # KenLM needs order 2, if only an empty table of it
        self.tables = [_Table(count, probing.WIDE) for count in middle]
        self.tables.append(_Table(top, probing.NARROW))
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
        values = np.stack((ngrams.probabilities, ngrams.backoffs), axis=1).view(np.uint32)
        values[(ngrams.backoffs == 0) | (order == len(self.counts)), _BACKOFF] = NO_RIGHT_EXTENSION
        if order == 1:
            self._listed.append((words[:, 0].copy(), values))
            return
        values[:, _PROBABILITY] |= SIGN
        self.tables[order - 2].insert(_keys(words, 0, order), values)
        self._extend(words, 1, _PROBABILITY)
        self._extend(words, 0, _BACKOFF)

    def _extend(self, words: Array, first: int, value: int) -> Array:
        """Flag one value of the shorter n-grams that start at word `first`, and return it."""
        order = words.shape[1] - 1
        if order == 1:
            bits = self.unigrams()[words[:, first], value]
            clear = (bits == NO_RIGHT_EXTENSION) | (value == _PROBABILITY)
            self.unigrams()[words[clear, first], value] &= ~SIGN
            return bits.view(np.float32)
        table = self.tables[order - 2]
        bits, missing = _flag(table.cells, table.shape, _keys(words, first, first + order), value)
        if not missing.any():
            return bits.view(np.float32)
        pruned = np.unique(words[missing, first : first + order], axis=0)
        backed_off = self._extend(pruned, 0, _BACKOFF) - abs(self._extend(pruned, 1, _PROBABILITY))
        self.add(NGrams(pruned, backed_off, np.zeros_like(backed_off)))
        return self._extend(words, first, value)


@compiled
def _keys(words: Array, first: int, end: int) -> Array:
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
    added = 0
    for row, key in enumerate(keys):
        _look_ahead(cells, table, keys, row)
        cell, found = probe(cells, table, key)
        if not found:
            at = np.int64(cell)
            cells[at - 2], cells[at - 1] = key & np.uint64(0xFFFFFFFF), key >> np.uint64(32)
            for i in range(values.shape[1]):
                cells[at + i] = values[row, i]
            added += 1
    return added


@compiled
def _flag(cells: Array, table: Any, keys: Array, value: int) -> tuple[Array, Array]:
    """Mark entries as extending. Return the value's bits, and which keys are missing."""
    bits, missing = np.empty(len(keys), np.uint32), np.empty(len(keys), np.bool_)
    for row, key in enumerate(keys):
        _look_ahead(cells, table, keys, row)
        cell, found = probe(cells, table, key)
        at = cell + np.uint64(value)
        bits[row], missing[row] = cells[at], not found
        if value == _PROBABILITY or cells[at] == NO_RIGHT_EXTENSION:
            cells[at] &= ~SIGN
    return bits, missing


@kernel
def _look_ahead(cells: Array, table: Any, keys: Array, row: int) -> None:
    cell = np.int64(home_cell(table, keys[min(row + _AHEAD, len(keys) - 1)]))
    prefetch(cells, cell)
    prefetch(cells, cell + _CACHE_LINE)  # probing often runs on
