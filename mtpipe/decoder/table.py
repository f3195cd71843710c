"""A phrase or reordering table in flat arrays, read from text or memory-mapped.

Rows stay in the order of the text. A run is a stretch of rows with one source phrase; runs are
grouped into buckets by their phrase's key. A table need not be sorted: a phrase may have many runs.
"""

import hashlib
import io
import os
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import IO, NamedTuple, cast

import numpy as np

from mtpipe.errors import UserError
from mtpipe.files import TextFile
from mtpipe.formats import arrays
from mtpipe.formats.arrays import Spool
from mtpipe.formats.table_reader import read_rows
from mtpipe.jit import compiled, kernel
from mtpipe.parallel import ordered_map
from mtpipe.progress import progress
from mtpipe.ragged import Array, frozen

KIND, VERSION = "phrase-table", 1
RUN = np.dtype((np.record, [("source", "u8"), ("first", "u4"), ("count", "u4")]))


class Table(NamedTuple):
    buckets: Array  # where each bucket starts in `runs`; a power of two of them, and the end
    runs: Array
    targets: Array  # as in `table_reader.Rows`
    scores: Array
    entries: Array  # none in a reordering table
    entry_starts: Array
    longest: Array


class TableFile(NamedTuple):
    path: Path
    score_count: int
    has_entries: bool


class DamagedTable(Exception):
    """A mapped table is too large to check when opened, so lookups check what they touch."""


@kernel
def bucket_of(table: Table, source: np.uint64) -> tuple[int, int]:
    """The range of runs among which the source phrase's are."""
    bucket = np.int64(source & np.uint64(len(table.buckets) - 2))
    first, end = np.int64(table.buckets[bucket]), np.int64(table.buckets[bucket + 1])
    if end > len(table.runs):
        raise DamagedTable
    return int(first), int(end)


@kernel
def rows_of(table: Table, run: int, source: np.uint64) -> tuple[int, int]:
    """The run's range of rows; empty if it is another phrase's."""
    if table.runs[run].source != source:
        return 0, 0
    first = np.int64(table.runs[run].first)
    end = first + np.int64(table.runs[run].count)
    if end > len(table.targets):
        raise DamagedTable
    return int(first), int(end)


@kernel
def entry_of(table: Table, row: int) -> tuple[int, int]:
    start, end = table.entry_starts[row], table.entry_starts[row + 1]
    if not 0 <= start < end <= len(table.entries):
        raise DamagedTable
    return start, end


@kernel
def find_pair(table: Table, source: np.uint64, target: np.uint64, likely: int) -> int:
    """The pair's row, or -1. Tables made together have it in the `likely` row of its run."""
    first_run, end_run = bucket_of(table, source)
    for run in range(first_run, end_run):
        first, end = rows_of(table, run, source)
        if first + likely < end and table.targets[first + likely] == target:
            return first + likely
        for row in range(first, end):
            if table.targets[row] == target:
                return row
    return -1


def load(file: TableFile, threads: int) -> Table:
    if binary := _binary_of(file.path):
        return _map(file._replace(path=binary))
    columns = _read(file, io.BytesIO, threads)
    return frozen(Table(**{name: _in_memory(column) for name, column in columns.items()}))


def save(file: TableFile, path: Path, threads: int) -> None:
    if arrays.is_saved(file.path, KIND):
        arrays.save(path, KIND, VERSION, _map(file)._asdict(), {"text": None})
    else:
        columns = _read(file, lambda: tempfile.TemporaryFile(dir=path.parent), threads)
        arrays.save(path, KIND, VERSION, columns, {"text": _fingerprint(file.path)})


def empty_table(score_count: int = 0) -> Table:
    return frozen(
        Table(
            np.zeros(2, np.uint32),
            np.zeros(0, RUN),
            np.zeros(0, np.uint64),
            np.zeros((0, score_count), np.float32),
            np.zeros(0, np.uint8),
            np.zeros(1, np.int64),
            np.zeros(1, np.int64),
        )
    )


def _binary_of(path: Path) -> Path | None:
    """The path if it is compiled, or X.bin if that was compiled from this very X.gz."""
    if arrays.is_saved(path, KIND):
        return path
    sibling = path.with_suffix(".bin")
    if (text := _fingerprint(path)) and arrays.is_saved(sibling, KIND):
        return sibling if arrays.load(sibling, KIND, VERSION)[1] == {"text": text} else None
    return None


def _fingerprint(path: Path) -> str | None:
    """Identifies a gzip file at no cost, since that ends with a checksum of its text."""
    if path.suffix != ".gz" or not path.is_file():
        return None
    size = path.stat().st_size
    with open(path, "rb") as file:
        ends = file.read(4096) + os.pread(file.fileno(), 4096, max(0, size - 4096))
    return f"{size} {hashlib.sha256(ends).hexdigest()}"


def _map(file: TableFile) -> Table:
    found, _ = arrays.load(file.path, KIND, VERSION)
    kinds = {name: (array.dtype, array.ndim) for name, array in found.items()}
    if kinds != {name: (a.dtype, a.ndim) for name, a in empty_table()._asdict().items()}:
        raise UserError("damaged; compile it again", file.path)
    table = Table(**found)
    rows, score_count = table.scores.shape
    if score_count != file.score_count:
        raise UserError(f"has {score_count} scores; check num-features in moses.ini", file.path)
    if file.has_entries and len(table.entry_starts) != rows + 1:
        raise UserError("is a reordering table, not a phrase table; fix moses.ini", file.path)
    if len(table.targets) != rows or len(table.buckets) < 2 or len(table.longest) != 1:
        raise UserError("damaged; compile it again", file.path)
    return table


def _read(
    file: TableFile, new_file: Callable[[], IO[bytes]], threads: int
) -> dict[str, Array | Spool]:
    text = TextFile(file.path, encoding=None)
    empty = empty_table(file.score_count)
    targets, scores, entries, entry_starts = (Spool(new_file(), first) for first in empty[2:-1])
    runs, longest = Spool(io.BytesIO(), empty.runs), empty.longest
    blocks = ordered_map(lambda b: read_rows(text, b, file.score_count), text.blocks(), threads)
    for rows in progress(blocks, file.path.name, "MB"):
        if targets.shape[0] + len(rows.targets) >= 2**32:
            raise text.error("has over 4 billion lines; prune or filter it")
        runs.append(_runs(rows.sources, targets.shape[0]))
        longest = np.maximum(longest, rows.longest)
        targets.append(rows.targets)
        scores.append(rows.scores)
        if file.has_entries:
            entry_starts.append(rows.entries.starts[1:] + entries.nbytes)
            entries.append(rows.entries.values)
    columns = (*_index(runs), targets, scores, entries, entry_starts, longest)
    return dict(zip(Table._fields, columns))


def _in_memory(column: Array | Spool) -> Array:
    if not isinstance(column, Spool):
        return column
    data = cast(io.BytesIO, column.file).getbuffer()
    return np.frombuffer(data, column.dtype).reshape(column.shape)


def _runs(sources: Array, first_row: int) -> Array:
    starts = np.flatnonzero(np.diff(sources, prepend=~sources[:1]))
    runs = np.empty(len(starts), RUN)
    runs["source"], runs["first"] = sources[starts], starts + first_row
    runs["count"] = np.diff(starts, append=len(sources))
    return runs


def _index(spool: Spool) -> tuple[Array, Array]:
    runs = _in_memory(spool)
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
