import gzip
import re

import pytest

from tests.lm.reference import parse_arpa, sentence_score
from tests.support import answer_while_open, failure, run

TEXT = "kočka spí\nthe <s> tag and <unk> and </s> NULL\n\nnews | a|b ||| [x] &amp;\ng\rh\u2028i\n"


@pytest.fixture(scope="module")
def trained():
    return run("mt-lm", "train", "-o", 3, stdin=TEXT)


@pytest.fixture(scope="module")
def binary(trained, tmp_path_factory):
    path = tmp_path_factory.mktemp("lm") / "malý model.bin"
    run("mt-lm", "compile", "-", path, stdin=trained.stdout)
    return path


def test_tiny_text_trains_with_one_warning(trained):
    assert trained.stderr.count("warning") == 1
    assert "fallback" in trained.stderr


def test_symbols_in_text_stay_text(trained):
    assert ("the", "&lt;s&gt;", "tag") in parse_arpa(trained.stdout)
    assert ("&lt;unk&gt;", "and", "&lt;/s&gt;") in parse_arpa(trained.stdout)


def test_files_as_people_save_them_train_alike(trained, tmp_path):
    first, rest = TEXT.replace(" ", " \t").replace("\n", "\r\n").split("\n", 1)
    (tmp_path / "a.gz").write_bytes(gzip.compress((first + "\n").encode("utf-16")))
    (tmp_path / "b").write_bytes(rest.rstrip().encode("utf-16"))
    options = ["--encoding", "utf-16", "--memory", "1K", "--arpa", "lm.gz", "-o3"]
    run("mt-lm", "train", *options, "a.gz", "b", cwd=tmp_path, env={"LC_ALL": "C"})
    assert gzip.decompress((tmp_path / "lm.gz").read_bytes()).decode() == trained.stdout


def test_prune_takes_counts_as_lmplz_does():
    model = run("mt-lm", "train", "--prune", 0, 0, 1, "-o", 3, stdin="a b c\na b d\n").stdout
    assert [ngram for ngram in parse_arpa(model) if len(ngram) == 3] == [("<s>", "a", "b")]
    assert ("b", "d") in parse_arpa(model)


@pytest.mark.parametrize(
    ("text", "message"), [(b"a\ncaf\xe9\n", "<stdin>:2: .*--encoding"), (b" \n", "no words")]
)
def test_bad_text_leaves_no_model(tmp_path, text, message):
    assert re.search(message, failure("mt-lm", "train", "--arpa", tmp_path / "lm", stdin=text))
    assert not list(tmp_path.iterdir())


def test_bad_arpa_leaves_no_binary(trained, tmp_path):
    error = failure("mt-lm", "compile", "-", tmp_path / "bin", stdin=trained.stdout[:-50])
    assert "truncated" in error
    assert not list(tmp_path.iterdir())


def test_scores_every_line_and_the_whole(trained, binary):
    model, text = parse_arpa(trained.stdout), "kočka spí\n\n  \nthe <s> x\x0cy\x85z"
    expected = [sentence_score(model, line) for line in ["kočka spí", "", "", "the &lt;s&gt; x"]]
    output = run("mt-lm", "score", "--counts", binary, stdin=text).stdout
    totals, tokens, unknown = zip(*(line.split("\t") for line in output.splitlines()))
    assert list(map(float, totals)) == pytest.approx(expected, abs=1e-5)
    assert (tokens, unknown) == (("3", "1", "1", "4"), ("0", "0", "0", "1"))
    whole = run("mt-lm", "score", "--perplexity", binary, stdin=text).stdout
    assert float(whole) == pytest.approx(10 ** (-sum(expected) / 9), abs=1e-3)


def test_answers_while_stdin_is_open(binary):
    assert float(answer_while_open("mt-lm", "score", binary, line="kočka\n")) < 0


def test_compact_models_come_from_training_or_from_either_file(trained, binary, tmp_path):
    (tmp_path / "arpa").write_text(trained.stdout)
    run("mt-lm", "compile", "--compact", "arpa", "a", cwd=tmp_path)
    run("mt-lm", "compile", "--compact", binary, "b", cwd=tmp_path)
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()
    run("mt-lm", "train", "-o3", "--format", "compact", "--output", tmp_path / "c.gz", stdin=TEXT)
    exact, *others = (
        float(run("mt-lm", "score", "--perplexity", path, stdin=TEXT).stdout)
        for path in (binary, tmp_path / "a", tmp_path / "c.gz")
    )
    assert others == pytest.approx([exact] * 2, rel=0.005)
    assert "compact already" in failure("mt-lm", "compile", "--compact", "a", "d", cwd=tmp_path)


def test_models_may_come_through_a_pipe(trained, binary, tmp_path):
    (tmp_path / "text").write_text(TEXT)
    expected = run("mt-lm", "score", binary, tmp_path / "text").stdout
    for model in (trained.stdout, gzip.compress(binary.read_bytes())):
        assert run("mt-lm", "score", "-", tmp_path / "text", stdin=model).stdout == expected


def test_compile_does_not_replace_its_input(binary):
    assert "is an input" in failure("mt-lm", "compile", binary, binary)
