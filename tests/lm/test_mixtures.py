"""Training on weighted corpora, interpolating finished models, and selecting text."""

import numpy as np
import pytest

from mtpipe.files import TextFile
from mtpipe.formats.mixture import Part
from mtpipe.lm import train as training
from mtpipe.lm import writing
from mtpipe.lm.linear import fit_weights
from mtpipe.lm.model import load
from mtpipe.lm.score import score_lines
from mtpipe.lm.settings import LmSettings
from tests.calls import invoke, output_of
from tests.lm.reference import format_arpa, kneser_ney, parse_arpa, random_text, word_score

SMALL, LARGE = random_text(1, 60, 40), random_text(2, 300, 60).replace("w1", "v")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(training, "_SMALLEST_PARTITION", 200)
    return tmp_path


def trained(folder, text, prune, mixture, **options):
    (folder / "text").write_text(text)
    settings = LmSettings(len(prune), prune)
    writing.train([TextFile("text")], "model", settings, mixture=mixture, **options)
    return (folder / "model").read_bytes()


def assert_normalised(model):
    words = [ngram[0] for ngram in model if len(ngram) == 1 and ngram != ("<s>",)]
    longest = max(map(len, model))
    contexts = [ngram for ngram in model if len(ngram) < longest and "</s>" not in ngram]
    for context in [(), *contexts[::7]]:
        total = sum(10 ** word_score(model, context, word) for word in words)
        assert total == pytest.approx(1, abs=1e-4), context


@pytest.mark.parametrize("prune", [(0,), (0, 0), (0, 0, 0, 0), (0, 0, 1), (1, 1, 2)])
def test_a_weighted_model_is_normalised_and_favours_the_heavy_corpus(folder, prune):
    parts = [Part(100), Part(60, 20), Part(0, 5), Part(150), Part(50, 3)]
    lines = LARGE.splitlines(True)
    text = "".join([*lines[:100], SMALL, *lines[100:]])
    unseen = random_text(3, 100, 40).encode()
    plain = parse_arpa(trained(folder, text, prune, []).decode())
    before = score_lines(load("model"), unseen)["total"].sum()
    arpa = trained(folder, text, prune, parts)
    assert score_lines(load("model"), unseen)["total"].sum() > before + 10
    assert parse_arpa(arpa.decode()).keys() == plain.keys()
    assert_normalised(parse_arpa(arpa.decode()))
    assert trained(folder, text, prune, parts, memory=1, threads=3) == arpa


def test_its_listed_probabilities_interpolate_the_whole_and_the_heavy_corpus(folder, monkeypatch):
    monkeypatch.setattr("mtpipe.lm.kneser_ney._estimate_discounts", lambda having: None)
    monkeypatch.setattr("tests.lm.reference._discounts", lambda having: [0.5, 1, 1.5])
    heavy, light = random_text(1, 200, 12), random_text(2, 300, 12).replace("w0 ", "")
    ours = parse_arpa(trained(folder, heavy + light, (0,) * 3, [Part(200, 4), Part(300)]).decode())
    whole, own = (kneser_ney(text, 3, [0] * 3) for text in (heavy + light, heavy))
    tokens = [len(text.split()) + text.count("\n") for text in (heavy + light, heavy)]
    share = tokens[0] / (tokens[0] + 3 * tokens[1])
    for ngram, (log, _) in ours.items():
        parts = [10 ** word_score(model, ngram[:-1], ngram[-1]) for model in (whole, own)]
        assert 10**log == pytest.approx(share * parts[0] + (1 - share) * parts[1], rel=1e-4)


def test_equal_weights_change_nothing(folder):
    plain = trained(folder, SMALL + LARGE, (0, 0, 0), [])
    assert trained(folder, SMALL + LARGE, (0, 0, 0), [Part(60, 7), Part(300, 7)]) == plain


def test_fitted_weights_are_those_that_made_the_tokens():
    probabilities = np.repeat([[0.5, 0, 0], [0, 0.1, 0]], [30, 70, 5], axis=1)
    np.testing.assert_allclose(fit_weights(probabilities), [0.3, 0.7])


def test_interpolating_models_of_other_orders_and_words(folder):
    models = [kneser_ney(SMALL, 2, [0, 0]), kneser_ney(LARGE, 4, [0, 0, 1, 1])]
    for name, model, order in zip("ab", models, (2, 4)):
        (folder / name).write_text(format_arpa(model, order))
    ours = parse_arpa(output_of("mt-lm interpolate a b --weights 3,1")[0].decode())
    assert ours.keys() == models[0].keys() | models[1].keys()
    for ngram, (log, _) in ours.items():
        parts = [
            10 ** word_score(m, ngram[:-1], ngram[-1]) if ngram[-1:] in m else 0 for m in models
        ]
        assert 10**log == pytest.approx(0.75 * parts[0] + 0.25 * parts[1], rel=1e-4)
    assert_normalised(ours)

    (folder / "dev").write_text(random_text(5, 50, 40))
    fitted = invoke("mt-lm interpolate a b --dev dev")
    assert float(fitted.messages[0].split()[1].rstrip(",")) > 0.7
    (folder / "dev").write_text("\n")
    for flags, message in {
        "--dev dev": "has no words",
        "": "either --dev or --weights",
        "--weights 1": "each of the 2 models",
        "--weights 1,-1": "positive numbers",
    }.items():
        assert message in invoke(f"mt-lm interpolate a b {flags}").messages[0]


def test_pruned_contexts_and_suffixes_are_restored(folder):
    whole = kneser_ney(SMALL, 3, [0] * 3)
    trigram = next(ngram for ngram in whole if len(ngram) == 3)
    thin = {ngram: own for ngram, own in whole.items() if ngram not in (trigram[1:], trigram[:2])}
    (folder / "a").write_text(format_arpa(thin, 3))
    ours = parse_arpa(output_of("mt-lm interpolate a a --weights 1,1")[0].decode())
    assert ours.keys() == whole.keys()
    assert ours[trigram[1:]][0] == pytest.approx(word_score(thin, trigram[1:2], trigram[2]), 1e-5)


def test_selection_finds_the_lines_that_are_like_the_sample(folder):
    def lines(seed, count):
        return [line for line in random_text(seed, count, 60).splitlines() if len(line) > 20]

    wanted, others = (
        lines(4, 100),
        [line.replace("w1", "v").replace("w0", "u") for line in lines(5, 900)],
    )
    pool = [*others[:100], *wanted, "", *others[100:]]
    (folder / "sample").write_text(random_text(6, 300, 60))
    (folder / "pool").write_text("\n".join(pool))
    (folder / "table").write_text("".join(f"w0 w1 {n}\t{line}\n" for n, line in enumerate(pool)))

    def printed(flags):
        return output_of(f"mt-lm select sample {flags}")[0].decode().splitlines()

    top, scores = printed(f"pool --top {len(wanted)}"), [*map(float, printed("pool --scores"))]
    assert len(top) == len(wanted) and len(set(top) & set(wanted)) > 0.85 * len(wanted)
    assert printed("< pool") == [
        line for line, score in zip(pool, scores, strict=True) if score < 0
    ]
    assert [row.split("\t")[1] for row in printed("table --column 2")] == printed("pool")
    assert "" not in printed("pool --top 9999") and printed("-") == []
    assert "pool:1: has no column 2" in invoke("mt-lm select sample pool --column 2").messages[0]
