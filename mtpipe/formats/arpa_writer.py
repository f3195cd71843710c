"""Writing ARPA files, laid out as lmplz lays them out."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from mtpipe.formats.arpa import NGrams
from mtpipe.formats.fields import (
    MAX_NUMBER_BYTES,
    ZERO,
    write_byte,
    write_fixed,
    write_row,
)
from mtpipe.jit import compiled, kernel
from mtpipe.ragged import Array, Ragged
from mtpipe.vocabulary import LF, SPACE, TAB

_DECIMALS = 7


def arpa_text(
    counts: Sequence[int], sections: Iterable[Iterable[Array]]
) -> Iterator[bytes | memoryview]:
    """The file in pieces, given the number of n-grams of each order and their `format_lines`."""
    yield b"\\data\\\n" + b"".join(b"ngram %d=%d\n" % pair for pair in enumerate(counts, 1))
    for order, section in enumerate(sections, 1):
        yield b"\n\\%d-grams:\n" % order
        yield from (lines.data for lines in section)
    yield b"\n\\end\\\n"


@compiled
def format_lines(ngrams: NGrams, spellings: Ragged) -> Array:
    """The bytes of a line for each n-gram. For the top order, `backoffs` is empty."""
    rows, order = ngrams.words.shape
    room = rows * (order + 2 * MAX_NUMBER_BYTES)
    for word in ngrams.words.flat:
        room += spellings.starts[np.uint64(word + 1)] - spellings.starts[np.uint64(word)]
    out, at = np.empty(room, np.uint8), 0
    for row in range(rows):
        at = _write_logarithm(out, at, ngrams.probabilities[row])
        for i in range(order):
            at = write_byte(out, at, SPACE if i else TAB)
            at = write_row(out, at, spellings, ngrams.words[row, i])
        if len(ngrams.backoffs):
            at = write_byte(out, at, TAB)
            at = _write_logarithm(out, at, ngrams.backoffs[row])
        at = write_byte(out, at, LF)
    return out[:at]


@kernel
def _write_logarithm(out: Array, at: int, value: float) -> int:
    """Only its absolute error matters, so decimals are fixed."""
    if abs(value) < 0.5 / 10**_DECIMALS:
        return write_byte(out, at, ZERO)
    return write_fixed(out, at, value, _DECIMALS)
