"""Small numbers in few bytes, and probabilities as small numbers.

A number takes seven bits a byte, lowest first, and the top bit says that more follow (LEB128).
So the byte 0 occurs only as the number 0, and can be searched for in either direction.
"""

import math

import numpy as np

from mtpipe.formats.table_reader import LOG_FLOOR
from mtpipe.jit import compiled, kernel
from mtpipe.ragged import Array, Ragged

STEPS = 16  # in each unit of a natural log, so a probability is kept to within 3%
MORE = 0x80


@compiled
def encode(numbers: Array) -> Ragged:
    """Row i holds the bytes of number i."""
    data, starts = np.empty(5 * len(numbers), np.uint8), np.zeros(len(numbers) + 1, np.int64)
    at = 0
    for i in range(len(numbers)):
        number = np.int64(numbers[i])
        while number >= MORE:
            data[at] = number & MORE - 1 | MORE
            at, number = at + 1, number >> 7
        data[at] = number
        at += 1
        starts[i + 1] = at
    return Ragged(data[:at].copy(), starts)


@kernel
def decode(data: Array, at: int, out: Array) -> int:
    """Fill `out` with the numbers from this byte on, and return the byte after them."""
    size = number = shift = 0
    while size < len(out):  # with no branch for the end of a number, which cannot be predicted
        byte = int(np.int64(data[np.uint64(at)]))
        number |= (byte & MORE - 1) << shift
        out[np.uint64(size)] = number
        more = byte >> 7
        at, size, number, shift = at + 1, size + 1 - more, number & -more, (shift + 7) & -more
    return at


@kernel
def decode_one(data: Array, at: int) -> tuple[int, int]:
    """The number at this byte, and the byte after it."""
    number = shift = 0
    while data[at] & MORE:
        number |= (data[at] & MORE - 1) << shift
        at, shift = at + 1, shift + 7
    return number | data[at] << shift, at + 1


@kernel
def quantise(probability: float) -> int:
    return int(0.5 - STEPS * max(math.log(probability), LOG_FLOOR))


@kernel
def log_of(code: int) -> float:
    return 0.0 - code / STEPS
