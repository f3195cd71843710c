import gzip
import shutil
import subprocess

import pytest

from mtpipe.documents.importing import Importer
from mtpipe.documents.language_codes import assign
from mtpipe.documents.settings import ImportSettings
from mtpipe.errors import UserError
from mtpipe.files import TextFile
from tests.support import FORMATS, failure, needs_shared, run

PO = r"""msgid ""
msgstr ""
"Language: cs\n"
"Content-Type: text/plain; charset=ISO-8859-2\n"
"Plural-Forms: nplurals=3; plural=n==1 ? 0 : n>=2 && n<=4 ? 1 : 2;\n"

msgid "%d file"
msgid_plural "%d files"
msgstr[0] "%d soubor"
msgstr[1] "%d soubory"
msgstr[2] "%d souborů"

msgctxt "menu"
msgid "Say\n"
"\"yes\""
msgstr "Řekni\n\"ano\""

#, fuzzy
msgid "Open"
msgstr "Zavřít"

msgid "Close"
msgstr ""

#~ msgid "Old"
#~ msgstr "Starý"
"""
PO_PAIRS = [
    ("%d file", "%d soubor"),
    ("%d files", "%d soubory"),
    ("%d files", "%d souborů"),
    ('Say "yes"', 'Řekni "ano"'),
]


def tmx(*units, prolog=""):
    tuv = '<tuv xml:lang="{}"><note>no</note><seg>{}</seg></tuv>'.format
    body = "".join(f"<tu>{''.join(map(tuv, unit, unit.values()))}</tu>\n" for unit in units)
    return f'{prolog}<tmx version="1.4"><header srclang="en"/><body>\n{body}</body></tmx>'


@pytest.fixture
def load(tmp_path):
    def load(files, *languages, **options):
        for name, text in files.items():
            (tmp_path / name).write_bytes(text.encode() if isinstance(text, str) else text)
        importer = Importer(languages, ImportSettings(**options))
        rows = list(importer.rows([TextFile(tmp_path / name) for name in files]))
        load.summary = importer.summary().replace(f"{tmp_path}/", "")
        return rows

    return load


@pytest.mark.parametrize(
    ("wanted", "found", "expected"),
    [
        ("de en", "EN-US de_DE.UTF-8", (1, 0)),
        ("de-DE en", "de-AT eng de", (2, 1)),
        ("de-DE en", "de-AT en", None),
        ("pt pt-PT", "pt-PT pt-BR", (1, 0)),
        ("zh-Hant zh", "zh-CN zh-TW", (1, 0)),
        ("zh en", "zh-TW en", None),
        ("sr-Latn no", "nb sr@latin", (1, 0)),
        ("mt de", "en gsw", None),
        ("old! new!", "new! old!", (1, 0)),
    ],
)
def test_language_codes(wanted, found, expected):
    assert assign(tuple(wanted.split()), tuple(found.split())) == expected


def test_tmx_languages_and_skips(load):
    memory = tmx(
        {"de-DE": "eins", "fr": "un", "en": "one"},
        {"en": "two", "fr": "deux"},
        {"en": "three", "de": " "},
        {"en": "four\n\tlines", "de-AT": "vier\u2028Zeilen"},
    )
    assert load({"a.tmx": memory}, "de", "en") == [("eins", "one"), ("vier Zeilen", "four lines")]
    assert load.summary == (
        "imported 2 pairs; skipped 1 in other languages (first in a.tmx:3), "
        "1 untranslated (first in a.tmx:4); took de, de-AT, de-DE as de"
    )
    with pytest.raises(UserError, match="holds de-DE, en, fr; choose two"):
        load({"a.tmx": memory})
    with pytest.raises(UserError, match="nothing in cs and en, only de, de-AT, de-DE, en, fr"):
        load({"a.tmx": memory}, "cs", "en")


def test_tmx_inline_tags(load):
    segment = (
        '<bpt i="1">&lt;b></bpt>Bo<ept i="1">&lt;/b></ept>ld<ph>&lt;br/></ph>next <hi>one</hi>'
        "<!-- no --><ph>{\\pict}</ph>: <ph>%s</ph> <![CDATA[<i>]]>"
    )
    assert load({"a.tmx": tmx({"de": "x", "en": segment})}) == [("Bold next one: %s <i>", "x")]


@pytest.mark.parametrize(
    ("declared", "real"), [("UTF-16", "utf-16"), ("ISO-8859-1", "latin-1"), ("utf-16", "utf-8-sig")]
)
def test_xml_names_its_encoding(load, declared, real):
    memory = tmx(
        {"en": "size", "de": "Größe"}, prolog=f'<?xml version="1.0" encoding="{declared}"?>'
    )
    assert load({"a.tmx": memory.encode(real)}) == [("size", "Größe")]


def test_entities_are_not_expanded(load, tmp_path):
    (tmp_path / "other.txt").write_text("from outside")
    (tmp_path / "a.dtd").write_text("not a DTD, and never read")
    prolog = (
        f'<!DOCTYPE tmx SYSTEM "{tmp_path}/a.dtd" [<!ENTITY in "inside">'
        f'<!ENTITY out SYSTEM "{tmp_path}/other.txt">]>'
    )
    units = [{"en": text, "de": "x"} for text in ("&in;", "&out;", "&amp;&#228;")]
    assert load({"a.tmx": tmx(*units, prolog=prolog)}) == [("&ä", "x")]
    assert "2 with an unknown entity" in load.summary


def test_xliff_1(load):
    units = """
      <trans-unit><source>a <g>b</g><x/>c</source><target state="final">A</target>
        <alt-trans><source>no</source><target>NO</target></alt-trans></trans-unit>
      <trans-unit><source>d</source><alt-trans><target>NO</target></alt-trans></trans-unit>
      <trans-unit><source>e</source><target state="needs-review-translation">E</target></trans-unit>
      <trans-unit><source>f</source><target state="new">f</target></trans-unit>
      <group translate="no"><trans-unit><source>g</source><target>g</target></trans-unit></group>
      <trans-unit><source>h. i.</source>
        <seg-source><mrk mtype="seg" mid="1">h.</mrk> <mrk mtype="seg" mid="2">i.</mrk></seg-source>
        <target><mrk mtype="seg" mid="2">I.</mrk> <mrk mtype="seg" mid="1">H.</mrk></target>
      </trans-unit>"""
    file = f'<xliff><file source-language="en" target-language="de">{units}</file></xliff>'
    assert load({"a.xlf": file}, "de", "en") == [("A", "a b c"), ("H.", "h."), ("I.", "i.")]
    assert all(part in load.summary for part in ("2 untranslated", "1 fuzzy", "1 not for"))


def test_xliff_2(load):
    file = """<xliff xmlns="urn:oasis:names:tc:xliff:document:2.0" srcLang="en" trgLang="de"><file>
      <unit><segment><source><pc>a</pc> <ph equiv="{0}"/></source><target>A</target></segment>
        <ignorable><source>-</source><target>-</target></ignorable>
        <segment state="initial"><source>b</source><target>B</target></segment></unit>
      </file></xliff>"""
    assert load({"a.xliff": file}) == [("a {0}", "A")]


@pytest.mark.parametrize("encoding", ["iso-8859-2", "utf-8", "utf-8-sig"])
def test_po(load, encoding):
    assert load({"a.po": PO.replace("\n", "\r\n").encode(encoding)}, "en", "cs") == PO_PAIRS
    assert "1 fuzzy" in load.summary and "1 untranslated" in load.summary


def test_po_with_keys_for_ids_or_another_source_language(load):
    entry = '#. Default: "Save \\"it\\""\nmsgid "label_save"\nmsgstr "Sichern"\n'
    assert load({"a.po": entry}, "de", "en") == [("Sichern", 'Save "it"')]
    entry = 'msgid "oui"\nmsgstr "ja"\n'
    assert load({"a.po": entry}, "de", "fr", assume=("fr", "de")) == [("ja", "oui")]
    with pytest.raises(UserError, match="--assume"):
        load({"a.po": entry}, "de", "fr")


def test_the_singular_need_not_be_the_first_form(load):
    arabic_order = PO.replace("n==1 ? 0 : n>=2 && n<=4 ? 1", "n==0 ? 0 : n==1 ? 1")
    assert [row[0] for row in load({"a.po": arabic_order})[:3]] == [
        "%d files",
        "%d file",
        "%d files",
    ]


@pytest.mark.skipif(not shutil.which("msgfmt"), reason="needs gettext")
def test_mo(load):
    compiled = subprocess.check_output(["msgfmt", "-o-", "-"], input=PO.encode("iso-8859-2"))
    assert load({"a.mo": compiled}) == PO_PAIRS
    for size in range(0, len(compiled), 7):
        with pytest.raises(UserError, match="not a whole MO"):
            load({"a.mo": compiled[:size]})


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.tsv", 'Ja, "so"\tYes\n\nNein\tNo'),
        ("a.tsv", '"Ja, ""so"""\tYes\t0.9\nNein\tNo\t1e-3\n'),
        ("a.tsv", 'id\tEN-GB\tfr\tde\n1\tYes\tOui\tJa, "so"\n2\tNo\tNon\tNein\n3\tNone\n'),
        ("a.csv", 'Source,Target\r\n"Ja,\r\n""so""",Yes\r\nNein,No\r\nzu,viele,Kommas\r\n'),
        ("a.csv", '\ufeffTerms;\n;\nEnglish;German\nYes;"Ja, ""so"""\nNo;Nein\n'),
        ("a.tsv", '"de"\t"en"\n"Ja, ""so"""\t"Yes"\n"Nein"\t"No"\n'),
        ("a.tsv", '"Ja,\n""so"""\tYes\nNein\tNo\n'),
        ("a.csv", 'de,en\r"Ja, ""so""",Yes\rNein,No\r'),
        ("a.csv", 'sep=|\nJa, "so"|Yes\nNein|No\n'),
    ],
)
def test_tables(load, name, text):
    assert load({name: text}, "de", "en") == [('Ja, "so"', "Yes"), ("Nein", "No")]


def test_quotation_marks_in_a_corpus_are_text(load):
    rows = [('"Geh.', '"Go.'), ('Jetzt."', 'Now."'), ('"Nein."', '"No."')]
    assert load({"a.tsv": "\n".join(map("\t".join, rows))}) == rows


def test_table_columns(load):
    table = {"a.tsv": 'key\tAlt\tNeu\nk\t"a"\tb\n'}
    assert load(table, columns=["neu", "Alt"]) == [("b", '"a"')]
    assert load(table, columns=["3", "1"]) == [("Neu", "key"), ("b", "k")]
    for columns in ([], ["1", "4"], ["x", "Alt"]):
        with pytest.raises(UserError, match="--columns"):
            load(table, columns=columns)


def test_sgml_pairs_by_id(load):
    files = {
        "s.sgm": '<srcset srclang="any"><DOC docid="a"><seg id=1>R&D <3 &amp;lt;</seg></DOC>\n'
        '<doc docid="b"><seg id="1">x\x85y</seg><seg id="2"></seg></doc></srcset>',
        "r.sgm": '<refset trglang="en"><doc sysid="A" docid="b"><seg id="1">B</seg></doc>'
        '<doc sysid="A" docid="a"><seg id="1">A</seg></doc>'
        '<doc sysid="Z" docid="a"><seg id="1">Z</seg></doc></refset>',
    }
    assert load(files, "de", "en") == [("R&D <3 &lt;", "A"), ("x y", "B")]
    assert "1 in one file only" in load.summary
    assert load(files, "en", "de", translator="Z") == [("Z", "R&D <3 &lt;")]
    assert load({"s.sgm": files["s.sgm"]}) == [("R&D <3 &lt;",), ("x y",), ("",)]


def test_wmt_xml(load):
    sides = [
        ("src", 'lang="en"', "s"),
        ("hyp", 'language="de" system="MT"', "m"),
        ("ref", 'lang="de" translator="A"', "a"),
        ("ref", 'lang="de" translator="B"', "b"),
    ]
    doc = "".join(
        f'<{tag} {who}><p><seg id="1">{text}</seg></p></{tag}>' for tag, who, text in sides
    )
    file = {"a.xml": f"<dataset><collection><doc>{doc}</doc></collection></dataset>"}
    assert load(file) == [("s", "a")]
    assert load(file, "de", translator="MT") == [("m",)]
    with pytest.raises(UserError, match="can be: MT, A, B"):
        load(file, translator="C")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.tmx", tmx({"en": "a", "de": "b"})[:-9], "a.tmx:3: not well-formed"),
        ("a.tmx", tmx({"en": "a", "de": "ü"}).encode("latin-1"), "a.tmx:2: .*--encoding"),
        ("a.tmx", "", "a.tmx:1: not well-formed"),
        ("a.xml", tmx(), "starts with <tmx>.*--format"),
        ("a.po", 'msgid "a"\nmsgstr "b"\nstray\n', "a.po:3: not valid PO"),
        ("a.pot", 'msgid "a"\nmsgstr ""\n', "no translations found; skipped 1 untranslated"),
        ("a.csv", 'a,b\n"c,d\ne,f\n', "a.csv:2: not valid CSV"),
        ("a.tsv", "a b\n", "only one column"),
        ("a.sgm", "<doc>\n<seg id=1>a", "a.sgm:2: <seg> is not closed"),
        ("a.pdf", "", ".pdf is no format"),
    ],
)
def test_bad_files(load, name, content, message):
    with pytest.raises(UserError, match=message):
        load({name: content})


def test_a_corpus_survives_tmx(tmp_path):
    lines = {"de": "a | b ||| <b> &amp; ]]>\n\nč\x01\n", "en": '"x"\ny\nz\n'}
    for language, text in lines.items():
        (tmp_path / f"in.{language}").write_text(text, "utf-8")
    run("mt-import", "-s", "de", "-t", "en", "in.en", "in.de", "-o", "m.tmx.gz", cwd=tmp_path)
    run("mt-import", "m.tmx.gz", "-o", "out", cwd=tmp_path)
    assert (tmp_path / "out.de").read_text("utf-8") == "a | b ||| <b> &amp; ]]>\nč\n"
    assert (tmp_path / "out.en").read_text() == '"x"\nz\n'
    memory = gzip.decompress((tmp_path / "m.tmx.gz").read_bytes())
    assert run("mt-import", "--format", "tmx", "-l", "en", stdin=memory).stdout == '"x"\nz\n'


def test_two_subtitle_files_are_aligned(tmp_path):
    cue = "00:00:{0:02},000 --> 00:00:{0:02},900\n{1}\n\n".format
    for name, words in {"de.srt": "Raum {} ist frei.", "en.srt": "Room {} is free."}.items():
        numbers = (n for n in range(20) if (name, n) != ("de.srt", 7))
        (tmp_path / name).write_text("".join(cue(2 * n, words.format(n)) for n in numbers))
    result = run("mt-import", "-s", "de", "-t", "en", "de.srt", "en.srt", cwd=tmp_path)
    assert result.stdout.splitlines()[10] == "Raum 11 ist frei.\tRoom 11 is free."


def test_a_failure_leaves_no_file_and_inputs_are_safe(tmp_path):
    (tmp_path / "a.tmx").write_text(tmx(*[{"en": "a", "de": "b"}] * 2000))
    (tmp_path / "b.tmx").write_text("<tmx>")
    assert "b.tmx:1" in failure("mt-import", "a.tmx", "b.tmx", "-o", "out", cwd=tmp_path)
    assert "is an input" in failure("mt-import", "a.tmx", "-o", "a.tmx", cwd=tmp_path)
    assert len(list(tmp_path.iterdir())) == 2


@needs_shared
@pytest.mark.parametrize(
    ("names", "languages", "count"),
    [
        ("tmx/tico19.en-fr.tmx.gz", "fr en", 3071),
        ("tmx/mozilla.en-mt.tmx.gz", "en mt", 623),
        ("xliff/focus-ios.de.xliff xliff/validators.de.xlf", "de en", 258 + 116),
        ("gettext/plone.de.po.gz", "de en", 3087),
        ("wmt/newssyscomb2009-src.de.sgm wmt/newssyscomb2009-ref.en.sgm", "de en", 502),
        ("wmt/sample-src-ref.xml.gz", "en ha", 1000),
        ("wmt/sample-hyp.xml.gz", "ha", 1005),
        ("srt/TOS-ru.srt", "", 76),
    ],
)
def test_real_files(names, languages, count):
    files = [TextFile(FORMATS / name) for name in names.split()]
    assert len(list(Importer(tuple(languages.split()), ImportSettings()).rows(files))) == count


@needs_shared
@pytest.mark.parametrize("language", ["de", "cs"])
def test_real_po_and_mo_agree(language):
    po, mo = (FORMATS / f"gettext/django.{language}.{suffix}" for suffix in ("po", "mo"))
    rows = [sorted(Importer((), ImportSettings()).rows([TextFile(path)])) for path in (po, mo)]
    assert rows[0] == rows[1] and len(rows[0]) > 350
