"""Writes the lines of Moses's phrase and reordering tables."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from mtpipe.formats.fields import (
    MAX_NUMBER_BYTES,
    write_bars,
    write_byte,
    write_float,
    write_int,
    write_row,
)
from mtpipe.formats.links import write_link
from mtpipe.hashing import SEED, mix
from mtpipe.jit import compiled, kernel, lowest_bit, prefetch
from mtpipe.phrases.corpus import MAX_LENGTH, Corpus, Side, links_within
from mtpipe.phrases.ordering import AHEAD
from mtpipe.phrases.scoring import Rows
from mtpipe.ragged import Array, Ragged
from mtpipe.vocabulary import LF, SPACE

_DIGITS = 6
_CHUNK_BYTES = 1 << 18  # small enough to be compressed while it is in the cache
_MAX_BYTES_BESIDE_WORDS = len("31-31 ") * MAX_LENGTH**2 + 16 * MAX_NUMBER_BYTES
_REMEMBERED = 1024


class _Printed(NamedTuple):
    """Scores that were printed lately, by their hash. Most are ratios of small counts."""

    scores: Array
    texts: Ragged  # row 2i is the text of score i, and row 2i + 1 is its spare room


def table_lines(corpus: Corpus, rows: Rows, reordering: Array) -> Iterator[tuple[Array, Array]]:
    """The bytes of both tables, some lines at a time. Each chunk overwrites the one before.

    `reordering` has a row of scores for each row, or no columns if that table is not wanted.
    """
    longest = sum(side.spellings.lengths().max() + 1 for side in (corpus.source, corpus.target))
    room = _CHUNK_BYTES + MAX_LENGTH * longest + _MAX_BYTES_BESIDE_WORDS
    phrases, orders = np.empty(room, np.uint8), np.empty(room, np.uint8)
    starts = np.arange(2 * _REMEMBERED) // 2 * MAX_NUMBER_BYTES
    texts = Ragged(np.empty(_REMEMBERED * MAX_NUMBER_BYTES, np.uint8), starts)
    printed = _Printed(np.full(_REMEMBERED, np.nan), texts)
    row = 0
    while row < len(rows.pairs):
        row, phrases_end, orders_end = _write_lines(
            corpus.source, corpus.target, rows, reordering, row, printed, phrases, orders
        )
        yield phrases[:phrases_end], orders[:orders_end]


@compiled
def _write_lines(
    source: Side,
    target: Side,
    rows: Rows,
    reordering: Array,
    row: int,
    printed: _Printed,
    out: Array,
    orders: Array,
) -> tuple[int, int, int]:
    at = orders_at = 0
    while row < len(rows.pairs) and max(at, orders_at) < _CHUNK_BYTES:
        pair, later = rows.pairs[row], rows.pairs[min(row + AHEAD, len(rows.pairs) - 1)]
        prefetch(source.tokens, later.source)
        prefetch(target.tokens, later.target)
        line = at
        at = _write_phrase(out, at, source, pair.source, pair.source_length)
        at = _write_phrase(out, at, target, pair.target, pair.target_length)
        if reordering.shape[1]:
            for i in range(line, at):
                orders_at = write_byte(orders, orders_at, out[np.uint64(i)])
            orders_at = _write_scores(orders, orders_at, reordering[row], printed)
            orders_at = write_byte(orders, orders_at, LF)
        at = write_bars(out, _write_scores(out, at, rows.scores[row], printed))
        at = write_bars(out, _write_links(out, at, target, pair))
        at = _write_counts(out, at, pair, rows.source_counts[row])
        row += 1
    return row, at, orders_at


@kernel
def _write_phrase(out: Array, at: int, side: Side, start: int, length: int) -> int:
    for i in range(length):
        at = write_byte(out, write_row(out, at, side.spellings, side.tokens[start + i].word), SPACE)
    return write_bars(out, at - 1)


@kernel
def _write_scores(out: Array, at: int, scores: Array, printed: _Printed) -> int:
    text, starts = printed.texts
    for score in scores:
        i = int(np.int64(mix(SEED, np.float64(score).view(np.uint64))) % _REMEMBERED)
        if printed.scores[i] != score:
            printed.scores[i] = score
            starts[2 * i + 1] = write_float(text, starts[2 * i], score, _DIGITS)
        at = write_byte(out, write_row(out, at, printed.texts, 2 * i), SPACE)
    return at - 1


@kernel
def _write_links(out: Array, at: int, target: Side, pair: np.record) -> int:
    for j in range(pair.target_length):
        links = links_within(target.tokens[pair.target + j], pair.source)
        while links:
            at = write_byte(out, write_link(out, at, lowest_bit(links), j), SPACE)
            links &= links - 1
    return at - 1


@kernel
def _write_counts(out: Array, at: int, pair: np.record, source_count: float) -> int:
    """The counts, and then the empty columns for sparse features and properties."""
    at = write_byte(out, _write_count(out, at, pair.target_count), SPACE)
    at = write_byte(out, _write_count(out, at, source_count), SPACE)
    at = _write_count(out, at, pair.weight)
    return write_byte(out, write_bars(out, write_bars(out, at) - 1) - 1, LF)


@kernel
def _write_count(out: Array, at: int, count: float) -> int:
    if count == int(count):
        return write_int(out, at, int(count))
    return write_float(out, at, count, _DIGITS)
