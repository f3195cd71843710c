"""Telling a corpus from damaged copies of its own pairs, when some of it is damaged already."""

from typing import NamedTuple

import numpy as np

from mtpipe.ragged import Array

_PENALTY = 3.0  # on squared weights
_STEPS = 8
_FARTHEST = 5  # deviations; a product of features would swamp the rest
_DEPTHS = np.array([0.4, 0.5, 0.6, 0.7])  # quantiles of the damaged pairs
_HARM = 4.0  # how many sound pairs may go with a bad one, at the cut-off
_LEAST_NOISE = 0.02  # faults that are milder than ours escape the estimate
_MOST_LOST = 0.005  # the share of the corpus that may go wrongly, beyond the estimate's error
_GAPS, _GAP_WIDTH = np.arange(-30, 16) / 10, 1.5  # in log odds
_IN_GAP = 0.003


class Classifier(NamedTuple):
    """Logistic regression on the features and their products."""

    means: Array
    deviations: Array
    weights: Array

    def __call__(self, features: Array) -> Array:
        """The log odds of a sound pair."""
        return np.einsum("ij,j->i", self._terms(features), self.weights)

    def _terms(self, features: Array) -> Array:
        scaled = ((features - self.means) / self.deviations).clip(-_FARTHEST, _FARTHEST)
        scaled = np.column_stack((np.ones(len(scaled)), scaled))
        first, second = np.triu_indices(scaled.shape[1])
        return scaled[:, first] * scaled[:, second]


def fit(real: Array, damaged: Array) -> Classifier:
    """Each has a row of features for each pair."""
    features, labels = np.vstack((real, damaged)), np.repeat([1, 0], [len(real), len(damaged)])
    start = Classifier(features.mean(0), features.std(0) + 1e-6, np.zeros(0))
    terms = start._terms(features)
    weights = np.zeros(terms.shape[1])
    for _ in range(_STEPS):  # Newton's method
        sound = (1 + np.tanh(terms @ weights / 2)) / 2
        scaled = terms * np.sqrt(sound * (1 - sound))[:, None]
        curvature = scaled.T @ scaled + _PENALTY * np.eye(len(weights))
        weights += np.linalg.solve(curvature, (labels - sound) @ terms - _PENALTY * weights)
    return start._replace(weights=weights)


def cut_off(real: Array, damaged: Array, highest: float = np.inf) -> float:
    """The lowest log odds to keep, given those of the corpus and of pairs known to be damaged.

    The more of the corpus is damaged, the less evidence is needed. Where the two are hard to tell
    apart, the cut-off falls until it costs few sound pairs. Only a clear gap takes it past
    `highest`.
    """
    real, damaged = np.sort(real), np.sort(damaged)
    noise = _noise_share(real, damaged)
    lost = _share_below(real, real) - noise * _share_below(damaged, real)
    affordable = real[lost <= _MOST_LOST + noise / 2].max()
    wanted = min(np.log(_HARM * max(noise, _LEAST_NOISE)), highest)
    return float(max(min(wanted, affordable), _gap(real, noise)))


def _noise_share(real: Array, damaged: Array) -> float:
    """Few sound pairs score as low as a typical damaged one, so those that do give the share."""
    below = np.searchsorted(real, np.quantile(damaged, _DEPTHS))
    share = min(((below + np.sqrt(below) + 1) / len(real) / _DEPTHS).min(), 0.9)
    # That holds only so far as the rest of the corpus stands clear of them.
    clear = (1 - _share_below(real, np.quantile(damaged, 0.95))) / (1 - share)
    return share * min(clear, 1) ** 2


def _gap(real: Array, noise: float) -> float:
    """The highest cut-off with hardly any pairs just above it, and so still fewer sound below."""
    below = _share_below(real, _GAPS)
    empty = _share_below(real, _GAPS + _GAP_WIDTH) - below <= _IN_GAP + below / 20
    # Heavy noise lies near even odds. So do pairs that give no evidence, such as a word list's.
    is_noise = (_GAPS <= -0.5) | (below <= min(5 * noise, 0.6))
    return _GAPS[empty & is_noise].max(initial=-np.inf)


def _share_below(ordered: Array, limits: Array) -> Array:
    return np.searchsorted(ordered, limits) / len(ordered)
