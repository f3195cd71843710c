import numba
import numpy as np

from mtpipe.jit import (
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


def test_instructions_do_what_their_python_bodies_do():
    def all_of(text, at, a, b):
        prefetch(text, at + 1000)
        counts = lowest_bit(a), bit_length(a), bit_length(a ^ a), popcount(a)
        put_eight_bytes(text, at + 8, b)
        loaded = four_bytes(text, at + 5), eight_bytes(text, at + 3)
        return *counts, *loaded, multiply_high(a, b), equal_bytes(text, at, 2)

    rng, fast = np.random.default_rng(0), numba.njit(all_of)
    text = rng.integers(0, 4, 128, np.uint8)
    for at in range(64):
        a, b = rng.integers(0, 2**64, 2, np.uint64)
        arguments = at, (a | np.uint64(1)) << np.uint64(at), b
        assert fast(text.copy(), *arguments) == all_of(text.copy(), *arguments)
