"""mt-translate on files and folders."""

import gzip
from pathlib import Path

import pytest

from mtpipe.documents.settings import FillSettings
from mtpipe.files import TextFile
from mtpipe.system.batch import Batch
from tests.support import failure, run
from tests.system.toy import translator, write_system


@pytest.fixture
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_system(tmp_path / "system")
    (tmp_path / "in/sub").mkdir(parents=True)
    Path("in/a.txt").write_text("Der Hund sieht Zork.\n")
    Path("in/sub/b.html").write_text("<p>Zork <b>Katze</b> gesehen Abc")
    return tmp_path


def batch(*paths, output="out", force=False, options=None, **given):
    made = Batch(
        translator(Path("system"), **given), options or FillSettings(), Path(output), force
    )
    made.run([Path(path) for path in paths or ["in"]])
    return dict(made.outcomes)


def test_bad_files_are_reported_and_the_rest_go_on(here):
    Path("in/bad.xlf").write_text("<xliff>")
    Path("in/logo.png.gz").write_bytes(b"\x89PNG")
    Path("in/c.de.gz").write_bytes(gzip.compress(b"Hund\n" * 5000))
    arguments = "system in missing.txt -o in/out --unknown-words unknown --copy-others --threads 3"
    for outcome in ("3 translated, 2 failed, 1 copied", "4 up to date, 2 failed"):
        result = run("mt-translate", *arguments.split(), check=False)
        assert result.returncode == 1 and outcome in result.stderr
        assert "error: in/bad.xlf:1: not well" in result.stderr
        assert "error: missing.txt: No such" in result.stderr
        assert Path("unknown").read_text() == "Zork\t2\nAbc\t1\n"
    assert Path("in/out/a.txt").read_text() == "The dog sees Zork.\n"
    assert Path("in/out/sub/b.html").read_text() == "<p>Zork seen <b>cat</b> Abc"
    assert gzip.decompress(Path("in/out/c.de.gz").read_bytes()) == b"Dog\n" * 5000
    assert Path("in/out/logo.png.gz").read_bytes() == b"\x89PNG"
    assert not Path("in/out/bad.xlf").exists()


def test_a_rerun_redoes_what_changed(here):
    assert [batch(), batch()] == [{"translated": 2}, {"up to date": 2}]
    Path("in/a.txt").write_text("Hund\n")
    assert batch() == {"translated": 1, "up to date": 1}
    Path("out/a.txt").unlink()
    assert batch() == {"translated": 1, "up to date": 1}
    Path("system/table").write_text("")
    assert batch() == {"translated": 2}
    assert batch(options=FillSettings(paragraphs="blank")) == {"translated": 2}
    for term in ("Hound", "Pooch"):
        Path("terms.tsv").write_text(f"Hund\t{term}\n")
        assert batch(glossaries=[TextFile("terms.tsv")]) == {"translated": 2}
        assert Path("out/a.txt").read_text() == term + "\n"


def test_earlier_translations_in_the_folder_are_no_input(here):
    assert [batch(output="in/fr"), batch(output="in/es")] == [{"translated": 2}] * 2


def test_edits_are_never_lost(here, caplog):
    batch()
    Path("out/a.txt").write_text("mine")
    assert batch() == {"up to date": 2} and "edited, and is kept" in caplog.text
    Path("in/a.txt").write_text("Hund\n")
    assert batch() == {"failed": 1, "up to date": 1} and "--force" in caplog.text
    Path("out/.mt-translate.jsonl").write_bytes(b'[1]\n{"file": "a\xff')
    assert batch() == {"failed": 1, "translated": 1}
    assert Path("out/a.txt").read_text() == "mine"
    assert batch(force=True) == {"translated": 2}
    assert Path("out/a.txt").read_text() == "Dog\n"


def test_inputs_are_never_replaced(here):
    Path("link").symlink_to("in")
    Path("a.txt").write_text("Katze\n")
    assert batch(output="link", force=True) == {"failed": 2}
    assert batch("a.txt", "in/a.txt", output="in", force=True) == {"failed": 2}
    assert Path("in/a.txt").read_text() == "Der Hund sieht Zork.\n"
    assert batch("a.txt", "in/a.txt", "a.txt") == {"translated": 1, "failed": 1}
    arguments = "system in -o out --unknown-words in/a.txt".split()
    assert "is an input" in failure("mt-translate", *arguments)
    assert "-o DIR" in failure("mt-translate", "system", "a.txt")


def test_a_document_on_stdin(here):
    result = run("mt-translate", "system", "--format", "html", stdin="<p>Der <i>Hund</i>")
    assert result.stdout == "<p>The <i>dog</i>"


def test_prepared_text_in_a_file_is_not_prepared_again(here):
    made = translator(write_system(here / "prepared", prepare="none"))
    Path("a.html").write_text("<p>Der <b>Hund</b> , 2 <code>Hund</code> Hund.")
    Batch(made, FillSettings(), Path("out"), False).run([Path("a.html")])
    assert Path("out/a.html").read_text() == "<p>Der <b>dog</b> , two <code>Hund</code> Hund."


def test_explain(here):
    output = run("mt-translate", "system", "--explain", stdin="Der Hund sieht Zork.\n").stdout
    assert "The dog sees Zork." in output and output.count("Hund") > 1
    assert run("mt-translate", "system", "--explain", "in/a.txt").stdout == output
    assert "only stdout" in failure("mt-translate", *"system --explain in -o out".split())
