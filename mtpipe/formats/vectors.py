"""word2vec's text format: `COUNT SIZE`, then a key and its numbers on each line.

The first line may be missing, as in GloVe's files.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from mtpipe.files import TextFile, join_lines
from mtpipe.ragged import Array

CHUNK_LINES = 1000


class Vectors(NamedTuple):
    keys: list[str]
    values: Array  # (key, dimension)


def read_vectors(file: TextFile, limit: int | None = None) -> Vectors:
    keys, rows, declared = [], [], None
    for number, line in enumerate(file.lines(), 1):
        if number == 1 and re.fullmatch(r"[0-9]{1,12} [0-9]{1,12} *", line):
            declared = int(line.split()[0])
        elif line.strip():
            key, _, numbers = line.partition(" ")
            keys.append(key)
            rows.append(_row(numbers))
            if not 0 < len(rows[-1]) == len(rows[0]):
                raise file.error(
                    "is not a key and its vector; is this word2vec's text format?", number
                )
        if len(keys) == limit:
            return Vectors(keys, np.stack(rows))
    if declared not in (None, len(keys)):
        raise file.error(f"has {len(keys):,} vectors, not {declared:,}; is it cut short?")
    if not keys:
        raise file.error("has no vectors; make some with mt-embed words")
    return Vectors(keys, np.stack(rows))


def _row(numbers: str) -> Array:
    try:
        row = np.array(numbers.split(), np.float64)
    except ValueError:
        return np.empty(0)
    return row.astype(np.float32) if (np.abs(row) < 1e15).all() else np.empty(0)


def format_vectors(vectors: Vectors) -> Iterator[bytes]:
    count, size = vectors.values.shape
    yield join_lines([f"{count} {size}"])
    template = "%s" + " %.5g" * size
    for start in range(0, count, CHUNK_LINES):
        part = slice(start, start + CHUNK_LINES)
        rows = zip(vectors.keys[part], vectors.values[part].tolist())
        yield join_lines(template % (key, *row) for key, row in rows)


def key_of(text: str) -> str:
    """A key holds no spaces, so a sentence's has underscores."""
    return "_".join(re.findall(r"[^ \t]+", text)) or "_"
