"""Each format, translated word for word."""

import codecs
import gettext
import re
import shutil
import subprocess

import pytest

from mtpipe.documents.catalogues.entries import parse_entries
from mtpipe.documents.registry import open_document
from mtpipe.documents.settings import FillSettings
from mtpipe.errors import UserError
from mtpipe.files import TextFile
from mtpipe.system.batch import requests_of
from tests.support import FORMATS, needs_shared
from tests.system.toy import backwards, careless, translator, write_system

needs_msgfmt = pytest.mark.skipif(not shutil.which("msgfmt"), reason="gettext is not installed")


@pytest.fixture(scope="module")
def translate(tmp_path_factory):
    made = translator(write_system(tmp_path_factory.mktemp("toy") / "system"))
    plain = made.engine

    def translate(format, data, engine=plain, target="en", **given):
        made.engine, options = engine, FillSettings(**given)
        saved = data if isinstance(data, bytes) else data.encode()
        document = open_document(
            TextFile("f", options.encoding), saved, format, ("de", target), options
        )
        results = made.results(requests_of(document, format, options))
        output = document.render([result.segment for result in results])
        return output if isinstance(data, bytes) else output.decode()

    return translate


SAMPLES = {
    "text": ("Der Hund.\n\n  ein\u2028Café\n", "The dog.\n\n  a café\n"),
    "srt": (
        "1\n00:00:01,000 --> 00:00:02,000 X1:4\n{\\an8}<i>Der rote\nHund läuft</i>\n\n"
        "2\n00:00:03,000 --> 00:00:04,000\n- Hund\n- Café < 3\n",
        "1\n00:00:01,000 --> 00:00:02,000 X1:4\n{\\an8}<i>The red\ndog runs</i>\n\n"
        "2\n00:00:03,000 --> 00:00:04,000\n- Dog\n- Café < 3\n",
    ),
    "vtt": (
        "WEBVTT\n\nNOTE Hund\n\nHund\n00:01.000 --> 00:02.000 line:0\n"
        "<v Hund>Der <c.a>Hund</c> &lt;b&gt; <00:01.500>läuft\n",
        "WEBVTT\n\nNOTE Hund\n\nHund\n00:01.000 --> 00:02.000 line:0\n"
        "<v Hund>The <c.a>dog</c> &lt;b&gt; <00:01.500>runs\n",
    ),
    "csv": (
        'sep=;\nHund\n\nid;Text;"Hund"\n007;"Der ""Hund""\nläuft";"Hund"\n2;Preis Café;\n3;=Hund\n',
        'sep=;\nHund\n\nid;Text;"Hund"\n007;"The ""dog""\nruns";"Hund"\n2;Price, café;\n3;=Hund\n',
    ),
    "tsv": ('id\ttext\n1\t"Hund" läuft\n2\n', 'id\ttext\n1\t"Dog" runs\n2\n'),
    "html": (
        "<!doctype html>\n<title>Hund</title><script>'<p>Hund'</script>\n"
        "<P class=Hund>\n  Der <a href='ä b&c'>rote\n Hund</a><!--ein--> sieht <code>Hund</code>.\n"
        "<p>&lt;b&gt; &amp;amp; <span translate=no>Hund</span><br/>Katze&nbsp;<pre>Hund</pre>\n",
        "<!doctype html>\n<title>Dog</title><script>'<p>Hund'</script>\n"
        "<P class=Hund>\n  The <a href='ä b&c'>red dog</a><!--ein--> sees <code>Hund</code>.\n"
        "<p>&lt;b&gt; &amp;amp; <span translate=no>Hund</span><br/>Cat&nbsp;<pre>Hund</pre>\n",
    ),
}
SAVINGS = {
    "as it is": str.encode,
    "Windows": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "Unicode text": lambda text: codecs.BOM_LE + text.replace("\n", "\r\n").encode("utf-16-le"),
    "big-endian": lambda text: codecs.BOM_BE + text.encode("utf-16-be"),
    "Mac": lambda text: text.replace("\n", "\r").encode(),
    "no last newline": lambda text: text[:-1].encode(),
}


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize("format", SAMPLES)
def test_only_the_text_changes(translate, format, saving):
    source, target = map(SAVINGS[saving], SAMPLES[format])
    assert translate(format, source, columns=["text"]) == target
    assert translate(format, b"", columns=["text"]) == b""


def test_older_encodings(translate):
    page = '<meta charset="iso-8859-1"><p title="ä">%s'
    assert translate("html", (page % "Café Zeichen").encode("latin-1")) == (
        page % "Café &#269; &lt;"
    ).encode("latin-1")
    assert translate("html", "<p>ein Zeichen") == "<p>a &#269; &lt;"
    assert translate("text", b"Caf\xe9 Zeichen", encoding="cp1252") == "Café č <".encode()
    with pytest.raises(UserError, match="f:2: .*--encoding"):
        translate("text", b"a\nCaf\xe9")


def test_paragraphs_are_split_and_wrapped_again(translate):
    text = "  Der Hund läuft. Ein rote Hund sieht\n  der Katze und der Hund.\n\nHund\n"
    assert translate("text", text, backwards(), paragraphs="blank") == (
        "  . Runs dog the . Dog the and cat\n  the sees dog red a\n\nDog\n"
    )


def test_lists_and_speakers_keep_their_lines(translate):
    assert translate("text", "Hund:\n- der\n  Hund\n- Katze\n", paragraphs="blank") == (
        "Dog:\n- the dog\n- Cat\n"
    )
    cue = "1\n00:00:01,000 --> 00:00:02,000\n-%s.\n<i>-%s.</i>\n"
    assert translate("srt", cue % ("Der Hund", "Katze")) == cue % ("The dog", "Cat")


def test_page_structure(translate):
    pages = {
        "der <b>rote <i>Hund</i></b> <img> läuft": "runs <img> <b><i>dog</i> red</b> the",
        "<b>der Hund<br>ein</b> Hund": "<b>dog the<br>a</b> Dog",
        "<a><div>der Hund</div></a>": "<a><div>dog the</div></a>",
        "<b>der</b>+<i>F4</i>.": "<b>der</b>+<i>F4</i>.",
        "<a>Hund</a> <a>Katze</a>": "<a>Dog</a> <a>Cat</a>",
        "<b>der <i>rote</b> Hund</i>": "<b>the <i>red</b> Dog</i>",
    }
    assert {page: translate("html", page, backwards()) for page in pages} == pages


def test_code_in_a_page_stays(translate):
    pages = [
        "---\ntitle: Hund\n---\n<p>@",
        "<?php if ($der->ein > 1) { ?><p>@ <?= $der->ein ?> <% der < ein %>",
        '<a {% if a > b %}href="{% url "der" %}"{% endif %}>@</a>{% if a > b %}@ {{ a&b }}',
        '<ul><li translate="no">Hund<li>@</ul><p class=notranslate>Hund<p>@',
    ]
    for page in pages:
        assert translate("html", page.replace("@", "Der Hund")) == page.replace("@", "The dog")


def test_tables(translate):
    table = "de,en\nHund,\nKatze,puss\nPreis Hund\nHund,,Hund\n"
    assert translate("csv", table, columns=["DE"], into="en") == (
        'de,en\nHund,Dog\nKatze,puss\nPreis Hund,"Price, dog"\nHund,,Hund\n'
    )
    assert translate("tsv", "n\tde\n1\tHund\n", columns=["de"], into="en") == (
        "n\tde\ten\n1\tHund\tDog\n"
    )
    assert translate("csv", "de\nPreis Hund\n", columns=["de"]) == 'de\n"Price, dog"\n'
    assert translate("csv", "n,de\n1,=Hund\n", columns=["de"], into="en") == "n,de,en\n1,=Hund,\n"
    with pytest.raises(UserError, match="no header with fr; check --column$"):
        translate("csv", table, columns=["fr"])


XLIFF = """<?xml version='1.0' encoding='%s'?>
<xliff xmlns="urn:oasis:names:tc:xliff:document:1.2"><file source-language="de"%s>
  <!-- Hund -->
  <trans-unit id="1">
    <source>der <g id="1">Café <x id="2"/></g> <bpt id="3">Hund</bpt>läuft<ept id="3"/></source>%s
    <note>Hund</note>
  </trans-unit>
  <trans-unit id="2"><source>Hund</source><target>hound</target></trans-unit>
  <trans-unit id="3" translate="no"><source>Hund</source></trans-unit>
  <trans-unit id="4"><source>Hund &lt;b&gt;</source><target %s</target></trans-unit>
</file></xliff>
"""
REVIEW = 'state="needs-review-translation" state-qualifier="mt-suggestion">'


@pytest.mark.parametrize("encoding", ["UTF-8", "UTF-16", "ISO-8859-1"])
def test_xliff_1(translate, encoding):
    source = XLIFF % (encoding, "", "", 'state="new">Hund &lt;b&gt;')
    new = '<bpt id="3">Hund</bpt>runs<ept id="3"/> <g id="1"><x id="2"/> café</g> the'
    new = f"\n    <target {REVIEW}{new}</target>"
    target = XLIFF % (encoding, ' target-language="en"', new, REVIEW + "&lt;b&gt; dog")
    assert translate("xliff", source.encode(encoding), backwards()) == target.encode(encoding)


def test_xliff_keeps_finished_targets_and_pairs_angular_tags(translate):
    file = "<xliff><file><trans-unit><source>%s</source>%s</trans-unit></file></xliff>"
    for kept in [("Hund", '<target state="final"/>'), ("<x/>", "<target><x/></target>")]:
        assert translate("xliff", file % kept) == file % kept
    link = '<x id="START_LINK_1"/>%s<x id="CLOSE_LINK"/>'
    output = translate("xliff", file % ("der " + link % "rote Hund", ""), backwards())
    assert link % "dog red" + " the</target>" in output


def test_xliff_2(translate):
    file = '<xliff srcLang="de"%s><unit><segment%s><source>%s</source>%s</segment></unit></xliff>'
    text = 'der <pc id="1">Hund</pc>'
    assert translate("xliff", file % ("", "", text, ""), backwards()) == file % (
        ' trgLang="en"',
        ' state="initial" subState="mtpipe:needs-review"',
        text,
        '<target><pc id="1">dog</pc> the</target>',
    )


TEMPLATE = r"""msgid ""
msgstr ""
"Language: \n"
"Content-Type: text/plain; charset=CHARSET\n"
"Plural-Forms: nplurals=INTEGER; plural=EXPRESSION;\n"

# Hund
#, c-format
msgid "\n%s Prozent läuft\n"
msgstr ""

#, python-format
msgid "ein Hund"
msgid_plural "%(n)d Hunde"
msgstr[0] ""
msgstr[1] ""

msgid "Katze"
msgstr "puss"

#~ msgid "Hund"
#~ msgstr ""
"""


@pytest.mark.parametrize(
    "language, forms",
    [
        ("cs", ["a dog", "%(n)d dogs", "%(n)d dogs"]),
        ("ru", ["%(n)d dogs"] * 3),
        ("ja", ["%(n)d dogs"]),
    ],
)
def test_template_is_filled_in(translate, language, forms):
    output = translate("po", TEMPLATE, target=language)
    header, line, plural, old = parse_entries(TextFile("f"), output.split("\n"), "utf-8")
    assert f"Language: {language}\n" in header.forms[0] and "charset=UTF-8" in header.forms[0]
    assert f"nplurals={len(forms)}" in header.forms[0]
    assert (line.forms, plural.forms) == (["\n%s%% runs\n"], forms)
    assert line.flags[0] == plural.flags[0] == "fuzzy" and "# Hund\n" in output
    assert output.endswith(TEMPLATE[TEMPLATE.index('msgid "Katze"') :])


def test_columns_of_spaces_stay_only_in_a_catalogue(translate):
    entry = r'msgid "  -o  der Hund:\t%s"' + '\nmsgstr ""\n'
    assert translate("po", entry).endswith(r'msgstr "  -o  the dog:\t%s"' + "\n")
    assert translate("text", "der\tein Hund    läuft") == "the\ta dog runs"


@needs_shared
@needs_msgfmt
@pytest.mark.parametrize("language", ["de", "cs"])
def test_msgfmt_accepts_django_even_from_a_careless_engine(translate, tmp_path, language):
    original = (FORMATS / f"gettext/django.{language}.po").read_text("utf-8")
    kept = set(translate("po", original).split("\n\n"))
    assert all('msgstr ""' in entry for entry in set(original.split("\n\n")) - kept)
    header, _, body = original.partition("\n\n")
    emptied = re.sub(r'(?m)^(msgstr\S*) ".*\n(".*\n)*', '\\1 ""\n', body)
    (tmp_path / "a.po").write_text(translate("po", f"{header}\n\n{emptied}", careless(1)), "utf-8")
    subprocess.run("msgfmt --check --use-fuzzy a.po -o a.mo".split(), cwd=tmp_path, check=True)
    with open(tmp_path / "a.mo", "rb") as compiled:
        assert len(gettext.GNUTranslations(compiled)._catalog) > 340
