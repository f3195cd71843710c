"""The best score that each span could get, ignoring its context (Koehn 2010, section 6.3).

An uncovered span is either short, since the distortion limit bounds it, or runs to the end of the
sentence. Only those are tabulated, so the cost is linear in the length of the sentence.
"""

import numpy as np

from mtpipe.decoder.coverage import uncovered_around
from mtpipe.jit import kernel
from mtpipe.ragged import Array

TO_END = -1


@kernel
def tabulate(best: Array, costs: Array) -> None:
    """Fill `costs[start, length]` from the best option of each span, `best[start, length - 1]`.

    The last column, TO_END, is for the span from `start` to the end.
    """
    size, longest = best.shape
    costs[size, 0] = costs[size, TO_END] = 0
    for start in range(size - 1, -1, -1):
        costs[start, 0] = 0
        for length in range(1, min(costs.shape[1] - 2, size - start) + 1):
            cost = -np.inf
            for first in range(1, min(length, longest) + 1):
                cost = max(cost, best[start, first - 1] + costs[start + first, length - first])
            costs[start, length] = cost
        cost = -np.inf
        for first in range(1, min(size - start, longest) + 1):
            cost = max(cost, best[start, first - 1] + costs[start + first, TO_END])
        costs[start, TO_END] = cost


@kernel
def future_after(costs: Array, hypothesis: np.record, start: int, end: int) -> float:
    """The hypothesis's future cost once the span is covered too."""
    size = len(costs) - 1
    left, right = uncovered_around(hypothesis.gap, hypothesis.covered, start, size)
    whole = costs[left, TO_END if right == size else right - left]
    rest = costs[left, start - left] + costs[end, TO_END if right == size else right - end]
    return hypothesis.future - whole + rest
