import functools
import gzip
import random

import numba
import numpy as np
import pytest

from mtpipe.errors import UserError
from mtpipe.files import TextFile
from mtpipe.formats.probing import describe_table, home_cell
from mtpipe.lm import compile as compiling
from mtpipe.lm.compile import compile_arpa
from mtpipe.lm.model import load
from mtpipe.lm.query import CONTEXT, NO_WORD, score_word, word_id
from mtpipe.lm.score import score_lines
from mtpipe.vocabulary import as_array
from tests.lm.reference import format_arpa, kneser_ney, random_text, sentence_score
from tests.support import FORMATS, SMALL, needs_shared

TEST = random_text(9, 60, 35)
WHOLE = kneser_ney(random_text(0, 100, 30), 3, [0] * 3)


@pytest.fixture
def compiled(tmp_path):
    def binary(model, order):
        (tmp_path / "arpa").write_text(format_arpa(model, order))
        compile_arpa(tmp_path / "arpa", tmp_path / "bin")
        return tmp_path / "bin"

    return binary


def scores(path, text=TEST):
    return score_lines(load(path), text.encode())["total"]


def kenlm_scores(path, lines):
    model = pytest.importorskip("kenlm").Model(str(path))
    return [sum(score for score, _, _ in model.full_scores(line)) for line in lines]


def thinned(order, share):
    """A model that lacks some n-grams' contexts and suffixes."""
    rng = random.Random(order)
    model = kneser_ney(random_text(order, 300, 30), order, [0] * order)
    return {ngram: value for ngram, value in model.items() if not ngram[1:] or rng.random() > share}


@pytest.mark.parametrize("share", [0, 0.1, 0.9])
@pytest.mark.parametrize("order", [1, 2, 3, 5, 6, 9])
def test_scores_as_backing_off_does(compiled, tmp_path, order, share):
    model = thinned(order, share)
    expected = [sentence_score(model, line) for line in TEST.splitlines()]
    binary = compiled(model, order)
    np.testing.assert_allclose(scores(binary), expected, atol=1e-5)
    assert scores(tmp_path / "arpa").tolist() == scores(binary).tolist()
    if order <= 6:
        np.testing.assert_allclose(kenlm_scores(binary, TEST.splitlines()), expected, atol=1e-5)


def test_tables_that_grow_end_at_the_declared_size(compiled, monkeypatch):
    whole = compiled(WHOLE, 3)
    expected, size = scores(whole).tolist(), whole.stat().st_size
    monkeypatch.setattr(TextFile, "blocks", functools.partialmethod(TextFile.blocks, 300))
    monkeypatch.setattr(compiling, "_TRUSTED_COUNT", 4)
    assert scores(compiled(WHOLE, 3)).tolist() == expected
    assert whole.stat().st_size == size


def test_home_cell_is_the_remainder():
    home, top = numba.njit(lambda table, key: home_cell(table, key)), 2**64 - 1
    for count in (0, 1, 2, 1000, 2**31, 10**12 + 7):
        table = describe_table(count, 1)
        buckets = int(table.buckets)
        for key in (0, buckets - 1, buckets, top, top - top % buckets, top - top % buckets - 1):
            assert home(table, np.uint64(key)) == key % buckets


def test_states_are_minimal_and_left_extension_is_reported(compiled):
    words = {(word,): (-1, 0) for word in ["<unk>", "<s>", "</s>", "a", "b", "c", "d"]}
    ngrams = {("a", "b"): (-0.5, 0), ("b", "c"): (-0.5, 0), ("a", "b", "c"): (-0.25, 0)}
    model = load(compiled(words | ngrams | {("d",): (-1, -0.5)}, 3))
    ids = {word: word_id_of(model, word) for word in "abcd"}

    def after(text):
        state, out = np.zeros((2, model.order), CONTEXT)
        state[0].word = NO_WORD
        for word in text:
            result = score_word(model, state, ids[word], out)
            state, out = out, state
        kept = state["word"].tolist()
        return *result, "".join("abcd"[i - ids["a"]] for i in kept[: kept.index(NO_WORD)])

    with np.errstate(over="ignore"):
        assert after("a") == (-1, False, "a")
        assert after("b") == (-1, True, "b")
        assert after("ab") == (-0.5, False, "ba")
        assert after("bc") == (-0.5, True, "")
        assert after("abc") == (-0.25, False, "")
        assert after("db") == (-1.5, False, "b")


def word_id_of(model, word):
    with np.errstate(over="ignore"):
        return word_id(model, as_array(word.encode()), 0, len(word))


def test_text_is_never_a_control_symbol(compiled):
    model = load(compiled(WHOLE | {("&lt;s&gt;",): (-3, 0)}, 3))
    assert word_id_of(model, "<s>") == word_id_of(model, "&lt;s&gt;") == model.words - 1
    assert word_id_of(model, "</s>") == 0


def test_all_models_have_one_type(compiled, tmp_path):
    mapped = load(compiled(thinned(2, 0), 2))
    compiled(WHOLE, 3)
    assert numba.typeof(mapped) == numba.typeof(load(tmp_path / "arpa"))


def test_truncated_binaries_are_refused(compiled):
    path = compiled(WHOLE, 3)
    data = path.read_bytes()
    for size in [*range(0, 150, 7), len(data) // 2, data.index(b"<unk>"), len(data) - 1]:
        path.write_bytes(data[:size])
        with pytest.raises(UserError, match=str(path)):
            load(path)


def test_damaged_binaries_are_refused_or_give_finite_scores(compiled):
    path, rng = compiled(WHOLE, 3), random.Random(0)
    data = path.read_bytes()
    outcomes = set()
    for trial in range(300):
        start = rng.randrange(150 if trial % 2 else len(data))
        size = min(rng.choice([1, 4, 500, 20_000]), len(data) - start)
        noise = rng.choice([rng.randbytes(size), b"\xff" * size])
        damaged = path.with_name(f"damaged{trial}")
        damaged.write_bytes(data[:start] + noise + data[start + size :])
        try:
            assert np.isfinite(scores(damaged)).all()
            outcomes.add("scored")
        except UserError:
            outcomes.add("refused")
    assert outcomes == {"scored", "refused"}


@pytest.mark.parametrize(("kind", "name"), [(1, "rest-cost"), (2, "trie"), (3, "quantised")])
def test_other_kinds_are_refused_by_name(compiled, kind, name):
    path = compiled(WHOLE, 3)
    data = bytearray(path.read_bytes())
    data[96] = kind
    path.write_bytes(data)
    with pytest.raises(UserError, match=f"{name}.*mt-lm compile"):
        load(path)


@needs_shared
def test_equals_the_reference_from_query():
    found = score_lines(load(SMALL / "lm.3.arpa"), (SMALL / "reference.en").read_bytes())
    rows = [line.split() for line in (SMALL / "reference.lm-scores").read_text().splitlines()]
    np.testing.assert_allclose(found["total"], [float(row[1]) for row in rows], atol=2e-5)
    assert found["unknown"].tolist() == [int(row[3]) for row in rows]


@needs_shared
@pytest.mark.parametrize(
    "name",
    [
        "arpa/irstlm.3gram.arpa.gz",
        "arpa/kenlm.4gram.arpa.gz",
        "arpa/srilm.5gram.arpa.gz",
        "moses/lexicalized-reordering/europarl.lm",
        "moses/lm/europarl.srilm.gz",
    ],
)
def test_other_toolkits_files_score_as_in_kenlm(tmp_path, name):
    path = FORMATS / name
    arpa = gzip.decompress(path.read_bytes()) if name.endswith(".gz") else path.read_bytes()
    (tmp_path / "arpa").write_bytes(arpa)
    ngrams = [line.split(b"\t")[1] for line in arpa.split(b"\n")[::-37] if b"\t" in line][:3000]
    lines = [b"unseen " + ngram for ngram in ngrams if b"<" not in ngram]
    compile_arpa(path, tmp_path / "bin")
    found = score_lines(load(tmp_path / "bin"), b"\n".join(lines) + b"\n")["total"]
    np.testing.assert_allclose(found, kenlm_scores(tmp_path / "arpa", lines), atol=1e-5)
    np.testing.assert_allclose(found, kenlm_scores(tmp_path / "bin", lines), atol=1e-5)


def test_missing_symbols_score_as_unknown_and_positive_logarithms_as_zero(compiled, caplog):
    path = compiled({("<s>",): (-99, 0), ("a",): (-1, 0), ("<s>", "a"): (0.01, 0)}, 2)
    assert scores(path, "a\na b\n").tolist() == [-100, -200]
    assert "no </s>" in caplog.text
    assert "above 0" in caplog.text


def test_the_first_of_repeated_entries_stands(tmp_path):
    model = {("<s>",): (-99, 0), ("</s>",): (-1, 0), ("a",): (-2, 0), ("a", "</s>"): (-0.5, 0)}
    again = {("A",): (-7, 0), ("A", "</s>"): (-7, 0)}
    (tmp_path / "arpa").write_text(format_arpa(model | again, 2).replace("A", "a"))
    assert scores(tmp_path / "arpa", "a\n").tolist() == [-2.5]
