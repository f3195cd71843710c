import numba
import numpy as np
import pytest

from mtpipe.formats.fields import BAD, read_float, write_float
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


def test_reads_as_python():
    for text in [*map(repr, sample()), "+1.", ".5", "1E+3"]:
        value, end = read(as_array(f"{text}\n".encode()))
        assert (value, end) == (pytest.approx(float(text), rel=1e-14, abs=0), len(text))


@pytest.mark.parametrize("text", ["", "-", ".", "e5", "1e", "1e-", "nan", "inf", "9e999"])
def test_refuses_what_is_not_a_number(text):
    assert read(as_array(f"{text}\n".encode()))[1] == BAD
