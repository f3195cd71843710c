"""Compiling with Numba. No other package imports Numba or relies on its internals."""

from mtpipe.jit.intrinsics import (
    bit_length,
    eight_bytes,
    equal_bytes,
    four_bytes,
    lowest_bit,
    multiply_high,
    popcount,
    prefetch,
    put_eight_bytes,
)
from mtpipe.jit.policy import compiled, kernel

__all__ = [
    "bit_length",
    "compiled",
    "eight_bytes",
    "equal_bytes",
    "four_bytes",
    "kernel",
    "lowest_bit",
    "multiply_high",
    "popcount",
    "prefetch",
    "put_eight_bytes",
]
