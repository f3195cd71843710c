"""The real Makefile, from translation memories and documents."""

import pytest

from mtpipe.documents.formats.tmx import tmx_lines
from tests.support import ROOT, failure, run

DEMO = {x: (ROOT / f"corpora/demo/train.{x}").read_text("utf-8").splitlines() for x in ("de", "en")}
PAIRS = list(zip(DEMO["de"], DEMO["en"]))[:300]
SETTINGS = ["SRC=de", "TGT=en", "WORK=w", "THREADS=1", "TUNE_FLAGS=--rounds 1 --restarts 1"]
MEMORY = "it's my $1 memory.tmx"


@pytest.fixture
def make(tmp_path):
    (tmp_path / MEMORY).write_text("\n".join(tmx_lines(PAIRS * 2, ("de-DE", "en"))), "utf-8")
    for language, lines in DEMO.items():
        (tmp_path / f"few.{language}").write_text("\n".join(lines[:10]), "utf-8")
        (tmp_path / "my docs" / language).mkdir(parents=True)
    return lambda *more, **options: run("mt-make", *SETTINGS, *more, cwd=tmp_path, **options)


def pairs(folder, name):
    sides = ((folder / f"w/{name}.{x}").read_text("utf-8").splitlines() for x in ("de", "en"))
    return list(zip(*sides, strict=True))


def test_a_memory_alone_gives_a_tuned_and_scored_system(make, tmp_path):
    assert "BLEU|" in make(f"TRAIN={MEMORY}", "-j4").stdout
    train, dev, test = (set(pairs(tmp_path, f"texts/{part}")) for part in ("train", "dev", "test"))
    assert 25 <= len(dev) == len(test) <= 30 and len(train) > 220
    assert not (train & dev or train & test or dev & test) and train | dev | test <= set(PAIRS)
    assert "\tduplicate\t" in (tmp_path / "w/clean/dropped.tsv").read_text("utf-8")
    assert make(f"TRAIN={MEMORY}", "-q", check=False).returncode == 0
    assert "mt-import" not in make(f"TRAIN={MEMORY}", "-n", "HOLD_OUT=9").stdout


def test_given_sets_leave_train_whole_unless_asked(make, tmp_path):
    given = [f"TRAIN={MEMORY}", "PREPARE=none", "RECIPE=moses", "DEV=few", "prepare"]
    for _ in range(2):  # to and fro in one folder
        make(*given)
        assert pairs(tmp_path, "clean/train") == PAIRS * 2
        assert pairs(tmp_path, "prepared/dev") == PAIRS[:10]
        make(*given, "DEV=")
        assert len(pairs(tmp_path, "prepared/dev")) > 20
    make(*given, "DROP=overlap")
    assert set(pairs(tmp_path, "prepared/train")).isdisjoint(PAIRS[:10])
    make(*given, "DEV=", "HOLD_OUT=0")
    assert pairs(tmp_path, "clean/train") == PAIRS * 2


def test_a_tiny_corpus_is_kept_whole_and_overlap_is_reported(make, tmp_path):
    assert "Not scored" in make("TRAIN=few", "-j4").stdout
    assert pairs(tmp_path, "texts/train") == PAIRS[:10]
    warned = make("TRAIN=few", "TEST=few", "-j4").stderr
    assert "10 of the 10 sentences of TEST are also in" in warned


def test_documents_beside_text_in_another_encoding(make, tmp_path):
    for language, lines in DEMO.items():
        (tmp_path / f"more.{language}").write_text(f"Grüße {language}\n", "utf-16")
        for n in range(3):
            text = "".join(f"<p>{line} Nr {n}{k}" for k, line in enumerate(lines[n * 30 :][:30]))
            (tmp_path / f"my docs/{language}/{language}{n}.html").write_text(text, "utf-16")
    settings = ["ENCODING=utf-16", "TRAIN='my docs/de' 'my docs/en' more", "prepare"]
    make(*settings)
    found = pairs(tmp_path, "texts/train")
    assert found[-1] == ("Grüße de", "Grüße en")
    assert sum(any(de in pair[0] and en in pair[1] for pair in found) for de, en in PAIRS[:90]) > 75
    assert make(*settings, "TRAIN='my docs' more", "-q", check=False).returncode == 0
    (tmp_path / "my docs/de/de1.html").unlink()
    assert "mt-align-docs" in make(*settings, "-n").stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["TRAIN=my docs/de"], "has no folders de and en"),
        (["TRAIN='my docs/en' 'my docs/de'"], "put my docs/de first"),
        (["TRAIN=my docs", "WORK=my docs/de/w"], "WORK would be read as documents"),
        (["TRAIN=none.tmx"], "none.tmx: there is no such file"),
        (["TRAIN=few", "DROP=all"], "any of duplicates, copies, noisy and overlap"),
        (["TRAIN=few", "HOLD_OUT=0", "tune"], "give DEV="),
    ],
)
def test_bad_requests(make, tmp_path, arguments, message):
    assert message in failure("mt-make", *SETTINGS, *arguments, cwd=tmp_path)
