"""Phrase pairs that are consistent with the links (Och, Tillmann and Ney 1999).

A pair holds at least one link, and no link leaves it. It may take in unlinked words at its edges.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from mtpipe.jit import compiled, kernel
from mtpipe.phrases.corpus import Batch, Corpus
from mtpipe.ragged import Array, Ragged, offsets

OCCURRENCE = np.dtype(
    (
        np.record,
        [
            ("source", "u4"),  # where the phrase starts among the tokens
            ("target", "u4"),
            ("source_length", "u1"),
            ("target_length", "u1"),
            ("previous", "u1"),  # orientations, which a reordering model fills in
            ("next", "u1"),
            ("weight", "u2"),  # that of its corpus, where several are mixed
        ],
    )
)
_BUFFER = 1 << 20  # occurrences at a time


class Alignment(NamedTuple):
    """The links of a batch, laid out for extraction. Positions count from the batch's start."""

    sources: Ragged  # for each target word, the source words that it is linked to, in order
    first_target: Array  # for each source word; above `last_target` if it has no link
    last_target: Array
    source_barriers: Array  # of bool
    target_barriers: Array


def batch_alignment(corpus: Corpus, batch: Batch) -> Alignment:
    source_barriers = corpus.source.tokens["word"][batch.source] == corpus.source.barrier
    target_barriers = corpus.target.tokens["word"][batch.target] == corpus.target.barrier
    sources, targets = batch.links.T.astype(np.int64, order="C")
    first = np.full(len(source_barriers), len(target_barriers))
    last = np.full(len(source_barriers), -1)
    np.minimum.at(first, sources, targets)
    np.maximum.at(last, sources, targets)
    rows = Ragged(sources, offsets(np.bincount(targets)))
    return Alignment(rows, first, last, source_barriers, target_barriers)


def extract(alignment: Alignment, max_length: int) -> Iterator[Array]:
    """Every occurrence of a phrase pair, a bufferful at a time."""
    target = 0
    while target < len(alignment.target_barriers):
        occurrences = np.zeros(_BUFFER, OCCURRENCE)
        target, size = _extract(alignment, max_length, target, occurrences)
        yield occurrences[:size]


@compiled
def _extract(alignment: Alignment, max_length: int, target: int, out: Array) -> tuple[int, int]:
    """Go on from a target word until `out` is full. Returns the next word and the size."""
    size, anywhere = 0, (0, len(alignment.source_barriers))
    while target < len(alignment.target_barriers) and size + max_length**3 <= len(out):
        size += extract_from(alignment, max_length, target, anywhere, out[size:])
        target += 1
    return target, size


@kernel
def extract_from(
    alignment: Alignment, max_length: int, target: int, within: tuple[int, int], out: Array
) -> int:
    """The pairs whose target phrase starts at this word, and is linked only within a source span.

    Returns how many there are.
    """
    size = 0
    sources, starts = alignment.sources
    first, last = len(alignment.source_barriers), -1  # the linked source words
    for target_last in range(target, target + max_length):
        if alignment.target_barriers[target_last]:
            break
        if starts[target_last] < starts[target_last + 1]:
            first = min(first, sources[starts[target_last]])
            last = max(last, sources[starts[target_last + 1] - 1])
        if last - first >= max_length or first < within[0] or last >= within[1]:
            break
        if last < 0 or not _is_consistent(alignment, first, last, target, target_last):
            continue
        for source in range(first, last - max_length, -1):
            if source < first and not _is_unlinked(alignment, source):
                break
            for source_last in range(last, source + max_length):
                if source_last > last and not _is_unlinked(alignment, source_last):
                    break
                pair = out[size]
                pair.source, pair.source_length = source, source_last + 1 - source
                pair.target, pair.target_length = target, target_last + 1 - target
                pair.weight = 1
                size += 1
    return size


@kernel
def _is_consistent(
    alignment: Alignment, source: int, source_last: int, target: int, target_last: int
) -> bool:
    for i in range(source, source_last + 1):
        if alignment.first_target[i] < target or alignment.last_target[i] > target_last:
            return False
        if alignment.source_barriers[i]:
            return False
    return True


@kernel
def _is_unlinked(alignment: Alignment, source: int) -> bool:
    return alignment.last_target[source] < 0 and not alignment.source_barriers[source]
