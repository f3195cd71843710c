"""Counting the n-grams of every order in a sorted table of windows.

A window is a word with the `order - 1` words before it, padded on the left with <s>. Once windows
are sorted by their context, read from right to left, each context of each order is one run of
rows. A table must hold all the windows that share any of its next-to-last words.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from mtpipe.jit import compiled
from mtpipe.ragged import Array

UNKNOWN_ID, BEGIN_ID, END_ID = range(3)
NONE = -1


class Counts(NamedTuple):
    """The distinct n-grams of one order, numbered in the order of their contexts."""

    in_window: Array  # [window] the n-gram that ends it, or NONE if that needs padding
    window: Array  # [n-gram] one that it ends
    suffix: Array  # [n-gram] itself without the first word, as numbered in the order below
    raw: Array  # [n-gram] occurrences
    adjusted: Array  # [n-gram] distinct words before it; `raw` where the model sees none
    contexts: Array  # [context] its first n-gram; then the number of n-grams


@compiled
def make_windows(tokens: Array, order: int) -> Array:
    """A window for each token of some sentences, each of which ends in </s>."""
    windows = np.empty((len(tokens), order), np.int32)
    start = 0
    for row, token in enumerate(tokens):
        for back in range(order):
            windows[row, order - 1 - back] = tokens[row - back] if row - back >= start else BEGIN_ID
        if token == END_ID:
            start = row + 1
    return windows


def sorted_rows(table: Array, columns: Sequence[int], words: int) -> Array:
    """The order of rows by their word ids in these columns, the last column weighing most."""
    rows = np.arange(len(table), dtype=np.uint32)
    for column in columns:
        rows = _counting_sort(table, rows, column, words)
    return rows


@compiled
def _counting_sort(table: Array, rows: Array, column: int, words: int) -> Array:
    keys, starts = np.empty(len(rows), np.uint32), np.zeros(words, np.uint32)
    for i, row in enumerate(rows):
        keys[i] = table[row, np.uint64(column)]
        starts[keys[i]] += 1
    total = 0
    for word in range(words):
        starts[word], total = total, total + int(starts[word])
    result = np.empty(len(rows), np.uint32)
    for i, key in enumerate(keys):
        result[starts[key]] = rows[i]
        starts[key] += 1
    return result


@compiled
def grouped(table: Array, column: int, group_of: Array) -> tuple[Array, Array]:
    """The rows, stably sorted by the group of the word in a column, and where each group starts.

    Later words must not have lower groups.
    """
    starts = np.zeros(group_of[-1] + 3, np.int64)
    for row in table:
        starts[np.uint64(group_of[np.uint64(row[column])] + 2)] += 1
    for i in range(2, len(starts)):
        starts[i] += starts[i - 1]
    result = np.empty_like(table)
    for row in table:
        group = np.uint64(group_of[np.uint64(row[column])] + 1)
        for i, cell in enumerate(row):
            result[np.uint64(starts[group]), i] = cell
        starts[group] += 1
    return result, starts[:-1]


def count_orders(windows: Array, words: int) -> Iterator[Counts]:
    """The counts of orders 2 and up in sorted windows. A unigram's number is its word id."""
    shared = _shared_context(windows)
    counts = _count(windows, shared, 2, windows[:, -1].copy(), words)
    for n in range(3, windows.shape[1] + 1):
        longer = _count(windows, shared, n, counts.in_window, words)
        before = np.bincount(longer.suffix, minlength=len(counts.raw)).astype(np.int32)
        yield counts._replace(adjusted=np.where(before, before, counts.raw))
        counts = longer
    yield counts


@compiled
def _shared_context(windows: Array) -> Array:
    """How many words of context, from the right, each window shares with the one above."""
    rows, order = windows.shape
    shared = np.zeros(rows, np.uint8)
    for row in range(1, rows):
        length = 0
        for column in range(order - 1):
            length = length + 1 if windows[row, column] == windows[row - 1, column] else 0
        shared[row] = length
    return shared


@compiled
def _count(windows: Array, shared: Array, n: int, shorter: Array, words: int) -> Counts:
    rows, order = windows.shape
    in_window, window = np.empty(rows, np.int32), np.empty(rows, np.int32)
    suffix, raw = np.empty(rows, np.int32), np.zeros(rows, np.int32)
    contexts = np.empty(rows + 1, np.int32)
    latest = np.zeros(words, np.int32)  # [word] one more than the last n-gram that it ended
    ngrams = found_contexts = first = 0
    for row in range(rows):
        if windows[row, np.uint64(order - n + 1)] == BEGIN_ID:
            in_window[row] = NONE
            continue
        if shared[row] < n - 1:
            contexts[found_contexts] = first = ngrams
            found_contexts += 1
        word = np.uint64(windows[row, np.uint64(order - 1)])
        if latest[word] <= first:
            window[np.uint64(ngrams)], suffix[np.uint64(ngrams)] = row, shorter[row]
            ngrams += 1
            latest[word] = ngrams
        in_window[row] = latest[word] - 1
        raw[np.uint64(latest[word] - 1)] += 1
    contexts[found_contexts] = ngrams
    raw = raw[:ngrams]
    return Counts(
        in_window, window[:ngrams], suffix[:ngrams], raw, raw, contexts[: found_contexts + 1]
    )
