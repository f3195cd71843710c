"""OpenDocument text: the body with its notes, comments and frames, and the headers and footers."""

import re
from collections.abc import Hashable, Iterator
from functools import partial
from typing import NamedTuple

from lxml.etree import SubElement

from mtpipe.documents.locales import Locale, locale_of
from mtpipe.documents.office.archives import Archive
from mtpipe.documents.office.parts import (
    Part,
    Text,
    document_of,
    paragraph_segment,
    with_ranges_in_order,
)
from mtpipe.documents.prose.inline import paragraphs_of
from mtpipe.documents.segments import Code, Document, Kind, Segment, Shown, text_of
from mtpipe.documents.settings import FillSettings, ImportSettings
from mtpipe.documents.units import Paragraph
from mtpipe.documents.xml_files import Element, name
from mtpipe.files import TextFile

_TEXT, _STYLE, _OFFICE, _FO, _SVG = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{own}:1.0}}"
    for own in ("text", "style", "office", "xsl-fo-compatible", "svg-compatible")
)
_PARAGRAPHS = _TEXT + "p", _TEXT + "h"
_DESCRIPTIONS = _SVG + "title", _SVG + "desc"  # of pictures
_CONTAINERS = frozenset(_TEXT + own for own in ("a", "meta", "span"))
_MARK = re.compile(r"note|change|.*-(?:start|end|mark)|bookmark|number")  # the rest are fields
_RANGE = re.compile(r"(annotation)|(.+)-(start|end)")
_UNSEEN = re.compile(r"rsid|language|country|}script|kerning|letter-spacing")
_CODE_STYLES = frozenset(["Preformatted_20_Text", "Source_20_Text", "Teletype"])
_WHITE_SPACE = re.compile(r"[ \t\r\n]{2,}|[\t\r\n]")
_FURTHER_SPACES = re.compile(r"(?<= )( +)")
# The attributes for a language and its country, by the class of the script.
_LABELS = [
    (_FO + "language", _FO + "country"),
    (_STYLE + "language-asian", _STYLE + "country-asian"),
    (_STYLE + "language-complex", _STYLE + "country-complex"),
]
_MIRRORED = {"start": "end", "end": "start", "left": "right", "right": "left"}


class _Look(NamedTuple):
    key: Hashable  # equal for styles that look alike, and empty if one changes nothing
    code: bool = False
    raised: bool = False


def read_paragraphs(file: TextFile, settings: ImportSettings) -> Iterator[Paragraph]:
    for _, root in _stories(_archive(file, file.whole())):
        yield from paragraphs_of(text.segment for text in _Reader(root).texts(_PARAGRAPHS))


def open_document(
    file: TextFile, data: bytes, languages: tuple[str, str], settings: FillSettings
) -> Document:
    archive = _archive(file, data)
    roots, tags = dict(_stories(archive)), _PARAGRAPHS + _DESCRIPTIONS
    parts = [Part(path, root, list(_Reader(root).texts(tags))) for path, root in roots.items()]

    def relabel() -> dict[str, Element]:
        for root in roots.values():
            _relabel(root, *map(locale_of, languages))
        return roots

    return document_of(archive, parts, relabel)


def _archive(file: TextFile, data: bytes) -> Archive:
    archive, manifest = Archive(file, data, "OpenDocument text"), "META-INF/manifest.xml"
    if manifest in archive and b":encryption-data" in archive.read(manifest):
        raise file.error("has a password; save it without one")
    return archive


def _stories(archive: Archive) -> Iterator[tuple[str, Element]]:
    content = archive.parse("content.xml")
    if content.find(f"{_OFFICE}body/{_OFFICE}text") is None:
        raise archive.damaged("it holds no text document")
    yield "content.xml", content
    if "styles.xml" in archive:
        yield "styles.xml", archive.parse("styles.xml")


class _Reader:
    def __init__(self, root: Element) -> None:
        self._root = root
        styles = root.iterfind(f"{_OFFICE}automatic-styles/{_STYLE}style")
        self._styles = {style.get(_STYLE + "name"): style for style in styles}
        self._looks: dict[str, _Look] = {}

    def texts(self, tags: tuple[str, ...]) -> Iterator[Text]:
        changes = self._root.iter(_TEXT + "tracked-changes")
        deleted = {own for change in changes for own in change.iter(*tags)}
        for paragraph in self._root.iter(*tags):
            if paragraph not in deleted and not self._look(paragraph).code:
                first, *rest = self._content(paragraph)
                segment = paragraph_segment([text_of([first]).lstrip(" "), *rest])
                yield Text(segment, partial(_write, paragraph))

    def _look(self, element: Element) -> _Look:
        if (style := element.get(_TEXT + "style-name", "")) not in self._looks:
            self._looks[style] = _look_of(style, self._styles.get(style))
        return self._looks[style]

    def _content(self, parent: Element) -> Segment:
        """Writer starts a new span for each session of editing. Those that look alike are one."""
        segment: Segment = [_collapsed(parent.text)]
        last: Hashable = None  # the look of the span that has just ended
        for child in parent:
            look = self._look(child) if child.tag == _TEXT + "span" else _Look((child,))
            kept = look.code or (look.raised and " " not in _text(child).strip())
            if child.tag not in _CONTAINERS or kept:
                segment.append(_item(child))
            elif not look.key:
                segment += self._content(child)
            elif look.key == last:
                segment[-1:-1] = self._content(child)
            else:
                segment += (Code(Kind.OPEN, child), *self._content(child), Code(Kind.CLOSE, child))
            last = None if child.tail or kept else look.key
            segment += [_collapsed(child.tail)] if child.tail else []
        return segment


def _look_of(style: str, automatic: Element | None) -> _Look:
    if automatic is None:
        return _Look(style, style in _CODE_STYLES)
    parent = automatic.get(_STYLE + "parent-style-name", "")
    given = dict(pair for own in automatic.iter(_STYLE + "text-properties") for pair in own.items())
    seen = sorted(pair for pair in given.items() if not _UNSEEN.search(pair[0]))
    raised = not given.get(_STYLE + "text-position", "0").startswith("0")
    return _Look((parent, *seen) if seen else parent, parent in _CODE_STYLES, raised)


def _collapsed(text: str | None) -> str:
    return _WHITE_SPACE.sub(" ", text or "")


def _text(element: Element) -> str:
    return "".join(element.itertext())


def _item(element: Element) -> str | Code:
    kind = name(element)
    if not kind or not element.tag.startswith(_TEXT):  # a frame, a shape or a comment
        in_line = bool(kind) and element.get(_TEXT + "anchor-type") == "as-char"
        return Code(Kind.WORD if in_line else Kind.POINT, element)
    if kind == "s" and element.get(_TEXT + "c", "1") == "1":
        return " "
    if kind in ("s", "tab", "line-break"):
        return Code(Kind.BREAK, element)
    if kind == "soft-page-break":  # where the page ended when the file was saved
        return ""
    if kind == "ruby":  # the guide to its pronunciation does not fit a translation
        return "".join(map(_text, element.iterfind(_TEXT + "ruby-base")))
    if _MARK.fullmatch(kind):
        return Code(Kind.POINT, element)
    return Shown(Kind.WORD, element, text=_text(element))


def _write(paragraph: Element, segment: Segment) -> None:
    stack = [_emptied(paragraph)]
    for piece in with_ranges_in_order(segment, _range_of):
        if isinstance(piece, str):
            _add_text(stack[-1], piece, spaced=paragraph.tag in _PARAGRAPHS)
        elif piece.kind is Kind.CLOSE:
            stack.pop()
        else:
            piece.markup.tail = None
            stack[-1].append(piece.markup)
            stack += [_emptied(piece.markup)] if piece.kind is Kind.OPEN else []


def _emptied(element: Element) -> Element:
    element.text = None
    del element[:]
    return element


def _add_text(parent: Element, text: str, spaced: bool) -> None:
    """In a paragraph, a space that is first or follows another counts only as an element."""
    last = next(parent.iterchildren(reversed=True), None)
    if last is None and parent.tag in _PARAGRAPHS and text[:1] == " ":
        last, text = SubElement(parent, _TEXT + "s"), text[1:]
    first, *rest = _FURTHER_SPACES.split(text) if spaced and "  " in text else [text]
    if last is None:
        parent.text = first
    else:
        last.tail = first
    for spaces, following in zip(rest[::2], rest[1::2]):
        SubElement(parent, _TEXT + "s", {_TEXT + "c": str(len(spaces))}).tail = following


def _range_of(code: Code) -> tuple[Hashable, bool] | None:
    if code.kind is not Kind.POINT or not (match := _RANGE.fullmatch(name(code.markup))):
        return None
    keys = (value for key, value in code.markup.items() if key.endswith(("}name", "id")))
    return (match[1] or match[2], next(keys, None)), match[3] != "end"


def _relabel(root: Element, source: Locale, target: Locale) -> None:
    """Or every word would be taken for misspelt."""
    language, country = _LABELS[target.script_class]
    for properties in root.iter(_STYLE + "text-properties") if target.territory else ():
        by_default = name(properties.getparent()) == "default-style"
        if by_default or properties.get(language, "zxx") != "zxx":  # which means no language
            properties.attrib.update({language: target.language, country: target.territory})
    if source.right_to_left != target.right_to_left:
        _turn(root, "rl-tb" if target.right_to_left else "lr-tb")


def _turn(root: Element, direction: str) -> None:
    """Writer takes `start` to mean left in either direction, so alignments are mirrored."""
    for properties in root.iter(_STYLE + "paragraph-properties", _STYLE + "page-layout-properties"):
        mode = properties.get(_STYLE + "writing-mode", "")
        if mode.startswith(("lr", "rl")) or name(properties.getparent()) != "style":
            properties.set(_STYLE + "writing-mode", direction)
        unstated = "start" if name(properties.getparent()) == "default-style" else None
        if alignment := _MIRRORED.get(properties.get(_FO + "text-align", unstated)):
            properties.set(_FO + "text-align", alignment)
