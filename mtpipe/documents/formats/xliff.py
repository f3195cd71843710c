"""XLIFF 1.2 and 2. Targets that we fill are marked for review."""

import codecs
import copy
import re
from collections.abc import Iterator
from typing import NamedTuple

from lxml import etree

from mtpipe.documents.declared import read_saved
from mtpipe.documents.language_codes import warn_if_other
from mtpipe.documents.segments import Code, Document, Kind, Segment
from mtpipe.documents.settings import FillSettings, ImportSettings
from mtpipe.documents.units import FUZZY, UNTRANSLATED, Unit, Variant
from mtpipe.documents.xml_files import (
    Element,
    elements,
    entity_flaw,
    name,
    parse_whole,
    segment_text,
)
from mtpipe.files import TextFile

_ENCODING = re.compile(rb"""^\s*<\?xml[^<>]*encoding=["']([\w-]+)""")
_DECLARATION = re.compile(r"<\?xml\s[^<>]*>\s*")
_SPACE = "{http://www.w3.org/XML/1998/namespace}space"
_INDENT = re.compile(r"\n[ \t]+")
_HOLDERS = frozenset(["g", "mrk", "pc"])  # the text inside is to be translated
_STARTS, _ENDS = frozenset(["bpt", "bx", "sc", "sm"]), frozenset(["ept", "ex", "ec", "em"])
_NEW, _FINISHED = ("new", "needs-translation", "initial"), ("final", "signed-off", "reviewed")
_ANGULAR_TAG = re.compile(r"(START|CLOSE)_(\w+?)(?:_\d+)?")  # the id of an x


class Gap(NamedTuple):
    holder: Element  # a trans-unit, or a segment of XLIFF 2
    source: Element
    target: Element | None


def read_units(file: TextFile, settings: ImportSettings) -> Iterator[Unit]:
    for unit in elements(file, "xliff", "trans-unit", "unit"):
        languages = _languages_of(unit)
        for holder in _holders(unit):
            flaw = _flaw(holder) or entity_flaw(holder)
            for sides in _sides(holder):
                variants = list(map(Variant, languages, map(segment_text, sides)))
                yield Unit(variants, holder.sourceline, flaw)


def _holders(unit: Element) -> list[Element]:
    """The elements that hold a source and its target."""
    return [unit] if name(unit) == "trans-unit" else list(unit.iterchildren("{*}segment"))


def _languages_of(unit: Element) -> tuple[str | None, str | None]:
    source = _inherited(unit, "source-language", "srcLang")
    return source, _inherited(unit, "target-language", "trgLang")


def _inherited(element: Element, *attributes: str) -> str | None:
    lineage = [element, *element.iterancestors()]
    return next(filter(None, (one.get(key) for one in lineage for key in attributes)), None)


def _sides(holder: Element) -> list[tuple[Element | None, Element | None]]:
    """Source and target: sentence by sentence, if a tool has marked the sentences on both."""
    target = holder.find("{*}target")
    sources, targets = _marked_segments(holder.find("{*}seg-source")), _marked_segments(target)
    if sources and targets:
        return [(source, targets.get(key)) for key, source in sources.items()]
    return [(holder.find("{*}source"), target)]


def _marked_segments(side: Element | None) -> dict[str, Element]:
    marks = () if side is None else side.iter("{*}mrk")
    return {mark.get("mid"): mark for mark in marks if mark.get("mtype") == "seg"}


def _flaw(holder: Element) -> str | None:
    if _inherited(holder, "translate") == "no":
        return "not for translation"
    target = holder.find("{*}target")
    if target is None:
        return None  # which leaves the source usable alone
    state = target.get("state") or holder.get("state") or ""
    if state in ("new", "needs-translation"):
        return UNTRANSLATED
    suggested = target.get("state-qualifier") in ("fuzzy-match", "mt-suggestion")
    unchecked = state == "initial" or state.startswith("needs-") or (suggested and not state)
    return FUZZY if unchecked and holder.get("approved") != "yes" else None


def open_document(
    file: TextFile, data: bytes, languages: tuple[str, str], settings: FillSettings
) -> Document:
    saved = read_saved(file, data, _ENCODING)
    root = parse_whole(file, saved.text, "xliff")
    units = [holder for unit in root.iter("{*}trans-unit", "{*}unit") for holder in _holders(unit)]
    if not (gaps := [gap for holder in units for gap in _gaps(holder)]):
        return Document([], lambda _: data)
    for found in dict.fromkeys(_languages_of(gap.holder) for gap in gaps):
        warn_if_other(file, languages, found)
    declaration = "".join(_DECLARATION.findall(saved.text)[:1])
    if not _is_named(saved.encoding, declaration):  # the file was converted, or is mislabelled
        declaration = re.sub(r"""(?<=encoding=["'])[\w-]+""", "UTF-8", declaration)
        saved = saved._replace(encoding="utf-8", mark=b"")

    def render(segments: list[Segment]) -> bytes:
        for gap, segment in zip(gaps, segments):
            _fill(gap, segment, languages[1].replace("_", "-"))
        text = etree.tostring(root.getroottree(), encoding="unicode")
        return saved.encode(declaration + text + "\n")

    return Document([_segment(gap.source) for gap in gaps], render)


def _is_named(encoding: str, declaration: str) -> bool:
    if not (named := _ENCODING.search(declaration.encode())):
        return encoding.startswith("utf")
    try:
        return codecs.lookup(named[1].decode()).name == re.sub("-[lb]e$", "", encoding)
    except LookupError:
        return False


def _gaps(holder: Element) -> Iterator[Gap]:
    source, target = holder.find("{*}source"), holder.find("{*}target")
    segmented = holder.find("{*}seg-source")
    if source is None or _inherited(holder, "translate") == "no" or holder.get("approved") == "yes":
        return
    sources, targets = _marked_segments(segmented), _marked_segments(target)
    if sources and targets:
        pairs = [(sources[key], mark) for key, mark in targets.items() if key in sources]
    else:
        pairs = [(source if segmented is None else segmented, target)]
    state = target is not None and (target.get("state") or holder.get("state"))
    for source, target in pairs:
        text = segment_text(source).strip()
        # Tools often start a new target as a copy of its source.
        unmade = ("", text) if state in _NEW else ("",)
        tags_only = target is not None and len(target) and not text
        if state in _FINISHED or (tags_only and state not in _NEW):
            continue
        if (text or len(source)) and segment_text(target).strip() in unmade:
            yield Gap(holder, source, target)


def _segment(source: Element) -> Segment:
    pieces = list(_pieces(source))
    if _inherited(source, _SPACE) == "preserve":
        return pieces
    return [_INDENT.sub(" ", piece) if isinstance(piece, str) else piece for piece in pieces]


def _pieces(element: Element) -> Iterator[str | Code]:
    yield element.text or ""
    for child in element:
        kept = child.get("mtype") == "protected" or child.get("translate") == "no"
        if name(child) in _HOLDERS and not kept:
            fence = [Code(Kind.BREAK, None)] * (child.get("mtype") == "seg")
            yield Code(Kind.OPEN, child)
            yield from (*fence, *_pieces(child), *fence)
            yield Code(Kind.CLOSE, None)
        else:
            yield _code(child)
        yield child.tail or ""


def _code(element: Element) -> Code:
    if (tag := name(element)) in _STARTS | _ENDS:
        key = element.get("rid") or element.get("startRef") or element.get("id") or "?"
        return Code(Kind.OPEN if tag in _STARTS else Kind.CLOSE, element, key)
    if tag == "x" and (half := _ANGULAR_TAG.fullmatch(element.get("id", ""))):
        return Code(Kind.OPEN if half[1] == "START" else Kind.CLOSE, element, half[2])
    if tag == "it" or element.get("ctype") == "lb" or element.get("subType") == "xlf:lb":
        return Code(Kind.BREAK, element)
    return Code(Kind.WORD if tag or element.tag is etree.Entity else Kind.POINT, element)


def _fill(gap: Gap, segment: Segment, language: str) -> None:
    holder, source, target = gap
    if target is None:
        target = holder.makeelement(holder.tag.removesuffix(name(holder)) + "target")
        source.addnext(target)
        previous = source.getprevious()
        indent = holder.text if previous is None else previous.tail
        target.tail, source.tail = source.tail, indent
    _write(target, segment)
    if name(holder) == "segment":  # any later state would pass for a finished translation
        holder.attrib.update({"state": "initial", "subState": "mtpipe:needs-review"})
        labelled, key = holder.getroottree().getroot(), "trgLang"
    else:
        marks = {"state": "needs-review-translation", "state-qualifier": "mt-suggestion"}
        holder.find("{*}target").attrib.update(marks)
        labelled, key = next(holder.iterancestors("{*}file"), holder), "target-language"
    labelled.set(key, labelled.get(key) or language)


def _write(target: Element, segment: Segment) -> None:
    target.text, target[:] = None, []
    stack = [target]
    for piece in segment:
        parent = stack[-1]
        if isinstance(piece, str):
            if (last := next(reversed(parent), None)) is not None:
                last.tail = (last.tail or "") + piece
            else:
                parent.text = (parent.text or "") + piece
        elif piece.markup is None:
            del stack[len(stack) - (piece.kind is Kind.CLOSE) :]
        elif piece.kind is Kind.OPEN and not piece.name:
            stack.append(etree.SubElement(parent, piece.markup.tag, piece.markup.attrib))
        else:
            parent.append(whole := copy.deepcopy(piece.markup))
            whole.tail = None
