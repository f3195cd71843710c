import numpy as np

from mtpipe.metrics.ngrams import corpus_bleu
from mtpipe.ragged import offsets
from mtpipe.tuning import mira
from mtpipe.tuning.pool import Candidates


def test_finds_the_feature_that_predicts_bleu_and_leaves_fixed_weights():
    rng = np.random.default_rng(1)
    starts, matches = offsets([20] * 200), rng.integers(1, 10, 4000)
    values = rng.normal(size=(3, 4000)).astype(np.float32)
    values[1] += matches
    statistics = np.column_stack([*[matches] * 4, np.full((4000, 5), 10)]).astype(np.int32)
    candidates = Candidates(values, statistics, starts)
    before = np.array([1.0, -0.2, 0.01])
    after = mira.optimise(candidates, before, [0, 1], rng)
    bleu = [corpus_bleu(statistics[candidates.best(w)].sum(axis=0)) for w in (before, after)]
    assert bleu[0] < 45 and bleu[1] > 80
    assert after[1] > 5 * abs(after[0]) and np.isclose(after[2], 0.01)
