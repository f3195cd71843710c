import json
import random

import pytest
import sacrebleu

from mtpipe.metrics.scores import word_splitter
from tests.support import failure, run

HYPOTHESES = ["The cat sat on the mat.", "A dog barked at the moon, twice."]
FIRST = ["The cat sat on a mat.", "The dog barked at the moon."]
SECOND = ["A cat is on the mat.", ""]


def text(lines):
    return "".join(line + "\n" for line in lines)


@pytest.fixture
def references(tmp_path):
    (tmp_path / "first").write_text(text(FIRST))
    (tmp_path / "second").write_text(text(SECOND))
    return tmp_path / "first", tmp_path / "second"


def test_textbook_counts(tmp_path):
    (tmp_path / "ref").write_text("Tydeligvis var mannen hennes en storrøyker\n" * 2, "utf-8")
    lines = ["Mannen hennes var åpenbart en storrøyker", "Hans ektemann var en tung røyker"]
    flags = ["--lowercase", "--tokenize", "none", "--sentences", "--json"]
    rows = run("mt-score", *flags, tmp_path / "ref", stdin=text(lines)).stdout.splitlines()
    assert [json.loads(row)[0]["matches"][:2] for row in rows] == [[5, 2], [2, 0]]


def test_scores_are_sacrebleus(references):
    flags = ["-m", "bleu", "-m", "chrf", "-m", "ter", "--json"]
    results = json.loads(run("mt-score", *flags, *references, stdin=text(HYPOTHESES)).stdout)
    scorers = [sacrebleu.corpus_bleu, sacrebleu.corpus_chrf, sacrebleu.corpus_ter]
    expected = [scorer(HYPOTHESES, [FIRST, SECOND]).score for scorer in scorers]
    assert [result["score"] for result in results] == pytest.approx(expected, abs=1e-4)


def test_words_are_split_as_sacrebleu_splits_them():
    ours, theirs = word_splitter("13a"), sacrebleu.BLEU().tokenizer
    pieces = [*"  a1é٣.,-'(\t\xa0", "&amp;", "<skipped>"]
    lines = ["".join(random.Random(n).choices(pieces, k=9)) for n in range(5000)]
    assert list(map(ours, lines)) == list(map(theirs, lines))


def test_ter_refuses_a_line_that_would_take_minutes(tmp_path):
    (tmp_path / "ref").write_text("a\n")
    error = failure("mt-score", "-m", "ter", tmp_path / "ref", stdin="a " * 1001)
    assert "<stdin>:1: line has over 1,000 words" in error


def test_signature_and_sentence_scores(references):
    line = run("mt-score", references[0], stdin=text(FIRST)).stdout
    assert line.startswith("BLEU|nrefs:1|case:mixed|eff:no|tok:13a|") and " = 100.00 " in line
    scores = run("mt-score", "--sentences", references[0], stdin=text(HYPOTHESES)).stdout
    expected = [sacrebleu.sentence_bleu(line, [ref]).score for line, ref in zip(HYPOTHESES, FIRST)]
    assert scores.split() == [f"{score:.2f}" for score in expected]


def test_unequal_or_empty_input(references, tmp_path):
    error = failure("mt-score", references[0], stdin="one line\n")
    assert "<stdin> has 1" in error and "first has 2" in error
    (tmp_path / "empty").touch()
    assert "nothing to score" in failure("mt-score", tmp_path / "empty")
