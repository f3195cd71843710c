"""Which columns of a table are taken."""

import pytest

from mtpipe.documents.importing import Importer
from mtpipe.documents.registry import open_document
from mtpipe.documents.segments import text_of
from mtpipe.documents.settings import FillSettings, ImportSettings
from mtpipe.errors import UserError
from mtpipe.files import TextFile
from tests.support import run
from tests.system.toy import write_system


@pytest.fixture
def load(tmp_path):
    def load(text):
        (tmp_path / "a.csv").write_text(text, "utf-8")
        importer = Importer(("de", "en"), ImportSettings(notes=True))
        return list(importer.rows([TextFile(tmp_path / "a.csv")]))

    return load


@pytest.mark.parametrize(
    "header",
    [
        "English (US),German (Germany)",
        "Englisch,Deutsch",
        "Anglais,Allemand",
        "английский,немецкий",
        "eng,deu",
        "英語（米国）,ドイツ語",
        "text_en,text_de",
        "Source (en-GB),Target (de-AT)",
        "English terms,German terms",
        "Target,Source text",
        "English,Begriff",
        "Term,German",
    ],
)
def test_columns_are_found_by_their_names(load, header):
    assert load(f"{header}\nhound,Hund\n") == [("Hund", "hound")]


@pytest.mark.parametrize(
    "table",
    [
        "Begriff;Wortart;Übersetzung\nHund;Nomen;hound",
        "ID;German term;English term\nT-1;Hund;hound",
        "No;English definition;English;Deutsch\n1;an animal;hound;Hund",
        "T-1;Hund;hound",
        "de;en\nHund;hound\nKaffee;#N/A\nTee;#BEZUG!\n#REF!;milk",
    ],
)
def test_further_columns_and_error_values_are_left_out(load, table):
    assert load(table) == [("Hund", "hound")]


@pytest.mark.parametrize(
    "row", ["de facto,en route", "Englisch,English", "Quelle,source", "#1,#hot!", "Fang,catch"]
)
def test_text_is_no_header(load, row):
    assert load(row + "\n") == [tuple(row.split(","))]


def test_doubts_are_named(load, tmp_path):
    with pytest.raises(UserError, match="'English' may be a heading.*as in de,en"):
        load("English,Vokabel\nhound,Hund\n")
    (tmp_path / "a.tsv").write_text("Hund\tNomen\thound\n")
    system = write_system(tmp_path / "system")
    done = run("mt-translate", system, "--glossary", tmp_path / "a.tsv", stdin="")
    assert "took columns 1 and 2 of 3; if that is wrong" in done.stderr


def shouted(table, column, into=None):
    settings = FillSettings(columns=[column], into=into)
    document = open_document(TextFile("f"), table.encode(), "csv", ("de", "en"), settings)
    return document.render([[text_of(own).upper()] for own in document.segments]).decode()


def test_a_new_column_gets_its_name():
    assert shouted("sku,text\n1,ja.\n", "2", "english") == "sku,text,english\n1,ja.,JA.\n"
    assert shouted("1,ja\n2,nein\n", "2", "english") == "1,ja,JA\n2,nein,NEIN\n"
    assert shouted("a,ja\n", "2", "3") == "a,ja,JA\n"


def test_commas_in_a_single_column_are_text():
    table = "text\nja, gut\nnein\n"
    assert shouted(table, "1") == 'TEXT\n"JA, GUT"\nNEIN\n'
    assert shouted("text\nja, gut\n", "text") == 'text\n"JA, GUT"\n'
    assert shouted(table, "text", "en") == 'text,en\n"ja, gut","JA, GUT"\nnein,NEIN\n'
    assert shouted("de, en\nja, gut\nnein\n", "1") == "de, en\nJA, gut\nNEIN\n"
    with pytest.raises(UserError, match="',' may be part of the text"):
        shouted("text\nja, gut\nnein, nie\n", "1")
