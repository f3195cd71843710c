import random

import pytest

from mtpipe.tuning.settings import METHODS
from tests.support import failure, run


@pytest.mark.parametrize("method", METHODS)
def test_tuning_finds_the_feature_that_knows(tmp_path, method):
    choose, entries, references = random.Random(1), [], []
    for sentence in range(60):
        words = [f"w{choose.randrange(99)}" for _ in range(8)]
        references.append(" ".join(words) + "\n")
        for rank, errors in enumerate(choose.sample(range(5), 5)):
            text = " ".join(["x"] * errors + words[errors:])
            features = f"Noise= {choose.random():.2f} 1 Good= {-3 * errors}"
            entries.append(f"{sentence} ||| {text} ||| {features} ||| {-rank / 10} ||| 0-0\n")
    (tmp_path / "list").write_text("".join(entries))
    (tmp_path / "reference").write_text("".join(references))
    weights = run("mt-tune", "--rerank", "list", "reference", "--method", method, cwd=tmp_path)
    found = run("mt-rerank", "-", "list", stdin=weights.stdout, cwd=tmp_path)
    assert found.stdout == "".join(references)


def test_skipped_sentences_stay_in_step_and_mistakes_are_named(tmp_path):
    weights, entry = tmp_path / "weights", "{} ||| {} ||| lm: {} ||| 0\n".format
    weights.write_text("lm= 1\n")
    lists = entry(0, "a", -2) + entry(0, "b", -1) + entry(2, "c", 0)
    assert run("mt-rerank", weights, stdin=lists).stdout == "b\n\nc\n"
    assert ":4: sentences are out of" in failure(
        "mt-rerank", weights, stdin=lists + entry(1, "", 0)
    )
    assert ":1: lm has 2 values" in failure("mt-rerank", weights, stdin=entry(0, "a", "1 2"))
    assert ":1: is not a line" in failure("mt-rerank", weights, stdin=entry(0, "a", "nan"))
    weights.write_text("Neural0= 1\n")
    assert "lacks Neural0" in failure("mt-rerank", weights, stdin=lists)


def test_segmentation_marks_are_not_words(tmp_path):
    (tmp_path / "weights").write_text("Total= 1\n")
    texts = ["a group |0-1| of |2-2| ", "men |0-0,wa=0-0 ,total=-1| ", "the |1-2| mark", "a |"]
    lists = "".join(f"{n} ||| {text} ||| LM0= -4 ||| -2\n" for n, text in enumerate(texts))
    found = run("mt-rerank", tmp_path / "weights", stdin=lists).stdout
    assert found == "a group of\nmen\nthe |1-2| mark\na |\n"


def test_sparse_features_need_not_fire_in_the_first_sentence(tmp_path):
    (tmp_path / "weights").write_text("LM0= 1\npl_s2= 5\npl_s9= 1\n")
    lists = "0 ||| a ||| LM0= 0 ||| 0\n1 ||| b ||| LM0= 0 ||| 0\n1 ||| c ||| LM0= -1 pl_s2= 1 ||| 0"
    result = run("mt-rerank", tmp_path / "weights", stdin=lists)
    assert result.stdout == "a\nc\n" and "never has pl_s9" in result.stderr
    (tmp_path / "reference").write_text("a\n")
    lists = "".join(f"0 ||| a ||| wt_{n}= 1 ||| 0\n" for n in range(1000))
    assert "sparse" in failure("mt-tune", "--rerank", "-", tmp_path / "reference", stdin=lists)
