"""Sentence pairs as word numbers, kept on disk between the passes of training."""

import tempfile
import weakref
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor

import numpy as np

from mtpipe.formats.bitext import BlockPairs
from mtpipe.ragged import Array, Ragged, concatenate
from mtpipe.vocabulary import Vocabulary
from mtpipe.wordalign.posteriors import Batch

_BATCH_WORDS = 1 << 15  # enough to hide Python's share; few enough that threads end together


class Corpus:
    def __init__(
        self, blocks: BlockPairs, vocabularies: tuple[Vocabulary, ...], threads: int = 1
    ) -> None:
        """Read all the blocks, adding their words to the vocabularies."""
        self.vocabularies = vocabularies
        self.pairs = 0  # that can be aligned
        self.words = 0  # in those, on both sides
        self._batches = 0
        self._file = tempfile.TemporaryFile()
        weakref.finalize(self, self._file.close)
        for batch in _evenly(_encoded(blocks, vocabularies, threads)):
            usable = batch.alignable()
            self.pairs += int(usable.sum())
            self.words += int(batch.words()[usable].sum())
            self._batches += 1
            for array in (*batch.source, *batch.target):
                self._file.write(len(array).to_bytes(8) + array.tobytes())

    def __iter__(self) -> Iterator[Batch]:
        self._file.seek(0)
        for _ in range(self._batches):
            yield Batch(*(Ragged(self._read(np.int32), self._read(np.int64)) for _ in range(2)))

    def _read(self, dtype: type) -> Array:
        array: Array = np.empty(int.from_bytes(self._file.read(8)), dtype)
        self._file.readinto(array.data)
        return array

    def sample(self, size: int) -> Iterator[Batch]:
        """Up to that many of the pairs that can be aligned, evenly spaced."""
        return _evenly(self._spaced(min(size, self.pairs)))

    def _spaced(self, size: int) -> Iterator[Batch]:
        seen = 0
        for batch in self:
            rows = np.flatnonzero(batch.alignable())
            ranks = seen + np.arange(len(rows))
            seen += len(rows)
            rows = rows[ranks * size % max(self.pairs, 1) < size]
            yield batch if len(rows) == batch.source.rows else batch.take(rows)


def _encoded(
    blocks: BlockPairs, vocabularies: Sequence[Vocabulary], threads: int
) -> Iterator[Batch]:
    """Each side is encoded, in order, by a thread that works while the next blocks are read."""
    with ThreadPoolExecutor(min(threads, 2)) as pool:
        pending: list[Future[Ragged]] = []
        for pair in blocks:
            if pending:
                yield Batch(*(side.result() for side in pending))
            pending = [
                pool.submit(words.encode, block.data) for words, block in zip(vocabularies, pair)
            ]
        if pending:
            yield Batch(*(side.result() for side in pending))


def _evenly(batches: Iterable[Batch]) -> Iterator[Batch]:
    """Join batches that are small."""
    parts, words = [], 0
    for batch in batches:
        parts.append(batch)
        words += len(batch.source.values) + len(batch.target.values) + batch.source.rows
        if words >= _BATCH_WORDS:
            yield joined(parts)
            parts, words = [], 0
    if parts:
        yield joined(parts)


def joined(parts: Sequence[Batch]) -> Batch:
    return parts[0] if len(parts) == 1 else Batch(*map(concatenate, zip(*parts)))
