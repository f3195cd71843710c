"""Our binary files: named arrays that are memory-mapped, behind a JSON header.

Line 1 is `mtpipe KIND VERSION`; line 2 is JSON with the settings and each array's type, shape
and offset. The arrays follow, little-endian and 64-byte aligned. The file ends with a CRC-32,
which is verified on opening; files from before there was one do not name it in their header.
"""

import json
import math
import mmap
import os
from collections.abc import Iterable, Mapping
from typing import IO, Any

import numpy as np
from isal.isal_zlib import crc32
from numpy.lib.format import descr_to_dtype, dtype_to_descr

from mtpipe.errors import UserError
from mtpipe.files import StrPath, atomic_path
from mtpipe.ragged import Array

_ALIGNMENT = 64
_MAX_HEADER_BYTES = 1 << 20
_CHUNK = 1 << 16  # bytes; the checksum takes in every chunk, or every nth
_SAMPLED_CHUNKS = 2048
# What json and NumPy raise. The latter evaluates parts of a type's name, hence SyntaxError.
_BAD_HEADER = (
    *(ValueError, LookupError, TypeError, AttributeError, ZeroDivisionError),
    *(OverflowError, RecursionError, SyntaxError),
)


class Spool:
    """An array that grows by rows in a file, so that it can be saved without being in memory."""

    def __init__(self, file: IO[bytes], first: Array) -> None:
        self.file, self.dtype, self.nbytes = file, first.dtype, 0
        self.shape: tuple[int, ...] = (0, *first.shape[1:])
        self.append(first)

    def append(self, rows: Array) -> None:
        self.nbytes += self.file.write(rows.tobytes())
        self.shape = (self.shape[0] + len(rows), *self.shape[1:])

    def pieces(self) -> Iterable[bytes | memoryview]:
        self.file.seek(0)
        return iter(lambda: self.file.read(1 << 20), b"")


def save(
    path: StrPath,
    kind: str,
    version: int,
    arrays: Mapping[str, Array | Spool],
    settings: Any = None,
    sampled: bool = False,
) -> None:
    """A `sampled` checksum covers at most 128 MB, evenly spread, so that any size opens quickly."""
    layout, size = {}, 0
    for name, array in arrays.items():
        layout[name] = (dtype_to_descr(array.dtype), array.shape, size)
        size += _aligned(array.nbytes)
    stride = size // (_CHUNK * _SAMPLED_CHUNKS) + 1 if sampled else 1
    header = {"settings": settings, "arrays": layout, "bytes": size + 4, "crc_stride": stride}
    head = f"mtpipe {kind} {version}\n{json.dumps(header)}\n".encode()
    with atomic_path(path) as temporary, open(temporary, "wb") as raw:
        raw.write(head + bytes(-len(head) % _ALIGNMENT))
        file = _SummingWriter(raw, crc32(head), stride)
        for array in arrays.values():
            if isinstance(array, Spool):
                for piece in array.pieces():
                    file.write(piece)
            else:  # ndarray.tofile would not say that the disk is full
                file.write(np.ascontiguousarray(array).reshape(-1).view(np.uint8).data)
            file.write(bytes(-array.nbytes % _ALIGNMENT))
        raw.write(file.crc.to_bytes(4, "little"))


class _SummingWriter:
    def __init__(self, file: IO[bytes], crc: int, stride: int) -> None:
        self._file, self.crc, self._stride, self._size = file, crc, stride, 0

    def write(self, data: bytes | memoryview) -> None:
        self.crc = _checksum(memoryview(data), self._size, self._stride, self.crc)
        self._size += self._file.write(data)


def _checksum(data: memoryview, offset: int, stride: int, crc: int) -> int:
    """Extend a CRC by the sampled chunks of `data`, which lies at this offset after the header."""
    step = stride * _CHUNK
    for start in range(-(offset % step), len(data), step):
        crc = crc32(data[max(start, 0) : max(start + _CHUNK, 0)], crc)
    return crc


def is_saved(path: StrPath, kind: str) -> bool:
    """Whether this is such a binary file. A pipe never is, and is left unread."""
    if not os.path.isfile(path):
        return False
    magic = f"mtpipe {kind} ".encode()
    with open(path, "rb") as file:
        return file.read(len(magic)) == magic


def load(path: StrPath, kind: str, version: int) -> tuple[dict[str, Array], Any]:
    """The read-only arrays and the settings. What the arrays hold is for the caller to check."""
    with open(0 if path == "-" else path, "rb", closefd=path != "-") as file:
        first = (magic := file.readline(100)).split()
        if len(first) != 3 or first[:2] != [b"mtpipe", kind.encode()]:
            raise UserError(f"not a {kind} file saved by mtpipe", path)
        if first[2] != b"%d" % version:
            raise UserError(f"format version is not {version}; upgrade mtpipe", path)
        try:
            header = json.loads(line := file.readline(_MAX_HEADER_BYTES))
            data = _body(file, len(magic) + len(line))
            if len(data) != header["bytes"]:
                raise ValueError("wrong size")
            if len(data) % _ALIGNMENT or "crc_stride" in header:
                crc = _checksum(data[:-4], 0, header["crc_stride"], crc32(magic + line))
                if crc.to_bytes(4, "little") != data[-4:]:
                    raise ValueError("wrong checksum")
            arrays = {name: _view(data, *place) for name, place in header["arrays"].items()}
            return arrays, header["settings"]
        except _BAD_HEADER as error:
            raise UserError("truncated or damaged; copy or build it again", path) from error


def _body(file: IO[bytes], position: int) -> memoryview:
    """What follows the header: mapped, or read whole if the file is a pipe."""
    if file.seekable():
        whole = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        return memoryview(whole)[_aligned(position) :]
    file.read(_aligned(position) - position)
    return memoryview(file.read())


def _view(data: memoryview, description: Any, shape: list[int], offset: int) -> Array:
    if offset % _ALIGNMENT or min(shape, default=0) < 0:
        raise ValueError("misplaced array")
    dtype = descr_to_dtype(description)
    if dtype.names:
        dtype = np.dtype((np.record, dtype))
    return np.frombuffer(data, dtype, math.prod(shape), offset).reshape(shape)


def _aligned(size: int) -> int:
    return size + -size % _ALIGNMENT
