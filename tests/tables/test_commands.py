"""Binary tables of both kinds, through the commands that write and read them."""

import shutil

import numpy as np
import pytest

from mtpipe.decoder.decoder import Decoder
from mtpipe.errors import UserError
from mtpipe.formats import arrays
from mtpipe.tables import opening
from mtpipe.tables.table import TableFile
from tests.support import ROOT, failure, run

CORPUS = ROOT / "tests/phrases/moses"
FORMAT_1 = ROOT / "tests/system/format_1"
INI = """[distortion-limit]
6
[feature]
UnknownWordPenalty
WordPenalty
Distortion
KENLM name=L factor=0 path=lm.arpa
PhraseDictionaryMemory name=T num-features=4 path={}
LexicalReordering name=R num-features=6 type=wbe-msd-bidirectional-fe path={}
[weight]
WordPenalty0= -1
Distortion0= 0.3
L= 0.5
T= 0.2 0.2 0.2 0.2
R= 0.3 0.3 0.3 0.3 0.3 0.3
"""
COMPACT, TEXTS = "phrase-table.bin", ("phrase-table.gz", "reordering-table.gz")
INPUT = "".join((CORPUS / "source").read_text("utf-8").splitlines(True)[:20]) + "xyz , ich\n"


def write_ini(path, phrases, reordering):
    path.write_text(INI.format(phrases, reordering))
    return path


def best(ini):
    """The text and the score of each line's best translation."""
    lines = run("mt-decode", "-f", ini, "-n-best-list", "-", 1, stdin=INPUT).stdout.splitlines()
    return [(line.split("|||")[1], float(line.split("|||")[3])) for line in lines]


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tables")
    texts = [CORPUS / name for name in ("source", "target", "links")]
    assert "are stored" in run("mt-phrases", *texts, "-o", folder, "--compact").stderr
    assert [path.name for path in folder.iterdir()] == [COMPACT]
    run("mt-phrases", *texts, "-o", folder)
    run("mt-phrases", *texts, "-o", folder / "monotone", "--compact", "--reordering=none")
    (folder / "lm.arpa").write_text(run("mt-lm", "train", "-o", 2, texts[1]).stdout, "utf-8")
    write_ini(folder / "moses.ini", COMPACT, COMPACT)
    run("mt-compile", write_ini(folder / "text.ini", *TEXTS), folder / "compiled")
    return folder


def test_a_compact_table_scores_as_the_texts_do(built):
    expected = pytest.approx([score for _, score in best(built / "text.ini")], abs=0.25)
    assert [score for _, score in best(built / "moses.ini")] == expected
    other = write_ini(built / "other.ini", f"monotone/{COMPACT}", TEXTS[1])
    assert [score for _, score in best(other)] == expected


def test_compiling_keeps_a_compact_table_as_one_file(built, tmp_path):
    run("mt-compile", built / "moses.ini", tmp_path)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["lm.bin", "moses.ini", COMPACT]
    assert best(tmp_path / "moses.ini") == best(built / "moses.ini")


@pytest.mark.parametrize(
    "phrases, reordering, message",
    [
        (TEXTS[0], COMPACT, "must be the phrase table too"),
        (f"monotone/{COMPACT}", f"monotone/{COMPACT}", "has no reordering scores"),
    ],
)
def test_a_compact_table_in_the_wrong_place(built, phrases, reordering, message):
    ini = write_ini(built / "wrong.ini", phrases, reordering)
    assert message in failure("mt-decode", "-f", ini, stdin=INPUT)


def damaged(data):
    """Emptied, cut short, and with each of three halves zeroed."""
    half = len(data) // 2
    yield from (b"", data[:half])
    for start in (0, half // 2, len(data) - half):
        yield data[:start] + bytes(half) + data[start + half :]


@pytest.mark.parametrize("name", [COMPACT, f"compiled/{COMPACT}", "compiled/reordering-table.bin"])
def test_damage_names_the_file(built, tmp_path, name):
    path = shutil.copytree(built, tmp_path / "copy") / name
    data = path.read_bytes()
    for wrong in (*damaged(data), data[:-999] + bytes([data[-999] ^ 1]) + data[-998:]):
        path.write_bytes(wrong)
        with pytest.raises(UserError, match=f"^{path}:"):
            Decoder.load(path.with_name("moses.ini"))


@pytest.mark.parametrize("name, scores", [(COMPACT, 4), ("reordering-table.bin", 6)])
def test_tables_without_a_checksum_open_and_their_damage_shows(tmp_path, name, scores):
    data, file = (FORMAT_1 / name).read_bytes(), TableFile(tmp_path / name, scores, scores == 4)
    assert b"crc" not in data
    file.path.write_bytes(data)
    assert len(opening.load(file, 1).whole.targets) > 0
    for wrong in damaged(data):
        file.path.unlink()
        file.path.write_bytes(wrong)
        with pytest.raises(UserError, match=f"^{file.path}:"):
            opening.load(file, 1)


def test_a_sampled_checksum_sees_a_stretch_as_long_as_its_gaps(tmp_path, monkeypatch):
    monkeypatch.setattr(arrays, "_CHUNK", 100)
    monkeypatch.setattr(arrays, "_SAMPLED_CHUNKS", 5)
    columns = {"a": np.full(1234, 7, np.uint8), "b": np.full(1000, 7, np.uint8)}
    arrays.save(tmp_path / "saved", "test", 1, columns, sampled=True)
    assert arrays.load(tmp_path / "saved", "test", 1)[0]["b"].sum() == 7000
    data = (tmp_path / "saved").read_bytes()
    assert b'"crc_stride": 5' in data
    for start in range(200, len(data) - 500, 137):
        (tmp_path / str(start)).write_bytes(data[:start] + b"\1" * 401 + data[start + 401 :])
        with pytest.raises(UserError, match="damaged"):
            arrays.load(tmp_path / str(start), "test", 1)
