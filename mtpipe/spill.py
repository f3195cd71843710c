"""More records than fit in memory, dealt into partitions that each do fit.

To sort or group on disk: `cut` the range of keys into partitions, `scatter` the records as they
are made, then `take` one partition at a time and sort it in memory.
"""

import os
import tempfile
import threading
from typing import IO, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from mtpipe.errors import UserError
from mtpipe.ragged import Array, offsets


class _Extent(NamedTuple):
    """A piece that lies in the temporary file."""

    offset: int
    size: int


class Partitions:
    """Numbered lists of records, in `memory` bytes and beyond that in a temporary file.

    The file has no name, so it goes away however the process ends. Threads may share the
    object. Use it in a `with` block.
    """

    def __init__(self, count: int, dtype: DTypeLike, memory: int) -> None:
        self.dtype = np.dtype(dtype)
        self.spilled = 0  # bytes written to the file
        self._pieces: list[list[Array | _Extent]] = [[] for _ in range(count)]
        self._room = memory
        self._file: IO[bytes] | None = None
        self._lock = threading.Lock()

    def __len__(self) -> int:
        return len(self._pieces)

    def __enter__(self) -> "Partitions":
        return self

    def __exit__(self, *_: object) -> None:
        self._pieces = []
        if self._file:
            self._file.close()

    def append(self, partition: int, records: Array) -> None:
        """Add a copy of the records to one partition."""
        self.extend(records, np.array([0, len(records)]), partition)

    def scatter(self, records: Array, partitions: Array) -> None:
        """Add each record to the partition that `partitions` gives for it."""
        # NumPy's stable sort is a radix sort for keys of up to 16 bits.
        order = np.argsort(partitions.astype(np.min_scalar_type(len(self))), kind="stable")
        self.extend(records.take(order), offsets(np.bincount(partitions)))

    def extend(self, records: Array, starts: Array, first: int = 0) -> None:
        """Add a copy of `records[starts[i] : starts[i + 1]]` to partition `first + i`."""
        data = np.ascontiguousarray(records, self.dtype).view(np.uint8)
        bounds = (starts * self.dtype.itemsize).tolist()
        with self._lock:
            for partition, (start, end) in enumerate(zip(bounds, bounds[1:]), first):
                if end - start > self._room:
                    self._pieces[partition].append(self._write(data[start:end]))
                elif start < end:
                    self._room -= end - start
                    self._pieces[partition].append(data[start:end].copy())

    def sizes(self) -> list[int]:
        """The number of records in each partition."""
        return [sum(p.size for p in pieces) // self.dtype.itemsize for pieces in self._pieces]

    def take(self, partition: int) -> Array:
        """Empty a partition, and return its records in the order in which they were added."""
        with self._lock:
            pieces, self._pieces[partition] = self._pieces[partition], []
            self._room += sum(piece.size for piece in pieces if not isinstance(piece, _Extent))
        data = np.empty(sum(piece.size for piece in pieces), np.uint8)
        at = 0
        for piece in pieces:
            if isinstance(piece, _Extent):
                self._read(piece.offset, data[at : at + piece.size])
            else:
                data[at : at + piece.size] = piece
            at += piece.size
        return data.view(self.dtype)

    def _write(self, data: Array) -> _Extent:
        extent = _Extent(self.spilled, data.size)
        try:
            self._file = self._file or tempfile.TemporaryFile(buffering=0)
            while data.size:
                written = os.pwrite(self._file.fileno(), data.data, self.spilled)
                data, self.spilled = data[written:], self.spilled + written
        except OSError as error:
            message = f"cannot spill here ({error.strerror}); set TMPDIR, or raise --memory"
            raise UserError(message, tempfile.gettempdir()) from error
        return extent

    def _read(self, offset: int, data: Array) -> None:
        assert self._file
        while data.size:  # one call moves at most 2 GiB
            read = os.preadv(self._file.fileno(), [data.data], offset)
            data, offset = data[read:], offset + read


def cut(weights: Array, limit: float) -> NDArray[np.int64]:
    """Cut the keys 0, 1, 2... into ranges that weigh at most `limit`; a heavier key is alone.

    Range i is `starts[i] : starts[i + 1]`, so `np.repeat(np.arange(len(starts) - 1),
    np.diff(starts))` maps keys to partitions.
    """
    before = offsets(weights)
    starts = [0]
    while starts[-1] < len(weights):
        fits = int(np.searchsorted(before, before[starts[-1]] + int(limit), "right")) - 1
        starts.append(max(fits, starts[-1] + 1))
    return np.array(starts)
