"""The content of a source as a segment, whose codes are its inline elements as they are spelled."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate, groupby

from lxml import etree

from mtpipe.documents.resources.icu import for_target
from mtpipe.documents.segments import Code, Kind, Segment, text_of, written
from mtpipe.documents.units import Usage
from mtpipe.documents.xliff.status import inherited
from mtpipe.documents.xml_files import Element, escaped, name
from mtpipe.documents.xml_spelling import Spelling

_SPACE = "{http://www.w3.org/XML/1998/namespace}space"
_INDENT = re.compile(r"\n[ \t]+")
_HOLDERS = frozenset(["g", "mrk", "pc"])  # the text inside is to be translated
_STARTS, _ENDS = frozenset(["bpt", "bx", "sc", "sm"]), frozenset(["ept", "ex", "ec", "em"])
_ANGULAR_TAG = re.compile(r"(START|CLOSE)_(\w+?)(?:_\d+)?")  # the id of an x
_ID = re.compile(r"""\s(?:id|startRef)\s*=\s*["'][^"']*""")
Annotations = dict[str, bool]  # by the id of each open sm that says so: whether to translate


def segment_of(source: Element, spelling: Spelling, annotations: Annotations) -> Segment:
    """An annotation may run on into the next source of its unit."""
    pieces: Segment = [source.text or ""]
    if len(source) or annotations:
        pieces = []
        for kept, group in groupby(_pieces(source, spelling, annotations), lambda own: own[1]):
            run = [piece for piece, _ in group]
            pieces += _protected(run) if kept else run
    if "\n" not in text_of(pieces) or inherited(source, _SPACE) == "preserve":
        return pieces
    return [_INDENT.sub(" ", piece) if isinstance(piece, str) else piece for piece in pieces]


def with_plurals(
    source: Segment, languages: tuple[str, str], unique_ids: bool
) -> tuple[Segment, Usage]:
    """With the target's categories in an ICU message. XLIFF 2 gives each copied code its own id."""
    segment, usage = for_target(source, Usage(), languages)
    if segment is source or not _is_nested(segment):
        return source, Usage()
    return list(_with_own_ids(segment)) if unique_ids else segment, usage


def _is_nested(segment: Segment) -> bool:
    """An element may have begun in a branch that was copied or dropped, and ended in another."""
    tags = (own.markup for own in segment if isinstance(own, Code))
    steps = (len(re.findall("<[^/!?]", own)) - own.count("/>") - own.count("</") for own in tags)
    depths = [0, *accumulate(steps)]
    return min(depths) == depths[-1] == 0


def _with_own_ids(segment: Segment) -> Iterator[str | Code]:
    seen = Counter[str]()
    for piece in segment:
        if isinstance(piece, Code):
            seen[markup := piece.markup] += 1
            if seen[markup] > 1:
                piece = replace(piece, markup=_ID.sub(rf"\g<0>-{seen[markup]}", markup))
        yield piece


def _protected(run: Segment) -> Segment:
    markup = written(run, escaped)
    return [Code(Kind.WORD, markup)] if markup.strip() else run


def _pieces(
    element: Element, spelling: Spelling, annotations: Annotations
) -> Iterator[tuple[str | Code, bool]]:
    """Each piece, and whether it is a word or words that an annotation protects."""

    def kept() -> bool:
        return not next(reversed(annotations.values()), True)

    yield element.text or "", kept()
    for child in element:
        protected = child.get("mtype") == "protected" or child.get("translate") == "no"
        if name(child) in _HOLDERS and not protected and (tags := spelling.tags(child))[1]:
            fixed = _is_fixed(child) or child.get("mtype") == "seg"
            yield Code(Kind.BREAK if fixed else Kind.OPEN, tags[0]), False
            yield from _pieces(child, spelling, annotations)
            yield Code(Kind.BREAK if fixed else Kind.CLOSE, tags[1]), False
        else:
            code = _code(child, spelling.whole(child))
            yield code, kept() and code.kind is Kind.WORD
        if name(child) == "sm" and child.get("translate"):
            annotations[child.get("id", "")] = not protected
        elif name(child) == "em":
            annotations.pop(child.get("startRef", ""), None)
        yield child.tail or "", kept()


def _is_fixed(element: Element) -> bool:
    """Such codes must keep their order, with no other code put between them."""
    return element.get("canReorder") in ("no", "firstNo")


def _code(element: Element, markup: str) -> Code:
    tag, line_break = name(element), element.get("ctype") == "lb"
    if _is_fixed(element) or tag == "it" or line_break or element.get("subType") == "xlf:lb":
        return Code(Kind.BREAK, markup)
    if tag in _STARTS | _ENDS:
        key = element.get("rid") or element.get("startRef") or element.get("id") or "?"
        return Code(Kind.OPEN if tag in _STARTS else Kind.CLOSE, markup, key)
    if tag == "x" and (half := _ANGULAR_TAG.fullmatch(element.get("id", ""))):
        return Code(Kind.OPEN if half[1] == "START" else Kind.CLOSE, markup, half[2])
    if tag in _HOLDERS and not len(element) and not element.text:
        return Code(Kind.POINT, markup)
    return Code(Kind.WORD if tag or element.tag is etree.Entity else Kind.POINT, markup)
