"""Minimum error rate training (Och 2003): line searches along each weight, from several starts."""

import os

import numpy as np

from mtpipe.parallel import ordered_map
from mtpipe.ragged import Array
from mtpipe.tuning.line_search import best_step
from mtpipe.tuning.pool import Candidates

MIN_GAIN = float(os.environ.get("GAIN", 0.02))  # BLEU points for a whole sweep over the weights
SPREAD = float(
    os.environ.get("SPREAD", 0.5)
)  # of restarts around the current weights, in mean weights


def optimise(
    candidates: Candidates,
    weights: Array,
    tunable: list[int],
    restarts: int,
    random: np.random.Generator,
    threads: int,
) -> tuple[Array, float]:
    """The best weights found, and their BLEU on the candidates."""
    starts = np.tile(weights, (restarts + 1, 1))
    spread = SPREAD * (np.abs(weights[tunable]).mean() or 1.0)
    starts[1:, tunable] += random.normal(0, spread, (restarts, len(tunable)))
    orders = [random.permutation(tunable).tolist() for _ in starts]
    climbs = list(ordered_map(lambda job: _climb(candidates, *job), zip(starts, orders), threads))
    if os.environ.get("AVG"):
        climbs.sort(key=lambda climb: -climb[1])
        top = climbs[: max(1, int(len(climbs) * float(os.environ["AVG"])))]
        return np.mean(
            [w / np.abs(w[tunable]).sum() * np.abs(weights[tunable]).sum() for w, _ in top], axis=0
        ), top[0][1]
    return max(climbs, key=lambda climb: climb[1])


def _climb(candidates: Candidates, weights: Array, columns: list[int]) -> tuple[Array, float]:
    scores = np.einsum("c,cn->n", weights.astype(np.float32), candidates.values)
    bleu, before = -1.0, -np.inf
    while bleu > before + MIN_GAIN:
        before = bleu
        for column in columns:
            step, reached = best_step(candidates, scores, candidates.values[column])
            if reached > bleu:
                bleu = reached
                weights[column] += step
                scores += np.float32(step) * candidates.values[column]
    return weights, bleu
