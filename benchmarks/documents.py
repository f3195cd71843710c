"""A file in each format that mt-translate takes, made from given texts."""

import csv
import io
import json
from collections.abc import Callable
from html import escape
from zipfile import ZIP_DEFLATED, ZipFile

Texts = list[str]
PROSE = "text", "html", "docx", "odt", "markdown"  # the others hold short texts
_WORD = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
_LINKS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_ODF = "urn:oasis:names:tc:opendocument:xmlns"


def _each(template: str, texts: Texts, spell: Callable[[str], str] = escape) -> str:
    return "".join(template.format(n=n, text=spell(text)) for n, text in enumerate(texts))


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def _zipped(members: dict[str, str]) -> bytes:
    with ZipFile(data := io.BytesIO(), "w", ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return data.getvalue()


def _docx(texts: Texts) -> bytes:
    run = '<w:r><w:rPr><w:sz w:val="22"/></w:rPr><w:t>{text}</w:t></w:r>'
    body = _each(f'<w:p><w:pPr><w:pStyle w:val="Normal"/></w:pPr>{run}</w:p>', texts)
    link = f'<Relationship Id="r1" Type="{_LINKS}/officeDocument" Target="word/document.xml"/>'
    document = f'<w:document xmlns:w="{_WORD}"><w:body>{body}</w:body></w:document>'
    links = f"<Relationships>{link}</Relationships>"
    return _zipped({"_rels/.rels": links, "word/document.xml": document})


def _odt(texts: Texts) -> bytes:
    body = _each('<text:p text:style-name="P1">{text}</text:p>', texts)
    content = (
        f'<office:document-content xmlns:office="{_ODF}:office:1.0" xmlns:text="{_ODF}:text:1.0">'
        f"<office:body><office:text>{body}</office:text></office:body></office:document-content>"
    )
    return _zipped({"mimetype": "application/vnd.oasis.opendocument.text", "content.xml": content})


def _cues(texts: Texts, point: str) -> str:
    def time(seconds: int) -> str:
        return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}{point}000"

    cues = enumerate(texts, 1)
    return "".join(f"{n}\n{time(3 * n)} --> {time(3 * n + 2)}\n{text}\n\n" for n, text in cues)


def _table(texts: Texts, dialect: str) -> str:
    csv.writer(table := io.StringIO(), dialect).writerows([("id", "text"), *enumerate(texts)])
    return table.getvalue()


def _json(texts: Texts) -> str:
    groups = (dict(enumerate(texts[at : at + 5])) for at in range(0, len(texts), 5))
    return json.dumps({f"screen{n}": group for n, group in enumerate(groups)}, indent=2)


def _arb(texts: Texts) -> str:
    entries: dict[str, object] = {"@@locale": "en"}
    for n, text in enumerate(texts):
        entries |= {f"key{n}": text, f"@key{n}": {"description": "A label on the first screen"}}
    return json.dumps(entries, indent=2)


def _xcstrings(texts: Texts) -> str:
    units = ({"en": {"stringUnit": {"state": "translated", "value": text}}} for text in texts)
    strings = {f"key{n}": {"localizations": unit} for n, unit in enumerate(units)}
    return json.dumps({"sourceLanguage": "en", "strings": strings}, indent=2)


_PO = 'msgid ""\nmsgstr "Content-Type: text/plain; charset=UTF-8\\n"\n'
_XLIFF = '<xliff version="1.2"><file source-language="en"><body>\n%s</body></file></xliff>\n'
_QT = '<TS version="2.1" language="de">\n<context>\n<name>Main</name>\n%s</context>\n</TS>\n'
_QT_MESSAGE = (
    '<message>\n  <location filename="main.cpp" line="{n}"/>\n  <source>{text}</source>\n'
    '  <translation type="unfinished"></translation>\n</message>\n'
)
WRITERS: dict[str, Callable[[Texts], str | bytes]] = {
    "text": lambda texts: _each("{text}\n", texts, str),
    "html": lambda texts: "<!DOCTYPE html>\n<html><body>\n" + _each("<p>{text}</p>\n", texts),
    "markdown": lambda texts: _each("{text}\n\n", texts, str),
    "docx": _docx,
    "odt": _odt,
    "srt": lambda texts: _cues(texts, ","),
    "vtt": lambda texts: "WEBVTT\n\n" + _cues(texts, "."),
    "po": lambda texts: _PO + _each('\n#: main.c:{n}\nmsgid {text}\nmsgstr ""\n', texts, _quoted),
    "xliff": lambda texts: (
        _XLIFF % _each('<trans-unit id="{n}"><source>{text}</source></trans-unit>\n', texts)
    ),
    "tsv": lambda texts: _table(texts, "excel-tab"),
    "csv": lambda texts: _table(texts, "excel"),
    "json": _json,
    "arb": _arb,
    "yaml": lambda texts: "en:\n  screen:\n" + _each("    key{n}: {text}\n", texts, str),
    "properties": lambda texts: _each("screen.key{n}={text}\n", texts, str),
    "android": lambda texts: (
        "<resources>\n" + _each('  <string name="key{n}">{text}</string>\n', texts) + "</resources>"
    ),
    "strings": lambda texts: _each('/* A label */\n"key{n}" = {text};\n\n', texts, _quoted),
    "xcstrings": _xcstrings,
    "qt": lambda texts: _QT % _each(_QT_MESSAGE, texts),
}
