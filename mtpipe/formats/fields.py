"""Kernels that read and write the fields of text formats.

Readers take text that ends in LF, so they stop within bounds. They return the value and the
position after it, or `BAD` for the position. Writers return the position after what they wrote;
the caller makes room first.
"""

import math

import numpy as np

from mtpipe.jit import eight_bytes, kernel, lowest_bit
from mtpipe.ragged import Array, Ragged
from mtpipe.vocabulary import LF, SPACE, is_blank

BAD = -1
MAX_NUMBER_BYTES = 24
ZERO, POINT, MINUS, PLUS, EXPONENT, BAR = b"0.-+e|"
_LOWER_CASE = 0x20
_EACH_BYTE = np.uint64(0x0101010101010101)
_SHORT = 16
_MAX_POWER = 308
_POWERS = np.array([float(f"1e{n}") for n in range(_MAX_POWER + 1)])


@kernel
def skip_blanks(text: Array, at: int) -> int:
    while is_blank(text[at]):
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
    while not is_blank(text[at]) and text[at] != LF:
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
    negative = text[at] == MINUS
    at += negative or text[at] == PLUS
    start, point, value = at, -1, 0.0
    while _is_digit(text[at]) or (text[at] == POINT and point < 0):
        if text[at] == POINT:
            point = at
        else:
            value = 10.0 * value + (text[at] - ZERO)
        at += 1
    if at - start == (point >= 0):
        return 0.0, BAD
    power = 0 if point < 0 else point + 1 - at
    if text[at] | _LOWER_CASE == EXPONENT:
        sign = text[at + 1]
        exponent, at = read_int(text, at + 1 + (sign == MINUS or sign == PLUS))
        power += -exponent if sign == MINUS else exponent
    value = _times_ten_to(value, power)
    return (-value if negative else value), (at if value < math.inf else BAD)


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
            chunk = eight_bytes(texts.values, start + i)
            for k in range(8):
                write_byte(out, at + i + k, chunk >> np.uint64(8 * k))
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
