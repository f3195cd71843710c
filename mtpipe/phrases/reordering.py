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


def hierarchical(alignment: Alignment, occurrences: Array) -> None:
    """Moses's hier-msd (Galley and Manning 2008): a neighbour may be a block of any size."""
    word_based(alignment, occurrences)
    _orient_by_blocks(alignment, occurrences)


@compiled
def _orient_by_blocks(alignment: Alignment, occurrences: Array) -> None:
    for pair in occurrences:
        left, right = pair.source - 1, np.int64(pair.source) + pair.source_length
        pair.previous = _revised(alignment, pair.previous, pair.target - 1, left, right)
        # As in Moses, the next block must end on the word after the phrase, not just start there.
        after = np.int64(pair.target) + pair.target_length
        pair.next = _revised(alignment, pair.next, after, right, left)


@kernel
def _revised(alignment: Alignment, by_words: int, target: int, in_order: int, swapped: int) -> int:
    if by_words != DISCONTINUOUS:
        return by_words
    step = 1 if in_order > swapped else -1
    if _ends_block(alignment, target, in_order, step):
        return MONOTONE
    return SWAP if _ends_block(alignment, target, swapped, -step) else DISCONTINUOUS


@kernel
def _ends_block(alignment: Alignment, target: int, source: int, step: int) -> bool:
    """Whether a consistent pair ends at `target`, and runs from `source` in the way of `step`.

    The smallest such pair is grown from that corner, until it holds all the links of its words.
    """
    sources, starts = alignment.sources
    width = height = 0  # source and target words taken in
    needed_width, needed_height, linked = 1, 1, False
    while width < needed_width or height < needed_height or not linked:
        if height < needed_height:
            j = target - height
            if alignment.target_barriers[j]:
                return False
            for link in range(starts[j], starts[j + 1]):
                distance = (sources[link] - source) * step
                if distance < 0:
                    return False
                needed_width = max(needed_width, distance + 1)
            height += 1
        else:
            i = source + step * width
            if alignment.source_barriers[i] or alignment.last_target[i] > target:
                return False
            needed_height = max(needed_height, target - alignment.first_target[i] + 1)
            linked |= alignment.last_target[i] >= 0
            width += 1
    return True


MODELS: dict[str, Callable[[Alignment, Array], None]] = {"wbe": word_based, "hier": hierarchical}
