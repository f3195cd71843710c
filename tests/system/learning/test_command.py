import pytest

import mtpipe
from mtpipe.system.learning.lessons import taught_pairs
from tests.calls import invoke, output_of
from tests.support import run
from tests.system.learning.demo import lines

PAIRS = [("Der Hund läuft.", 'The "hound" <trots> & runs.'), ("Café, rote Katze", "café, red tom")]
TABLE = "".join(f"{source}\t{target}\n" for source, target in PAIRS)


@pytest.fixture(autouse=True)
def folder(toy, monkeypatch):
    monkeypatch.chdir(toy.parent)


def test_learning_listing_and_translating_as_a_user_does(tmp_path):
    for side, language in enumerate(("de", "en")):
        text = "\ufeff" + "\r\n\r\n".join(pair[side] for pair in PAIRS)
        (tmp_path / f"my fixes.{language}").write_bytes(text.encode())
    assert "learned 2 pairs" in run("mt-learn", "toy", "my fixes").stderr
    assert run("mt-learn", "toy", "--list").stdout == TABLE
    assert run("mt-translate", "toy", stdin=PAIRS[0][0]).stdout == PAIRS[0][1] + "\n"


def test_an_export_teaches_the_same_and_a_list_forgets_it(toy, tmp_path):
    (tmp_path / "fixes.tsv").write_text(TABLE)
    assert mtpipe.learn(toy, tmp_path / "fixes.tsv") == 2
    output_of("mt-learn toy --export lessons.tmx")
    output_of("mt-learn toy --forget-all")
    assert taught_pairs(toy) == []
    output_of("mt-learn toy lessons.tmx --pair Preis cost")
    assert taught_pairs(toy) == [*PAIRS, ("Preis", "cost")]
    assert invoke("mt-learn toy --forget - < fixes.tsv").messages[-1] == "forgot 2 lessons"
    assert taught_pairs(toy) == [("Preis", "cost")]


def test_folders_of_documents(toy, tmp_path):
    for language in ("de", "en"):
        (tmp_path / "docs" / language).mkdir(parents=True)
        text = "\n\n".join(lines(f"train.{language}")[:60])
        (tmp_path / "docs" / language / "page.txt").write_text(text, "utf-8")
    output_of("mt-learn toy docs")
    assert len(set(taught_pairs(toy)) & set(zip(lines("train.de"), lines("train.en")))) > 40


def test_a_bad_corpus_teaches_nothing(toy, tmp_path):
    for name, text in {"good.tsv": TABLE, "bad.de": "a\nb\n", "bad.en": "a\n"}.items():
        (tmp_path / name).write_text(text)
    assert "unequal line counts" in invoke("mt-learn toy good.tsv bad").error
    assert "absent.de: there is no such file" in invoke("mt-learn toy good.tsv absent").error
    assert "holds no system.json" in invoke("mt-learn . good.tsv").error
    assert taught_pairs(toy) == []


def test_an_export_never_replaces_the_lessons(toy):
    output_of("mt-learn toy --pair Preis cost")
    assert invoke("mt-learn toy --export toy/lessons.jsonl").status == 2
    assert taught_pairs(toy) == [("Preis", "cost")]


@pytest.mark.parametrize("more", ["", "--forget", "a --list", "--forget-all --export out.tmx"])
def test_one_thing_at_a_time(more):
    assert invoke(f"mt-learn toy {more}").status == 2
