"""Corpora of different weights in one table."""

import numpy as np
import pytest

from mtpipe.errors import UserError
from mtpipe.formats.mixture import Part, read_mixture
from mtpipe.phrases import corpus as corpora
from tests.phrases.reference import build, random_corpus

CORPUS = random_corpus(3)


def test_unsmoothed_scores_are_those_of_repeating_a_corpus(tmp_path):
    weighted, orders = build(CORPUS, tmp_path, [Part(20, 5), Part(40)])
    repeated, _ = build(CORPUS[:20] * 5 + CORPUS[20:], tmp_path)
    assert [row[:2] for row in weighted] == [row[:2] for row in repeated]
    same_links = [(a[2], b[2]) for a, b in zip(weighted, repeated) if a[3] == b[3]]
    assert len(same_links) == len(weighted)
    np.testing.assert_allclose(*np.array(same_links)[:, :, [0, 2, 3]].swapaxes(0, 1), 2e-5)
    np.testing.assert_allclose([sum(row[2]) for row in orders], 2, 1e-5)


def test_a_weight_does_not_make_a_rare_pair_look_reliable(tmp_path):
    plain = build(CORPUS, tmp_path, smoothing="kneser-ney")
    heavy = build(CORPUS, tmp_path, [Part(60, 50)], smoothing="kneser-ney")
    for ours, expected in zip(heavy, plain):
        np.testing.assert_allclose([row[2] for row in ours], [row[2] for row in expected], 2e-5)


def test_weights_shrink_before_counts_overflow(tmp_path, monkeypatch):
    monkeypatch.setattr(corpora, "_MAX_WEIGHTED", 10)
    assert build(CORPUS, tmp_path, [Part(20, 9000), Part(40)]) == build(CORPUS, tmp_path)


@pytest.mark.parametrize("lines", [59, 61])
def test_a_mixture_must_fit_its_text(tmp_path, lines):
    with pytest.raises(UserError, match=f"has 60 lines, but the mixture lists {lines}"):
        build(CORPUS, tmp_path, [Part(lines)])


def test_the_file(tmp_path):
    (path := tmp_path / "mixture").write_bytes(b"\xef\xbb\xbf3\t20\tmy manuals\r\n\r\n 40 1")
    assert read_mixture(path) == [Part(3, 20, "my manuals"), Part(40)]
    for text, message in {
        "1 1\n3 0.5": "mixture:2: expected",
        "3 0": "from 1 to",
        "": "empty",
    }.items():
        path.write_text(text)
        with pytest.raises(UserError, match=message):
            read_mixture(path)
