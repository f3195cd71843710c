"""Confidence intervals and paired tests (Koehn 2004; Riezler and Maxwell 2005), after sacreBLEU.

The random draws are sacreBLEU's, and so are the results. Here a draw is a row of sentence weights,
so that one matrix product resamples every system, a batch at a time.
"""

from collections.abc import Iterable, Iterator

import numpy as np
from sacrebleu.significance import estimate_ci

from mtpipe.metrics.scores import Result, Scorer
from mtpipe.metrics.settings import Resampling
from mtpipe.ragged import Array

BOOTSTRAP, RANDOMISATION = "bs", "ar"
SAMPLES = {BOOTSTRAP: 1000, RANDOMISATION: 10_000}
_BATCH = 32  # NumPy draws random bits in 32s, so such batches continue its one sequence
_ROUNDING = 1e-9


def compare(scorer: Scorer, resampling: Resampling, baseline: int = 0) -> list[Result]:
    """Each system's score, its interval, and the p-value of its difference from the baseline."""
    test, seed = RANDOMISATION if resampling.randomise else BOOTSTRAP, resampling.seed
    counts = {BOOTSTRAP: SAMPLES[BOOTSTRAP], test: resampling.samples or SAMPLES[test]}
    statistics = np.array(scorer.statistics, np.float64)  # (system, sentence, statistic)
    results = [scorer.result(system, seed=seed, **counts) for system in range(len(statistics))]
    draws = _bootstrap_draws(statistics.shape[1], counts[BOOTSTRAP], seed)
    samples = [_scores(scorer, sums) for sums in _weighted_sums(draws, statistics)]
    if test == BOOTSTRAP:
        gaps = [abs(own - samples[baseline]) for own in samples]
        by_chance = [own - own.mean() for own in gaps]
    else:
        by_chance = _shuffled_gaps(scorer, statistics, baseline, counts[test], seed)
    for system, result in enumerate(results):
        gap = abs(result.score.score - results[baseline].score.score)
        p_value = None if system == baseline else _p_value(by_chance[system], gap)
        mean, margin = map(float, estimate_ci(samples[system]))
        results[system] = result._replace(mean=mean, margin=margin, p_value=p_value)
    return results


def _p_value(by_chance: Array, gap: float) -> float:
    """Ties count, unlike in sacreBLEU, where a system differs significantly from itself."""
    return (int((by_chance >= gap - _ROUNDING).sum()) + 1) / (len(by_chance) + 1)


def _shuffled_gaps(
    scorer: Scorer, statistics: Array, baseline: int, trials: int, seed: int
) -> list[Array]:
    """For each system, its gaps from the baseline when random sentences change sides."""
    random, totals = np.random.default_rng(seed), statistics.sum(axis=1)
    shapes = ((size, statistics.shape[1]) for size in _batches(trials))
    swaps = (random.integers(2, size=shape, dtype=bool) for shape in shapes)
    moved = _weighted_sums(swaps, statistics[baseline] - statistics)
    return [
        abs(_scores(scorer, total + own) - _scores(scorer, totals[baseline] - own))
        for total, own in zip(totals, moved)
    ]


def _bootstrap_draws(sentences: int, samples: int, seed: int) -> Iterator[Array]:
    random = np.random.default_rng(seed)
    for size in _batches(samples):
        drawn = random.choice(sentences, size=(size, sentences))
        yield np.array([np.bincount(row, minlength=sentences) for row in drawn])


def _batches(total: int) -> list[int]:
    return [min(_BATCH, total - first) for first in range(0, total, _BATCH)]


def _weighted_sums(batches: Iterable[Array], statistics: Array) -> Array:
    """(system, draw, statistic)"""
    return np.concatenate([weights.astype(np.float64) @ statistics for weights in batches], axis=1)


def _scores(scorer: Scorer, sums: Array) -> Array:
    return np.array([scorer.score(row) for row in sums.tolist()])
