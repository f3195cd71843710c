"""Few bits for a log probability or a back-off.

Values are grouped in steps of equal width, as narrow as the number of codes allows, and a code
stands for the mean of its step. That bounds the error of the few n-grams that are used most, which
bins of equal population would not, and leaves sums without bias.
"""

import bisect

import numpy as np

from mtpipe.formats.lm.layout import NO_RIGHT_EXTENSION
from mtpipe.ragged import Array

_PER_UNIT = 1024  # values are first rounded to points of a grid, which can be counted
_LARGEST = 127
_ZERO = (_LARGEST + 1) * _PER_UNIT
_FLAG = 0  # the point and the code of NO_RIGHT_EXTENSION, which must stay as it is


class Quantiser:
    """Show it all the values, and then `fit` it."""

    def __init__(self) -> None:
        self._counts = np.zeros(2 * _ZERO, np.int64)

    def count(self, bits: Array) -> Array:
        """The points for these float32."""
        values = np.fmin(np.fmax(bits.view(np.float32), -_LARGEST), _LARGEST)
        points = (values * _PER_UNIT + (_ZERO + 0.5)).astype(np.int32)
        points *= bits != NO_RIGHT_EXTENSION
        np.add.at(self._counts, points, 1)
        return points

    def fit(self, bits: int) -> tuple[Array, Array]:
        """The code of each point, and the value of each code."""
        codes, codebook = np.zeros(2 * _ZERO, np.int64), np.full(1 << bits, -0.0, np.float32)
        points = np.flatnonzero(self._counts[_FLAG + 1 :]) + _FLAG + 1
        if bits and len(points):
            widths = range(1, 2 * _ZERO)
            fitting = bisect.bisect(widths, False, key=lambda n: _steps(points, n)[-1] < 2**bits)
            codes[points] = steps = _steps(points, widths[fitting])
            counts = self._counts[points]
            sums = np.bincount(steps, counts * (points - _ZERO) / _PER_UNIT)
            codebook[1 : len(sums)] = sums[1:] / np.bincount(steps, counts)[1:]
        return codes, codebook


def _steps(points: Array, width: int) -> Array:
    """Number the steps that hold a point, from 1."""
    return np.cumsum(np.diff(points // width, prepend=-1) > 0)
