"""What a search needs of a table: the phrase pairs for a block of input, in flat arrays.

A run is a stretch of rows with one source phrase; runs are grouped into buckets by their phrase's
key. Rows need not be sorted: a phrase may have many runs.
"""

from typing import NamedTuple, Protocol

import numpy as np

from mtpipe.jit import kernel
from mtpipe.ragged import Array, frozen

RUN = np.dtype((np.record, [("source", "u8"), ("first", "u4"), ("count", "u4")]))


class Pairs(NamedTuple):
    buckets: Array  # where each bucket starts in `runs`; a power of two of them, and the end
    runs: Array
    targets: Array  # as in `table_reader.Rows`
    scores: Array
    entries: Array  # none in a reordering table
    entry_starts: Array


class Words(NamedTuple):
    """A block of input."""

    text: Array
    bounds: Array  # of each word in the text
    line_starts: Array  # among the words


class Table(Protocol):
    """Any number of threads may use a table at once."""

    @property
    def longest(self) -> int:
        """The most words in a source phrase."""

    def pairs(self, words: Words, known: Array) -> Pairs:
        """At least the pairs of every phrase of the input whose key is not in the index `known`."""

    def sample(self) -> list[list[bytes]]:
        """A few target phrases, from all over the table."""


class DamagedTable(Exception):
    """A mapped table is too large to check when opened, so lookups check what they touch."""


@kernel
def bucket_of(pairs: Pairs, source: np.uint64) -> tuple[int, int]:
    """The range of runs among which the source phrase's are."""
    bucket = np.int64(source & np.uint64(len(pairs.buckets) - 2))
    first, end = np.int64(pairs.buckets[bucket]), np.int64(pairs.buckets[bucket + 1])
    if end > len(pairs.runs):
        raise DamagedTable
    return int(first), int(end)


@kernel
def rows_of(pairs: Pairs, run: int, source: np.uint64) -> tuple[int, int]:
    """The run's range of rows; empty if it is another phrase's."""
    if pairs.runs[run].source != source:
        return 0, 0
    first = np.int64(pairs.runs[run].first)
    end = first + np.int64(pairs.runs[run].count)
    if end > len(pairs.targets):
        raise DamagedTable
    return int(first), int(end)


@kernel
def entry_of(pairs: Pairs, row: int) -> tuple[int, int]:
    start, end = pairs.entry_starts[row], pairs.entry_starts[row + 1]
    if not 0 <= start < end <= len(pairs.entries):
        raise DamagedTable
    return start, end


@kernel
def find_pair(pairs: Pairs, source: np.uint64, target: np.uint64, likely: int) -> int:
    """The pair's row, or -1. Tables made together have it in the `likely` row of its run."""
    first_run, end_run = bucket_of(pairs, source)
    for run in range(first_run, end_run):
        first, end = rows_of(pairs, run, source)
        if first + likely < end and pairs.targets[first + likely] == target:
            return first + likely
        for row in range(first, end):
            if pairs.targets[row] == target:
                return row
    return -1


def no_pairs(score_count: int = 0) -> Pairs:
    return frozen(
        Pairs(
            np.zeros(2, np.uint32),
            np.zeros(0, RUN),
            np.zeros(0, np.uint64),
            np.zeros((0, score_count), np.float32),
            np.zeros(0, np.uint8),
            np.zeros(1, np.int64),
        )
    )
