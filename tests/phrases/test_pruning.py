import itertools
import math

import pytest

from mtpipe.phrases.significance import fisher
from tests.phrases import reference
from tests.phrases.reference import build, random_corpus


@pytest.mark.parametrize("top", [1, 3])
def test_top_keeps_the_likeliest_lines_as_they_are(top, tmp_path):
    corpus = random_corpus(1, sentences=200)
    phrases, orders = build(corpus, tmp_path)
    best = set()
    for _, rows in itertools.groupby(phrases, lambda row: row[0]):
        best.update(row[:2] for row in sorted(rows, key=lambda row: row[2][2:], reverse=True)[:top])
    expected = tuple([row for row in table if row[:2] in best] for table in (phrases, orders))
    assert build(corpus, tmp_path, top=top) == expected


@pytest.mark.parametrize("max_length", [1, 3])
def test_significance_counts_all_sentences_that_hold_the_phrases(max_length, tmp_path):
    corpus = random_corpus(2, sentences=250, longest=6)
    phrases, orders = build(corpus, tmp_path, max_length=max_length)
    scores = [reference.significance(corpus, *row[:2]) for row in phrases]
    alpha = math.log(len(corpus))
    for name, value in ("0.3", 0.3), ("1.1", 1.1), ("a-e", alpha - 1e-3), ("a+e", alpha + 1e-3):
        keep = [score > value for score in scores]
        expected = tuple(list(itertools.compress(table, keep)) for table in (phrases, orders))
        assert build(corpus, tmp_path, max_length=max_length, significance=name) == expected


def test_alpha_is_the_score_of_a_pair_seen_once(tmp_path):
    corpus = [([word], [word], [(0, 0)]) for word in "abbcdefg"]
    assert len(build(corpus, tmp_path, significance="a-e")[0]) == 7
    assert [row[0] for row in build(corpus, tmp_path, significance="a+e")[0]] == ["b"]


@pytest.mark.parametrize(
    "counts", [(1, 1, 1, 1), (3, 10, 7, 50), (900, 1000, 950, 9000), (1, 500, 500, 1500)]
)
def test_fisher(counts):
    assert fisher(*counts) == pytest.approx(reference.fisher(*counts), abs=1e-8)
