"""Minimum error rate training (Och 2003): line searches along each weight, from several starts.

The pooled translations say nothing of weights far from those that made them, so each round stays
within a box around its starting point.
"""

import numpy as np

from mtpipe.parallel import ordered_map
from mtpipe.ragged import Array
from mtpipe.tuning.line_search import best_step
from mtpipe.tuning.objective import Objective
from mtpipe.tuning.pool import Candidates
from mtpipe.tuning.weights import unit

MIN_GAIN = 0.05  # points for a whole sweep over the weights


def optimise(
    candidates: Candidates,
    objective: Objective,
    weights: Array,
    tunable: list[int],
    restarts: int,
    random: np.random.Generator,
    threads: int,
) -> Array:
    radius = unit(weights, tunable)
    box = np.stack((weights - radius, weights + radius), axis=1)
    starts = np.tile(weights, (restarts + 1, 1))
    starts[1:, tunable] += random.uniform(-radius, radius, (restarts, len(tunable))) / 2
    jobs = [(start, random.permutation(tunable).tolist()) for start in starts]
    climbs = ordered_map(lambda job: _climb(candidates, objective, box, *job), jobs, threads)
    return max(climbs, key=lambda climb: climb[1])[0]


def _climb(
    candidates: Candidates, objective: Objective, box: Array, weights: Array, columns: list[int]
) -> tuple[Array, float]:
    scores = candidates.scores(weights)
    best, before = -1.0, -np.inf
    while best > before + MIN_GAIN:
        before = best
        for column in columns:
            slopes, (low, high) = candidates.values[column], box[column] - weights[column]
            step, reached = best_step(candidates, objective, scores, slopes, (low, high))
            if reached > best:
                best = reached
                weights[column] += step
                scores += np.float32(step) * slopes
    return weights, best
