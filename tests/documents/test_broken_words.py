"""Words that a file's format breaks or spells in escapes reach the translator whole."""

import gettext
import io
import shutil
import subprocess

import pytest

from mtpipe.documents.registry import open_document
from mtpipe.documents.segments import text_of
from mtpipe.documents.settings import FillSettings
from mtpipe.files import TextFile
from tests.support import failure, run

HEADER = 'msgid ""\nmsgstr "Content-Type: text/plain; charset={}\\n"\n\n'


def opened(format, text, **settings):
    chosen = FillSettings(**settings)
    return open_document(TextFile("f"), text.encode(), format, ("en", "de"), chosen)


@pytest.mark.parametrize(
    ("wrapped", "whole"),
    [
        ("a new govern-\nment in this coun- \n  try", "a new government in this country"),
        ("Die Regie\xad\nrung, das Прави\u2010\nтельство", "Die Regierung, das Правительство"),
        ("in Baden-\nWürttemberg, COVID-\n19", "in Baden-Württemberg, COVID-19"),
        ("state-of-\nthe-art, a 5-\nyear plan", "state-of-the-art, a 5-year plan"),
        ("a well-\nknown and well-known, fact", "a well-known and well-known, fact"),
        ("Nord-\nund Südamerika -\nso", "Nord- und Südamerika - so"),
    ],
)
def test_hyphens_at_line_ends(wrapped, whole):
    assert opened("text", wrapped + "\n", paragraphs="blank").segments == [[whole]]
    assert run("mt-split-sentences", "--paragraphs", "blank", stdin=wrapped).stdout == whole + "\n"


def test_lines_that_are_sentences_keep_their_hyphens():
    assert opened("text", "govern-\nment\n").segments == [["govern-"], ["ment"]]


def test_a_word_is_whole_across_wbr():
    page = "<p>The govern<wbr>ment has a prob<wbr/>lem.</p><p>get<wbr>Name at a.org/<wbr>b</p>"
    words, names = opened("html", page).segments
    assert words == ["The government has a problem."]
    assert [getattr(p, "name", p) for p in names] == ["get", "wbr", "Name at a.org/", "wbr", "b"]


@pytest.mark.parametrize(("charset", "letter"), [("UTF-8", r"\303\274"), ("ISO-8859-1", r"\xfc")])
def test_po_escapes_are_imported_as_gettext_reads_them(charset, letter):
    entry = rf'msgid "Die T{letter}r\a \\303 \042"' + '\nmsgstr "The \\033[1mdoor\\a"\n'
    done = run("mt-import", "--format", "po", stdin=HEADER.format(charset) + entry)
    assert done.stdout == 'Die Tür \\303 "\tThe door\n'


def test_po_escapes_that_are_no_text_name_their_line():
    catalogue = HEADER.format("UTF-8") + 'msgid "T\\374r"\nmsgstr "door"\n'
    assert "<stdin>:4: its escapes" in failure("mt-import", "--format", "po", stdin=catalogue)


def test_po_escapes_are_written_back():
    text = "\033[1mDer Hund\033[0m\a"
    line = r'"\033[1mDer Hund\033[0m\a"'
    document = opened("po", HEADER.format("UTF-8") + f'msgid {line}\nmsgstr ""\n')
    assert list(map(text_of, document.segments)) == [text]
    filled = document.render(document.segments)
    assert f"msgid {line}\nmsgstr {line}\n" in filled.decode()
    if shutil.which("msgfmt"):
        compiled = subprocess.check_output(["msgfmt", "-f", "-o", "-", "-"], input=filled)
        assert gettext.GNUTranslations(io.BytesIO(compiled)).gettext(text) == text
