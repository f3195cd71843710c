import itertools

import numpy as np
import pytest

from mtpipe.metrics.ngrams import corpus_bleu
from mtpipe.ragged import offsets
from mtpipe.tuning.line_search import best_step
from mtpipe.tuning.objective import Bleu
from mtpipe.tuning.pool import Candidates


@pytest.mark.parametrize("seed", range(30))
def test_no_step_beats_the_one_found(seed):
    rng = np.random.default_rng(seed)
    starts = offsets(rng.integers(1, 12, 6))
    size = starts[-1]
    scores = rng.normal(size=size).astype(np.float32)
    # Counts make for parallel lines.
    slopes = (rng.integers(-3, 3, size) if seed % 2 else rng.normal(size=size)).astype(np.float32)
    columns = [rng.integers(1, 6, (size, 4)), rng.integers(6, 9, (size, 5))]
    statistics = np.hstack(columns).astype(np.int32)
    sentences = [np.arange(first, end) for first, end in itertools.pairwise(starts)]

    def bleu_at(step):
        chosen = [rows[np.argmax(scores[rows] + step * slopes[rows])] for rows in sentences]
        return corpus_bleu(statistics[chosen].sum(axis=0))

    crossings = sorted(
        (scores[a] - scores[b]) / (slopes[b] - slopes[a])
        for rows in sentences
        for a, b in itertools.combinations(rows, 2)
        if slopes[a] != slopes[b]
    )
    low, high = bounds = (-1e4, 1e4) if seed % 3 else (-0.5, 1.5)
    ends = [low, *(step for step in crossings if low < step < high), high]
    step, bleu = best_step(Candidates(None, statistics, starts), Bleu([]), scores, slopes, bounds)
    assert bleu == pytest.approx(max(bleu_at((a + b) / 2) for a, b in itertools.pairwise(ends)))
    assert bleu == pytest.approx(bleu_at(step))
