"""Android's string resources: strings, arrays and plurals, with their escapes and inline tags."""

import html
import re
from collections.abc import Iterator
from functools import partial

from mtpipe.documents.plurals import CATEGORIES
from mtpipe.documents.resources.comments import comment_on, is_marked
from mtpipe.documents.resources.keyed import document_of, entries_of
from mtpipe.documents.resources.records import Form, Key, Label, Plural, Resource, Text
from mtpipe.documents.segments import Code, Document, Kind, Segment, Shown, merged
from mtpipe.documents.settings import FillSettings, ImportSettings
from mtpipe.documents.units import Entries
from mtpipe.documents.xml_files import Element, escaped
from mtpipe.documents.xml_spelling import MARKUP, Spelling, read_spelling
from mtpipe.files import TextFile

_LOCALE = "{http://schemas.android.com/tools}locale"
_REFERENCE = re.compile(r"[@?][\w.:/+*]+$")
_SPECIAL = re.compile(r'[<&\\"\t\r\n]|  ')
_PLACEHOLDER = re.compile(r"(?s)<(xliff:g)\b[^>]*(?<!/)>(.*?)</\1\s*>")
_PIECE = re.compile(rf"{MARKUP.pattern}|&(?!(?:lt|gt|amp|quot|apos);)(?P<entity>[^#;]++);")
_REFERENCE_TO_CHARACTER = re.compile(r"&#(x?)(\w+);|&\w+;")
_TAG_NAME = re.compile(r"[^\s/<>]+")
_UNESCAPE = re.compile(r'(?s)\\u([0-9a-fA-F]{4})|\\(.?)|(")|[ \t\r\n]+')
_ESCAPES = str.maketrans({"\\": r"\\", "'": r"\'", '"': r"\"", "\n": r"\n", "\t": r"\t"})
_UNUSUAL = re.compile("[\0-\x1f\\\\'\"&<>\ufffe\uffff]|  ")
_LOST = re.compile(r"(?<= ) |[\0-\x1f]")  # to XML, or when white space is collapsed


def read_entries(file: TextFile, settings: ImportSettings) -> Entries:
    tree = read_spelling(file, file.whole(), "resources")
    return entries_of(file, tree.saved, _resource(tree), settings)


def open_document(
    file: TextFile, data: bytes, languages: tuple[str, str], settings: FillSettings
) -> Document:
    tree = read_spelling(file, data, "resources")
    return document_of(file, tree.saved, _resource(tree), languages, settings)


def _resource(tree: Spelling) -> Resource:
    root = tree.root
    items = [item for element in root for item in _items(tree, element)] if _wanted(root) else []
    span = tree.attribute(root, r"\w+:locale") if root.get(_LOCALE) else None
    return Resource(items, Label(root.get(_LOCALE), span) if span else None)


def _wanted(element: Element) -> bool:
    return element.get("translatable", "").lower() != "false"


def _items(tree: Spelling, element: Element) -> Iterator[Text | Plural]:
    kind = element.get("type") if element.tag == "item" else element.tag
    if kind not in ("string", "string-array", "plurals") or not _wanted(element):
        return
    start, *_, end = tree.places[element]
    if is_marked(comment_on(tree.saved, start, end, "<!--")):
        return
    key = tuple(filter(None, (element.get("name"), element.get("product"))))
    if kind == "string":
        yield from _text(tree, element, key)
        return
    items = element.findall("item")
    if kind == "plurals":
        yield from _plural(tree, items, key)
    elif not element.get("name", "").lower().endswith("values"):  # what a list of settings stores
        for place, item in enumerate(items, 1):
            yield from _text(tree, item, (*key, f"{place}/{len(items)}"))


def _plural(tree: Spelling, items: list[Element], key: Key) -> Iterator[Plural]:
    forms = {}
    for item in items:
        span, (start, *_, end) = tree.attribute(item, "quantity"), tree.places[item]
        if span and item.get("quantity") in CATEGORIES:
            for text in _text(tree, item, ()):
                forms[item.get("quantity")] = Form(text, (start, end), span)
    if forms:
        yield Plural((*key, "plurals"), forms)


def _text(tree: Spelling, element: Element, key: Key) -> Iterator[Text]:
    _, start, end, _ = tree.places[element]
    content = tree.text[start:end]
    raw = content.strip(" \t\r\n")
    if _REFERENCE.match(raw) or not _wanted(element):
        return
    start += content.find(raw)
    whole = MARKUP.fullmatch(raw) if raw.startswith("<![CDATA[") else None
    data = bool(whole) and raw.count("]]>") == 1 and tree.saved.encoding.startswith("utf")
    write = partial(_written, data, len(raw) > 1 and raw[0] == raw[-1] == '"' and raw[-2] != "\\")
    segment: Segment = _unescaped(_pieces(raw)) if _SPECIAL.search(raw) else [raw]
    yield Text(key, (start, start + len(raw)), segment, write)


def _pieces(raw: str) -> Iterator[str | Code]:
    """What XML makes of it. An <xliff:g> holds what must not be translated."""
    at = 0
    while match := _PIECE.search(raw, at):
        yield _characters(raw[at : match.start()])
        kind, at = match.lastgroup, match.end()
        if whole := _PLACEHOLDER.match(raw, match.start()):
            yield Shown(Kind.WORD, whole[0], text=_characters(MARKUP.sub("", whole[2])))
            at = whole.end()
        elif kind == "data":
            yield match[kind]
        elif kind == "entity":
            yield Shown(Kind.WORD, match[0], text=match[0])
        else:
            yield _tag(match[0], kind)
    yield _characters(raw[at:])


def _tag(markup: str, kind: str | None) -> Code:
    name = _TAG_NAME.findall(markup)[0]
    if name in ("br", "p", "li", "ul", "div"):
        return Code(Kind.BREAK, markup)
    if kind is None or markup.endswith("/>"):
        return Code(Kind.POINT, markup)
    return Code(Kind.OPEN if kind == "start" else Kind.CLOSE, markup, name)


def _characters(text: str) -> str:
    def character(match: re.Match[str]) -> str:
        return chr(int(match[2], 16 if match[1] else 10)) if match[2] else html.unescape(match[0])

    return _REFERENCE_TO_CHARACTER.sub(character, text) if "&" in text else text


def _unescaped(pieces: Iterator[str | Code]) -> Segment:
    """Outside double quotes, each run of white space is one space."""
    quoting = False

    def read(match: re.Match[str]) -> str:
        nonlocal quoting
        if match[1]:
            return chr(int(match[1], 16))
        if match[2] is not None:
            return {"n": "\n", "t": "\t"}.get(match[2], match[2])
        quoting ^= bool(match[3])
        return "" if match[3] else match[0] if quoting else " "

    return merged(
        _paired(_UNESCAPE.sub(read, p)) if isinstance(p, str) else p for p in merged(pieces)
    )


def _paired(text: str) -> str:
    """An emoji is escaped as two surrogates."""
    if text.isascii():
        return text
    return text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "surrogatepass")


def _written(data: bool, quoted: bool, segment: Segment) -> str:
    def escape(text: str) -> str:
        if not _UNUSUAL.search(text):
            return text
        text = text.translate(_ESCAPES)
        text = _LOST.sub(lambda c: " " if quoted and c[0] == " " else f"\\u{ord(c[0]):04x}", text)
        return text.replace("]]>", "]]\\u003e") if data else escaped(text)

    text = "".join([escape(p) if isinstance(p, str) else p.markup for p in segment])
    if quoted:
        return f'"{text}"'
    text = "\\" * text.startswith(("@", "?")) + text
    text = r"\u0020" + text[1:] if text.startswith(" ") else text
    text = text[:-1] + r"\u0020" if text.endswith(" ") else text
    return f"<![CDATA[{text}]]>" if data else text
