"""Monotone links by a learned edit distance (Ristad and Yianilos 1998), with Viterbi training.

An edit costs minus the log of its share among all edits. So the two sides need share no letters.
"""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from mtpipe.characters.edits import NOTHING, Costs, cell, cheapest_links
from mtpipe.files import Block, TextFile, parallel_blocks
from mtpipe.parallel import ordered_map
from mtpipe.progress import progress
from mtpipe.ragged import Array, Ragged, offsets
from mtpipe.vocabulary import Vocabulary

MAX_SYMBOLS = 1_000_000  # on a line
_MAX_CELLS = 1 << 22
_PASSES = 10
_SMOOTHING = 0.01


class _Batch(NamedTuple):
    sources: Ragged
    targets: Ragged


def align(source: TextFile, target: TextFile, threads: int) -> Iterator[Ragged]:
    """A row of (source, target) links for each pair of lines, a batch at a time."""
    vocabulary = Vocabulary([b"\n"])  # for NOTHING
    batches = [
        _Batch(_encode(vocabulary, source, sources), _encode(vocabulary, target, targets))
        for sources, targets in parallel_blocks(source, target)
    ]
    costs = _train(batches, len(vocabulary), threads)
    return ordered_map(partial(_links, costs), batches, threads)


def _encode(vocabulary: Vocabulary, file: TextFile, block: Block) -> Ragged:
    lines = vocabulary.encode(block.data)
    if (lengths := lines.lengths()).max() > MAX_SYMBOLS:
        line = block.first_line + int(lengths.argmax())
        raise file.error(f"has over {MAX_SYMBOLS:,} symbols; cut it into sentences", line)
    return lines


def _train(batches: list[_Batch], symbols: int, threads: int) -> Costs:
    stride = symbols | 1
    costs = Costs(np.zeros(min(1 << (symbols * stride).bit_length(), _MAX_CELLS)), stride)
    # Guess that symbols stand for themselves, or for those at the same point of the other line.
    counts = np.zeros(len(costs.cells))
    for batch in batches:
        counts += _count(costs, batch, _diagonal(batch))
    every = np.arange(1, symbols)
    typical = counts.sum() / symbols
    counts[cell(costs, every, every)] += typical
    for _ in progress(range(_PASSES), "aligning", "passes"):
        costs.cells[:] = np.log((counts.sum() + 1) / (counts + _SMOOTHING))
        found = ordered_map(lambda b: _count(costs, b, _links(costs, b)), batches, threads)
        previous, counts = counts, sum(found, np.zeros(len(counts)))
        if np.array_equal(counts, previous):
            break
    return costs


def _diagonal(batch: _Batch) -> Ragged:
    """Links at even steps, as many as the shorter side has symbols."""
    lengths = np.stack((batch.sources.lengths(), batch.targets.lengths()), 1)
    sizes = lengths.min(axis=1)
    starts, rows = offsets(sizes), np.repeat(np.arange(len(sizes)), sizes)
    middles = (np.arange(starts[-1]) - starts[rows] + 0.5) / sizes[rows]
    return Ragged((middles[:, None] * lengths[rows]).astype(np.int32), starts)


def _links(costs: Costs, batch: _Batch) -> Ragged:
    room = np.empty((len(batch.sources.values), 2), np.int32)
    starts = np.zeros_like(batch.sources.starts)
    cheapest_links(*batch, costs, Ragged(room, starts))
    return Ragged(room[: starts[-1]], starts)


def _count(costs: Costs, batch: _Batch, links: Ragged) -> Array:
    """How often the links make each edit."""
    sources, targets = (
        np.repeat(side.starts[:-1], links.lengths()) + positions
        for side, positions in zip(batch, links.values.T)
    )
    partners = np.full(len(batch.sources.values), NOTHING)
    partners[sources] = batch.targets.values[targets]
    kept_or_deleted = cell(costs, batch.sources.values.astype(np.int64), partners)
    inserted = cell(costs, NOTHING, np.delete(batch.targets.values, targets))
    return np.bincount(np.concatenate((kept_or_deleted, inserted)), minlength=len(costs.cells))
