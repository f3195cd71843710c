import numpy as np
import pytest
from sacrebleu import BLEU, CHRF

from mtpipe.metrics.ngrams import corpus_bleu
from mtpipe.ragged import offsets
from mtpipe.tuning.objective import Bleu, new_objective
from mtpipe.tuning.optimiser import Optimiser
from mtpipe.tuning.pool import Candidates
from mtpipe.tuning.settings import METHODS, TuneSettings


def lists(values, matches, lengths):
    """Of 20 candidates each, whose references have 20 words."""
    statistics = np.column_stack([*[matches] * 4, *[lengths] * 4, np.full(len(matches), 20)])
    starts = offsets([20] * (len(matches) // 20))
    return Candidates(np.array(values, np.float32), statistics.astype(np.int32), starts)


def optimised(method, candidates, weights, tunable):
    optimise = Optimiser(TuneSettings(method), Bleu([]), weights, tunable, 1)
    for _ in range(5):
        weights = optimise(candidates, weights)
    return weights


@pytest.mark.parametrize("method", METHODS)
def test_finds_the_feature_that_predicts_bleu_and_leaves_fixed_weights(method):
    rng = np.random.default_rng(1)
    matches, values = rng.integers(1, 20, 4000), rng.normal(size=(3, 4000))
    values[1] += matches / 2
    candidates = lists(values, matches, np.full(4000, 20))
    before = np.array([1.0, -0.2, 0.01])
    after = optimised(method, candidates, before, [0, 1])
    bleu = [corpus_bleu(candidates.best(weights).sum(axis=0)) for weights in (before, after)]
    assert bleu[0] < 45 and bleu[1] > 80
    assert after[1] > 3 * abs(after[0]) and np.isclose(after[2], 0.01)


@pytest.mark.parametrize("word_bonus", [-0.4, 0.4])
def test_minimum_risk_matches_the_references_length(word_bonus):
    rng = np.random.default_rng(1)
    lengths = rng.integers(17, 24, 4000)
    candidates = lists([rng.normal(size=4000), lengths], rng.binomial(lengths, 0.4), lengths)
    before = np.array([1.0, word_bonus])
    after = optimised("risk", candidates, before, [0, 1])
    errors = [abs(candidates.best(weights)[:, 4].mean() / 20 - 1) for weights in (before, after)]
    assert errors[0] > 0.08 and errors[1] < 0.02


def test_minimum_risk_does_not_chase_noise():
    rng = np.random.default_rng(1)
    candidates = lists(rng.normal(size=(10, 600)), rng.integers(7, 10, 600), np.full(600, 20))
    after = optimised("risk", candidates, np.ones(10), list(range(10)))
    assert np.abs(after - 1).max() < 0.5


def test_best_and_covariance_are_by_sentence():
    rng = np.random.default_rng(1)
    starts = offsets(rng.integers(1, 6, 30))
    values, weights = rng.integers(-2, 3, (3, starts[-1])).astype(np.float32), np.ones(3)
    candidates = Candidates(values, np.arange(starts[-1]), starts)
    parts = np.split(values, starts[1:-1], axis=1)
    assert list(candidates.best(weights) - starts[:-1]) == [(weights @ p).argmax() for p in parts]
    centred = np.hstack([part - part.mean(axis=1, keepdims=True) for part in parts])
    assert candidates.covariance([0, 2]) == pytest.approx(np.cov(centred[::2], bias=True), abs=1e-5)


@pytest.mark.parametrize("language, tokenize", [("zh", "zh"), ("th", "char"), ("de", "none")])
def test_bleu_counts_the_languages_own_tokens(language, tokenize):
    line, reference = (
        "我们 今天 下午 去 图书馆 看 书 &quot;",
        "我们 今天 上午 去 图书馆 看 书 &quot;",
    )
    bleu = Bleu([[reference.encode()]], language)
    plain = [text.replace("&quot;", '"') for text in (line, reference)]
    expected = BLEU(tokenize=tokenize).corpus_score(plain[:1], [plain[1:]]).score
    assert bleu.score(bleu.statistics(0, [line.encode()])[0]) == pytest.approx(expected)


def test_chrf_counts_what_the_tokens_stand_for_and_both_is_the_mean():
    line, reference = "▁ye &apos; ▁tso ▁kà lula ▁kĩ", "▁ye &apos; ▁tso ▁kà l ▁kĩ"
    scores = {}
    for metric in ("bleu", "chrf", "both"):
        objective = new_objective([[reference.encode()]], TuneSettings(metric=metric))
        scores[metric] = objective.reported(objective.statistics(0, [line.encode()])[0])
    expected = CHRF().corpus_score(["ye' tso kàlula kĩ"], [["ye' tso kàl kĩ"]]).score
    assert scores["chrf"] == pytest.approx(expected)
    assert scores["both"] == pytest.approx((scores["bleu"] + expected) / 2)


@pytest.mark.parametrize("longer_is_better", [True, False])
def test_chrf_may_pad_the_output_but_only_so_far(longer_is_better):
    rng = np.random.default_rng(1)
    lengths = rng.integers(80, 131, 8000)
    matches = rng.binomial(lengths if longer_is_better else 100, 0.3, 8000)
    statistics = np.repeat(np.column_stack((matches, lengths, np.full(8000, 100))), 6, axis=1)
    statistics = np.hstack((np.ones((8000, 9), int), statistics))  # BLEU is the same for all
    values = np.array([rng.normal(size=8000), lengths / 10], np.float32)
    candidates, weights = Candidates(values, statistics, offsets([20] * 400)), np.array([1.0, 0])
    settings = TuneSettings(metric="chrf")
    optimise = Optimiser(settings, new_objective([], settings), weights, [0, 1], 1)
    for _ in range(8):
        weights = optimise(candidates, weights)
    ratio = candidates.best(weights)[:, 9 + 6].mean() / 100
    assert ratio == pytest.approx(1.1 if longer_is_better else 1.0, abs=0.03)
