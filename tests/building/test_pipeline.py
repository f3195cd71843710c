"""The real Makefile, on the start of the demo corpus."""

import gzip
import lzma
import os
import re
import shutil
import subprocess

import pytest

from tests.support import ENVIRONMENT, ROOT, answer_while_open, command_line, failure, run

CORPUS, WORK = "l'été $1 #2/my corpus", "wörk: 100% done"
SETTINGS = [
    *("SRC=de", "TGT=en", f"WORK={WORK}", "LM_ORDER=3", "TUNE_FLAGS=--rounds 2"),
    *(f"{part.upper()}={CORPUS}/{part}" for part in ("train", "dev", "test")),
]
TUNING = {"tune", "system", "translate", "score", "report"}
LM = {"lm train"}
TABLES = LM | {"align-words", "classes", "links", "phrases"}


def demo(name, lines):
    return b"".join((ROOT / "corpora/demo" / name).read_bytes().splitlines(True)[:lines])


def write_corpus(folder):
    corpus = folder / CORPUS
    corpus.mkdir(parents=True)
    # A pair in which the translator made up a placeholder, and one with the formats' own marks.
    extra = {"de": "Quux\nTermin ||| [x] <s> NULL\n", "en": "Quux %d\ndate ||| [x] <s> NULL\n"}
    train = {side: demo(f"train.{side}", 400) + extra[side].encode() for side in extra}
    (corpus / "train.de.gz").write_bytes(gzip.compress(train["de"]))
    (corpus / "train.en.xz").write_bytes(lzma.compress(train["en"].replace(b"\n", b"\r\n")))
    for name in ("dev.de", "dev.en", "test.de", "test.en"):
        (corpus / name).write_bytes(demo(name, 20))


def make(folder, *arguments, **options):
    return run("mt-make", *SETTINGS, *arguments, cwd=folder, **options)


def planned(folder, *arguments):
    plan = make(folder, "-n", *arguments).stdout
    steps = set(re.findall(r"mtpipe mt-(lm \w+|[\w-]+)", plan)) - {"make-step"}
    return steps | ({"system"} if "make-step system" in plan else set())


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("build")
    write_corpus(folder)
    assert "BLEU|" in make(folder, "-j4").stdout
    return folder


@pytest.fixture
def copy(built, tmp_path):
    return shutil.copytree(built, tmp_path / "moved")


def test_nothing_is_left_to_do(copy):
    assert make(copy, "-q", "THREADS=3", "MEMORY=1G", check=False).returncode == 0
    assert make(copy, "-q", "SEED=2", check=False).returncode == 1
    assert make(copy, "--quiet").stdout == (copy / WORK / "test/score.txt").read_text()


@pytest.mark.parametrize(
    "setting, steps",
    [
        ("SCORE_FLAGS=-m ter", {"score", "report"}),
        ("RECIPE=moses", TUNING | LM | {"phrases", "compile"}),
        ("METRIC=chrf", TUNING),
        ("LEXICON=no", TUNING),
        ("BACKOFF=no", TUNING),
        ("FACTOR_LM_ORDER=4", TUNING | LM | {"classes"}),
        ("TAGGER=cat", TUNING | LM | {"classes", "links", "phrases"}),
        ("TUNE=no", TUNING - {"tune"}),
        ("DISTORTION_LIMIT=3", TUNING),
        ("LM_ORDER=4", TUNING | LM),
        ("PHRASE_LENGTH=3", TUNING | {"phrases"}),
        ("TABLE_LIMIT=10", TUNING),
        ("TABLE_LIMIT=0", TUNING | {"phrases"}),
        ("MAX_WORDS=9", TUNING | TABLES | {"clean"}),
        ("CASE=lower", TUNING | TABLES | LM | {"clean", "tokenize"}),
        (f"MONO={CORPUS}/dev", TUNING | LM | {"tokenize", "truecase", "classes"}),
    ],
)
def test_a_setting_rebuilds_what_depends_on_it(built, setting, steps):
    assert planned(built, setting) == steps


def test_an_input_counts_by_its_text_and_not_its_age(copy):
    os.utime(copy / CORPUS / "train.de.gz")
    assert planned(copy) == set()
    (copy / CORPUS / "dev.de").write_bytes(demo("test.de", 20))
    os.utime(copy / CORPUS / "dev.de", (0, 0))
    assert planned(copy) == TUNING | {"tokenize", "truecase"}


def test_settings_file_yields_to_the_command_line(copy):
    (copy / "my exp.mk").write_bytes(b"N = 3\r\nPHRASE_LENGTH = $(N)  # short\r\nLM_ORDER = 9\r\n")
    plan = make(copy, "-n", "CONFIG=my exp.mk").stdout
    assert "--max-length 3 " in plan and "mt-lm" not in plan


def test_dry_run_writes_nothing_and_make_takes_the_same_variables(tmp_path):
    write_corpus(tmp_path)
    assert planned(tmp_path, "lm", "RECIPE=moses") == LM | {"tokenize", "truecase", "clean"}
    assert not (tmp_path / WORK).exists()
    forward = [
        "-f",
        ROOT / "mtpipe/building/rules/pipeline.mk",
        "MT_MAKE=" + " ".join(command_line("mt-make")),
    ]
    arguments = ["make", *forward, "-n", "SRC=de", "TGT=en", "TRAIN=my corpus/train", "align"]
    corpus = (tmp_path / CORPUS).parent
    plan = subprocess.check_output(arguments, cwd=corpus, env=ENVIRONMENT, text=True)
    assert "mt-align-words" in plan and "mt-phrases" not in plan


@pytest.mark.parametrize(
    "argument, message",
    [
        ("LM_ORDR=3", "did you mean LM_ORDER?"),
        ("CASE=upper", "give true, lower or keep"),
        ("TRAIN=", "TRAIN not set"),
        ("CONFIG=none.mk", "none.mk: there is no such file"),
        ("TEST=none", "none.de: there is no such file"),
        ("TEST=short", "short.de has 2, short.en has 1"),
        ("MONO=latin", "latin:1: not valid utf-8; name the file's encoding with ENCODING="),
        ("WORK=.", "model: a build would overwrite this"),
    ],
)
def test_bad_requests_stop_before_any_work(tmp_path, argument, message):
    write_corpus(tmp_path)
    (tmp_path / "model").mkdir()
    for name, data in {"short.de": b"a\nb\n", "short.en": b"a\n", "latin": b"\xe9\n"}.items():
        (tmp_path / name).write_bytes(data)
    assert message in failure("mt-make", *SETTINGS, argument, cwd=tmp_path)
    assert not (tmp_path / WORK).exists()


def test_prepared_text_and_moses_recipe(tmp_path):
    for name, text in {
        "a.x": "A &amp; b .\n",
        "a.y": "c &lt; D .\n",
        "b.x": "e",
        "b.y": "f",
    }.items():
        (tmp_path / name).write_text(text)
    run(
        "mt-make",
        "-j2",
        "SRC=x",
        "TGT=y",
        "TRAIN=a b",
        "PREPARE=none",
        "RECIPE=moses",
        cwd=tmp_path,
    )
    system = (tmp_path / "work/x-y/system").rename(tmp_path / "moved")
    shutil.rmtree(tmp_path / "work")
    paths = re.findall(r"path=(\S+)", (system / "moses.ini").read_text())
    assert paths == ["phrase-table.gz", "reordering-table.gz", "lm.bin"]
    assert (system / "phrase-table.bin").exists()
    output = run("mt-translate", system, stdin="A &amp; b .\ne\nE,\n").stdout
    assert output == "c &lt; D .\nf\nE,\n"


def test_translation_is_raw_text(built, tmp_path):
    system = shutil.copytree(built / WORK / "system", tmp_path / "system")
    known = demo("train.de", 1).decode().strip()
    protected = ["https://example.org/a?b=1", "%(name)s", "{0}", "<b>", "</b>", "a|b", "&amp;"]
    lines = [
        known,
        "\t" + known.replace(" ", "\u00a0 "),
        "",
        "Siehe https://example.org/a?b=1. %(name)s {0} <b>rot</b> a|b ||| &amp;",
        "Quux",
        "Café\u2028Cafe\u0301",
        "ich " * 2000 + "4711",
        "Termin ||| [x] <s> NULL",
    ]
    output = run("mt-translate", system, stdin="\r\n".join(lines)).stdout.split("\n")[:-1]
    assert len(output) == len(lines)
    assert output[:3] == [english := demo("train.en", 1).decode().strip(), "\t" + english, ""]
    assert [output[3].count(item) for item in protected] == [1] * len(protected)
    assert output[4] == "Quux"
    assert output[5].lower().count("café") == 2
    assert "4711" in output[6]
    assert output[7] == "Date ||| [x] <s> NULL"
    assert answer_while_open("mt-translate", system, line=known + "\n") == output[0] + "\n"


def test_a_folder_of_another_format_is_built_anew(copy):
    for stamp in (copy / WORK / "stamps").glob("*.[0-9]*"):
        stamp.rename(stamp.with_suffix(".1"))
    (copy / WORK / "model/lm.arpa").write_text("stale")
    assert planned(copy) >= TUNING | {"tokenize", "align-words", "phrases"}
    make(copy, "texts/train.de")
    assert not (copy / WORK / "model/lm.arpa").exists()


def test_text_models_of_a_default_build(copy):
    make(copy, "-j2", "text-models")
    model = copy / WORK / "model"
    for name in ("lm", "factor-lm", "bilingual-lm"):
        assert (model / f"{name}.arpa").read_text().endswith("\\end\\\n")
    phrases, reordering = (
        gzip.decompress((model / f"{name}-table.gz").read_bytes()).splitlines()
        for name in ("phrase", "reordering")
    )
    assert len(phrases) == len(reordering) > 1000
    assert planned(copy) == set()
