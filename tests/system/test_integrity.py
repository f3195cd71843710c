"""Damaged system folders, and those of the first format.

format_1/ is what release 0.1.0 built from four sentence pairs, with small orders and phrases.
"""

import os
import shutil
from pathlib import Path

import pytest

import mtpipe
from mtpipe.errors import UserError
from mtpipe.system.description import open_system, read_description, write_description
from tests.support import failure, run

FIRST = Path(__file__).parent / "format_1"
FILES = sorted({path.name for path in FIRST.iterdir()} - {"moses.ini", "system.json"})


@pytest.fixture
def first(tmp_path):
    return shutil.copytree(FIRST, tmp_path / "system")


@pytest.fixture
def recorded(first):
    (first / "neural").mkdir()
    (first / "neural/weights").write_bytes(b"weights")
    write_description(read_description(first)._replace(format=2), first)
    return first


def test_a_system_of_the_first_format_translates_as_it_did():
    sources = ["Der Hund ist groß, sagt Anna.", "Die Katze sieht das Gartenhaus."]
    translations = ["The dog is big, says Anna.", "The cat sees das garden house."]
    assert mtpipe.load(FIRST).translate(sources) == translations
    decode = ("mt-decode", "-f", FIRST / "moses.ini", "-n-best-list", "-", "1")
    *_, values, total = run(*decode, stdin="die Katze sieht das Gartenhaus .").stdout.split("|||")
    assert "LM0= -18.3058 FactorLM0= -11.5653 BilingualLM0= -20.4829" in values
    assert float(total) == pytest.approx(-198.489, abs=0.002)


def half_zeroed(path):
    data = path.read_bytes()
    path.write_bytes(data[: len(data) // 2].ljust(len(data), b"\0"))


def emptied(path):
    path.write_bytes(b"")


def replaced(path):
    path.write_bytes(path.read_bytes().swapcase())


@pytest.mark.parametrize("name", [*FILES, "neural/weights"])
@pytest.mark.parametrize("damage", [half_zeroed, emptied, replaced, Path.unlink])
def test_damage_names_the_file(recorded, name, damage):
    damage(recorded / name)
    with pytest.raises(UserError, match=f"^{recorded / name}: is (damaged|missing)"):
        mtpipe.load(recorded)


@pytest.mark.parametrize(
    "name, damage",
    [(name, damage) for name in FILES for damage in (emptied, Path.unlink)]
    + [("phrase-table.bin", half_zeroed), ("reordering-table.bin", half_zeroed)],
)
def test_damage_to_the_first_format(first, name, damage):
    damage(first / name)
    with pytest.raises(UserError, match=name):
        mtpipe.load(first)


def test_a_caseless_language_had_an_empty_truecaser(first):
    (first / "system.json").write_text((first / "system.json").read_text().replace('"de"', '"hi"'))
    (first / "truecase.hi").touch()
    assert open_system(first, False).source == "hi"


def test_both_commands_check(recorded):
    shutil.copy(recorded / "factor-lm.bin", recorded / "lm.bin")
    for command in (["mt-translate", recorded], ["mt-decode", "-f", recorded / "moses.ini"]):
        assert "lm.bin: is damaged, or another system's" in failure(*command, stdin="Hund\n")


def test_a_copy_opens_and_its_ini_may_name_another_model(recorded, tmp_path):
    copy = shutil.copytree(recorded, tmp_path / "copy", copy_function=shutil.copyfile)
    (copy / "lm.bin").rename(tmp_path / "lm.bin")
    (copy / "notes.txt").write_text("added later")
    ini = (copy / "moses.ini").read_text().replace("path=lm.bin", "path=../lm.bin")
    (copy / "moses.ini").write_text(ini.replace("Distortion0= 0.3", "Distortion0= 0.4"))
    assert mtpipe.load(copy).translate(["Der Hund"]) == ["The dog"]


@pytest.mark.parametrize("start, size", [(0, 1), (-1, 1), (12_345_678, 200_000)])
def test_damage_in_a_file_too_large_to_read_whole(first, start, size):
    (first / "large").touch()
    os.truncate(first / "large", 40 << 20)
    write_description(read_description(first)._replace(format=2), first)
    with open(first / "large", "r+b") as file:
        file.seek(start, os.SEEK_END if start < 0 else os.SEEK_SET)
        file.write(b"x" * size)
    with pytest.raises(UserError, match="large: is damaged"):
        open_system(first, False)
