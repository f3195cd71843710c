"""Keeping the best few translations of each source phrase, and the commonest rules."""

from typing import NamedTuple

import numpy as np

from mtpipe.phrases.scoring import DIRECT, DIRECT_LEXICAL
from mtpipe.ragged import Array


def best_rows(sources: Array, scores: Array, limit: int) -> Array:
    """The rows, in order, with the highest p(e|f) for their source; ties go by lex(e|f).

    `sources` holds a rising number for each source phrase.
    """
    keep = np.bincount(sources)[sources] <= limit
    rows = np.flatnonzero(~keep)
    crowded = sources[rows]
    ranked = rows[np.lexsort((-scores[rows, DIRECT_LEXICAL], -scores[rows, DIRECT], crowded))]
    keep[ranked] = np.arange(len(rows)) - np.searchsorted(crowded, crowded) < limit
    return np.flatnonzero(keep)


class Cutoff(NamedTuple):
    """Rules that were seen more often than this stay, as do a share of those seen just so often."""

    seen: int
    share: float


def cutoff(having: Array, limit: int) -> Cutoff:
    """For at most `limit` rules, given the counts of counts. The commonest class always stays."""
    for count in range(len(having) - 2, 0, -1):
        if (room := limit - having[count + 1 :].sum()) < having[count]:
            return Cutoff(count, max(room, 0) / max(having[count], 1))
    return Cutoff(0, 0)


def common_rows(counts: Array, source_counts: Array, cutoff: Cutoff) -> Array:
    """A mask. Among equals, new text is likeliest to use those with the commonest source sides."""
    keep, doubtful = counts > cutoff.seen, np.flatnonzero(counts == cutoff.seen)
    ranked = doubtful[np.argsort(-source_counts[doubtful], kind="stable")]
    keep[ranked[: int(cutoff.share * len(ranked))]] = True
    return keep
