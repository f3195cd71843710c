"""Word documents (Office Open XML, ECMA-376): the body, headers, footers, notes and comments.

A paragraph is a row of runs, each with its own formatting, and Word starts a new one for any
reason, even inside a word. So runs are not markup here. A paragraph's commonest formatting needs no
tag, each stretch that looks different gets a pair, and the translation is cut into runs afresh.
"""

import posixpath
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial
from typing import NamedTuple

from mtpipe.documents.locales import locale_of
from mtpipe.documents.office.archives import Archive
from mtpipe.documents.office.docx_runs import Look, Markup, Piece, Writer, look_of
from mtpipe.documents.office.drawings import PARTS, drawing_texts
from mtpipe.documents.office.parts import (
    Part,
    Text,
    attribute_texts,
    document_of,
    paragraph_segment,
)
from mtpipe.documents.prose.inline import paragraphs_of
from mtpipe.documents.segments import Code, Document, Kind, Segment, Shown
from mtpipe.documents.settings import FillSettings, ImportSettings
from mtpipe.documents.units import Paragraph
from mtpipe.documents.xml_files import Element, name
from mtpipe.files import TextFile

_STORIES = ("footnotes", "endnotes", "header", "footer", "comments")  # kinds of related part
_CONTAINERS = frozenset("bdo customXml dir fldSimple hyperlink ins moveTo sdt smartTag".split())
_CHARACTERS = {"noBreakHyphen": "\u2011", "softHyphen": ""}
_STALE = frozenset(["proofErr", "lastRenderedPageBreak"])  # Word works these out again
_KINDS = {
    **dict.fromkeys("br cr fldChar instrText oMathPara ptab tab".split(), Kind.BREAK),
    **dict.fromkeys("fldSimple oMath object pgNum sdt sym t".split(), Kind.WORD),
}
_PROSE_FIELDS = ("HYPERLINK", "REF", "STYLEREF", "FORMTEXT", "TOC", "INDEX")  # others are computed
_UNSEEN_FIELDS = ("XE", "TA", "TC", "RD", "SET")
_VALUE_CONTROLS = frozenset("checkbox citation comboBox date dropDownList picture".split())
_CODE_STYLES = ("SourceCode", "HTMLPreformatted", "PreformattedText", "Code")


class _Run(NamedTuple):
    text: str
    look: Look


_Item = _Run | Code | Segment  # the last is a container, from its OPEN to its CLOSE


def read_paragraphs(file: TextFile, settings: ImportSettings) -> Iterator[Paragraph]:
    archive = Archive(file, file.whole(), "a Word document")
    for *_, root in _parts(archive, _STORIES):
        for fallback in list(root.iter("{*}Fallback")):  # a text box again, for older programs
            fallback.clear()
        yield from paragraphs_of(_read(archive, own)[0] for own in _paragraphs(root))


def open_document(
    file: TextFile, data: bytes, languages: tuple[str, str], settings: FillSettings
) -> Document:
    archive, parts, drawings = Archive(file, data, "a Word document"), [], []
    source, target = map(locale_of, languages)
    for path, kind, root in _parts(archive, _STORIES + PARTS):
        if kind in PARTS:
            drawings.append(Part(path, root, list(drawing_texts(root))))
            continue
        writer, texts = Writer(_namespace(root), target), []
        for paragraph in _paragraphs(root):
            segment, look = _read(archive, paragraph)
            texts.append(Text(paragraph_segment(segment), partial(writer.write, paragraph, look)))
        texts += attribute_texts(root.iter("{*}docPr"), "title", "descr")  # of pictures
        parts.append(Part(path, root, texts))

    def turn() -> dict[str, Element]:
        for part in parts:
            writer = Writer(_namespace(part.root), target)
            for paragraph in _paragraphs(part.root):
                writer.turn(paragraph)
        return {part.name: part.root for part in parts}

    return document_of(
        archive, parts + drawings, dict if source.right_to_left == target.right_to_left else turn
    )


def _parts(archive: Archive, kinds: tuple[str, ...]) -> Iterator[tuple[str, str, Element]]:
    """The path, kind and root of the body, and then of each related part of those kinds."""
    for body, kind in _related(archive, "", ("officeDocument",))[:1]:
        if name(root := archive.parse(body)) != "document":
            raise archive.damaged(f"it holds a {name(root)}")
        yield body, kind, root
        yield from ((*own, archive.parse(own[0])) for own in _related(archive, body, kinds))
        return
    raise archive.damaged("it names no main part")


def _related(archive: Archive, part: str, kinds: tuple[str, ...]) -> list[tuple[str, str]]:
    folder, base = posixpath.split(part)
    if (listing := posixpath.join(folder, "_rels", base + ".rels")) not in archive:
        return []
    found = {
        posixpath.normpath(posixpath.join(folder, link.get("Target", ""))).lstrip("/"): kind
        for link in archive.parse(listing).iter("{*}Relationship")
        if (kind := link.get("Type", "").rpartition("/")[2]) in kinds
    }
    paths = sorted(found, key=lambda path: (kinds.index(found[path]), path))
    return [(path, found[path]) for path in paths if path in archive]


def _namespace(element: Element) -> str:
    """With its braces. Strict files have another than the usual, transitional ones."""
    return element.tag.removesuffix(name(element))


def _attribute(element: Element, key: str) -> str:
    return element.get(_namespace(element) + key, "")


def _paragraphs(root: Element) -> list[Element]:
    """Those of tables and text boxes too, but none that is set as a program's code."""
    w = _namespace(root)
    styles = (own for own in root.iter(w + "pStyle") if own.get(w + "val") in _CODE_STYLES)
    code = {style.getparent().getparent() for style in styles}
    return [paragraph for paragraph in root.iter(w + "p") if paragraph not in code]


def _read(archive: Archive, paragraph: Element) -> tuple[Segment, Look]:
    try:
        return _content(_pieces(paragraph))
    except RecursionError:
        raise archive.damaged("its fields are nested hundreds deep") from None


def _pieces(parent: Element) -> list[Piece]:
    """The children, with each run's own children in its place."""
    pieces = []
    run = _namespace(parent) + "r"
    for child in parent:
        if child.tag == run:
            look = look_of(None)
            for own in child:
                if (kind := name(own)) == "rPr":
                    look = look_of(own)
                elif kind not in _STALE:
                    pieces.append(Piece(own, kind, look))
        elif (kind := name(child)) not in _STALE and not kind.endswith("Pr"):
            pieces.append(Piece(child, kind, None))
    return pieces


def _content(pieces: list[Piece]) -> tuple[Segment, Look]:
    """The segment, and the look of the text that has no tag round it."""
    items = list(_items(pieces))
    sizes = Counter[Look]()
    for item in items:
        if isinstance(item, _Run):
            sizes[item.look] += len(item.text.strip())
    usual = max(sizes, key=sizes.__getitem__, default=look_of(None))
    segment: Segment = []
    look = usual
    for item in [*items, []]:
        if isinstance(item, _Run):
            wanted = look if item.text in ("", " ") else item.look
        else:
            wanted = look if isinstance(item, Code) and item.kind is not Kind.BREAK else usual
        if wanted != look:
            segment += [Code(Kind.CLOSE, Markup())] if look != usual else []
            segment += [Code(Kind.OPEN, Markup(look=wanted))] if wanted != usual else []
            look = wanted
        segment += item if isinstance(item, list) else [item[0] if isinstance(item, _Run) else item]
    return segment, usual


def _items(pieces: list[Piece]) -> Iterator[_Item]:
    fields, at = _fields(pieces), 0
    while at < len(pieces):
        if at in fields:
            result, end = fields[at]
            yield _field(pieces[at:result], pieces[result:end], pieces[end : end + 1])
            at = end + 1
        else:
            yield _item(pieces[at])
            at += 1


def _item(piece: Piece) -> _Item:
    element, kind, look = piece
    if look is not None:
        if kind == "t" and look.hidden:
            return Code(Kind.POINT, Markup([piece]))
        if kind == "t" and not look.keeps(element.text or ""):
            return _Run(element.text or "", look)
        if kind in _CHARACTERS:
            return _Run(_CHARACTERS[kind], look)
        if kind == "ruby":  # the guide to its pronunciation does not fit a translation
            return _Run(_text(element.iterfind("{*}rubyBase")), look)
    elif kind in _CONTAINERS and (inner := _prose_of(element, kind)) is not None:
        segment, usual = _content(_pieces(inner))
        return [
            Code(Kind.OPEN, Markup([piece], usual, inner)),
            *segment,
            Code(Kind.CLOSE, Markup()),
        ]
    if kind == "drawing" and element.find("{*}inline") is not None:
        return Code(Kind.WORD, Markup([piece]))
    if (role := _KINDS.get(kind, Kind.POINT)) is Kind.WORD:
        return Shown(role, Markup([piece]), text=_text([element]))
    return Code(role, Markup([piece]))


def _prose_of(container: Element, kind: str) -> Element | None:
    """The element that holds its runs, unless they show a value that Word computes."""
    if kind == "sdt":
        valued = _VALUE_CONTROLS.intersection(map(name, container.iterfind("{*}sdtPr/*")))
        return None if valued else container.find("{*}sdtContent")
    computed = kind == "fldSimple" and _verb(_attribute(container, "instr")) not in _PROSE_FIELDS
    return None if computed else container


def _text(elements: Iterable[Element]) -> str:
    return "".join(
        own.text or "" for element in elements if name(element) for own in element.iter("{*}t")
    )


def _fields(pieces: list[Piece]) -> dict[int, tuple[int, int]]:
    """From where each field begins, where its result starts and where it ends.

    One that runs on into later paragraphs, as a table of contents does, is left out. Its marks then
    stay where they are.
    """
    fields, begun = {}, list[list[int]]()
    for n, (element, kind, _) in enumerate(pieces):
        mark = _attribute(element, "fldCharType") if kind == "fldChar" else ""
        if mark == "begin":
            begun.append([n])
        elif mark == "separate" and begun:
            begun[-1].append(n + 1)
        elif mark == "end" and begun:
            start, result = [*begun.pop(), n][:2]
            fields[start] = result, n
    return fields


def _field(instruction: list[Piece], result: list[Piece], end: list[Piece]) -> _Item:
    verb = _verb("".join(own.element.text or "" for own in instruction if own.kind == "instrText"))
    if result and verb in _PROSE_FIELDS:
        segment, usual = _content(result)
        return [
            Code(Kind.OPEN, Markup(instruction, usual)),
            *segment,
            Code(Kind.CLOSE, Markup(end)),
        ]
    kind = Kind.POINT if verb in _UNSEEN_FIELDS else Kind.WORD
    return Shown(
        kind, Markup(instruction + result + end), text=_text(own.element for own in result)
    )


def _verb(instruction: str) -> str:
    return "".join(instruction.upper().split()[:1])
