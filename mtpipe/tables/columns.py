"""The arrays of a stored table, and look-up in them.

Rows stay in the order of the text. A run is a stretch of rows with one source phrase; runs are
grouped into buckets by their phrase's key. A table need not be sorted: a phrase may have many runs.
"""

import io
from typing import NamedTuple, cast

import numpy as np

from mtpipe.formats.arrays import Spool
from mtpipe.formats.fields import write_byte
from mtpipe.formats.table_reader import LOG_FLOOR
from mtpipe.jit import compiled, kernel
from mtpipe.ragged import Array, frozen
from mtpipe.tables.table import Pairs
from mtpipe.vocabulary import LF

RUN = np.dtype((np.record, [("source", "u8"), ("first", "u4"), ("count", "u4")]))


class Columns(NamedTuple):
    buckets: Array  # where each bucket starts in `runs`; a power of two of them, and the end
    runs: Array
    targets: Array  # as in `table_reader.Rows`
    scores: Array
    entries: Array  # none in a reordering table
    entry_starts: Array


class DamagedTable(Exception):
    """A large table's checksum is of samples, so look-up checks the offsets that it uses."""


def in_memory(column: Array | Spool) -> Array:
    if not isinstance(column, Spool):
        return column
    data = cast(io.BytesIO, column.file).getbuffer()
    return np.frombuffer(data, column.dtype).reshape(column.shape)


def in_buckets(runs: Array) -> tuple[Array, Array]:
    """Where each bucket starts, and the runs by bucket. They need only a field `source`."""
    buckets = np.zeros((1 << (len(runs) // 4).bit_length()) + 1, np.uint32)
    grouped = np.empty_like(runs)
    _counting_sort(runs, buckets, grouped)
    return buckets, grouped


@compiled
def _counting_sort(runs: Array, buckets: Array, grouped: Array) -> None:
    mask = np.uint64(len(buckets) - 2)
    for run in runs:
        buckets[run.source & mask] += 1
    for bucket in range(1, len(buckets)):
        buckets[bucket] += buckets[bucket - 1]
    for i in range(len(runs) - 1, -1, -1):
        buckets[runs[i].source & mask] -= 1
        grouped[buckets[runs[i].source & mask]] = runs[i]


@kernel
def _bucket_of(table: Columns, source: np.uint64) -> tuple[int, int]:
    """The range of runs among which the source phrase's are."""
    bucket = np.int64(source & np.uint64(len(table.buckets) - 2))
    first, end = np.int64(table.buckets[bucket]), np.int64(table.buckets[bucket + 1])
    if end > len(table.runs):
        raise DamagedTable
    return int(first), int(end)


@kernel
def _rows_of(table: Columns, run: int, source: np.uint64) -> tuple[int, int]:
    """The run's range of rows; empty if it is another phrase's."""
    if table.runs[run].source != source:
        return 0, 0
    first = np.int64(table.runs[run].first)
    end = first + np.int64(table.runs[run].count)
    if end > len(table.targets):
        raise DamagedTable
    return int(first), int(end)


@kernel
def _entry_of(table: Columns, row: int) -> tuple[int, int]:
    start, end = table.entry_starts[row], table.entry_starts[row + 1]
    if not 0 <= start < end <= len(table.entries):
        raise DamagedTable
    return start, end


@kernel
def _find_pair(table: Columns, source: np.uint64, target: np.uint64, likely: int) -> int:
    """The pair's row, or -1. Tables made together have it in the `likely` row of its run."""
    first_run, end_run = _bucket_of(table, source)
    for run in range(first_run, end_run):
        first, end = _rows_of(table, run, source)
        if first + likely < end and table.targets[first + likely] == target:
            return first + likely
        for row in range(first, end):
            if table.targets[row] == target:
                return row
    return -1


def no_columns(score_count: int = 0) -> Columns:
    return frozen(
        Columns(
            np.zeros(2, np.uint32),
            np.zeros(0, RUN),
            np.zeros(0, np.uint64),
            np.zeros((0, score_count), np.float32),
            np.zeros(0, np.uint8),
            np.zeros(1, np.int64),
        )
    )


@compiled
def copy_pairs(table: Columns, sources: Array) -> Pairs:
    """The rows of the source phrases that have these keys."""
    starts, size = np.zeros(len(sources) + 1, np.int64), 0
    for i, source in enumerate(sources):
        rows, entry_bytes = _measure(table, source)
        starts[i + 1], size = starts[i] + rows, size + entry_bytes
    rows = starts[-1]
    pairs = Pairs(
        starts,
        np.empty(rows, np.uint64),
        np.empty((rows, table.scores.shape[1]), np.float32),
        np.empty((rows, 0), np.float32),
        np.empty(size, np.uint8),
        np.zeros(rows + 1, np.int64),
    )
    for i, source in enumerate(sources):
        if starts[i] < starts[i + 1]:
            _copy_phrase(table, source, pairs, starts[i])
    return pairs


@kernel
def _measure(table: Columns, source: np.uint64) -> tuple[int, int]:
    """The phrase's rows, and the bytes of their entries."""
    rows = size = 0
    first_run, end_run = _bucket_of(table, source)
    for run in range(first_run, end_run):
        first, end = _rows_of(table, run, source)
        rows += end - first
        for row in range(first, end):
            entry, entry_end = _entry_of(table, row)
            size += entry_end - entry
    return rows, size


@kernel
def _copy_phrase(table: Columns, source: np.uint64, pairs: Pairs, place: int) -> None:
    first_run, end_run = _bucket_of(table, source)
    for run in range(first_run, end_run):
        first, end = _rows_of(table, run, source)
        for row in range(first, end):
            _copy_row(table, row, pairs, place)
            place += 1


@kernel
def _copy_row(table: Columns, row: int, pairs: Pairs, place: int) -> None:
    pairs.targets[place] = table.targets[row]
    _copy_scores(table.scores[row], pairs.scores[place])
    start, end = _entry_of(table, row)
    at, has_end = pairs.entry_starts[place], False
    for byte in table.entries[start:end]:
        at, has_end = write_byte(pairs.entries, at, byte), has_end | (byte == LF)
    if not has_end:
        raise DamagedTable
    pairs.entry_starts[place + 1] = at


@kernel
def _copy_scores(scores: Array, out: Array) -> None:
    for i, score in enumerate(scores):
        if not abs(score) <= -LOG_FLOOR:
            raise DamagedTable
        out[i] = score


@compiled
def copy_scores(table: Columns, sources: Array, targets: Array, ranks: Array) -> Array:
    scores = np.zeros((len(sources), table.scores.shape[1]), np.float32)
    for i in range(len(sources)):
        row = _find_pair(table, sources[i], targets[i], ranks[i])
        if row >= 0:
            _copy_scores(table.scores[row], scores[i])
    return scores
