"""A generation table's file. It is kept as a phrase table whose phrases are single words."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from mtpipe.decoder.config import FACTORS, Config, FileKind
from mtpipe.decoder.mapping import factors_of
from mtpipe.files import TextFile, write_chunks
from mtpipe.formats import arrays
from mtpipe.formats.generation import as_phrase_table
from mtpipe.formats.moses_ini import Feature
from mtpipe.interrupts import unfinished
from mtpipe.tables import stored
from mtpipe.tables.table import TableFile


def file_kind(config: Config, feature: Feature) -> FileKind:
    scores = len(config.columns[feature.name])
    counts = [len(factors_of(feature, key)) for key in FACTORS]

    @contextmanager
    def as_table(path: Path) -> Iterator[TableFile]:
        if arrays.is_saved(path, stored.KIND):
            yield TableFile(path, scores, has_entries=True)
            return
        with tempfile.TemporaryDirectory() as folder, unfinished(Path(folder)):
            table = Path(folder, "generation")
            write_chunks(as_phrase_table(TextFile(path, encoding=None), counts, scores), table)
            yield TableFile(table, scores, has_entries=True)

    def load(path: Path, threads: int) -> stored.StoredTable:
        with as_table(path) as file:
            return stored.load(file, threads)

    def save(source: Path, target: Path, threads: int) -> None:
        with as_table(source) as file:
            stored.save(file, target, threads)

    return FileKind("generation-table{}.bin", load, save)
