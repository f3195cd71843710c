"""Changes to an XML file that leave every other character as it was.

lxml has judged the text well-formed, but does not tell where its elements stand.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from html import escape
from typing import NamedTuple

from lxml import etree

from mtpipe.documents.xml_files import Element

_QUOTED = r"""(?:"[^"]*+"|'[^']*+')"""
_MARKUP = re.compile(
    rf"""<!--.*?-->|<\?.*?\?>|<!\[CDATA\[.*?\]\]>|<!(?:[^"'\[>]++|{_QUOTED})*+"""
    rf"""|(?P<tag><(?:[^"'>]++|{_QUOTED})*+>)""",
    re.DOTALL,
)
_ATTRIBUTE = re.compile(rf"([^\s=]++)\s*+=\s*+({_QUOTED})")
Edit = tuple[int, int, str]


class Place(NamedTuple):
    start: int
    inner_start: int
    inner_end: int
    end: int  # for <a/>, the last three are the same


def escaped(text: str) -> str:
    return escape(text, quote=False).replace("\r", "&#13;")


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


class Spelling:
    """How the text spells the elements of its tree."""

    def __init__(self, text: str, root: Element) -> None:
        self.text, self.places = text, dict[Element, Place]()
        elements, opened = root.iter(etree.Element), list[tuple[Element, tuple[int, int]]]()
        for found in _MARKUP.finditer(text):
            if not (tag := found["tag"]):
                continue
            if tag[1] == "/":
                element, start = opened.pop()
                self.places[element] = Place(*start, *found.span())
            elif tag[-2] == "/":
                self.places[next(elements)] = Place(found.start(), *[found.end()] * 3)
            else:
                opened.append((next(elements), found.span()))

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


class Edits:
    def __init__(self, spelling: Spelling) -> None:
        self._spelling = spelling
        self._attributes: dict[Element, dict[str, str]] = defaultdict(dict)
        self._contents: dict[Element, str] = {}
        self._added: list[Edit] = []

    def set(self, element: Element, attributes: dict[str, str]) -> None:
        self._attributes[element].update(attributes)

    def fill(self, element: Element, content: str) -> None:
        self.set(element, {})
        self._contents[element] = content

    def add_after(self, element: Element, text: str) -> None:
        """On a line of its own, if the element is."""
        end = self._spelling.places[element].end
        self._added.append((end, end, self._spelling.indent(element) + text))

    def text(self, inside: Element | None = None) -> str:
        """The whole text, or only what is inside an element that holds all the changes."""
        text, places = self._spelling.text, self._spelling.places
        at, end = (0, len(text)) if inside is None else places[inside][1:3]
        pieces: list[str] = []
        for start, stop, new in sorted([*self._added, *self._changed()], key=lambda own: own[:2]):
            pieces += (text[at:start], new)
            at = stop
        return "".join(pieces) + text[at:end]

    def _changed(self) -> Iterable[Edit]:
        for element, attributes in self._attributes.items():
            place, (start, end) = self._spelling.places[element], self._spelling.tags(element)
            start, content = with_attributes(start, attributes), self._contents.get(element)
            if content is None or not (content or end):
                yield place.start, place.inner_start, start
            elif end:
                yield place.start, place.inner_end, start + content
            else:
                name = re.findall(r"[^\s</]+", start)[0]
                yield place.start, place.end, f"{start[:-2].rstrip()}>{content}</{name}>"
