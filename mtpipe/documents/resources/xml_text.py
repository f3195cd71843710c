"""XML, with the place of each element. lxml checks and reads it."""

import re
from typing import NamedTuple

from lxml import etree

from mtpipe.documents.resources.records import Span
from mtpipe.documents.resources.source import Exact, read_exact
from mtpipe.documents.xml_files import Element, parse_whole
from mtpipe.files import TextFile

_DECLARATION = re.compile(rb"""\A\s*<\?xml[^>]*?encoding\s*=\s*["']([\w.-]+)""")
_QUOTED = r""""[^"]*+"|'[^']*+'"""
# In well-formed XML, each < starts one of these. A DOCTYPE ends at the [ before its declarations.
MARKUP = re.compile(
    rf"(?s)<(?:(?P<start>[^!?/](?:[^>\"']++|{_QUOTED})*+)>|(?P<end>/)[^>]*+>"
    rf"|!\[CDATA\[(?P<data>.*?)\]\]>|!--.*?-->|\?.*?\?>|!(?:[^>\[\"']++|{_QUOTED})*+[>\[])"
)
_NOT_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


class Place(NamedTuple):
    start: int
    content: Span  # for an element such as <a/>, empty and at its end
    end: int


class Tree(NamedTuple):
    exact: Exact
    root: Element
    places: dict[Element, Place]

    def attribute(self, element: Element, name: str) -> Span | None:
        """Where its value is. `name` is a pattern."""
        start, (end, _), _ = self.places[element]
        pattern = re.compile(rf"\s({name})\s*=\s*({_QUOTED})|{_QUOTED}")
        match = next((m for m in pattern.finditer(self.exact.text, start, end) if m[1]), None)
        return (match.start(2) + 1, match.end(2) - 1) if match else None


def parse(file: TextFile, data: bytes, root_name: str) -> Tree:
    exact = read_exact(file, data, _DECLARATION)
    root = parse_whole(file, exact.text, root_name)
    elements, places = root.iter(etree.Element), {}
    stack: list[tuple[Element, int, int]] = []
    for tag in MARKUP.finditer(exact.text):
        if (kind := tag.lastgroup) == "end":
            element, start, inside = stack.pop()
            places[element] = Place(start, (inside, tag.start()), tag.end())
        elif kind == "start" and tag[kind][-1] == "/":
            places[next(elements)] = Place(tag.start(), (tag.end(), tag.end()), tag.end())
        elif kind == "start":
            stack.append((next(elements), tag.start(), tag.end()))
    return Tree(exact, root, places)


def escaped(text: str) -> str:
    text = text if text.isprintable() else _NOT_XML.sub("", text)
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
