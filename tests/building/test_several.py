"""The real Makefile, with several corpora in their roles."""

import shutil

import pytest

from mtpipe.formats.mixture import read_mixture
from tests.lm.reference import random_text
from tests.support import ROOT, failure, run
from tests.system.toy import write_system

DEMO = {x: (ROOT / f"corpora/demo/train.{x}").read_text("utf-8").splitlines() for x in ("de", "en")}
PAIRS = list(zip(DEMO["de"], DEMO["en"]))
OTHER = [(line, line.replace("w", "v")) for line in random_text(1, 600, 200).splitlines() if line]
COPY = [
    ("Der Hund schläft.", "The dog sleeps."),
    *[("Bitte Cookies akzeptieren", "Please accept cookies")] * 2,
    ("Weiter zum Inhalt springen", "Weiter zum Inhalt springen"),
    ("lang " * 90, "long " * 90),
    ("Kopie " * 90, "Kopie " * 90),
]
SETTINGS = ["SRC=de", "TGT=en", "WORK=w", "THREADS=1", "CLASSES=0", "TUNE_FLAGS=--rounds 1"]


@pytest.fixture
def make(tmp_path):
    corpora = {"demo": PAIRS[:300], "dev": PAIRS[300:340], "other": OTHER, "copy": COPY}
    corpora |= {"mono": PAIRS[330:400], "twin": COPY}
    for name, pairs in corpora.items():
        for language, side in zip(("de", "en"), zip(*pairs)):
            (tmp_path / f"{name}.{language}").write_text("\n".join(side), "utf-8")
    return lambda *more, **options: run("mt-make", *SETTINGS, *more, cwd=tmp_path, **options)


def lines(folder, name):
    return (folder / "w" / name).read_text("utf-8").splitlines()


def test_the_language_model_learns_long_lines_but_no_wrong_ones(make, tmp_path):
    make("TRAIN=copy", "CASE=keep", "model/lm.arpa")
    words = set(" ".join(lines(tmp_path, "model/lm.arpa")).split())
    assert {"cookies", "long"} <= words and not {"springen", "Kopie"} & words


def test_a_corpus_counts_as_often_as_it_is_named(make, tmp_path):
    plain = ["PREPARE=none", "DROP=duplicates copies", "DEV=dev"]
    make(*plain, "TRAIN=dev copy twin copy", "prepare")
    assert lines(tmp_path, "clean/train.en")[40:] == [COPY[0][1], COPY[1][1]] * 3
    assert [row.split("\t")[0] for row in lines(tmp_path, "clean/dropped.tsv")] == [
        *map(str, range(43, 47))
    ]
    same = [*plain, "TRAIN=dev copy", "WEIGHTS=1 3"]
    assert make(*same, "prepare", "-q", check=False).returncode == 0
    assert "mixture" not in make(*same, "-n").stdout
    make(*plain, "TRAIN=copy", "prepare")
    assert len(lines(tmp_path, "clean/train.en")) == 2


def test_weights_are_learned_from_the_dev_set(make, tmp_path):
    given = ["TRAIN=other demo", "MONO=other.en mono", "DEV=dev", "PREPARE=none", "TUNE=no"]
    make(*given, "system")
    for name, count, least in ("pairs", 2, 3), ("text", 5, 10):
        parts = read_mixture(tmp_path / f"w/model/{name}.mixture")
        assert len(parts) == count and parts[0].weight == 1 and parts[1].weight > least
    assert parts[3].weight == 1 and parts[4].weight > 10
    assert make(*given, "system", "-q", check=False).returncode == 0
    for change in "WEIGHTS=1 1", "DEV=other":
        plan = make(*given, change, "system", "-n").stdout
        assert plan.count("mt-lm train") == 2 and "mt-phrases" in plan


def test_a_dictionary_is_learned_and_never_held_out(make, tmp_path):
    entries = [(f"Wort{n}", f"word{n}") for n in range(400)] + [("Dachs", "badger")]
    (tmp_path / "words.tsv").write_text("".join(f"{de}\t{en}\n" for de, en in entries))
    make("TRAIN=demo", "DICTIONARY=words.tsv", "TUNE=no", "system")
    assert lines(tmp_path, "texts/test.de") and {*lines(tmp_path, "texts/test.de")} < {*DEMO["de"]}
    assert lines(tmp_path, "clean/train.en")[-401:] == [en for _, en in entries]
    translated = run("mt-translate", tmp_path / "w/system", stdin="Der Dachs schläft.\n").stdout
    assert "badger" in translated


def test_back_translation_adds_pairs_but_not_the_dev_set(make, tmp_path):
    given = ["TRAIN=demo", "DEV=dev", "MONO=mono", "BACKTRANSLATE=yes", "PREPARE=none", "prepare"]
    make(*given)
    added = list(zip(lines(tmp_path, "clean/train.de"), lines(tmp_path, "clean/train.en")))[300:]
    dev = {en for _, en in PAIRS[300:340]}
    assert [en for _, en in added] == [en for _, en in PAIRS[340:400] if en not in dev]
    german = {word for de, _ in PAIRS for word in de.split()}
    words = [word for de, _ in added for word in de.split()]
    assert sum(word in german for word in words) > 0.6 * len(words)
    assert make(*given, "RECIPE=moses", "THREADS=2", "-q", check=False).returncode == 0
    plan = make(*given, "MONO=other", "-n").stdout
    assert "mt-translate" in plan and "step reverse" not in plan


def test_lessons_never_pass_to_other_languages(make, tmp_path):
    (tmp_path / "taught/stamps").mkdir(parents=True)
    system = write_system(tmp_path / "taught/system")
    (system / "lessons.jsonl").write_text('{"source": "Hund", "target": "hound"}\n')
    given = *SETTINGS, "TRAIN=demo", "WORK=taught", "-n"
    make(*given)
    message = failure("mt-make", *given, "SRC=en", "TGT=de", cwd=tmp_path)
    assert "has lessons from de into en; choose another WORK" in message


@pytest.mark.parametrize(
    ("argument", "message"),
    [
        ("WEIGHTS=1 2", "a number for each corpus of TRAIN, which has 1"),
        ("WEIGHTS=0.5", "give a whole number"),
        ("BACKTRANSLATE=yes", "give target text as MONO"),
        ("DICTIONARY=none.tsv", "check DICTIONARY"),
    ],
)
def test_bad_requests(make, tmp_path, argument, message):
    assert message in failure("mt-make", *SETTINGS, "TRAIN=demo", argument, cwd=tmp_path)


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("LM_ORDER: 3", 1, "a.mk:2: a colon sets nothing; write LM_ORDER = VALUE"),
        ("lm_order: 3", 0, "a.mk:2: a colon sets nothing"),
        ("LM_ORDR := 3", 0, "a.mk:2: LM_ORDR is not a setting; did you mean LM_ORDER?"),
        ("NGRAM = 3", 0, "a.mk:2: NGRAM is not a setting"),
        ("DEV = $HOME/dev", 1, "a.mk:2: make would drop the $H of $HOME; write $(HOME)"),
        ("N = 3 # $HOME\nLM_ORDER = $N\nTAGGER = awk \\\n x: $$1\nmine:\n\tA=$b", 0, ""),
    ],
)
def test_slips_in_a_file_of_settings(make, tmp_path, line, status, message):
    (tmp_path / "a.mk").write_text(f"TRAIN = demo\n{line}\n")
    result = make("CONFIG=a.mk", "-n", check=False)
    assert result.returncode == status and message in result.stderr
    assert bool(message) == bool(result.stderr)


def test_builds_are_compared_by_the_settings_that_gave_their_scores(unbroken, tmp_path):
    for name in "ab":
        shutil.copytree(unbroken.work, tmp_path / name)
    saved = tmp_path / "b/stamps/scored.json"
    saved.write_text(saved.read_text().replace('"LM_ORDER": "5"', '"LM_ORDER": "3"'))
    bleu, chrf = (row.split()[2] for row in (unbroken.work / "test/score.txt").open())
    result = run("mt-make", "--compare", "a", "b", cwd=tmp_path)
    assert [row.split("\t") for row in result.stdout.splitlines()] == [
        ["WORK", "BLEU", "chrF2", "LM_ORDER"],
        ["a", bleu, chrf, "5"],
        ["b", bleu, chrf, "3"],
    ]
    assert not result.stderr
    (tmp_path / "b/test/reference.en").write_text("another\n")
    assert "different test sets" in run("mt-make", "--compare", "a", "b", cwd=tmp_path).stderr
    (tmp_path / "b/test/score.txt").unlink()
    assert "b\t-\t-\n" in run("mt-make", "--compare", "a", "b", cwd=tmp_path).stdout
    assert "give a WORK" in failure("mt-make", "--compare", "a", ".", cwd=tmp_path)
