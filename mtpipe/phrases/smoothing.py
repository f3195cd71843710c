"""Phrase probabilities from counts (Foster, Kuhn and Johnson 2006), as Moses estimates them.

Each method is made from the counts of counts. All give the numerator of p(f|e) and p(e|f).
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from mtpipe.jit import kernel
from mtpipe.progress import log
from mtpipe.ragged import Array

_MAX_GOOD_TURING = 8  # higher counts are left as they are
_MAX_COUNT = _MAX_GOOD_TURING + 2
_MAX_DISCOUNTS = np.array([0.9, 1.9, 2.9])
_FALLBACK_DISCOUNTS = np.array([0.5, 1.0, 1.5])


class Smoothing(NamedTuple):
    """The arrays are for counts from 1 on. Their last elements serve all higher counts."""

    kept: Array  # the share of a count that is kept
    discounts: Array  # what is taken from it, and partly given back
    pairs: int  # distinct ones in the table


@kernel
def smoothed(smoothing: Smoothing, count: int, source_pairs: int, target_pairs: int) -> float:
    """A pair's count, given the numbers of distinct pairs that its two phrases are in."""
    kept = smoothing.kept[min(count, len(smoothing.kept)) - 1]
    discount = smoothing.discounts[min(count, len(smoothing.discounts)) - 1]
    return count * kept - discount + discount * source_pairs * target_pairs / smoothing.pairs


def counts_of_counts(counts: Array) -> Array:
    """How many pairs have each count; the last element is for all higher ones."""
    return np.bincount(np.minimum(counts, _MAX_COUNT), minlength=_MAX_COUNT + 1)


def unsmoothed(having: Array) -> Smoothing:
    return Smoothing(np.ones(1), np.zeros(1), 1)


def good_turing(having: Array) -> Smoothing:
    r = np.arange(1, _MAX_GOOD_TURING + 1)
    ratios = (r + 1) / r * (having[r + 1] + 0.1) / (having[r] + 0.1)
    kept = np.append(np.maximum.accumulate(ratios.clip(0.01, 1)), 1)
    return Smoothing(kept, np.zeros(1), 1)


def kneser_ney(having: Array) -> Smoothing:
    return Smoothing(np.ones(1), _discounts(having), int(having.sum()))


def _discounts(having: Array) -> Array:
    """For counts of 1, 2 and more (Chen and Goodman 1998)."""
    r = np.arange(1, 4)
    if having[1:5].all():
        y = having[1] / (having[1] + 2 * having[2])
        discounts = np.minimum(r - (r + 1) * y * having[r + 1] / having[r], _MAX_DISCOUNTS)
        # A pair must be worth more for being seen again.
        if (discounts > 0).all() and (np.diff(r - discounts) > 1e-6).all():
            return discounts
    log.warning("the text is too small or repetitive to estimate discounts; using 0.5, 1 and 1.5")
    return _FALLBACK_DISCOUNTS


METHODS: dict[str, Callable[[Array], Smoothing]] = {
    "none": unsmoothed,
    "good-turing": good_turing,
    "kneser-ney": kneser_ney,
}
