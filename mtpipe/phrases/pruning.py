"""Keeping the best few translations of each source phrase."""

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
