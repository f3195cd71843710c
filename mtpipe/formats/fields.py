"""Kernels that read and write the fields of text formats.

Readers take text that ends in LF, so they stop within bounds. They return the value and the
position after it, or `BAD` for the position. Writers return the position after what they wrote;
the caller makes room first.
"""

import math

import numpy as np

from mtpipe.jit import eight_bytes, kernel, lowest_bit, put_eight_bytes
from mtpipe.ragged import Array, Ragged
from mtpipe.vocabulary import LF, SPACE, is_blank

BAD = -1
MAX_NUMBER_BYTES = 24
ZERO, POINT, MINUS, PLUS, EXPONENT, BAR = b"0.-+e|"
_LOWER_CASE = 0x20
_EACH_BYTE = np.uint64(0x0101010101010101)
_SHORT = 16
# Steps that join neighbouring numbers of 1, 2 and 4 digits: their bits, their scale, what is kept.
_NEIGHBOURS = tuple(
    tuple(map(np.uint64, step))
    for step in ((8, 10, 0x00FF00FF00FF00FF), (16, 100, 0x0000FFFF0000FFFF), (32, 10000, 2**32 - 1))
)
_MAX_POWER = 308
_POWERS = np.array([float(f"1e{n}") for n in range(_MAX_POWER + 1)])


@kernel
def byte_at(text: Array, at: int) -> int:
    """An unsigned index spares Numba's test for a negative one."""
    return text[np.uint64(at)]


@kernel
def skip_blanks(text: Array, at: int) -> int:
    while is_blank(byte_at(text, at)):
        at += 1
    return at


@kernel
def word_end(text: Array, at: int) -> int:
    while at + 8 <= len(text):  # eight bytes at a time, to the first space or control character
        chunk = eight_bytes(text, at)
        below = (chunk - _EACH_BYTE * np.uint64(SPACE + 1)) & ~chunk & (_EACH_BYTE << np.uint64(7))
        if below:
            at += lowest_bit(below) >> 3
            break
        at += 8
    while not is_blank(byte_at(text, at)) and byte_at(text, at) != LF:
        at += 1
    return at


@kernel
def _is_digit(byte: int) -> bool:
    return ZERO <= byte <= ZERO + 9


@kernel
def read_int(text: Array, at: int) -> tuple[int, int]:
    """An unsigned number of up to 18 digits."""
    start, value = at, 0
    while _is_digit(text[at]) and at - start < 18:
        value = 10 * value + text[at] - ZERO
        at += 1
    return value, (BAD if at == start or _is_digit(text[at]) else at)


@kernel
def read_float(text: Array, at: int) -> tuple[float, int]:
    """A decimal number, with or without sign, point and exponent; not inf or nan."""
    negative = byte_at(text, at) == MINUS
    at += negative or byte_at(text, at) == PLUS
    start, point, value = at, -1, 0.0
    if (
        at + 10 <= len(text) and _is_digit(byte_at(text, at)) and byte_at(text, at + 1) == POINT
    ):  # the usual form
        fraction, digits = _leading_digits(eight_bytes(text, at + 2))
        value = (byte_at(text, at) - ZERO) * _POWERS[np.uint64(digits)] + fraction
        point, at = at + 1, at + 2 + digits
    while _is_digit(byte_at(text, at)) or (byte_at(text, at) == POINT and point < 0):
        if byte_at(text, at) == POINT:
            point = at
        else:
            value = 10.0 * value + (byte_at(text, at) - ZERO)
        at += 1
    if at - start == (point >= 0):
        return 0.0, BAD
    power = 0 if point < 0 else point + 1 - at
    if byte_at(text, at) | _LOWER_CASE == EXPONENT:
        sign = byte_at(text, at + 1)
        exponent, at = read_int(text, at + 1 + (sign == MINUS or sign == PLUS))
        power += -exponent if sign == MINUS else exponent
    value = _times_ten_to(value, power)
    return (-value if negative else value), (at if value < math.inf else BAD)


@kernel
def _leading_digits(chunk: np.uint64) -> tuple[int, int]:
    """The value and the number of the digits that eight bytes start with, all read at once."""
    chunk ^= _EACH_BYTE * np.uint64(ZERO)
    others = (chunk | (chunk + _EACH_BYTE * np.uint64(6))) & (_EACH_BYTE * np.uint64(0xF0))
    digits = lowest_bit(others) >> 3 if others else 8
    chunk = chunk << np.uint64(64 - 8 * digits) if digits else np.uint64(0)
    for width, scale, mask in _NEIGHBOURS:
        chunk = (chunk * scale + (chunk >> width)) & mask
    return int(np.int64(chunk)), digits


@kernel
def _times_ten_to(value: float, power: int) -> float:
    scale = _POWERS[min(abs(power), _MAX_POWER)]
    return value / scale if power < 0 else value * scale


@kernel
def write_byte(out: Array, at: int, byte: int | np.integer) -> int:
    out[np.uint64(at)] = byte
    return at + 1


@kernel
def write_row(out: Array, at: int, texts: Ragged, row: int) -> int:
    """One row of bytes, such as a word from `Vocabulary.spellings`. May spoil what follows."""
    start, end = texts.starts[np.uint64(row)], texts.starts[np.uint64(row + 1)]
    if end - start <= _SHORT and start + _SHORT <= len(texts.values) and at + _SHORT <= len(out):
        for i in range(0, _SHORT, 8):  # copying too much is cheaper than a mispredicted branch
            put_eight_bytes(out, at + i, eight_bytes(texts.values, start + i))
    else:
        for i in range(end - start):
            write_byte(out, at + i, texts.values[np.uint64(start + i)])
    return at + end - start


@kernel
def write_bars(out: Array, at: int) -> int:
    """Moses's column separator, with a space on each side."""
    for byte in (SPACE, BAR, BAR, BAR, SPACE):
        at = write_byte(out, at, byte)
    return at


@kernel
def write_int(out: Array, at: int, value: int) -> int:
    """A number that is not negative."""
    width = 1
    while value >= _POWERS[width]:
        width += 1
    return write_digits(out, at, value, width)


@kernel
def write_digits(out: Array, at: int, value: int, width: int) -> int:
    """The last `width` digits of a number that is not negative, with leading zeros."""
    rest, ten = np.uint64(value), np.uint64(10)
    for i in range(width):
        out[np.uint64(at + width - 1 - i)] = ZERO + rest % ten
        rest //= ten
    return at + width


@kernel
def write_fixed(out: Array, at: int, value: float, decimals: int) -> int:
    """As printf's `%.{decimals}f`, for 1 to 8 decimals and up to 18 digits in all."""
    if value < 0:
        at = write_byte(out, at, MINUS)
    unit = np.uint64(_POWERS[decimals])
    whole, fraction = divmod(np.uint64(np.rint(abs(np.float64(value)) * _POWERS[decimals])), unit)
    at = (
        write_byte(out, at, ZERO + np.int64(whole))
        if whole < 10
        else write_int(out, at, int(np.int64(whole)))
    )
    put_eight_bytes(
        out, write_byte(out, at, POINT), _eight_digits(fraction) >> np.uint64(64 - 8 * decimals)
    )
    return at + 1 + decimals


@kernel
def _eight_digits(value: np.uint64) -> np.uint64:
    """The bytes that spell a number below 10^8. Each step halves all its parts at once."""
    high = value // np.uint64(10_000)
    value = high | (value - high * np.uint64(10_000)) << np.uint64(32)
    high = (value * np.uint64(10_486) >> np.uint64(20)) & np.uint64(0x0000007F0000007F)  # / 100
    value = high | (value - high * np.uint64(100)) << np.uint64(16)
    high = (value * np.uint64(103) >> np.uint64(10)) & np.uint64(0x000F000F000F000F)  # / 10
    return (high | (value - high * np.uint64(10)) << np.uint64(8)) + _EACH_BYTE * np.uint64(ZERO)


@kernel
def write_float(out: Array, at: int, value: float, digits: int) -> int:
    """A finite number as printf's `%.{digits}g` writes it, for up to 15 digits."""
    if value < 0:
        at, value = write_byte(out, at, MINUS), -value
    if value < 1e-290:
        return write_byte(out, at, ZERO)
    mantissa, power = _round_to_digits(value, digits)
    fixed = -4 <= power < digits
    decimals = digits - 1 - (power if fixed else 0)
    unit = int(_POWERS[decimals])
    at = write_int(out, at, mantissa // unit)
    if mantissa % unit:
        at = write_digits(out, write_byte(out, at, POINT), mantissa % unit, decimals)
        while out[at - 1] == ZERO:
            at -= 1
    if fixed:
        return at
    at = write_byte(out, write_byte(out, at, EXPONENT), MINUS if power < 0 else PLUS)
    return write_digits(out, at, abs(power), 2 if abs(power) < 100 else 3)


@kernel
def _round_to_digits(value: float, digits: int) -> tuple[int, int]:
    """The leading digits as an integer, and the power of ten of the first."""
    binary = int(np.float64(value).view(np.int64) >> 52) - 1023
    power = (binary * 78913) >> 18  # times log10(2): right, or one too low
    while True:
        mantissa = np.rint(_times_ten_to(value, digits - 1 - power))
        if mantissa < _POWERS[digits]:
            return int(mantissa), power
        power += 1
