"""Word links through whole translations, complete enough to carry tags and case across.

Where the table gives a phrase no links, each of its words is linked to all on the other side.
"""

import itertools
from typing import NamedTuple

import numpy as np

from mtpipe.decoder.options import OptionStore, measure
from mtpipe.decoder.pieces import pieces_of
from mtpipe.jit import compiled, kernel
from mtpipe.ragged import Array, Ragged


class WordLinks(NamedTuple):
    pairs: list[tuple[int, int]]  # source and target positions
    unknown: list[int]  # the source positions of words that no table has


def word_links(store: OptionStore, paths: Ragged) -> list[WordLinks]:
    """For ragged rows of arcs."""
    pieces = pieces_of(store, *paths)
    sources, targets, starts = _link(store, *pieces)
    pairs = list(zip(sources.tolist(), targets.tolist()))
    copied = np.flatnonzero(store.options["unknown"][pieces.values["option"]])
    unknown = pieces.values["start"][copied].tolist()
    bounds = zip(starts.tolist(), np.searchsorted(copied, pieces.starts).tolist())
    return [WordLinks(pairs[a:b], unknown[c:d]) for (a, c), (b, d) in itertools.pairwise(bounds)]


def source_positions(start: int, end: int, gaps: list[tuple[int, ...]]) -> list[int]:
    """Those of a rule's own words, which are what its links count."""
    return [at for at in range(start, end) if not any(a <= at < b for a, b in gaps)]


@compiled
def _link(store: OptionStore, pieces: Array, starts: Array) -> tuple[Array, Array, Array]:
    """The source and the target position of every link, and each row's first link."""
    most = 0
    for piece in pieces:
        option = store.options[piece.option]
        most += (piece.end - piece.start) * option.words + option.entry_end - option.entry_start
    links, link_starts, count = np.empty((2, most), np.int64), np.zeros(len(starts), np.int64), 0
    for row in range(len(starts) - 1):
        position = 0
        for piece in pieces[starts[row] : starts[row + 1]]:
            count = _add_links(store, piece, position - piece.first, links, count)
            position += piece.stop - piece.first
        link_starts[row + 1] = count
    return links[0, :count], links[1, :count], link_starts


@kernel
def _add_links(store: OptionStore, piece: np.record, shift: int, links: Array, count: int) -> int:
    """`shift` leads from the option's words to the translation's."""
    option, linked = store.options[piece.option], False
    entry = store.text[option.entry_start : option.entry_end]
    for at in range(measure(entry)[0] + 1 + 2 * option.gaps, len(entry) - 1, 2):
        source, target = _source_position(piece, entry[at]), entry[at + 1]
        if source < piece.end and target < option.words:
            links[0, count], links[1, count], linked = source, shift + target, True
            count += piece.first <= target < piece.stop
    for word in range(0 if linked or not option.words else piece.end - piece.start):
        source = _source_position(piece, word)
        for target in range(piece.first, piece.stop if source < piece.end else 0):
            links[0, count], links[1, count] = source, shift + target
            count += 1
    return count


@kernel
def _source_position(piece: np.record, word: int) -> int:
    position = piece.start + word
    for side in range(2):
        if position >= piece.gaps[side, 0]:
            position += piece.gaps[side, 1] - piece.gaps[side, 0]
    return position
