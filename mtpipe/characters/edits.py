"""The cheapest edits from one line to another, within a band around the diagonal."""

from typing import Any, NamedTuple

import numpy as np

from mtpipe.jit import compiled, kernel
from mtpipe.ragged import Array, Ragged

NOTHING = 0  # the symbol that an inserted or deleted one is paired with
_LINK, _DELETE, _INSERT = range(3)
_MIN_MARGIN, _MAX_MARGIN = 8, 128


class Costs(NamedTuple):
    """Pairs of symbols share cells only if both alphabets run to thousands."""

    cells: Array  # a power of two of them
    stride: int


@kernel
def cell(costs: Costs, source: Any, target: Any) -> Any:
    """For two symbols, or from Python for two arrays of them."""
    return (source * costs.stride + target) & (len(costs.cells) - 1)


@compiled
def cheapest_links(sources: Ragged, targets: Ragged, costs: Costs, links: Ragged) -> None:
    """Fill `links`, which has room for one on each source symbol."""
    for row in range(len(sources.starts) - 1):
        source = sources.values[sources.starts[row] : sources.starts[row + 1]]
        target = targets.values[targets.starts[row] : targets.starts[row + 1]]
        size = links.starts[row]
        if len(source) and len(target):
            n, m = len(source), len(target)
            margin = min(_MIN_MARGIN + abs(n - m) + n // 16, _MAX_MARGIN)
            steps = np.empty((n + 1, 2 * margin + m // n + 2), np.uint8)
            _search(source, target, costs, margin, steps, np.empty((2, m + 1), np.float64))
            size += _trace(n, m, margin, steps, links.values[size:])
        links.starts[row + 1] = size


@kernel
def _first(i: int, n: int, m: int, margin: int) -> int:
    """Where the band starts, once i of the n source symbols are used."""
    return max(0, i * m // n - margin)


@kernel
def _search(
    source: Array, target: Array, costs: Costs, margin: int, steps: Array, totals: Array
) -> None:
    n, m = len(source), len(target)
    totals[:] = np.inf
    for i in range(n + 1):
        above, here = totals[1 - i % 2], totals[i % 2]
        symbol, first = source[i - 1], _first(i, n, m, margin)
        deletion, best = costs.cells[cell(costs, symbol, NOTHING)], np.inf
        for j in range(first, min(first + steps.shape[1], m + 1)):
            left, step = best, _DELETE
            best = above[j] + deletion if i or j else 0.0
            if j:
                linked = above[j - 1] + costs.cells[cell(costs, symbol, target[j - 1])]
                inserted = left + costs.cells[cell(costs, NOTHING, target[j - 1])]
                if linked < best:
                    best, step = linked, _LINK
                if inserted <= best:
                    best, step = inserted, _INSERT
            here[j], steps[i, j - first] = best, step
        if first:
            here[first - 1] = np.inf  # left over from two rows before


@kernel
def _trace(n: int, m: int, margin: int, steps: Array, links: Array) -> int:
    i, j, size = n, m, 0
    while i and j:
        step = steps[i, j - _first(i, n, m, margin)]
        i, j = i - (step != _INSERT), j - (step != _DELETE)
        if step == _LINK:
            links[size, 0], links[size, 1] = i, j
            size += 1
    for k in range(size // 2):
        for side in range(2):
            links[k, side], links[size - 1 - k, side] = links[size - 1 - k, side], links[k, side]
    return size
