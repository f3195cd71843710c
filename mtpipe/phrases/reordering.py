"""Lexicalised reordering (Koehn et al. 2005): how a phrase pair lies towards its neighbours.

A model is a function in `MODELS` that sets the two orientations of each occurrence. Counting,
scoring and writing are the same for all.
"""

from collections.abc import Callable

import numpy as np

from mtpipe.jit import compiled, kernel
from mtpipe.phrases.extraction import Alignment
from mtpipe.ragged import Array

MONOTONE, SWAP, DISCONTINUOUS = range(3)
ORIENTATIONS = 3
_SMOOTHING = 0.5


def probabilities(counts: Array) -> Array:
    """From a row of counts per pair: the three orientations to the previous phrase, then next."""
    triples = counts.reshape(-1, ORIENTATIONS) + _SMOOTHING
    totals = triples[:, MONOTONE] + triples[:, SWAP] + triples[:, DISCONTINUOUS]
    return (triples / totals[:, None]).reshape(counts.shape)


@compiled
def word_based(alignment: Alignment, occurrences: Array) -> None:
    """Moses's wbe-msd: judge by the links of the target words on either side of the phrase."""
    for pair in occurrences:
        left, right = pair.source - 1, np.int64(pair.source) + pair.source_length
        pair.previous = _orientation(alignment, pair.target - 1, left, right)
        pair.next = _orientation(alignment, np.int64(pair.target) + pair.target_length, right, left)


@kernel
def _orientation(alignment: Alignment, target: int, in_order: int, swapped: int) -> int:
    sources, starts = alignment.sources
    monotone = swap = False
    for link in range(starts[target], starts[target + 1]):
        monotone |= sources[link] == in_order
        swap |= sources[link] == swapped
    if monotone == swap:
        return DISCONTINUOUS
    return MONOTONE if monotone else SWAP


MODELS: dict[str, Callable[[Alignment, Array], None]] = {"wbe": word_based}
