"""TOKENIZER, from a build to its translations."""

import shutil

import pytest

import mtpipe
from tests.support import failure, run

# Splits a compound, and says which languages it was asked for.
SCRIPT = 'echo "$1" >> "$(dirname "$0")/asked"; sed "s/tür/ tür/"\n'
SETTINGS = ["-s", "SRC=de", "TGT=en", "TRAIN=c", "TEST=c", "HOLD_OUT=0", "CASE=keep", "WORK=w"]


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "split.sh").write_text(SCRIPT)
    (tmp_path / "c.de").write_text("haustür\nhaus\ntür\nauto\nja!\n")
    (tmp_path / "c.en").write_text("house door\nhouse\ndoor\ncar\nyes!\n")
    return tmp_path


def test_the_system_tokenises_as_its_corpus_was(folder, monkeypatch):
    run("mt-make", *SETTINGS, "TOKENIZER=sh ./split.sh ${MTPIPE_LANGUAGE}", cwd=folder)
    assert (folder / "w/clean/train.de").read_text().startswith("haus tür\n")
    assert set((folder / "asked").read_text().split()) == {"de", "en"}
    (folder / "asked").unlink()
    system = shutil.copytree(folder / "w/system", folder / "mailed")
    for command in (["mt-translate", system], ["mt-report", "w", "--explain", "0", "-o", "page"]):
        assert "sh ./split.sh" in failure(*command, stdin="haus\n", cwd=folder)
    assert not (folder / "asked").exists()
    allowed = run("mt-translate", system, "--allow-tokenizer", stdin="autotür\n\n", cwd=folder)
    assert allowed.stdout == "car door\n\n"
    monkeypatch.chdir(folder)
    assert mtpipe.load(system, allow_tokenizer=True).translate(["autotür"]) == ["car door"]


def test_one_side_only_and_in_shards(folder):
    run(
        "mt-make",
        *SETTINGS,
        "SRC_TOKENIZER=sed 's/tür/  tür/; s/  /,/'",
        "SHARDS=2",
        "prepare",
        cwd=folder,
    )
    assert (folder / "w/clean/train.de").read_text().startswith("haus,tür\n")
    assert (folder / "w/clean/train.en").read_text().endswith("yes !\n")


def test_a_tokeniser_that_loses_lines_stops_the_build(folder):
    result = run("mt-make", *SETTINGS, "TOKENIZER=head -n 1", "prepare", cwd=folder, check=False)
    assert result.returncode and "wrote 1 lines for 5" in result.stderr
    assert not list(folder.glob("w/prepared/*"))
