"""An encoder's evidence, as a lexicon in which every occurrence of a piece is a stem of its own.

Each sentence is encoded once, and a piece is matched with the pieces nearby in the other document
that point the same way. So beads of any shape are scored without encoding their text again.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from mtpipe.encoder.vectors import Encoder, Pieces, unit_length
from mtpipe.progress import progress
from mtpipe.ragged import Array, Ragged, offsets
from mtpipe.sentalign.band import band_around, longest_chain
from mtpipe.sentalign.lexicon import Lexicon
from mtpipe.sentalign.sentences import Document

TEMPERATURE = 0.065  # a cosine that is higher by this makes a match e times likelier
NULL = 0.7  # the share of pieces that are taken to have no match
LEAST_RATIO = 3.0  # to chance, for a match to be kept
SURROUNDINGS = 500  # pieces on either side of the band, which show what chance gives
_ZEROS = 20  # vectors that join a mean, so that a tiny document is not centred on itself
_BLOCK = 256  # rows of a matrix of cosines


class Matches(NamedTuple):
    sentences: Ragged  # the numbers of their pieces, in the corpus's order
    lexicon: Lexicon
    anchors: list[Array]  # for each pair of documents


class _Side:
    """A document's vectors, less their mean, which is mostly that of the language."""

    def __init__(self, sentences: Sequence[Pieces]) -> None:
        self.starts = offsets([len(pieces.vectors) for pieces in sentences])
        self._vectors = np.concatenate([pieces.vectors for pieces in sentences])
        self._mean = self._vectors.sum(0, np.float32) / (self.starts[-1] + _ZEROS)
        sums = [self.vectors(*bounds).sum(0) for bounds in zip(self.starts, self.starts[1:])]
        self.sentences = unit_length(np.array(sums))

    def vectors(self, start: int, end: int) -> Array:
        return unit_length(self._vectors[start:end] - self._mean.astype(np.float32))


def find_matches(pairs: Sequence[tuple[Document, Document]], encoder: Encoder) -> Matches:
    """Only one pair's vectors are held at a time."""
    lengths: tuple[list[Array], list[Array]] = [], []
    found, anchors, corner = [], [], np.zeros((2, 1), np.int64)
    for pair in progress(pairs, "matching", "documents"):
        source, target = (_Side(encoder.encode([s.split() for s in d.sentences])) for d in pair)
        anchors.append(_anchors(source.sentences, target.sentences))
        pieces, ratios = _match(source, target, anchors[-1])
        found.append((pieces + corner, ratios))
        for side, document in enumerate((source, target)):
            lengths[side].append(np.diff(document.starts))
            corner[side] += document.starts[-1]
    (sources, targets), ratios = (np.concatenate(column, -1) for column in zip(*found))
    size = int(corner.sum())
    rows = Ragged(
        (targets + corner[0]).astype(np.int32), offsets(np.bincount(sources, minlength=size))
    )
    null = np.full(size, NULL, np.float32)
    sentences = Ragged(
        np.arange(size, dtype=np.int32), offsets(np.concatenate(lengths[0] + lengths[1]))
    )
    return Matches(sentences, Lexicon(rows, ratios, np.full(size, -1), null, null), anchors)


def _anchors(source: Array, target: Array) -> Array:
    """The longest chain of sentences that are each other's nearest."""
    forward, backward = _nearest(source, target), _nearest(target, source)
    mutual = np.flatnonzero(backward[forward] == np.arange(len(source)))
    return longest_chain(mutual, forward[mutual], len(source), len(target))


def _nearest(ours: Array, theirs: Array) -> Array:
    blocks = range(0, len(ours), _BLOCK)
    return np.concatenate([(ours[at : at + _BLOCK] @ theirs.T).argmax(1) for at in blocks])


def _match(source: _Side, target: _Side, anchors: Array) -> tuple[Array, Array]:
    """(side, match): pieces, in the source's order; and how much likelier than chance each is."""
    sums, counts = np.zeros((2, target.starts[-1]))
    found = [(np.zeros((2, 0), np.int64), np.zeros(0), np.zeros(0))]
    for ours, theirs in _windows(source.starts, target.starts, anchors):
        cosines = (
            source.vectors(ours.start, ours.stop) @ target.vectors(theirs.start, theirs.stop).T
        )
        weights = np.exp(cosines / TEMPERATURE)
        sums[theirs] += weights.sum(0)
        counts[theirs] += len(weights)
        chance = weights.mean(1)
        i, j = np.nonzero(weights > LEAST_RATIO * chance[:, None])
        found.append((np.stack([i + ours.start, j + theirs.start]), weights[i, j], chance[i]))
    pieces, weights, chance = (np.concatenate(column, -1) for column in zip(*found))
    ratios = weights / np.sqrt(chance * sums[pieces[1]] / counts[pieces[1]])
    return pieces, ((1 - NULL) * ratios).astype(np.float32)


def _windows(source: Array, target: Array, anchors: Array) -> Iterator[tuple[slice, slice]]:
    """Blocks of source pieces, with the target pieces that may translate them."""
    band = band_around(anchors, None)
    high = band.low + np.diff(band.starts) - 1
    for start in range(0, source[-1] if target[-1] else 0, _BLOCK):
        end = min(start + _BLOCK, source[-1])
        first, last = np.searchsorted(source, [start, end - 1], "right")
        low = max(target[band.low[first - 1]] - SURROUNDINGS, 0)
        yield slice(start, end), slice(low, min(target[high[last]] + SURROUNDINGS, target[-1]))
