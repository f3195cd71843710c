import numpy as np
import pytest

from mtpipe.phrases.smoothing import METHODS, counts_of_counts, smoothed
from tests.phrases.reference import build, random_corpus


def numerators(method, counts, asked):
    smoothing = METHODS[method](counts_of_counts(np.array(counts)))
    return np.array([smoothed(smoothing, count, 1, 1) for count in asked])


def test_kneser_ney_discounts(caplog):
    counts = [1] * 60 + [2] * 20 + [3] * 10 + [4] * 5 + [50] * 5
    discounts = np.array([0.6, 1.1, 1.8, 1.8])
    expected = [1, 2, 3, 50] - discounts + discounts / 100
    assert numerators("kneser-ney", counts, [1, 2, 3, 50]) == pytest.approx(expected)
    assert not caplog.records


def test_good_turing_discounts_only_low_counts():
    counts = [1] * 60 + [2] * 20 + [3] * 10
    expected = [2 * 20.1 / 60.1, 3 * 10.1 / 20.1, 9]
    assert numerators("good-turing", counts, [1, 2, 9]) == pytest.approx(expected)


@pytest.mark.parametrize("counts", [[1], [2, 2], [1, 1, 2], [9], [1, 2, 3, 3, 3, 3, 3, 4]])
def test_kneser_ney_falls_back_with_one_warning(counts, caplog):
    assert (np.diff(numerators("kneser-ney", counts, [1, 2, 3, 4]), prepend=0) > 0).all()
    assert len(caplog.records) == 1


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("sentences", [2, 5, 20])
def test_tiny_corpora_give_probabilities(method, sentences, tmp_path):
    # One pair is common, and both its phrases have many other translations.
    hub = [(["a"], ["a"], [(0, 0)])] * 3
    hub += [([f], [e], [(0, 0)]) for word in "bcdefghijklmnop" for f, e in ("a" + word, word + "a")]
    for corpus in random_corpus(sentences, sentences), hub:
        scores = np.array([row[2] for row in build(corpus, tmp_path, smoothing=method)[0]])
        assert 0 < scores.min() and scores.max() <= 1
