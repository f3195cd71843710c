import functools
import gzip

import numba
import numpy as np
import pytest

from mtpipe.files import TextFile
from mtpipe.formats.lm.probing import describe_table, home
from mtpipe.lm import compile as compiling
from mtpipe.lm.model import load
from mtpipe.lm.query import CONTEXT, NO_WORD, score_word, word_id
from mtpipe.lm.score import score_lines
from mtpipe.lm.writing import compile_arpa
from mtpipe.vocabulary import as_array
from tests.lm.reference import format_arpa, kneser_ney, random_text, sentence_score, thinned
from tests.support import FORMATS, SMALL, needs_shared

TEST = random_text(9, 60, 35)
WHOLE = kneser_ney(random_text(0, 100, 30), 3, [0] * 3)


def scores(path, text=TEST):
    return score_lines(load(path), text.encode())["total"]


def kenlm_scores(path, lines):
    model = pytest.importorskip("kenlm").Model(str(path))
    return [sum(score for score, _, _ in model.full_scores(line)) for line in lines]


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
    find, top = numba.njit(lambda table, key: home(table, key)), 2**64 - 1
    for count in (0, 1, 2, 1000, 2**31, 10**12 + 7):
        table = describe_table(count, 1)
        buckets = int(table.entries)
        for key in (0, buckets - 1, buckets, top, top - top % buckets, top - top % buckets - 1):
            assert find(table, np.uint64(key)) == key % buckets * 12


def test_states_are_minimal_and_the_matched_length_is_reported(compiled):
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
        assert after("a") == (-1, 1, "a")
        assert after("b") == (-1, 1, "b")
        assert after("ab") == (-0.5, 2, "ba")
        assert after("bc") == (-0.5, 2, "")
        assert after("abc") == (-0.25, 3, "")
        assert after("db") == (-1.5, 1, "b")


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
