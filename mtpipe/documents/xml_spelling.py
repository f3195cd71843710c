"""Where the elements of an XML file stand in its text, and how to spell new text and attributes.

lxml checks and reads the file, but does not tell those places.
"""

import re
from html import escape
from typing import NamedTuple

from lxml import etree

from mtpipe.documents.declared import Saved, read_exact
from mtpipe.documents.edits import Span
from mtpipe.documents.xml_files import Element, parse_whole
from mtpipe.files import TextFile

ENCODING = re.compile(rb"""\A\s*<\?xml[^>]*?encoding\s*=\s*["']([\w.-]+)""")
_QUOTED = r""""[^"]*+"|'[^']*+'"""
# In well-formed XML, each < starts one of these. A DOCTYPE ends at the [ before its declarations.
MARKUP = re.compile(
    rf"(?s)<(?:(?P<start>[^!?/](?:[^>\"']++|{_QUOTED})*+)>|(?P<end>/)[^>]*+>"
    rf"|!\[CDATA\[(?P<data>.*?)\]\]>|!--.*?-->|\?.*?\?>|!(?:[^>\[\"']++|{_QUOTED})*+[>\[])"
)
_ATTRIBUTE = re.compile(rf"([^\s=]++)\s*+=\s*+({_QUOTED})")


class Place(NamedTuple):
    start: int
    inner_start: int
    inner_end: int
    end: int  # for <a/>, the last three are the same


class Spelling:
    """A file's tree, and how its text spells the elements."""

    def __init__(self, file: TextFile, saved: Saved, root_name: str) -> None:
        self.saved, self.text = saved, saved.text
        self.root = parse_whole(file, saved.text, root_name)
        self.places = _places(saved.text, self.root)

    def whole(self, node: Element) -> str:
        if (place := self.places.get(node)) is None:  # a comment, an entity or the like
            return etree.tostring(node, encoding="unicode", with_tail=False)
        return self.text[place.start : place.end]

    def tags(self, element: Element) -> tuple[str, str]:
        """Its start tag and its end tag, which is empty for <a/>."""
        start, inner_start, inner_end, end = self.places[element]
        return self.text[start:inner_start], self.text[inner_end:end]

    def indent(self, element: Element) -> str:
        """The white space before it."""
        start = self.places[element].start
        before = self.text[self.text.rfind(">", 0, start) + 1 : start]
        return before if before.isspace() else ""

    def attribute(self, element: Element, name: str) -> Span | None:
        """Where its value is. `name` is a pattern."""
        attributes = _ATTRIBUTE.finditer(self.text, *self.places[element][:2])
        found = next((own for own in attributes if re.fullmatch(name, own[1])), None)
        return (found.start(2) + 1, found.end(2) - 1) if found else None


def read_spelling(file: TextFile, data: bytes, root_name: str) -> Spelling:
    return Spelling(file, read_exact(file, data, ENCODING), root_name)


def _places(text: str, root: Element) -> dict[Element, Place]:
    elements, places = root.iter(etree.Element), {}
    opened: list[tuple[Element, Span]] = []
    for tag in MARKUP.finditer(text):
        if (kind := tag.lastgroup) == "end":
            element, start = opened.pop()
            places[element] = Place._make(start + tag.span())
        elif kind == "start" and tag[kind][-1] == "/":
            places[next(elements)] = Place(tag.start(), *[tag.end()] * 3)
        elif kind == "start":
            opened.append((next(elements), tag.span()))
    return places


def with_attributes(tag: str, attributes: dict[str, str]) -> str:
    """The start tag with these values. New attributes come last."""
    left = dict(attributes)

    def replaced(own: re.Match[str]) -> str:
        if own[1] not in left:
            return own[0]
        return own[0].removesuffix(own[2][1:]) + escape(left.pop(own[1])) + own[2][0]

    tag = _ATTRIBUTE.sub(replaced, tag)
    end = len(tag[:-1].removesuffix("/").rstrip())
    return tag[:end] + "".join(f' {key}="{escape(own)}"' for key, own in left.items()) + tag[end:]
