import numba
import numpy as np

from mtpipe.jit import bit_length, equal_bytes, lowest_bit, multiply_high, popcount, prefetch


def test_instructions_do_what_their_python_bodies_do():
    def all_of(text, at, a, b):
        prefetch(text, at + 1000)
        counts = lowest_bit(a), bit_length(a), bit_length(a ^ a), popcount(a)
        return *counts, multiply_high(a, b), equal_bytes(text, at, 2)

    rng, fast = np.random.default_rng(0), numba.njit(all_of)
    text = rng.integers(0, 4, 128, np.uint8)
    for at in range(64):
        a, b = rng.integers(0, 2**64, 2, np.uint64)
        arguments = text, at, (a | np.uint64(1)) << np.uint64(at), b
        assert fast(*arguments) == all_of(*arguments)
