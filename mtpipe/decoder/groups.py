"""Rows of arrays that fall into groups, handled without a loop."""

import numpy as np

from mtpipe.ragged import Array, offsets


def fan_out(firsts: Array, counts: Array) -> tuple[Array, Array]:
    """Pairs (i, j), for `counts[i]` values of j from `firsts[i]` on."""
    owners = np.repeat(np.arange(len(counts)), counts)
    return owners, np.arange(len(owners)) + (firsts - offsets(counts)[:-1])[owners]


def ranks(groups: Array) -> Array:
    """For each row, how many earlier rows are in the same group."""
    order, found = np.argsort(groups, kind="stable"), np.empty(len(groups), np.int64)
    found[order] = np.arange(len(groups)) - np.searchsorted(groups[order], groups[order])
    return found
