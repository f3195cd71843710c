"""SOURCE_TAGGER, from a build to its translations."""

import shutil

import pytest

import mtpipe
from tests.support import failure, run

# A lemma is a word's first three letters. The second tag is of no use to phrases.
SCRIPT = """echo >> "$(dirname "$0")/starts"; sed -E 's/([^ ]{1,3})[^ ]*/\\1|x/g'\n"""
CZECH = ["pes spí", "kočka spí", "ryba plave", "pes plave", "kočka", "ryba", "pes", "spí", "plave"]
ENGLISH = ["dog sleeps", "cat sleeps", "fish swims", "dog swims", "cat", "fish", "dog"]
ENGLISH += ["sleeps", "swims"]


def build(folder, *settings):
    (folder / "lemmas.sh").write_text(SCRIPT)
    (folder / "c.cs").write_text("\n".join(CZECH))
    (folder / "c.en").write_text("\n".join(ENGLISH))
    corpora = "SRC=cs", "TGT=en", "TRAIN=c", "DEV=c", "TEST=c", "CASE=keep", "BACKOFF=no"
    tagger = f"SOURCE_TAGGER=sh {folder}/lemmas.sh"
    run("mt-make", "-s", *corpora, tagger, "TUNE_FLAGS=--rounds 1", "WORK=w", *settings, cwd=folder)
    return folder / "w/system"


@pytest.fixture(scope="module")
def system(tmp_path_factory):
    return build(tmp_path_factory.mktemp("lemmas"))


def test_an_unknown_form_is_translated_as_its_lemma(system):
    text = "kočkou\nrybě plavali\n\nslon\n"
    assert "lemmas.sh" in failure("mt-translate", system, stdin=text)
    translated = run("mt-translate", "--allow-tokenizer", system, stdin=text).stdout
    assert translated == "cat\nfish swims\n\nslon\n"


def test_lessons_and_prefixes_start_the_tagger_once_for_a_batch(system, tmp_path):
    translator = mtpipe.load(shutil.copytree(system, tmp_path / "own"), allow_tokenizer=True)
    translator.learn([("slon spí", "elephant sleeps")])
    (starts := system.parents[1] / "starts").unlink()
    texts = ["slon plave", "kočkou", "slon plavali"]
    assert translator.translate(texts) == ["elephant swims", "cat", "elephant swims"]
    assert translator.complete("slon plavali", "mammoth s") == "mammoth swims"
    assert starts.read_text() == "\n"


def test_with_hierarchical_rules(tmp_path):
    system = build(tmp_path, "RECIPE=hierarchical", "TUNE=no", "system")
    translator = mtpipe.load(system, allow_tokenizer=True)
    assert translator.translate(["kočkou plavali"]) == ["cat swims"]
