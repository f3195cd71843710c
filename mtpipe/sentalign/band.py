"""The part of the grid that is searched. Cell (i, j) lies after i source and j target sentences.

A band follows a chain of rare words and the previous alignment, so it crosses a missing chapter
while its area stays proportional to the length of the documents.
"""

from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from mtpipe.ragged import Array, Ragged, offsets
from mtpipe.sentalign.associations import row_numbers
from mtpipe.sentalign.lexicon import Lexicon

MARGIN = 2  # sentences around a path, on each axis
FEW = 3  # occurrences of a stem that may match in any order
# The most cells in a band: a fixed number, and more for each sentence.
CELLS, CELLS_PER_SENTENCE = 1_000_000, 20


class Band(NamedTuple):
    """Row i holds the cells from column `low[i]` on, numbered from `starts[i]`."""

    low: Array
    starts: Array


def band_around(anchors: Array, path: Array | None) -> Band:
    """Both are rows of cells, in order from corner to corner."""
    # An anchor may be wrong, so span three at a time.
    low, high = _cover(anchors, 3)
    if path is None:
        path = _line_through(anchors)
    core = _cover(path, 1)
    low, high = np.minimum(low, core[0]), np.maximum(high, core[1])
    budget, reach = CELLS + CELLS_PER_SENTENCE * path[-1].sum(), path[-1, 1]
    while (high - low).sum() > budget and reach:
        reach = reach * 3 // 4
        low, high = np.maximum(low, core[0] - reach), np.minimum(high, core[1] + reach)
    return Band(low, offsets(high - low + 1))


def _cover(cells: Array, stride: int) -> tuple[Array, Array]:
    """For each row, the first and last column near the rectangles between cells."""
    rows, last = np.arange(cells[-1, 0] + 1), len(cells) - 1
    before = np.searchsorted(cells[:, 0], rows - MARGIN, "left") - stride
    after = np.searchsorted(cells[:, 0], rows + MARGIN, "right") + stride - 1
    low = cells[np.maximum(before, 0), 1] - MARGIN
    high = cells[np.minimum(after, last), 1] + MARGIN
    return np.maximum(low, 0), np.minimum(high, cells[-1, 1])


def _line_through(cells: Array) -> Array:
    sums = cells.sum(1)
    steps = np.arange(sums[-1] + 1)
    rows = np.interp(steps, sums, cells[:, 0]).astype(np.int64)
    return np.stack([rows, np.minimum(steps - rows, cells[-1, 1])], 1)


def find_anchors(source: Ragged, target: Ragged, lexicon: Lexicon) -> Array:
    """The longest chain of sentence pairs that share something rare, with the two corners."""
    translated = lexicon.likeliest[source.values]
    reachable = np.where(np.isin(target.values, translated, kind="table"), target.values, -1)
    sides = (_terms(translated, row_numbers(source)), _terms(reachable, row_numbers(target)))
    i, j = np.concatenate([_matches(*ours, *theirs) for ours, theirs in zip(*sides)], axis=1)
    return longest_chain(i, j, source.rows, target.rows)


def longest_chain(i: Array, j: Array, sources: int, targets: int) -> Array:
    """The most of these pairs of sentences that rise on both sides, with the two corners."""
    i, j = np.divmod(np.unique((i + 1) * targets - 1 - j), targets)
    j = targets - 1 - j  # falling within a row, so that a chain takes one from it
    chain = np.stack([i, j], 1)[_longest_increasing(j.tolist())]
    return np.concatenate([[(0, 0)], chain, [(sources, targets)]])


def _terms(stems: Array, rows: Array) -> Iterator[tuple[Array, Array]]:
    """The stems that have a translation, then pairs of them, each sorted and with its rows."""
    stems, rows = stems[stems >= 0].astype(np.int64), rows[stems >= 0]
    for terms in (stems, (stems[1:] * 1_000_003 + stems[:-1]) % (2**31 - 1)):
        keys = np.sort(terms << 32 | rows[: len(terms)])
        yield keys >> 32, keys & (2**32 - 1)


def _matches(terms: Array, rows: Array, others: Array, columns: Array) -> Array:
    """Equally frequent terms match in order, and very rare ones in every way."""
    first, start = np.searchsorted(terms, terms), np.searchsorted(others, terms)
    own = np.searchsorted(terms, terms, "right") - first
    theirs = np.searchsorted(others, terms, "right") - start
    few = np.maximum(own, theirs) <= FEW
    choices: list[tuple[Array, Array | int]] = [
        (~few & (own == theirs), np.arange(len(terms)) - first)
    ]
    choices += [(few & (k < theirs), k) for k in range(FEW)]
    return np.concatenate([[rows[at], columns[(start + k)[at]]] for at, k in choices], axis=1)


def _longest_increasing(values: list[int]) -> list[int]:
    """The places of a longest strictly increasing subsequence."""
    tails: list[int] = []
    lengths = []
    for value in values:
        lengths.append(length := bisect_left(tails, value))
        tails[length : length + 1] = [value]
    places: list[int] = []
    for place in reversed(range(len(values))):
        if lengths[place] == len(tails) - 1 - len(places):
            places.append(place)
    return places[::-1]
