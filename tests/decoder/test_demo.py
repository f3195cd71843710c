"""On corpora/demo: agreement with Moses2 at commit 3445289, and the default search's errors."""

import gzip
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


@pytest.mark.parametrize("reordering", ["wbe", "hier"])
def test_translations_values_and_scores_are_those_of_moses(reordering):
    call = "mt-decode", "-f", MOSES / f"{reordering}.ini", "-i", MOSES / "input"
    theirs = lists_of(gzip.decompress((MOSES / f"{reordering}.5best.gz").read_bytes()).decode())
    ours = lists_of(run(*call, "-stack", 2000, "-n-best-list", "-", 50, "distinct").stdout)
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


def test_search_error_at_the_default_effort(tmp_path):
    """With the default recipe's model, on lines of three sentences, since short ones are easy."""
    settings = f"SRC=de TGT=en TRAIN={DEMO}/train DEV={DEMO}/dev TUNE=no WORK=work THREADS=1"
    run("mt-make", *settings.split(), "system", cwd=tmp_path)
    text = (DEMO / "dev.de").read_bytes() + (DEMO / "test.de").read_bytes()
    text = run("mt-tokenize", "-l", "de", stdin=text).stdout
    cases = tmp_path / "work/system/truecase.de"
    sentences = run("mt-truecase", "apply", cases, stdin=text).stdout.encode().splitlines()
    lines = b"".join(b" ".join(sentences[n : n + 3]) + b"\n" for n in range(0, len(sentences), 3))

    def scores(**settings):
        decoder = Decoder.load(tmp_path / "work/system/moses.ini", **settings)
        return np.array([found.scores[0] for found in decoder.translations(lines, Wanted())])

    errors = scores(effort=30) - scores()
    assert np.mean(errors > 1e-4) <= 0.08 and errors.mean() <= 0.03
    assert (scores(effort=30) - scores(effort=0.05)).mean() > 0.03  # so the bound has teeth
