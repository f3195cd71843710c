import codecs
import gzip
import hashlib
import shlex
import subprocess
from pathlib import Path

import pytest

from tests.phrases.reference import assert_same, read_table
from tests.support import ENVIRONMENT, SMALL, command_line, failure, needs_shared, run

FILES = {"de": "das Haus\n\nein Häuschen\n", "en": "the house\nx\na house\n"}
FILES["links"] = "0-0 1-1\n\n0-0 1-1\n"
COMMAND = ("mt-phrases", *FILES, "-o", "out")


@pytest.fixture
def folder(tmp_path):
    for name, text in FILES.items():
        (tmp_path / name).write_text(text, "utf-8")
    return tmp_path


def tables(folder):
    return {path.name: path.read_bytes() for path in (folder / "out").iterdir()}


@pytest.mark.parametrize("reordering", ["wbe", "hier"])
def test_agrees_with_moses_on_the_demo_corpus(reordering, tmp_path):
    moses = Path(__file__).with_name("moses")
    texts = (moses / name for name in ("source", "target", "links"))
    run("mt-phrases", *texts, "-o", tmp_path, "--reordering", reordering)
    assert_same(read_table(tmp_path / "phrase-table.gz"), read_table(moses / "phrase-table.gz"))
    expected = read_table(moses / f"reordering-table.{reordering}.gz")
    assert len(expected) > 1000 and read_table(tmp_path / "reordering-table.gz") == expected


@needs_shared
@pytest.mark.parametrize("smoothing", ["none", "good-turing", "kneser-ney"])
def test_agrees_with_moses(smoothing, tmp_path):
    links = SMALL / "symmetrised/symal/grow-diag-final-and"
    texts = SMALL / "corpus.de", SMALL / "corpus.en"
    run("mt-phrases", *texts, links, "-o", tmp_path, "--smoothing", smoothing)
    expected = SMALL / f"phrase-table.{smoothing}.gz".replace(".none", "")
    assert_same(read_table(tmp_path / "phrase-table.gz"), read_table(expected))
    expected = SMALL / "reordering-table.wbe-msd-bidirectional-fe.gz"
    ours = tmp_path / "reordering-table.gz"
    assert gzip.decompress(ours.read_bytes()) == gzip.decompress(expected.read_bytes())


@needs_shared
def test_hierarchical_reordering_agrees_with_moses(tmp_path):
    links = SMALL / "symmetrised/symal/grow-diag-final-and"
    texts = SMALL / "corpus.de", SMALL / "corpus.en"
    run("mt-phrases", *texts, links, "-o", tmp_path, "--reordering", "hier")
    ours = gzip.decompress((tmp_path / "reordering-table.gz").read_bytes())
    # Of the table from Moses's `extract --model hier-msd` and lexical-reordering-score.
    assert hashlib.sha256(ours).hexdigest().startswith("d425e549edadf32c6cd9d76a207972fb")


def test_options(folder):
    options = "--smoothing none --reordering none --max-length 1 --top 5 --significance 0.1"
    result = run(*COMMAND, *options.split(), "--memory", "1K", cwd=folder)
    assert "4 phrase pairs from 3 sentence pairs" in result.stderr
    assert list(tables(folder)) == ["phrase-table.gz"]
    assert gzip.decompress(tables(folder)["phrase-table.gz"]).decode() == (
        "Haus ||| house ||| 0.5 0.5 1 1 ||| 0-0 ||| 2 1 1 ||| |||\n"
        "Häuschen ||| house ||| 0.5 0.5 1 1 ||| 0-0 ||| 2 1 1 ||| |||\n"
        "das ||| the ||| 1 1 1 1 ||| 0-0 ||| 1 1 1 ||| |||\n"
        "ein ||| a ||| 1 1 1 1 ||| 0-0 ||| 1 1 1 ||| |||\n"
    )


def test_files_as_people_save_them_and_pipes(folder):
    run(*COMMAND, cwd=folder)
    clean = tables(folder)
    for name, text in FILES.items():
        text = text.replace(" ", " \t").replace("\n", " \r\n").rstrip()
        (folder / name).write_bytes(codecs.BOM_UTF8 + text.encode())
    script = shlex.join(command_line("mt-phrases")) + " <(cat de) - <(cat links) -o out <en"
    environment = ENVIRONMENT | {"LC_ALL": "C"}
    subprocess.run(["bash", "-c", "rm -r out; " + script], cwd=folder, env=environment, check=True)
    assert tables(folder) == clean
    for name, text in FILES.items():
        (folder / name).write_text(text, "ascii" if name == "links" else "utf-16")
    run(*COMMAND, "--encoding", "utf-16", cwd=folder)
    assert tables(folder) == clean


def test_words_like_the_separator_are_left_out_with_a_warning(folder):
    (folder / "de").write_text("||| Haus\n\nNULL a|||b\n")
    result = run(*COMMAND, "--quiet", cwd=folder)
    assert "de: words that hold ||| are left out of the tables: 2" in result.stderr
    pairs = [row[:2] for row in read_table(folder / "out/phrase-table.gz")]
    assert pairs == [("Haus", "house"), ("NULL", "a")]


@pytest.mark.parametrize(
    "name, data, message",
    [
        ("en", b"the house\n", "de has 3, en has 1, links has 3"),
        ("de", "das Haus\n\nein Häuschen\n".encode("latin-1"), "de:3: not valid utf-8"),
        ("links", b"0-0\n\n1-1 2-2\n", "links:3: link 2-2 is outside"),
        ("links", b"the house\n\n\n", "links:1: 'the' is not a link"),
        ("links", b"\n\n\n", "links: holds no links"),
    ],
)
def test_bad_input_leaves_nothing(folder, name, data, message):
    (folder / name).write_bytes(data)
    assert message in failure(*COMMAND, cwd=folder)
    assert not (folder / "out").exists()


@pytest.mark.parametrize("option", ["--max-length=33", "--significance=nan", "--top=0"])
def test_bad_options(folder, option):
    assert option.split("=")[0] in failure(*COMMAND, option, cwd=folder)
