import gzip
import re
from itertools import product
from pathlib import Path

import pytest

from mtpipe import files
from mtpipe.phrases.filtering import TableFilter
from tests.phrases.reference import build, holds, random_corpus, write_corpus
from tests.support import SMALL, failure, needs_shared, run


def usable(table, sentences):
    """The lines of a compressed table that occur in these lists of words."""
    text = [word for words in sentences for word in [*words, "\n"]]
    lines = gzip.decompress(table.read_bytes()).decode().split("\n")[:-1]
    sources = {line.split(" ||| ")[0] for line in lines}
    words = set(text)
    found = {f for f in sources if words >= set(f.split(" ")) and holds(text, f)}
    return "".join(line + "\n" for line in lines if line.split(" ||| ")[0] in found)


@pytest.mark.parametrize("name", ["phrase-table.gz", "reordering-table.gz"])
def test_equals_the_obvious_version(name, tmp_path):
    build(random_corpus(1, sentences=300), tmp_path)
    text = random_corpus(2, sentences=20)
    lines = TableFilter(files.TextFile(write_corpus(text, tmp_path)[0]))
    kept = b"".join(lines.filter(files.TextFile(tmp_path / name, None))).decode()
    assert kept == usable(tmp_path / name, [source for source, _, _ in text])
    assert 0 < kept.count("\n") == lines.kept < lines.read


@needs_shared
@pytest.mark.parametrize("name", ["phrase-table", "reordering-table.wbe-msd-bidirectional-fe"])
def test_tables_from_moses(name, tmp_path):
    run("mt-filter-table", SMALL / f"{name}.gz", SMALL / "input.de", "-o", tmp_path / "kept.gz")
    sentences = map(str.split, (SMALL / "input.de").read_text("utf-8").splitlines())
    kept = gzip.decompress((tmp_path / "kept.gz").read_bytes()).decode()
    assert kept == usable(SMALL / f"{name}.gz", sentences)


def test_odd_spacing_and_bytes(tmp_path):
    (tmp_path / "table").write_bytes(b" a  b ||| \xe9 ||| 1\r\n\nb c ||| y ||| 1\nc ||| 0.2 0.8")
    result = run("mt-filter-table", tmp_path / "table", stdin="\ufeffa\tb\r\nc")
    assert result.stdout == " a  b ||| \udce9 ||| 1\nc ||| 0.2 0.8\n"


def test_warns_when_nothing_is_kept(tmp_path):
    (tmp_path / "table").write_text("a ||| x ||| 1\n")
    result = run("mt-filter-table", "--quiet", tmp_path / "table", stdin="")
    assert result.stdout == "" and "kept 0 of 1 lines" in result.stderr


def test_bad_tables_leave_nothing(tmp_path):
    (tmp_path / "text").write_text("a ||| x ||| 1\na b\n")
    (tmp_path / "cut.gz").write_bytes(gzip.compress(b"a ||| x ||| 1\n" * 100)[:-9])
    for table, message in ("text", "text:2: expected"), ("cut.gz", "cut.gz: cannot"), ("-", "one"):
        assert message in failure("mt-filter-table", table, "-o", "out", stdin="a\n", cwd=tmp_path)
    assert len(list(tmp_path.iterdir())) == 2


def test_a_rule_needs_its_words_in_order_in_one_line_and_a_word_in_each_gap(tmp_path):
    symbols = ["a", "b", "c", "[X][X]", "[X][NP]"]
    sides = [side for n in range(1, 6) for side in product(symbols, repeat=n) if {*side} & {*"abc"}]
    (tmp_path / "table").write_text("".join(f"{' '.join(s)} [X] ||| x [X] ||| 1\n" for s in sides))
    text = random_corpus(2, sentences=6, longest=7, words="abcd")
    lines = TableFilter(files.TextFile(write_corpus(text, tmp_path)[0]))
    kept = b"".join(lines.filter(files.TextFile(tmp_path / "table", None))).decode()
    joined = "\n".join("".join(source) for source, _, _ in text)
    expected = [s for s in sides if re.search("".join(".+" if w[1:] else w for w in s), joined)]
    assert [tuple(line.split(" [X] ")[0].split()) for line in kept.splitlines()] == expected
    assert 100 < len(expected) < len(sides) - 100


def test_glue_rules_are_kept(tmp_path):
    glue = Path(__file__).with_name("moses") / "glue-grammar"
    assert run("mt-filter-table", glue, stdin="a\n").stdout == glue.read_text()
