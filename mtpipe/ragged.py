"""Rows of different lengths in two flat arrays: sentences, phrases, links, spellings."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

Array = NDArray[Any]
T = TypeVar("T")


class Ragged(NamedTuple):
    """Row i is `values[starts[i] : starts[i + 1]]`."""

    values: Array
    starts: NDArray[np.int64]

    @property
    def rows(self) -> int:
        return len(self.starts) - 1

    def row(self, index: int) -> Array:
        return self.values[self.starts[index] : self.starts[index + 1]]

    def lengths(self) -> NDArray[np.int64]:
        return np.diff(self.starts)

    def take(self, rows: Array) -> "Ragged":
        lengths = self.starts[rows + 1] - self.starts[rows]
        starts = offsets(lengths)
        shifts = np.repeat(self.starts[rows] - starts[:-1], lengths)
        return Ragged(self.values[np.arange(starts[-1]) + shifts], starts)


def offsets(lengths: ArrayLike) -> NDArray[np.int64]:
    """The `starts` of rows with these lengths."""
    return np.concatenate(([0], np.cumsum(lengths, dtype=np.int64)))


def from_rows(rows: Iterable[Sequence[Any]], dtype: DTypeLike = np.int32) -> Ragged:
    rows = list(rows)
    values = np.array([value for row in rows for value in row], dtype)
    return Ragged(values, offsets([len(row) for row in rows]))


def concatenate(parts: Sequence[Ragged], dtype: DTypeLike = np.int32) -> Ragged:
    """Stack the rows of several parts; `dtype` is for when there are none."""
    if not parts:
        return from_rows([], dtype)
    lengths = np.concatenate([part.lengths() for part in parts])
    return Ragged(np.concatenate([part.values for part in parts]), offsets(lengths))


def grown(array: Array, size: int) -> Array:
    """The array, or a zero-padded copy with room to spare if it holds fewer than `size`."""
    if len(array) >= size:
        return array
    larger = np.zeros(max(size, 2 * len(array)), array.dtype)
    larger[: len(array)] = array
    return larger


def frozen(value: T) -> T:
    """Read-only views of an array, or of the arrays in nested named tuples.

    Numba compiles read-only and writable arrays separately, so a model that is sometimes
    memory-mapped should always be read-only.
    """
    if isinstance(value, np.ndarray):
        view = value.view(np.ndarray)
        view.flags.writeable = False
        return view  # type: ignore[return-value]
    if isinstance(value, tuple) and hasattr(value, "_fields"):
        return type(value)(*map(frozen, value))
    return value
