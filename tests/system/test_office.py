"""Word and OpenDocument files. Bodies are written here without their namespaces' prefixes."""

import io
import random
import re
import struct
from collections import Counter
from functools import reduce
from zipfile import ZIP_BZIP2, ZIP_DEFLATED, ZipFile

import pytest
from lxml import etree

from mtpipe.documents.office import archives
from mtpipe.errors import UserError
from tests.support import run
from tests.system.prose import copying, opened, translated
from tests.system.toy import backwards, careless, write_system

W = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
ODF = "urn:oasis:names:tc:opendocument:xmlns:%s:1.0"
PICTURE = random.Random(0).randbytes(300)


def zipped(members, method=ZIP_DEFLATED):
    with ZipFile(data := io.BytesIO(), "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content, 0 if name == "mimetype" else None)
    return data.getvalue()


def member(data, name):
    return ZipFile(io.BytesIO(data)).read(name).decode()


def links(**targets):
    rows = (f'<Relationship Type="x/{kind}" Target="{path}"/>' for kind, path in targets.items())
    return f"<Relationships>{''.join(rows)}</Relationships>"


def story(root, body, namespace=W):
    """[text] is a plain run, and [b|text] one with a property."""
    body = re.sub(r"\[(\w+[^|\]]*)\|(.*?)\]", r"<r><rPr><\1/></rPr><t>\2</t></r>", body)
    body = re.sub(r"\[(.*?)\]", r"<r><t>\1</t></r>", body)
    body = re.sub(r' (?=\w+=")', " w:", re.sub(r"<(/?)", r"<\1w:", body)).replace(
        "w:descr", "descr"
    )
    return f'<w:{root} xmlns:w="{namespace}">{body}</w:{root}>'


def docx(body, namespace=W, **others):
    return zipped(
        {
            "_rels/.rels": links(officeDocument="/word/main.xml"),
            "word/main.xml": story("document", body, namespace),
            "word/_rels/main.xml.rels": links(**{kind: f"{kind}.xml" for kind in others}),
            **{f"word/{kind}.xml": story(kind, own) for kind, own in others.items()},
            "word/media/a.png": PICTURE,
        }
    )


def body_of(data, part="main"):
    """The inverse of `story`, without the language."""
    text = re.sub(r'w:| xml(:space|ns:w)="[^"]*"', "", member(data, f"word/{part}.xml"))
    text = re.sub(r"<lang [^>]*>|<\w+Cs/>", "", text).replace("<rPr></rPr>", "")
    text = re.sub(r"<r><rPr><([^>]*)/></rPr><t>(.*?)</t></r>", r"[\1|\2]", text)
    text = re.sub(r"<r><t>(.*?)</t></r>", r"[\1]", text)
    return re.search(r"<\w+>(.*)</\w+>", text)[1]


def field(instruction, result):
    mark = '<r><fldChar fldCharType="%s"/></r>'
    code = f"<r><instrText>{instruction}</instrText></r>"
    return mark % "begin" + code + mark % "separate" + result + mark % "end"


NOTE = '<r><footnoteReference id="2"/></r>'
DELETED = "<del><r><delText>Katze</delText></r></del>"
BOX = "<r><pict><txbxContent><p>[%s]</p></txbxContent></pict></r>"
START, END = '<bookmarkStart id="1"/>', '<bookmarkEnd id="1"/>'
LOWERED = 'vertAlign val="subscript"'
SHIFTED = 'position val="-6"'
CODE = 'rStyle val="HTMLCode"'
BACKWARDS = {
    '[der Hu]<proofErr/>[lang val="de"|nd lä][spacing val="2"|uft]': "[runs dog the]",
    "[der ][b|rote Hund][ läuft mit]": "[with runs ][b|dog red][ the]",
    "[der H][i|un][d läuft]": "[runs ][i|dog][ the]",
    f"[der Hu]{START}{END}[nd]": f"{START}{END}[dog the]",
    '[der ]<hyperlink id="7">[u|Hund]</hyperlink>': '<hyperlink id="7">[u|dog]</hyperlink>[ the]',
    f"[der Hund]{NOTE}[ läuft]": f"[runs dog]{NOTE}[ the]",
    "[der Hund]<r><tab/></r>[ein Hund]": "[dog the]<r><tab/></r>[dog a]",
    f"[der ]{DELETED}<ins>[Hund]</ins>": f"{DELETED}<ins>[dog]</ins>[ the]",
    f"[der Hund ]{field('PAGE', '[ein]')}": f"{field('PAGE', '[ein]')}[ dog the]",
    f"[der ]{field('HYPERLINK ein', '[Hund]')}": f"{field('HYPERLINK ein', '[dog]')}[ the]",
    f"{BOX % 'ein Hund'}[der Hund]": f"{BOX % 'dog a'}[dog the]",
    f"[der Hund][{LOWERED}|ein]": f"[dog][{LOWERED}|ein][ the]",
    f"[der Hund][{SHIFTED}|ein]": f"[dog][{SHIFTED}|ein][ the]",
    f"[mit ][{CODE}|der][{CODE}|ein]": f"[{CODE}|der][{CODE}|ein][ with]",
    '<r><drawing><docPr descr="der Hund"/></drawing></r>': (
        '<r><drawing><docPr descr="dog the"/></drawing></r>'
    ),
}


@pytest.mark.parametrize("source", BACKWARDS)
def test_word_markup_follows_its_words(source):
    output = translated("docx", docx(f"<p>{source}</p>"), backwards())
    assert body_of(output) == f"<p>{BACKWARDS[source]}</p>"


def test_every_story_is_translated_and_the_rest_is_copied():
    paragraph = '<tbl><tr><tc><p><pPr><jc val="end"/></pPr>[%s]</p></tc></tr></tbl>'
    kinds = "header", "footer", "footnotes", "endnotes", "comments"
    source = docx(paragraph % "Hund", **dict.fromkeys((*kinds, "glossary"), paragraph % "Katze"))
    output = translated("docx", source)
    assert body_of(output) == paragraph % "Dog"
    assert {body_of(output, kind) for kind in kinds} == {paragraph % "Cat"}
    assert body_of(output, "glossary") == paragraph % "Katze"
    old, new = (ZipFile(io.BytesIO(data)) for data in (source, output))
    assert new.testzip() is None and new.namelist() == old.namelist()
    assert new.read("word/media/a.png") == PICTURE


def test_charts_are_translated():
    chart = "<p>[b|%s][%s]</p><strCache><pt><v>%s</v></pt></strCache>"
    output = translated("docx", docx("", chart=chart % ("D", "er Hund", "Katze")))
    assert body_of(output, "chart") == chart % ("", "The dog", "Cat")


def test_strict_files_are_read():
    strict = "http://purl.oclc.org/ooxml/wordprocessingml/main"
    assert body_of(translated("docx", docx("<p>[Hund]</p>", strict))) == "<p>[Dog]</p>"


def test_a_bound_control_is_freed_from_its_old_text():
    control = "<sdt><sdtPr><id/>%s</sdtPr><sdtContent><p>[%s]</p></sdtContent></sdt>"
    output = translated("docx", docx(control % ("<dataBinding/>", "Hund")))
    assert body_of(output) == control % ("", "Dog")


def test_word_gets_the_language_and_direction():
    source = docx('<p><pPr><keepNext/><jc val="end"/></pPr>[b|Hund]</p>')
    assert '<w:lang w:val="en-US"/>' in member(translated("docx", source), "word/main.xml")
    document = opened("docx", source, ("de", "he"))
    output = member(document.render([["כלב New York"]]), "word/main.xml").replace("w:", "")
    assert '<keepNext/><bidi val="1"/><jc' in output
    assert re.findall(r'<bCs/>(<rtl/>)?<lang bidi="he-IL"/></rPr><t .*?>(.*?)<', output) == [
        ("<rtl/>", "כלב "),
        ("", "New York"),
    ]


@pytest.mark.parametrize("seed", range(20))
def test_word_markup_survives_a_careless_engine(seed):
    rng = random.Random(seed)
    pieces = rng.sample([own for own in BACKWARDS if START not in own], 6)
    source = docx(f"<p>[ein ]{START}{'[ ]'.join(pieces)}{END}[ Hund]</p>")
    output = translated("docx", source, careless(seed))
    old, new = (
        etree.fromstring(member(data, "word/main.xml").encode()) for data in (source, output)
    )

    def kept(root):
        own = root.xpath("//*[not(ancestor-or-self::w:rPr)]", namespaces={"w": W})
        names = (etree.QName(element).localname for element in own)
        return Counter(name for name in names if name not in ("r", "t", "proofErr"))

    assert kept(old) == kept(new)
    assert body_of(output).index(START) < body_of(output).index(END)
    marks = "".join(mark.values()[0][0] for mark in new.iter("{*}fldChar"))
    assert not marks.replace("bse", "").replace("bse", "")  # begin, separate, end; one may nest


STYLES = """<o:automatic-styles>
<s:style s:name="T1"><s:text-properties s:rsid="1"/></s:style>
<s:style s:name="B1"><s:text-properties f:font-weight="bold" s:rsid="1"/></s:style>
<s:style s:name="B2"><s:text-properties f:font-weight="bold" s:rsid="2"/></s:style>
</o:automatic-styles>"""


def odt(body, header="", **others):
    spaces = {"o": "office", "s": "style", "t": "text", "d": "drawing", "f": "xsl-fo-compatible"}
    declared = " ".join(f'xmlns:{key}="{ODF % name}"' for key, name in spaces.items())
    default = (
        '<s:default-style><s:paragraph-properties s:writing-mode="page"/>'
        '<s:text-properties f:language="de" f:country="DE"/></s:default-style>'
    )

    def part(content):
        content = re.sub(r"<(/?)(?![/\w]+:)", r"<\1t:", content).replace(
            " style=", " t:style-name="
        )
        return f"<o:document {declared}>{content}</o:document>"

    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.text",
            "content.xml": part(f"{STYLES}<o:body><o:text>{body}</o:text></o:body>"),
            "styles.xml": part(f"{default}<s:header>{header}</s:header>"),
            **others,
        }
    )


def text_of_odt(data):
    body = re.search("<o:text>(.*)</o:text>", member(data, "content.xml"))[1]
    return re.sub(r"(?<=[</])t:", "", body).replace("t:style-name", "style")


ODT_NOTE = "<note><note-citation>1</note-citation><note-body><p>%s</p></note-body></note>"
ODT_BACKWARDS = {
    'der Hu<span style="T1">nd lä</span>u<soft-page-break/>ft': "runs dog the",
    'der <span style="B1">rote Hu</span><span style="B2">nd</span>': (
        '<span style="B1">dog red</span> the'
    ),
    "\n  der<s/><a>rote\n Hund</a>": "<a>dog red</a> the",
    f"der Hund{ODT_NOTE % 'ein Hund'} läuft": f"runs dog{ODT_NOTE % 'dog a'} the",
    'der Hund<tab/>ein<s t:c="5"/>mit': 'dog the<tab/>a<s t:c="5"/>with',
    "der <author-name>ein Hund</author-name>": "<author-name>ein Hund</author-name> the",
    "<d:frame><p>ein Hund</p></d:frame>der Hund": "<d:frame><p>dog a</p></d:frame>dog the",
    "ein <change-start/>der Hund<change-end/> mit": "with dog<change-start/> <change-end/>the a",
}


@pytest.mark.parametrize("source", ODT_BACKWARDS)
def test_opendocument_markup_follows_its_words(source):
    output = translated("odt", odt(f"<p>{source}</p>"), backwards())
    assert text_of_odt(output) == f"<p>{ODT_BACKWARDS[source]}</p>"


def test_opendocument_headers_deletions_and_labels():
    kept = '<tracked-changes><p>Hund</p></tracked-changes><p style="Preformatted_20_Text">Hund</p>'
    output = translated("odt", odt(kept + "<h>Hund</h>", "<p>Katze</p>"), languages=("de", "ar"))
    assert text_of_odt(output) == kept + "<h>Dog</h>"
    for expected in "<t:p>Cat</t:p>", 's:language-complex="ar"', 's:writing-mode="rl-tb"':
        assert expected in member(output, "styles.xml")
    assert output[30:].startswith(b"mimetypeapplication/")  # by which programs know the format


def test_a_copying_engine_changes_no_byte():
    for format, make, cases in ("docx", docx, BACKWARDS), ("odt", odt, ODT_BACKWARDS):
        source = make("".join(f"<p>{case}</p>" for case in cases))
        assert translated(format, source, copying()) == source


def test_commands_take_office_files(tmp_path):
    german = "Der Hund läuft 12 Stunden.", "Die Katze sieht 345 rote Hunde in der Straße."
    english = "The dog runs 12 hours.", "The cat sees 345 red dogs in the street."
    paragraphs = (f"<p>[{text[:6]}][b|{text[6:]}]{DELETED}</p>" for text in german)
    (tmp_path / "de.docx").write_bytes(docx("".join(paragraphs)))
    (tmp_path / "en.docx").write_bytes(docx("".join(f"<p>[{text}]</p>" for text in english)))
    (tmp_path / "de.odt").write_bytes(odt("<p>Hund<tab/>Seite <page-number>3</page-number></p>"))
    done = run("mt-import", "-s", "de", "-t", "en", tmp_path / "de.docx", tmp_path / "en.docx")
    assert done.stdout.splitlines() == list(map("\t".join, zip(german, english)))
    assert run("mt-import", tmp_path / "de.odt").stdout == "Hund Seite 3\n"
    run(
        "mt-translate", write_system(tmp_path / "system"), tmp_path / "de.odt", "-o", tmp_path / "o"
    )
    assert "<p>Dog<tab/>" in text_of_odt((tmp_path / "o/de.odt").read_bytes())


def with_size(data, size):
    """The archive, with a lie about how far its last member expands."""
    at = data.rindex(b"PK\1\2") + 24
    return data[:at] + struct.pack("<I", size) + data[at + 4 :]


@pytest.mark.parametrize(
    "format, data, message",
    [
        ("docx", b"", "cannot be read as a Word document"),
        ("docx", b"\xd0\xcf\x11\xe0", "has a password"),
        ("docx", odt(""), "names no main part"),
        ("docx", docx("<p>"), "word/main.xml: Opening and ending tag mismatch"),
        ("docx", with_size(docx(""), 1 << 30), "expands to over 512 MiB"),
        (
            "docx",
            docx(f"<p>{reduce(lambda own, _: field('REF', own), range(500), '')}</p>"),
            "nested hundreds deep",
        ),
        ("odt", docx(""), "it has no content.xml"),
        ("odt", odt("", **{"META-INF/manifest.xml": "<m:encryption-data"}), "has a password"),
        ("odt", zipped({"content.xml": "<a/>"}, ZIP_BZIP2), "packed in an unusual way"),
        ("odt", with_size(zipped({"content.xml": "<a/>"}), 200 << 20), "expands to over 128 MiB"),
        ("odt", with_size(zipped({"content.xml": " " * 99_999}), 9), "Bad CRC"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_archives(format, data, message):
    with pytest.raises(UserError, match=f"^f: .*{message}"):
        opened(format, data)


def test_the_limit_counts_all_parts_together(monkeypatch):
    monkeypatch.setattr(archives, "MAX_DOCUMENT_BYTES", 3000)
    opened("docx", docx(" " * 2000))
    with pytest.raises(UserError, match="expands to over"):
        opened("docx", docx(" " * 2000, header=" " * 2000))


@pytest.mark.parametrize("format", ["docx", "odt"])
def test_damaged_archives_are_translated_or_refused(format):
    make, cases = (docx, BACKWARDS) if format == "docx" else (odt, ODT_BACKWARDS)
    original, refused = make(f"<p>{next(iter(cases))}</p>"), 0
    for at in range(0, len(original), 3):
        try:
            document = opened(format, original[:at] + bytes([at * 7 % 256]) + original[at + 1 :])
            document.render([["dog"] for _ in document.segments])
        except UserError:
            refused += 1
    assert 0 < refused < len(original) // 3
