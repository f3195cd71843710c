"""Compiling with Numba. No other package imports Numba or relies on its internals."""

from mtpipe.jit.intrinsics import (
    bit_length,
    equal_bytes,
    lowest_bit,
    multiply_high,
    popcount,
    prefetch,
)
from mtpipe.jit.policy import compiled, kernel

__all__ = [
    "bit_length",
    "compiled",
    "equal_bytes",
    "kernel",
    "lowest_bit",
    "multiply_high",
    "popcount",
    "prefetch",
]
