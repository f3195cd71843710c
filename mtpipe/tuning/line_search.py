"""The step along a direction that maximises the objective, found exactly (Och 2003).

Along a direction, each candidate's score is a line. A sentence's best candidate changes only at
the corners of their upper envelope, so the objective is a step function. Envelopes have
about five corners: finding each with a pass that vectorises is faster than sorting the lines.
"""

import numpy as np

from mtpipe.jit import compiled, kernel
from mtpipe.ragged import Array
from mtpipe.tuning.objective import Objective
from mtpipe.tuning.pool import Candidates

FLAT = np.float32(1e-4)  # slopes that differ by less are the same but for rounding
NARROW = 1e-5  # an interval like this would not survive writing the weights down
_NEVER = np.float32(1e30)
_LOW_HALF = 0xFFFFFFFF


def best_step(
    candidates: Candidates,
    objective: Objective,
    scores: Array,
    slopes: Array,
    bounds: tuple[float, float],
) -> tuple[float, float]:
    """The middle of the best interval, the nearest one in a tie, and its score.

    The bounds lie on either side of 0. A weight that changes nothing within them stays.
    """
    steps, changes, leftmost = _corners(candidates.starts, scores, slopes, bounds)
    order, statistics = np.argsort(steps), candidates.statistics
    left, right = changes[order].T
    sums = np.vstack((statistics[leftmost].sum(axis=0), statistics[right] - statistics[left]))
    edges = np.concatenate(([bounds[0]], steps[order], [bounds[1]]))
    reached = np.where(np.diff(edges) > NARROW, objective.score(sums.cumsum(axis=0)), -1)
    middles = ((edges[:-1] + edges[1:]) / 2)[reached == reached.max()]
    return (float(middles[abs(middles).argmin()]) if len(steps) else 0.0), float(reached.max())


@compiled
def _corners(
    starts: Array, scores: Array, slopes: Array, bounds: tuple[float, float]
) -> tuple[Array, Array, Array]:
    """Each corner's step and (left, right) candidates; each sentence's leftmost candidate."""
    steps, changes = np.empty(2 * len(scores), np.float32), np.empty((2 * len(scores), 2), np.int32)
    leftmost, count = np.empty(len(starts) - 1, np.int32), 0
    for sentence in range(len(leftmost)):
        first, end = starts[sentence], starts[sentence + 1]
        own_scores, own_slopes = scores[first:end], slopes[first:end]
        top = _highest(own_scores)
        for side, sign in enumerate((np.float32(1), np.float32(-1))):
            line, reached = top, np.float32(0)
            while True:
                step, successor = _next_corner(own_scores, own_slopes, line, sign)
                if step >= abs(bounds[1 - side]):
                    break
                reached = max(reached, step)  # rounding must not put corners out of order
                steps[count] = sign * reached
                changes[count, side], changes[count, 1 - side] = first + line, first + successor
                line, count = successor, count + 1
        leftmost[sentence] = first + line
    return steps[:count], changes[:count], leftmost


@kernel
def _pack(value: np.float32, index: int) -> int:
    """Orders as the value does, if that is not negative. Integer minima vectorise."""
    return int(np.int64(np.float32(value).view(np.int32)) << 32) | index


@kernel
def _highest(scores: Array) -> int:
    best = 0
    for i in range(len(scores)):
        best = i if scores[i] > scores[best] else best
    return best


@kernel
def _next_corner(
    scores: Array, slopes: Array, line: int, sign: np.float32
) -> tuple[np.float32, int]:
    """How far from 0, in the direction of `sign`, another line first overtakes this one."""
    score, slope, nearest = scores[line], slopes[line], _pack(_NEVER, 0)
    for i in range(len(scores)):
        gain = sign * (slopes[i] - slope)
        step = max(score - scores[i], np.float32(0)) / gain
        nearest = min(nearest, _pack(step if gain > FLAT else _NEVER, i))
    return np.int32(nearest >> 32).view(np.float32), nearest & _LOW_HALF
