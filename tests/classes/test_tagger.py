"""A tagger of the user's own, by itself and in a build."""

import pytest

from mtpipe.classes.tagger import ExternalTagger
from mtpipe.errors import UserError
from tests.support import failure, run

TWO_TAGS = "sed -E 's/([^ ])[^ ]*/\\1|'$MTPIPE_LANGUAGE'/g'"


def test_each_word_gets_its_tags():
    tagged = ExternalTagger(f"grep . | {TWO_TAGS}", "cs")([[b"pes", b"les"], [], [b"a"]])
    assert tagged == [[[b"p", b"cs"], [b"l", b"cs"]], [], [[b"a", b"cs"]]]
    assert ExternalTagger("false", "cs")([[]]) == [[]]


def test_recent_sentences_are_remembered(tmp_path, monkeypatch):
    monkeypatch.setattr("mtpipe.classes.tagger._MOST_REMEMBERED", 3)
    tagger = ExternalTagger(f"tee -a {tmp_path}/asked", "cs")
    for batch in ("aba", "bc", "ad", "adb"):
        words = [letter.encode() for letter in batch]
        assert tagger([[word] for word in words]) == [[[word]] for word in words]
    assert (tmp_path / "asked").read_text().split() == list("abcdb")


def test_no_word_looks_like_several_words_or_tags():
    words = ["a|b", "c\u00a0d", "e\rf", "\u2028"]
    [tags] = ExternalTagger("cat", "cs")([[word.encode() for word in words]])
    assert tags == [[b"a&#124;b"], [b"c_d"], [b"e_f"], [b"_"]]


@pytest.mark.parametrize(
    "command, message",
    [
        ("cut -c 1", "the tagger .* wrote 1 tokens for 2 words in the line that starts `a b`"),
        ("sed 's/c/c|N/'", r"wrote c\|N .* as many tags as the first had \(1\)"),
        ("sed 's/a/a|/'", r"wrote a\| "),
        ("head -n 1", "wrote 1 lines for 2"),
    ],
)
def test_faults(command, message):
    with pytest.raises(UserError, match=message):
        ExternalTagger(command, "en")([[b"a", b"b"], [b"c"]])


def test_command():
    tagged = run("mt-classes", "tag", "-l", "cs", "--factored", TWO_TAGS, stdin="pes  les\n\n")
    assert tagged.stdout == "pes|p|cs les|l|cs\n\n"


def test_a_build_tags_its_source_side(tmp_path):
    (tmp_path / "c.de").write_text("das haus\nauto\n")
    (tmp_path / "c.en").write_text("the house\ncar\n")
    make = ["mt-make", "-s", "SRC=de", "TGT=en", "TRAIN=c", "DEV=c", "PREPARE=none", "WORK=w"]
    make.append("SOURCE_TAGGER=sed -E 's/[^ ]+/&|'${MTPIPE_LANGUAGE}'/g'")
    run(*make, "tags/train.de", "tags/dev.de", cwd=tmp_path)
    for name in ("train.de", "dev.de"):
        assert (tmp_path / "w/tags" / name).read_text() == "das|de haus|de\nauto|de\n"
    for other in ("SUBWORDS=100", "RECIPE=moses"):
        assert "leave out SOURCE_TAGGER or" in failure(*make, other, cwd=tmp_path)
