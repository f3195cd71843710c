import json
from xml.etree import ElementTree

import pytest

from tests.support import failure, run
from tests.wordalign.toy import write_pairs

PAIRS = [("das Haus", "the house"), ("das <b>", "that &\x1b"), ("", ""), ("das Haus", "the home")]


@pytest.fixture
def files(tmp_path):
    (tmp_path / "links").write_text("0-0 1-1\n0-0 1-1\n\n0-0 1-1\n")
    return *write_pairs(tmp_path, PAIRS), tmp_path / "links"


def test_score(files):
    gold = "0-0 1?1\n0-0 0-1 1p0\n\n0-0\n"  # 3 of 4 sure links are found; 4 of 6 found are right
    figures = json.loads(run("mt-links", "score", *files, "-", "--json", stdin=gold).stdout)
    assert figures == {"precision": 66.67, "recall": 75.0, "aer": 30.0, "gold_base": 0}


def test_gold_base_and_part(files):
    command, gold = ("mt-links", "score", *files, "-"), "1-1 2-2\n"
    assert "--first-line" in failure(*command, stdin=gold)
    command += "--first-line", 4
    assert "<stdin>:1: link 2-2 is outside" in failure(*command, stdin=gold)
    assert "count from 1" in failure(*command, "--gold-base", 1, stdin="0-0\n")
    assert run(*command, "--gold-base", 1, stdin=gold).stdout.startswith("AER 0.00,")


def test_lexicon(files):
    lines = run("mt-links", "lexicon", *files).stdout.splitlines()
    assert lines[1:] == [
        "Haus\thouse\t0.5\t1\t1",
        "Haus\thome\t0.5\t1\t1",
        "das\tthe\t0.666667\t1\t2",
        "das\tthat\t0.333333\t1\t1",
    ]
    options = "--format", "marian", "--min-count", 2
    assert run("mt-links", "lexicon", *files, *options).stdout == "the das 0.666667\n"


def test_lexicon_of_unlinked_words(tmp_path):
    texts = {"es": "la casa\nla\n", "shp": "xobo iki\nja\n", "links": "1-0\n0-0\n"}
    for name, text in texts.items():
        (tmp_path / name).write_text(text)
    output = run("mt-links", "lexicon", "--unlinked", *texts, cwd=tmp_path).stdout
    assert sorted(output.splitlines()) == [
        "\tiki\t1\t1\t1",
        "casa\txobo\t1\t1\t1",
        "la\t\t0.5\t1\t1",
        "la\tja\t0.5\t1\t1",
    ]


def test_text_grid(files):
    assert run("mt-links", "show", *files).stdout == "line 1\n┌ the\n│ ┌ house\n■ · das\n· ■ Haus\n"
    assert "has no line 9" in failure("mt-links", "show", *files, "--lines", "1,9")
    assert "such as 3,10-12" in failure("mt-links", "show", *files, "--lines", "0")


def test_svg_keeps_words_as_text(files):
    svg = ElementTree.fromstring(run("mt-links", "show", *files, "-n", "2-3", "--svg").stdout)
    words = [element.text for element in svg.findall(".//{*}text")]
    assert words == ["line 2", "das", "<b>", "that", "&\ufffd", "line 3"]
    assert [(box.get("x"), box.get("y")) for box in svg.findall("{*}g/{*}rect")] == [
        ("0", "0"),
        ("20", "20"),
    ]
