"""Our binary files: named arrays that are memory-mapped, behind a JSON header.

Line 1 is `mtpipe KIND VERSION`; line 2 is JSON with the settings and each array's type, shape
and offset. The arrays follow, little-endian and 64-byte aligned.
"""

import json
import math
import mmap
import os
import shutil
from collections.abc import Mapping
from typing import IO, Any

import numpy as np
from numpy.lib.format import descr_to_dtype, dtype_to_descr

from mtpipe.errors import UserError
from mtpipe.files import StrPath, atomic_path
from mtpipe.ragged import Array

_ALIGNMENT = 64
_MAX_HEADER_BYTES = 1 << 20
# What json and NumPy raise. The latter evaluates parts of a type's name, hence SyntaxError.
_BAD_HEADER = (
    *(ValueError, LookupError, TypeError, AttributeError),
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

    def tofile(self, file: IO[bytes]) -> None:
        self.file.seek(0)
        shutil.copyfileobj(self.file, file, 1 << 20)


def save(
    path: StrPath,
    kind: str,
    version: int,
    arrays: Mapping[str, Array | Spool],
    settings: Any = None,
) -> None:
    layout, size = {}, 0
    for name, array in arrays.items():
        layout[name] = (dtype_to_descr(array.dtype), array.shape, size)
        size += _aligned(array.nbytes)
    header = json.dumps({"settings": settings, "arrays": layout, "bytes": size})
    with atomic_path(path) as temporary, open(temporary, "wb") as file:
        file.write(f"mtpipe {kind} {version}\n{header}\n".encode())
        for array in arrays.values():
            file.write(bytes(-file.tell() % _ALIGNMENT))
            if isinstance(array, Spool):
                array.tofile(file)
            else:  # ndarray.tofile would not say that the disk is full
                file.write(np.ascontiguousarray(array).reshape(-1).view(np.uint8).data)
        file.write(bytes(-file.tell() % _ALIGNMENT))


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
