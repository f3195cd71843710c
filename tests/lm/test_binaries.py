"""Every binary format, through both ways of querying.

kenlm/ holds what KenLM 0.3's build_binary made of `MODEL`, with `trie` and `-q 5 -b 4 -a 22 trie`.
"""

import random
import shutil
import subprocess
import zlib
from pathlib import Path

import numba
import numpy as np
import pytest

from mtpipe import LanguageModel
from mtpipe.errors import UserError
from mtpipe.files import TextFile
from mtpipe.lm import perfect_hash
from mtpipe.lm.batch import score_tokens
from mtpipe.lm.model import from_binary, load
from mtpipe.lm.quantise import Quantiser
from mtpipe.lm.query import CONTEXT, begin_state, score_word
from mtpipe.lm.score import score_lines
from mtpipe.lm.settings import LmSettings
from mtpipe.lm.writing import compile_compact, train
from mtpipe.vocabulary import as_array
from tests.lm.reference import format_arpa, kneser_ney, random_text, sentence_score, thinned
from tests.support import run

KENLM = Path(__file__).parent / "kenlm"
MODEL = kneser_ney(random_text(0, 100, 30), 4, [0] * 4)
TEST = random_text(9, 600, 35)
KINDS = "probing", "compact", "trie", "quantised-trie"


@pytest.fixture
def binaries(compiled, tmp_path):
    compile_compact(compiled(MODEL, 4), tmp_path / "compact")
    made = {"probing": tmp_path / "bin", "compact": tmp_path / "compact"}
    return made | {path.stem: path for path in KENLM.iterdir()}


def totals(model, text=TEST):
    return score_lines(model, text.encode())["total"]


@pytest.mark.parametrize(("kind", "error"), [*zip(KINDS, (1e-6, 0.02, 1e-6, 0.08))])
def test_scores_as_backing_off_does(binaries, kind, error):
    expected = [sentence_score(MODEL, line) for line in TEST.splitlines()]
    assert np.abs(totals(load(binaries[kind])) - expected).mean() < error


@numba.njit
def word_by_word(model, words):
    states, results = np.zeros((2, model.order), CONTEXT), []
    begin_state(model, states[0])
    for i, word in enumerate(words):
        results.append(score_word(model, states[i % 2], word, states[1 - i % 2]))
    return results


@pytest.mark.parametrize("kind", KINDS)
def test_a_word_at_a_time_equals_a_batch(binaries, kind):
    model = load(binaries[kind])
    sentences = score_tokens(model, as_array(TEST.encode()), True, True)
    for line in range(sentences.rows):
        tokens = sentences.row(line)[1:]
        expected = tokens[["probability", "length"]].tolist()
        assert word_by_word(model, tokens["word"].copy()) == expected
    assert len(word_by_word.signatures) == 1


@pytest.mark.skipif(not shutil.which("build_binary"), reason="build_binary is not on PATH")
@pytest.mark.parametrize(("order", "share"), [(2, 0), (3, 0), (5, 0), (5, 0.02)])
@pytest.mark.parametrize(
    "options",
    [
        "-p 1.3 probing",
        "-v probing",
        "trie",
        "-v trie",
        "-a 2 trie",
        "-a 255 trie",
        "-q 8 trie",
        "-q 3 -b 12 -a 22 trie",
    ],
)
def test_kenlms_binaries_score_as_in_kenlm(tmp_path, options, order, share):
    model = thinned(order, 0)
    rng, contexts = random.Random(0), {ngram[:-1] for ngram in model}
    kept = {g: v for g, v in model.items() if g in contexts or not g[1:] or rng.random() >= share}
    (tmp_path / "arpa").write_text(format_arpa(kept, order))
    assert_as_in_kenlm(tmp_path, *options.split())


@pytest.mark.skipif(not shutil.which("build_binary"), reason="build_binary is not on PATH")
def test_rest_costs_are_skipped(tmp_path):
    (tmp_path / "text").write_text(random_text(0, 300, 30))
    for order, name in enumerate(["1", "2", "arpa"], 1):
        train([TextFile(tmp_path / "text")], tmp_path / name, LmSettings(order))
    assert_as_in_kenlm(tmp_path, "-r", "1 2", "probing")


def assert_as_in_kenlm(folder, *options):
    subprocess.run(["build_binary", *options, "arpa", "bin"], cwd=folder, check=True)
    ours = LanguageModel(folder / "bin")
    theirs = pytest.importorskip("kenlm").Model(str(folder / "bin"))
    for line in TEST.splitlines():
        assert list(ours.full_scores(line)) == list(theirs.full_scores(line))


@pytest.mark.parametrize("kind", KINDS)
def test_truncated_binaries_are_refused(binaries, tmp_path, kind):
    data = binaries[kind].read_bytes()
    for size in [*range(0, 150, 7), len(data) // 2, data.find(b"<unk>"), len(data) - 1]:
        (tmp_path / "short").write_bytes(data[:size])
        with pytest.raises(UserError, match="short"):
            load(tmp_path / "short")


def damaged(data, trials):
    rng = random.Random(0)
    for trial in range(trials):
        start = rng.randrange(150 if trial % 2 else len(data))
        size = min(rng.choice([1, 4, 500, 20_000]), len(data) - start)
        yield (
            data[:start] + rng.choice([rng.randbytes(size), b"\xff" * size]) + data[start + size :]
        )


@pytest.mark.parametrize("kind", KINDS)
def test_damaged_binaries_are_refused_or_give_finite_scores(binaries, kind):
    outcomes = set()
    for data in damaged(binaries[kind].read_bytes(), 400):
        if kind == "compact":  # get past the checksum
            data = data[:-4] + zlib.crc32(data[:-4]).to_bytes(4, "little")
        try:
            assert np.isfinite(totals(from_binary(memoryview(data), "damaged"))).all()
            outcomes.add("scored")
        except UserError:
            outcomes.add("refused")
    assert outcomes == {"scored", "refused"}


def test_any_damage_to_a_compact_model_is_noticed(binaries):
    whole = binaries["compact"].read_bytes()
    for data in set(damaged(whole, 100)) - {whole}:
        with pytest.raises(UserError):
            from_binary(memoryview(data), "damaged")


@pytest.mark.parametrize(
    "settings", [(1, (0,)), (2, (0,)), (5, (0,)), (4, (0, 0, 1)), (3, (1, 2))], ids=str
)
def test_training_straight_to_a_binary(tmp_path, monkeypatch, settings):
    monkeypatch.setattr(perfect_hash, "_PART_KEYS", 500)
    (tmp_path / "text").write_text(text := random_text(0, 3000, 2000))

    def trained(format, **options):
        path = tmp_path / format
        train([TextFile(tmp_path / "text")], path, LmSettings(*settings), format, **options)
        return path

    arpa, probing, compact = (
        score_tokens(load(trained(format)), as_array((text + TEST).encode()), True, True).values
        for format in ("arpa", "probing", "compact")
    )
    scored = arpa["length"] > 0
    arpa, probing, compact = arpa[scored], probing[scored], compact[scored]
    np.testing.assert_allclose(probing["probability"], arpa["probability"], atol=1e-6)
    assert (compact["word"] == arpa["word"]).all() and (compact["length"] >= arpa["length"]).all()
    exact = compact["length"] == arpa["length"]
    assert exact.mean() > 0.999
    assert np.quantile(np.abs(compact["probability"] - arpa["probability"]), 0.999) < 0.05
    expected = (tmp_path / "compact").read_bytes()
    assert trained("compact", memory=50_000).read_bytes() == expected
    assert trained("compact", threads=3).read_bytes() == expected


def test_quantising_bounds_the_error_and_keeps_the_mean_and_the_flag():
    values = -np.random.default_rng(0).gamma(2, 0.5, 10_000).clip(0, 6.2).astype(np.float32)
    values[:3] = -0.0, 0.0, -99
    quantiser = Quantiser()
    points = quantiser.count(values.view(np.uint32))
    codes, codebook = quantiser.fit(6)
    found = codebook[codes[points]]
    assert np.abs(found - values).max() < 0.1 and abs(np.mean(found - values)) < 1e-4
    assert np.flatnonzero(found.view(np.uint32) == 1 << 31).tolist() == [0]


@pytest.mark.parametrize("kind", KINDS)
def test_the_decoder_gives_the_models_score(binaries, tmp_path, kind):
    (tmp_path / "table").write_text("a ||| w0 w1 ||| 1\na ||| w7 w9 ||| 1\nb ||| w0 w2 ||| 1\n")
    table = "PhraseDictionaryMemory name=T num-features=1 path=table"
    features = f"{table}\nKENLM name=LM path={binaries[kind]}"
    (tmp_path / "ini").write_text(f"[feature]\n{features}\n[weight]\nT= 1\nLM= 1\n")
    options = "-f ini -n-best-list best 9".split()
    run("mt-decode", *options, stdin="a b a\n", cwd=tmp_path)
    rows = [line.split("|||") for line in (tmp_path / "best").read_text().splitlines()]
    expected = LanguageModel(binaries[kind]).scores([row[1] for row in rows]) * np.log(10)
    assert len(rows) > 3 and [float(row[3]) for row in rows] == pytest.approx(expected, abs=1e-3)
