import json
import random

import pytest
import sacrebleu

import mtpipe
from mtpipe.metrics.tokenizers import word_splitter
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


@pytest.mark.parametrize(
    "name, theirs",
    [
        ("bleu", sacrebleu.BLEU(True, effective_order=True)),
        ("chrf", sacrebleu.CHRF(lowercase=True)),
        ("chrf++", sacrebleu.CHRF(lowercase=True, word_order=2)),
        ("ter", sacrebleu.TER()),
    ],
)
def test_odd_sentences_score_as_in_sacrebleu(name, theirs):
    chance, pieces = random.Random(1), [*"    aaAbé.(\t😀", "the"]
    lines, *wanted = (
        ["".join(chance.choices(pieces, k=chance.randrange(16))) for _ in range(450)] for _ in "abc"
    )
    ours = mtpipe.score(lines, *wanted, metric=name, lowercase=True)
    expected = [theirs.sentence_score(line, own).score for line, *own in zip(lines, *wanted)]
    assert ours.sentences == pytest.approx(expected)
    assert ours.score == pytest.approx(theirs.corpus_score(lines, wanted).score)
    assert ours.signature.replace("eff:no", "eff:yes") == str(theirs.get_signature())


def test_the_python_call_names_a_wrong_item():
    with pytest.raises(TypeError, match=r"translations\[1\] is float"):
        mtpipe.score(["a", float("nan")], FIRST)
    with pytest.raises(TypeError, match=r"more_references\[0\]\[1\] is NoneType"):
        mtpipe.score(HYPOTHESES, FIRST, ["a", None])
    with pytest.raises(mtpipe.UserError, match="2 translations but 1 references"):
        mtpipe.score(HYPOTHESES, FIRST[:1])
    with pytest.raises(mtpipe.UserError, match="flores200 is not a tokeniser"):
        mtpipe.score(HYPOTHESES, FIRST, tokenize="flores200")


CLOSE_LINES = {
    "zh-Hans": ("zh", "我们今天下午去图书馆看书。", "我们今天上午去图书馆看书。"),
    "ja": (
        "ja-mecab",
        "私は今日の午後に図書館で本を読みます。",
        "私は今日の朝に図書館で本を読みます。",
    ),
    "th": ("char", "วันนี้เราไปอ่านหนังสือที่ห้องสมุด", "พรุ่งนี้เราไปอ่านหนังสือที่ห้องสมุด"),
    "km": ("char", "ថ្ងៃនេះយើងទៅអានសៀវភៅនៅបណ្ណាល័យ", "ថ្ងៃស្អែកយើងទៅអានសៀវភៅនៅបណ្ណាល័យ"),
    "ko": (
        "ko-mecab",
        "우리는 오늘 도서관에서 책을 읽었습니다.",
        "우리는 어제 도서관에서 책을 읽었습니다.",
    ),
}


@pytest.mark.parametrize("language", CLOSE_LINES)
def test_the_language_picks_the_tokeniser(language):
    tokenize, line, reference = CLOSE_LINES[language]
    theirs = sacrebleu.corpus_bleu([line], [[reference]], tokenize=tokenize).score
    ours = mtpipe.score([line], [reference], language=language)
    assert ours.score == theirs > 50 and f"|tok:{tokenize}" in ours.signature
    if language != "ko":  # it has spaces, so nothing tells that 13a would not do
        assert mtpipe.score([line], [reference]) == ours


def test_text_without_spaces_never_scores_nothing_in_silence(tmp_path):
    _, line, reference = CLOSE_LINES["zh-Hans"]
    (path := tmp_path / "ref").write_text(text([reference]), "utf-8")
    named, guessed = (run("mt-score", *flags, path, stdin=line) for flags in (["-l", "zh"], []))
    assert named.stdout == guessed.stdout and "|tok:zh|" in named.stdout
    assert not named.stderr and "no spaces" in guessed.stderr
    forced = run("mt-score", "--tokenize", "13a", path, stdin=line)
    assert " = 0.00 " in forced.stdout and "use --tokenize zh" in forced.stderr
    assert "use chrF" in run("mt-score", "-m", "ter", path, stdin=line).stderr


def test_text_that_is_cut_into_words_keeps_them():
    words = ["我们 今天 下午 去 图书馆 看 书 。"]
    assert "|tok:13a|" in mtpipe.score(words, words).signature
