"""Sentence pairs as word numbers, kept on disk between the passes of training."""

import tempfile
import weakref
from collections.abc import Iterable, Iterator

import numpy as np

from mtpipe.files import Block
from mtpipe.parallel import ordered_map
from mtpipe.ragged import Array, Ragged
from mtpipe.vocabulary import Vocabulary
from mtpipe.wordalign.posteriors import Batch


class Corpus:
    def __init__(
        self,
        blocks: Iterable[tuple[Block, ...]],
        vocabularies: tuple[Vocabulary, ...],
        threads: int,
    ) -> None:
        self.vocabularies = vocabularies
        self.pairs = 0  # that can be aligned
        self.words = 0  # in those, on both sides
        self._batches = 0
        self._file = tempfile.TemporaryFile()
        weakref.finalize(self, self._file.close)
        # With threads, this reads and decompresses ahead.
        for source, target in ordered_map(tuple, blocks, min(threads, 2)):
            batch = Batch(vocabularies[0].encode(source.data), vocabularies[1].encode(target.data))
            usable = batch.alignable()
            self.pairs += int(usable.sum())
            self._batches += 1
            for side in batch:
                self.words += int(side.lengths()[usable].sum())
                for array in side:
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
        """That many of the pairs that can be aligned, evenly spaced."""
        seen = 0
        for batch in self:
            rows = np.flatnonzero(batch.alignable())
            ranks = seen + np.arange(len(rows))
            seen += len(rows)
            rows = rows[ranks * size % max(self.pairs, 1) < size]
            yield batch if len(rows) == batch.source.rows else batch.take(rows)
