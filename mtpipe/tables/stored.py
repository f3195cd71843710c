"""A table whose pairs are all stored, in the order of its text: read, or memory-mapped."""

import hashlib
import io
import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np

from mtpipe.errors import UserError
from mtpipe.files import TextFile
from mtpipe.formats import arrays
from mtpipe.formats.arrays import Spool
from mtpipe.formats.table_reader import read_entry, read_rows
from mtpipe.parallel import ordered_map
from mtpipe.progress import progress
from mtpipe.ragged import Array, Ragged, frozen
from mtpipe.tables.columns import (
    RUN,
    Columns,
    DamagedTable,
    copy_pairs,
    copy_scores,
    in_buckets,
    in_memory,
    no_columns,
)
from mtpipe.tables.table import Pairs, Phrases, TableFile

KIND, VERSION = "phrase-table", 1


class StoredTable(NamedTuple):
    whole: Columns
    longest: int
    path: Path

    def look_up(self, phrases: Phrases) -> Pairs:
        with self._reporting_damage():
            return copy_pairs(self.whole, np.ascontiguousarray(phrases.spans["key"]))

    def scores_of(self, sources: Array, targets: Array, ranks: Array) -> Array:
        with self._reporting_damage():
            return copy_scores(self.whole, sources, targets, ranks)

    @contextmanager
    def _reporting_damage(self) -> Iterator[None]:
        try:
            yield
        except DamagedTable:
            raise UserError("is damaged; run mt-compile again", self.path) from None

    def sample(self) -> list[list[bytes]]:
        entries = Ragged(self.whole.entries, self.whole.entry_starts)
        return [
            read_entry(entries, row)[0] for row in range(0, entries.rows, 1 + entries.rows // 20)
        ]


def load(file: TableFile, threads: int) -> StoredTable:
    """A text X.gz is not read if an X.bin beside it was compiled from that very file."""
    if arrays.is_saved(file.path, KIND):
        return _map(file)
    sibling = file.path.with_suffix(".bin")
    if (text := _fingerprint(file.path)) and arrays.is_saved(sibling, KIND):
        columns, settings = arrays.load(sibling, KIND, VERSION)
        if settings == {"text": text}:
            return _checked(columns, file._replace(path=sibling))
    read = _read(file, io.BytesIO, threads)
    return _table({name: frozen(in_memory(column)) for name, column in read.items()}, file.path)


def save(file: TableFile, path: Path, threads: int) -> None:
    if arrays.is_saved(file.path, KIND):
        arrays.save(path, KIND, VERSION, _columns(_map(file)), {"text": None}, sampled=True)
    else:
        columns = _read(file, lambda: tempfile.TemporaryFile(dir=path.parent), threads)
        arrays.save(path, KIND, VERSION, columns, {"text": _fingerprint(file.path)}, sampled=True)


def _table(columns: dict[str, Array], path: Path) -> StoredTable:
    return StoredTable(
        Columns(*(columns[name] for name in Columns._fields)), int(columns["longest"][0]), path
    )


def _columns(table: StoredTable) -> dict[str, Array]:
    return table.whole._asdict() | {"longest": np.array([table.longest], np.int64)}


def _fingerprint(path: Path) -> str | None:
    """Identifies a gzip file at no cost, since that ends with a checksum of its text."""
    if path.suffix != ".gz" or not path.is_file():
        return None
    size = path.stat().st_size
    with open(path, "rb") as file:
        ends = file.read(4096) + os.pread(file.fileno(), 4096, max(0, size - 4096))
    return f"{size} {hashlib.sha256(ends).hexdigest()}"


def _map(file: TableFile) -> StoredTable:
    return _checked(arrays.load(file.path, KIND, VERSION)[0], file)


def _checked(found: dict[str, Array], file: TableFile) -> StoredTable:
    kinds = {name: (array.dtype, array.ndim) for name, array in found.items()}
    expected = {
        name: (a.dtype, a.ndim)
        for name, a in _columns(StoredTable(no_columns(), 0, file.path)).items()
    }
    if kinds != expected or len(found["longest"]) != 1:
        raise UserError("damaged; compile it again", file.path)
    table = _table(found, file.path)
    rows, score_count = table.whole.scores.shape
    if score_count != file.score_count:
        raise UserError(f"has {score_count} scores; check num-features in moses.ini", file.path)
    if file.has_entries and len(table.whole.entry_starts) != rows + 1:
        raise UserError("is a reordering table, not a phrase table; fix moses.ini", file.path)
    if len(table.whole.targets) != rows or len(table.whole.buckets) < 2 or _has_gaps(table):
        raise UserError("damaged; compile it again", file.path)
    return table


def _has_gaps(table: StoredTable) -> bool:
    """Whether samples show a stretch of zeros. This is for older files, which have no checksum."""
    whole = table.whole
    if not len(whole.targets):
        return False
    columns = whole.buckets, whole.entry_starts, whole.runs, whole.targets
    buckets, starts, runs, targets = (column[:: 1 + len(column) // 100] for column in columns)
    return not (
        table.longest
        and whole.buckets[-1] == len(whole.runs)
        and (buckets[:-1] <= buckets[1:]).all()
        and (starts[:-1] < starts[1:]).all()
        and runs["count"].all()
        and targets.all()
    )


def _read(
    file: TableFile, new_file: Callable[[], IO[bytes]], threads: int
) -> dict[str, Array | Spool]:
    if file.path.suffix == ".bin" and file.path.is_file() and not file.path.stat().st_size:
        raise UserError("is empty; copy or compile it again", file.path)
    text = TextFile(file.path, encoding=None)
    empty = no_columns(file.score_count)
    targets, scores, entries, entry_starts = (Spool(new_file(), first) for first in empty[2:])
    runs, longest = Spool(io.BytesIO(), empty.runs), np.zeros(1, np.int64)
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
    columns = (*in_buckets(in_memory(runs)), targets, scores, entries, entry_starts, longest)
    return dict(zip((*Columns._fields, "longest"), columns))


def _runs(sources: Array, first_row: int) -> Array:
    starts = np.flatnonzero(np.diff(sources, prepend=~sources[:1]))
    runs = np.empty(len(starts), RUN)
    runs["source"], runs["first"] = sources[starts], starts + first_row
    runs["count"] = np.diff(starts, append=len(sources))
    return runs
