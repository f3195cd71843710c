"""Minimum-risk training (Smith and Eisner 2006): the score of the expected statistics.

Each candidate counts by its probability, so the score is smooth in the weights, and is climbed by
natural-gradient steps. A prior holds the weights near the initial ones until the dev set gives
reason to move them, and a constraint makes the translations as long as the references.
"""

import numpy as np

from mtpipe.ragged import Array
from mtpipe.tuning.objective import Objective, gradient
from mtpipe.tuning.pool import Candidates
from mtpipe.tuning.weights import unit

STEPS = 10
SHARPNESS = 0.5  # the mean initial weight, when scores are read as log probabilities
# The prior's precision for a feature that never varies, times the number of sentences. A fixed
# precision that protects a hundred sentences still holds a thousand back.
PRIOR = 3500.0
DAMPING = 2.4  # more makes each step shorter
LENGTH_REACH = 0.03  # n-best lists vary so little in length that they show no larger a change
# A length is left alone if it is off by no more than these standard errors, and this part.
# Too short costs BLEU more than too long does.
SHORT_ERRORS, LONG_ERRORS, MAX_LENGTH_ERROR = 0.5, 2.0, 0.015
LENGTH_PULL = 0.7  # the part of the missing length that one step tries to make up
MAX_WORD_BONUS = 3.0  # where length cannot be had, what is paid for a word of it at most
_LEAST_SCORE = -30  # lower ones would make denormal numbers, which are slow


def optimise(
    candidates: Candidates, objective: Objective, weights: Array, initial: Array, tunable: list[int]
) -> Array:
    scale = SHARPNESS / unit(initial, tunable)
    weights, initial = scale * weights, scale * initial
    # A feature that varies more does more harm when its weight is wrong.
    variances = candidates.covariance(tunable).diagonal()
    prior = np.diag(1 + variances) * PRIOR / (len(candidates.starts) - 1)
    values, statistics = candidates.values[tunable], candidates.statistics.astype(np.float32)
    least, most = _surplus_to_aim_at(candidates, objective, weights, initial)
    pull, missing = LENGTH_PULL, 0.0
    for _ in range(STEPS):
        probabilities = _probabilities(candidates, weights)
        deviations = values - candidates.by_sentence(np.add, values * probabilities)
        weighted = deviations * probabilities
        slopes = weighted @ statistics  # (column, statistic): of the expected statistics
        inverse = np.linalg.inv(DAMPING * (weighted @ deviations.T) + prior)
        uphill = slopes @ gradient(objective, probabilities @ statistics)
        step = inverse @ (uphill - prior @ (weights - initial)[tunable])
        # The length that counts is that of the best candidates, which the decoder will write.
        surplus = np.subtract(*objective.lengths(candidates.best(weights))).sum()
        before, missing = missing, np.clip(surplus, least, most) - surplus
        if missing * before < 0:  # the last step overshot
            pull /= 2
        longer = np.subtract(*objective.lengths(slopes))
        words = np.clip(longer @ step, pull * (least - surplus), pull * (most - surplus))
        weights[tunable] += _with_length(step, inverse, longer, words)
    return weights / scale


def _surplus_to_aim_at(
    candidates: Candidates, objective: Objective, weights: Array, initial: Array
) -> Array:
    """Least and most, beyond the references. The dev set is a sample, so its ratio may be off."""
    written, wanted = objective.lengths(candidates.best(initial))
    size = max(wanted.sum(), 1)
    error = np.linalg.norm(written - wanted * (written.sum() / size))
    short, long = np.minimum(error * np.array([SHORT_ERRORS, LONG_ERRORS]), MAX_LENGTH_ERROR * size)
    least = np.clip(written.sum() - size, -short, long)
    most = max(least, objective.slack * size) if objective.slack else least
    now = np.subtract(*objective.lengths(candidates.best(weights))).sum()
    return np.clip([least, most], now - LENGTH_REACH * size, now + LENGTH_REACH * size)


def _probabilities(candidates: Candidates, weights: Array) -> Array:
    scores = candidates.scores(weights)
    odds = np.exp(np.maximum(scores - candidates.by_sentence(np.maximum, scores), _LEAST_SCORE))
    return odds / candidates.by_sentence(np.add, odds)


def _with_length(step: Array, inverse: Array, longer: Array, words: float) -> Array:
    """The nearest step that adds that many words, by a Lagrange multiplier."""
    direction = inverse @ longer
    bonus = (words - longer @ step) / max(longer @ direction, 1e-9)
    return step + np.clip(bonus, -MAX_WORD_BONUS, MAX_WORD_BONUS) * direction
