"""Batch MIRA (Cherry and Foster 2012).

For each sentence in turn, it moves the weights towards a candidate with a high score and a high
gain (hope), and away from one with a high score and a low gain (fear). Steps are capped and the
weights are averaged, which keeps it from chasing the dev set's accidents as MERT does.
"""

import numpy as np

from mtpipe.jit import compiled, kernel
from mtpipe.ragged import Array
from mtpipe.tuning.objective import Objective, gradient
from mtpipe.tuning.pool import Candidates

EPOCHS = 30
MAX_STEP = 0.01


def optimise(
    candidates: Candidates,
    objective: Objective,
    weights: Array,
    tunable: list[int],
    random: np.random.Generator,
) -> Array:
    sentences = len(candidates.starts) - 1
    free = np.isin(np.arange(len(weights)), tunable).astype(np.float64)
    weights, total = weights.copy(), np.zeros(len(weights))
    for epoch in range(EPOCHS):
        # A candidate's gain is what it adds to the corpus's score under the mean weights so far.
        sums = candidates.best(total if epoch else weights).sum(axis=0)
        gains = candidates.statistics @ (gradient(objective, sums) * objective.score(sums) / 100)
        _epoch(candidates, gains, random.permutation(sentences), free, weights, total)
    return total / (EPOCHS * sentences)


@compiled
def _epoch(
    candidates: Candidates, gains: Array, order: Array, free: Array, weights: Array, total: Array
) -> None:
    values, _, starts = candidates
    scores = np.empty(len(gains), np.float32)
    for sentence in order:
        first, end = starts[sentence], starts[sentence + 1]
        _score(values, weights, first, scores[first:end])
        hope = fear = first
        for i in range(first, end):
            hope = i if scores[i] + gains[i] > scores[hope] + gains[hope] else hope
            fear = i if scores[i] - gains[i] > scores[fear] - gains[fear] else fear
        loss = gains[hope] - gains[fear] - (scores[hope] - scores[fear])
        _update(values[:, hope], values[:, fear], free, loss, weights)
        total += weights


@kernel
def _score(values: Array, weights: Array, first: int, scores: Array) -> None:
    scores[:] = 0
    for column in range(len(weights)):
        weight, own = np.float32(weights[column]), values[column, first : first + len(scores)]
        for i in range(len(scores)):
            scores[i] += weight * own[i]


@kernel
def _update(hope: Array, fear: Array, free: Array, loss: float, weights: Array) -> None:
    """The smallest change that would remove the loss, up to the cap."""
    norm = 0.0
    for column in range(len(weights)):
        norm += free[column] * (hope[column] - fear[column]) ** 2
    if loss > 0 and norm > 0:
        for column in range(len(weights)):
            weights[column] += (
                min(MAX_STEP, loss / norm) * free[column] * (hope[column] - fear[column])
            )
