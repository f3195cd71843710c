"""Batch MIRA (Cherry and Foster 2012).

For each sentence in turn, it moves the weights towards a candidate with a high score and high BLEU
(hope), and away from one with a high score and low BLEU (fear). Steps are capped and the weights
are averaged, which keeps it from chasing the dev set's accidents as MERT does.
"""

import numpy as np

from mtpipe.jit import compiled, kernel
from mtpipe.metrics.ngrams import MATCHES, ORDER, REFERENCE_LENGTH, STATISTICS, TOTALS, corpus_bleu
from mtpipe.ragged import Array
from mtpipe.tuning.pool import Candidates

EPOCHS = 30
MAX_STEP = 0.01


def optimise(
    candidates: Candidates, weights: Array, tunable: list[int], random: np.random.Generator
) -> Array:
    sentences = len(candidates.starts) - 1
    free = np.isin(np.arange(len(weights)), tunable).astype(np.float64)
    weights, total = weights.copy(), np.zeros(len(weights))
    chosen = candidates.best(weights)
    for _ in range(EPOCHS):
        _epoch(candidates, random.permutation(sentences), chosen, free, weights, total)
    return total / (EPOCHS * sentences)


@compiled
def _epoch(
    candidates: Candidates, order: Array, chosen: Array, free: Array, weights: Array, total: Array
) -> None:
    """`chosen` holds each sentence's best candidate so far; together they are the background."""
    values, statistics, starts = candidates
    background = np.ones(STATISTICS)
    for candidate in chosen:
        _add(background, statistics[candidate], 1)
    scores, gains = np.empty(len(statistics), np.float32), np.empty(len(statistics), np.float32)
    for sentence in order:
        first, end = starts[sentence], starts[sentence + 1]
        _score(values, weights, first, scores[: end - first])
        _add(background, statistics[chosen[sentence]], -1)
        _gain(background, statistics[first:end], gains)
        best = hope = fear = 0
        for i in range(end - first):
            best = i if scores[i] > scores[best] else best
            hope = i if scores[i] + gains[i] > scores[hope] + gains[hope] else hope
            fear = i if scores[i] - gains[i] > scores[fear] - gains[fear] else fear
        chosen[sentence] = first + best
        _add(background, statistics[first + best], 1)
        loss = gains[hope] - gains[fear] - (scores[hope] - scores[fear])
        _update(values[:, first + hope], values[:, first + fear], free, loss, weights)
        _add(total, weights, 1)


@kernel
def _add(total: Array, part: Array, sign: int) -> None:
    for i in range(len(total)):
        total[i] += sign * part[i]


@kernel
def _score(values: Array, weights: Array, first: int, scores: Array) -> None:
    scores[:] = 0
    for column in range(len(weights)):
        weight, own = np.float32(weights[column]), values[column, first : first + len(scores)]
        for i in range(len(scores)):
            scores[i] += weight * own[i]


@kernel
def _gain(background: Array, statistics: Array, gains: Array) -> None:
    """What each candidate adds to the background's BLEU, to first order, times its length."""
    scale = corpus_bleu(background) / 100 * background[REFERENCE_LENGTH]
    for i, own in enumerate(statistics):
        length = background[TOTALS] + own[TOTALS]
        gain = min(0.0, 1 - (background[REFERENCE_LENGTH] + own[REFERENCE_LENGTH]) / length)
        for n in range(ORDER):
            gain += own[MATCHES + n] * (1 / (ORDER * background[MATCHES + n]))
            gain -= own[TOTALS + n] * (1 / (ORDER * background[TOTALS + n]))
        gains[i] = scale * gain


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
