import shutil
import subprocess

import numpy as np
import pytest

from mtpipe.errors import UserError
from mtpipe.files import TextFile
from mtpipe.lm import train as training
from mtpipe.lm import writing
from mtpipe.lm.settings import LmSettings
from tests.lm.reference import kneser_ney, parse_arpa, random_text, word_score
from tests.support import SMALL, needs_shared


@pytest.fixture
def train(tmp_path, monkeypatch):
    monkeypatch.setattr(training, "_SMALLEST_PARTITION", 200)

    def arpa(text, order, prune=(0,), **options):
        (tmp_path / "text").write_text(text)
        arpa.summary = writing.train(
            [TextFile(tmp_path / "text")], tmp_path / "arpa", LmSettings(order, prune), **options
        )
        return (tmp_path / "arpa").read_text()

    return arpa


def assert_same(model, expected):
    assert model.keys() == expected.keys()
    values = [model[ngram] for ngram in expected]
    np.testing.assert_allclose(values, list(expected.values()), rtol=0, atol=2e-6)


CASES = [
    (300, 200, [0]),
    (300, 200, [2]),
    (300, 200, [0, 0]),
    (300, 200, [0, 0, 0]),
    (300, 200, [0, 0, 1, 1]),
    (300, 200, [1, 1, 2]),
    (300, 400, [0, 0, 0, 0, 0]),
    (200, 3, [0] * 8),
    (200, 3, [0, 0, 0, 1, 1, 3]),
    (4, 5, [0] * 20),
    (3, 4, [9, 9]),
]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("sentences", "words", "prune"), CASES)
def test_equals_the_obvious_estimate(train, seed, sentences, words, prune):
    text = random_text(seed, sentences, words)
    model = parse_arpa(train(text, len(prune), prune=prune))
    assert_same(model, kneser_ney(text, len(prune), prune))


@pytest.mark.parametrize(
    ("text", "order", "prune"),
    [("a b\nb c\n", 3, [0]), (random_text(0, 40, 3), 8, [0]), (random_text(0, 99, 30), 3, [1, 2])],
    ids=["tiny", "closed", "pruned"],
)
def test_every_context_sums_to_one(train, text, order, prune):
    model = parse_arpa(train(text, order, prune=prune))
    words = [ngram[0] for ngram in model if len(ngram) == 1 and ngram != ("<s>",)]
    for context in [(), *(ngram for ngram in model if len(ngram) < order)]:
        total = sum(10 ** word_score(model, context, word) for word in words)
        assert total == pytest.approx(1, abs=1e-5)


def test_output_does_not_depend_on_memory_threads_or_partitions(train, monkeypatch):
    text = random_text(0, 1000, 300)
    expected = train(text, 4, prune=[0, 0, 1])
    assert not train.summary.spilled
    assert train(text, 4, prune=[0, 0, 1], memory=20_000) == expected
    assert train.summary.spilled > 100_000
    assert train(text, 4, prune=[0, 0, 1], threads=8) == expected
    monkeypatch.setattr(training, "_SMALLEST_PARTITION", 1 << 20)
    assert train(text, 4, prune=[0, 0, 1]) == expected


def test_a_closed_vocabulary_gets_no_warning_but_repeated_text_does(train, caplog):
    train(random_text(0, 2000, 20), 4)
    assert not caplog.text
    train(random_text(0, 2000, 20) * 2, 4)
    assert "discounts of order 4;" in caplog.text


@pytest.mark.parametrize("prune", [[1, 0], [0, 0, 0, 1]])
def test_refuses_thresholds_that_would_break_the_model(train, prune):
    with pytest.raises(UserError, match="--prune"):
        train("a b\n", 3, prune=prune)


@needs_shared
def test_equals_the_reference_from_lmplz_line_for_line(train):
    model = parse_arpa(train((SMALL / "corpus.en").read_text(), 3))
    expected = parse_arpa((SMALL / "lm.3.arpa").read_text())
    assert list(model) == list(expected)
    assert_same(model, expected)


@pytest.mark.skipif(not shutil.which("lmplz"), reason="lmplz is not on PATH")
@pytest.mark.parametrize(("sentences", "words", "prune"), CASES[:-2])
def test_equals_lmplz(train, sentences, words, prune):
    text = random_text(0, sentences, words)
    options = ["-o", len(prune), "-S", "100M", "--discount_fallback", "--prune", *prune]
    command = ["lmplz", *map(str, options)]
    lmplz = subprocess.run(command, input=text, text=True, capture_output=True, check=True)
    assert_same(parse_arpa(train(text, len(prune), prune=prune)), parse_arpa(lmplz.stdout))
