"""XML from strangers: read as a stream, with no entity expanded and nothing fetched."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from html import escape
from typing import TypeAlias

from lxml import etree

from mtpipe.files import TextFile

Element: TypeAlias = etree._Element
_SAFELY = {"resolve_entities": False, "load_dtd": False, "no_network": True}
ENTITY = "with an unknown entity"

# TMX's and XLIFF's inline elements that stand for the original document's markup.
_PAIRED_CODES = frozenset(["bpt", "ept", "it", "ut", "bx", "ex", "sc", "ec"])
_LONE_CODES = frozenset(["ph", "x", "cp"])
_PLACEHOLDER = re.compile(r"%\S+|\$?\{[^\\]*\}")
# If these bytes can be read as ASCII, the file has been converted.
_STALE_ENCODING = re.compile(rb"""(?i)(?<=<\?xml version=["']1\.0["']) encoding=["']utf-16["']""")
_FORBIDDEN = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_GAP = "\0"  # which XML cannot hold
_GAP_BETWEEN_WORDS = re.compile(r"(?<=[\w.,:;!?])\0+(?=\w)")


def name(element: Element) -> str:
    """The tag without its namespace; empty for a comment or the like."""
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def child(parent: Element, tag: str) -> Element | None:
    """The first with this name, in any namespace. `find` is slower."""
    return next(parent.iterchildren("{*}" + tag), None)


def without_forbidden(text: str) -> str:
    """XML has no way to hold most control characters."""
    return text if text.isprintable() else _FORBIDDEN.sub("", text)


def escaped(text: str) -> str:
    return escape(without_forbidden(text), quote=False).replace("\r", "&#13;")


def elements(file: TextFile, root: str, *names: str) -> Iterator[Element]:
    """Each element with one of these names, whole and below its ancestors, until the next."""
    for element in _ends(file, root, names):
        yield element
        element.clear()
        while (earlier := element.getprevious()) is not None and name(earlier) in ("", *names):
            element.getparent().remove(earlier)


def _ends(file: TextFile, root: str, names: tuple[str, ...]) -> Iterator[Element]:
    own_encoding = file.encoding == "utf-8"  # XML names its own, unless the user overrules it
    parser = etree.XMLPullParser(
        tag=["{*}" + tag for tag in names],
        encoding=None if own_encoding else "utf-8",
        **_SAFELY,
    )
    recoded = file._replace(cr_ends_lines=True).blocks()
    chunks = file.chunks() if own_encoding else (block.data for block in recoded)
    with _well_formed(file):
        parser.feed(_STALE_ENCODING.sub(b"", next(chunks, b"").lstrip(), count=1))
        for chunk in chunks:
            yield from (element for _, element in parser.read_events())
            parser.feed(chunk)
        _checked(file, parser.close(), root)
    yield from (element for _, element in parser.read_events())


def parse_whole(file: TextFile, text: str, root: str) -> Element:
    parser = etree.XMLParser(encoding="utf-8", strip_cdata=False, **_SAFELY)
    with _well_formed(file):
        return _checked(file, etree.fromstring(text.lstrip().encode() or b" ", parser), root)


@contextmanager
def _well_formed(file: TextFile) -> Iterator[None]:
    try:
        yield
    except etree.XMLSyntaxError as error:
        cause = " ".join(error.msg.split()).partition(", line ")[0].rstrip(".")
        remedy = "name its encoding with --encoding" if "encod" in cause.lower() else "repair it"
        raise file.error(f"not well-formed XML ({cause}); {remedy}", error.lineno or 1) from None


def _checked(file: TextFile, element: Element, root: str) -> Element:
    if (found := name(element)) not in (roots := root.split()):  # versions of a format may differ
        raise file.error(f"starts with <{found}>, not <{roots[-1]}>; name its format with --format")
    return element


def entity_flaw(element: Element) -> str | None:
    return ENTITY if next(element.iter(etree.Entity), None) is not None else None


def segment_text(segment: Element | None) -> str:
    """The words and placeholders of a TMX or XLIFF segment, without its formatting."""
    if segment is None or len(segment) == 0:
        return "" if segment is None else segment.text or ""
    return _GAP_BETWEEN_WORDS.sub(" ", "".join(_parts(segment))).replace(_GAP, "")


def _parts(element: Element) -> Iterator[str]:
    yield element.text or ""
    for child in element:
        if name(child) in _LONE_CODES:
            code = child.text or child.get("equiv-text") or child.get("equiv") or ""
            yield code if _PLACEHOLDER.fullmatch(code) else _GAP
        elif name(child) and name(child) not in _PAIRED_CODES:
            if child.get("mtype") != "x-sdl-deleted":  # a tracked change
                yield from _parts(child)
        yield child.tail or ""
