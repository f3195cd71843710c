"""Lexicalised reordering (Koehn et al. 2005): how a phrase pair lies towards its neighbours.

Moses's wbe-msd judges by the links of the target words on either side of the phrase. Its hier-msd
(Galley and Manning 2008) also accepts a neighbour that is a block of any size.
"""

import numpy as np

from mtpipe.jit import compiled, kernel
from mtpipe.phrases.extraction import Alignment
from mtpipe.ragged import Array

MONOTONE, SWAP, DISCONTINUOUS = range(3)
ORIENTATIONS = 3
REORDERING_SCORES = 2 * ORIENTATIONS
_SMOOTHING = 0.5


@compiled
def probabilities(pairs: Array, columns: int) -> Array:
    """A row for each pair. There are `REORDERING_SCORES` columns, or none."""
    out = np.empty((len(pairs), columns))
    for row, pair in enumerate(pairs):
        score_orientations(pair, out[row])
    return out


@kernel
def score_orientations(pair: np.record, out: Array) -> None:
    """The three orientations to the previous phrase, and then those to the next."""
    total = pair.count + ORIENTATIONS * _SMOOTHING
    for i in range(len(out)):
        out[i] = (pair.orientations[i] + _SMOOTHING) / total


@compiled
def orient_all(alignment: Alignment, occurrences: Array, hierarchical: bool) -> None:
    for found in occurrences:
        orient(alignment, found, hierarchical)


@kernel
def orient(alignment: Alignment, found: np.record, hierarchical: bool) -> None:
    """Set an occurrence's two orientations."""
    left, right = found.source - 1, np.int64(found.source) + found.source_length
    before, after = found.target - 1, np.int64(found.target) + found.target_length
    found.previous = _orientation(alignment, before, left, right)
    found.next = _orientation(alignment, after, right, left)
    if hierarchical:
        found.previous = _revised(alignment, found.previous, before, left, right)
        # As in Moses, the next block must end on the word after the phrase, not just start there.
        found.next = _revised(alignment, found.next, after, right, left)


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
