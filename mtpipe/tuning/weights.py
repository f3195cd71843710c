"""The scale of a weight vector, and how far it may move in one round."""

import numpy as np

from mtpipe.decoder.config import UNKNOWN, Config
from mtpipe.ragged import Array
from mtpipe.tuning.pool import Candidates


def unit(weights: Array, tunable: list[int]) -> float:
    """The size of the mean weight. Only their ratios matter, so steps are measured in this."""
    return float(np.abs(weights[tunable]).mean()) or 1.0


def normalised(weights: Array, config: Config) -> Array:
    """Rounded as in moses.ini, and summing to 1 unless a fixed feature sets the scale."""
    weights, tunable = weights.copy(), config.tunable_columns()
    if len(config.tunable()) + len(config.of_kind(UNKNOWN)) >= len(config.features):
        weights[tunable] /= np.abs(weights[tunable]).sum() or 1.0
    return np.array([float(f"{weight:.6g}") for weight in weights])


def distance(candidates: Candidates, old: Array, new: Array, tunable: list[int]) -> float:
    """How much the move changes the scores of a sentence's candidates against each other.

    It is their standard deviation, which means the same for any features and any sentence length.
    """
    move = (new - old)[tunable] / unit(old, tunable)
    return float(np.sqrt(abs(move @ candidates.covariance(tunable) @ move)))
