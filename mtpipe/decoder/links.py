"""Word links through whole translations, complete enough to carry tags and case across.

Where the table gives a phrase no links, each of its words is linked to all on the other side.
"""

import itertools
from typing import NamedTuple

import numpy as np

from mtpipe.decoder.options import OptionStore, measure
from mtpipe.jit import compiled, kernel
from mtpipe.ragged import Array, Ragged


class WordLinks(NamedTuple):
    pairs: list[tuple[int, int]]  # source and target positions
    unknown: list[int]  # the source positions of words that no table has


def word_links(store: OptionStore, paths: Ragged) -> list[WordLinks]:
    """For ragged rows of arcs."""
    sources, targets, starts = _link(store, *paths)
    pairs = list(zip(sources.tolist(), targets.tolist()))
    copied = np.flatnonzero(store.options["unknown"][paths.values["option"]])
    unknown = paths.values["start"][copied].tolist()
    bounds = zip(starts.tolist(), np.searchsorted(copied, paths.starts).tolist())
    return [WordLinks(pairs[a:b], unknown[c:d]) for (a, c), (b, d) in itertools.pairwise(bounds)]


@compiled
def _link(store: OptionStore, arcs: Array, starts: Array) -> tuple[Array, Array, Array]:
    """The source and the target position of every link, and each row's first link."""
    most = 0
    for arc in arcs:
        option = store.options[arc.option]
        most += (arc.end - arc.start) * option.words + option.entry_end - option.entry_start
    links, link_starts, count = np.empty((2, most), np.int64), np.zeros(len(starts), np.int64), 0
    for row in range(len(starts) - 1):
        position = 0
        for arc in arcs[starts[row] : starts[row + 1]]:
            count = _add_links(store, arc, position, links, count)
            position += store.options[arc.option].words
        link_starts[row + 1] = count
    return links[0, :count], links[1, :count], link_starts


@kernel
def _add_links(store: OptionStore, arc: np.record, position: int, links: Array, first: int) -> int:
    option, count = store.options[arc.option], first
    entry = store.text[option.entry_start : option.entry_end]
    for at in range(measure(entry)[0] + 1, len(entry) - 1, 2):
        links[0, count], links[1, count] = arc.start + entry[at], position + entry[at + 1]
        count += entry[at] < arc.end - arc.start and entry[at + 1] < option.words
    for source in range(arc.start, arc.end if count == first else arc.start):
        for target in range(position, position + option.words):
            links[0, count], links[1, count] = source, target
            count += 1
    return count
