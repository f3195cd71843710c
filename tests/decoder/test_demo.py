"""On corpora/demo: agreement with Moses2 at commit 3445289, and the default search's errors."""

import gzip
from itertools import product
from pathlib import Path

import numpy as np
import pytest

from mtpipe.decoder.decoder import Decoder
from mtpipe.decoder.translations import Wanted
from mtpipe.formats.n_best import parse_features
from tests.support import ROOT, run

MOSES = Path(__file__).parent / "moses"  # its README says how these files were made
DEMO = ROOT / "corpora" / "demo"


def lists_of(text):
    lists = {}
    for line in text.splitlines():
        number, words, values, score = (column.strip() for column in line.split("|||"))
        lists.setdefault(int(number), {})[words] = parse_features(values), float(score)
    return lists


@pytest.mark.parametrize("model, beam", [("wbe", "-stack"), ("hier", "-stack"), ("chart", "-cbp")])
def test_translations_values_and_scores_are_those_of_moses(model, beam):
    call = "mt-decode", "-f", MOSES / f"{model}.ini", "-i", MOSES / "input"
    theirs = lists_of(gzip.decompress((MOSES / f"{model}.5best.gz").read_bytes()).decode())
    ours = lists_of(run(*call, beam, 2000, "-n-best-list", "-", 50, "distinct").stdout)
    best = run(*call).stdout.splitlines()
    assert len(theirs) == len(ours) == len(best) == 30
    for number, expected in theirs.items():
        scores = [score for _, score in expected.values()]
        found = [score for _, score in ours[number].values()]
        assert found[: len(scores)] == pytest.approx(scores, abs=2e-3)
        assert expected[best[number]][1] == scores[0]  # unknown words tie, so it need not be first
        for words, (features, _) in expected.items():
            for name, values in ours[number][words][0].items():
                assert values == pytest.approx(features[name], abs=2e-3)


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    """The default recipe's moses.ini, and lines of three sentences, since short ones are easy."""
    tmp_path = tmp_path_factory.mktemp("demo")
    settings = f"SRC=de TGT=en TRAIN={DEMO}/train DEV={DEMO}/dev TUNE=no WORK=work THREADS=1"
    run("mt-make", *settings.split(), "system", cwd=tmp_path)
    text = (DEMO / "dev.de").read_bytes() + (DEMO / "test.de").read_bytes()
    text = run("mt-tokenize", "-l", "de", stdin=text).stdout
    cases = tmp_path / "work/system/truecase.de"
    sentences = run("mt-truecase", "apply", cases, stdin=text).stdout.encode().splitlines()
    lines = b"".join(b" ".join(sentences[n : n + 3]) + b"\n" for n in range(0, len(sentences), 3))
    return tmp_path / "work/system/moses.ini", lines


def test_search_error_at_the_default_effort(demo):
    ini, lines = demo

    def scores(**settings):
        found = Decoder.load(ini, **settings).translations(lines, Wanted())
        return np.array([one.scores[0] for one in found])

    wide = scores(effort=30)
    errors = wide - scores()
    assert np.mean(errors > 1e-4) <= 0.12 and errors.mean() <= 0.05
    assert (wide - scores(effort=0.05)).mean() > 0.05  # so the bound has teeth


def test_the_search_scores_a_path_as_the_features_do_afterwards(demo):
    """The search asks the language models in batches, and feature values are found word by word."""
    for found, choices in Decoder.load(demo[0]).explain(demo[1], 1):
        assert sum(choice.gain for choice in choices) == pytest.approx(found.scores[0], abs=1e-3)


def test_word_links_are_those_of_the_phrases(demo):
    for found in Decoder.load(demo[0]).translations(demo[1], Wanted(3, phrases=True, links=True)):
        for phrases, links in zip(found.phrases, found.links, strict=True):
            pairs, position = [], 0
            for start, end, words, own, _ in phrases:
                own = own or product(range(end - start), range(len(words)))
                pairs += [(start + i, position + j) for i, j in own]
                position += len(words)
            assert links == (pairs, [phrase.start for phrase in phrases if phrase.unknown])
