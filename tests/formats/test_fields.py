import re

import numba
import numpy as np
import pytest

from mtpipe.formats.fields import BAD, read_float, word_end, write_fixed, write_float, write_row
from mtpipe.ragged import from_rows
from mtpipe.vocabulary import as_array

read = numba.njit(lambda text: read_float(text, 0))
write = numba.njit(lambda out, value, digits: write_float(out, 0, value, digits))


def sample():
    rng = np.random.default_rng(1)
    random = rng.normal(size=3000) * 10.0 ** rng.integers(-40, 12, 3000)
    return [0.0, 1.0, 0.5, 100.0, 1e-4, 1e-5, 0.99999999999, 999999.7, 1e-200, *random.tolist()]


@pytest.mark.parametrize("digits", [1, 6, 9])
def test_writes_as_printf(digits):
    out = np.zeros(32, np.uint8)
    for value in sample():
        assert out[: write(out, value, digits)].tobytes().decode() == f"{value:.{digits}g}"


@pytest.mark.parametrize("decimals", [1, 6, 7, 8])
def test_writes_fixed_decimals_as_printf(decimals):
    out, fixed = np.zeros(32, np.uint8), numba.njit(lambda *a: write_fixed(a[0], 0, a[1], a[2]))
    for value in (2**-7, -(2**-9), *(v for v in sample() if abs(v) < 1000)):
        assert out[: fixed(out, value, decimals)].tobytes().decode() == f"{value:.{decimals}f}"


def test_reads_a_short_number_exactly_whatever_follows():
    for decimals in range(13):
        text = f"{-np.pi:#.{decimals}f}"
        for rest in (b"\t123456789\n", b":\xff\xfa/45678\n", b"\n"):
            assert read(as_array(text.encode() + rest)) == (float(text), len(text))


def test_reads_as_python():
    for text in [*map(repr, sample()), "+1.", ".5", "1E+3"]:
        value, end = read(as_array(f"{text}\n".encode()))
        assert (value, end) == (pytest.approx(float(text), rel=1e-14, abs=0), len(text))


@pytest.mark.parametrize("text", ["", "-", ".", "e5", "1e", "1e-", "nan", "inf", "9e999"])
def test_refuses_what_is_not_a_number(text):
    assert read(as_array(f"{text}\n".encode()))[1] == BAD


def test_finds_the_end_of_words_of_any_bytes():
    end = numba.njit(lambda text, at: word_end(text, at))
    text = bytes(
        np.random.default_rng(1).choice(list(b"\0\t\r !aaaaaaa\x80\xa0\xff"), 500).tolist()
    )
    text += b"\n"
    for at in range(len(text)):
        assert end(as_array(text), at) == re.compile(rb"[ \t\n]").search(text, at).start()


def test_writes_rows_up_to_the_end_of_the_buffer():
    copy = numba.njit(lambda out, at, texts, row: write_row(out, at, texts, row))
    texts = from_rows([range(1, size) for size in (3, 1, 17, 18, 40, 9, 2)], np.uint8)
    out, at = np.zeros(len(texts.values) + 1, np.uint8), 0
    for row in range(texts.rows):
        at = copy(out[:-1], at, texts, row)
    assert out.tolist() == [*texts.values, 0]
