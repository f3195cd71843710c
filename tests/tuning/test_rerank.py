import random

import pytest

from tests.support import failure, run


@pytest.mark.parametrize("method", ["mira", "mert"])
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
