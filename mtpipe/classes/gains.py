"""What x log x gains when a count grows: exactly, and in a form that runs on vector units."""

import math

import numpy as np

from mtpipe.jit import kernel

F = np.float32


@kernel
def exact_gain(count: int, added: int) -> float:
    grown = float(count) + added
    return grown * math.log(max(grown, 1.0)) - count * math.log(max(float(count), 1.0))


@kernel
def rough_gain(count: int, added: int) -> np.float32:
    """Within 3% of `added`, and mostly far closer. `added` must be positive.

    The gain is `added` times the slope, 1 + log x, at some point on the way. That point lies at
    1/e of the way from a count of 0, and tends to the middle for large counts.
    """
    c, n = F(count), F(added)
    point = c + n * (F(0.5) * c + F(0.25 / math.e) * n) / (c + F(0.25) * n)
    return n * (F(1) + _rough_log(point))


@kernel
def _rough_log(x: np.float32) -> np.float32:
    """A float's bits are nearly its binary logarithm; a cubic in the mantissa adds the rest."""
    bits = F(x).view(np.int32)
    m = F(np.int32(bits & 0x7FFFFF)) * F(2.0**-23)
    rest = m * (F(1) - m) * (F(0.42286) - F(0.15639) * m)
    return (F(bits) * F(2.0**-23) - F(127) + rest) * F(math.log(2))
