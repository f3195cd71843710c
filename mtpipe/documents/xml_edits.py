"""Changes to an XML file that leave every other character as it was."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import partial

from mtpipe.documents.edits import Edit, edited
from mtpipe.documents.xml_files import Element
from mtpipe.documents.xml_spelling import Spelling, with_attributes


class Edits:
    def __init__(self, spelling: Spelling, newline: str = "\n") -> None:
        self._spelling = spelling
        self._with_newlines = partial(re.compile(r"\r?\n").sub, newline)  # for what is new
        self._attributes: dict[Element, dict[str, str]] = defaultdict(dict)
        self._contents: dict[Element, str] = {}
        self._added: list[Edit[str]] = []

    def set(self, element: Element, attributes: dict[str, str]) -> None:
        self._attributes[element].update(attributes)

    def fill(self, element: Element, content: str) -> None:
        self.set(element, {})
        self._contents[element] = self._with_newlines(content)

    def add_after(self, element: Element, text: str) -> None:
        """On a line of its own, if the element is."""
        end = self._spelling.places[element].end
        text = self._spelling.indent(element) + self._with_newlines(text)
        self._added.append(Edit(end, end, text))

    def text(self, inside: Element | None = None) -> str:
        """The whole text, or only what is inside an element that holds all the changes."""
        text, places = self._spelling.text, self._spelling.places
        at, end = (0, len(text)) if inside is None else places[inside][1:3]
        return "".join(edited(text, [*self._added, *self._changed()], at, end))

    def _changed(self) -> Iterable[Edit[str]]:
        for element, attributes in self._attributes.items():
            place, (start, end) = self._spelling.places[element], self._spelling.tags(element)
            start, content = with_attributes(start, attributes), self._contents.get(element)
            if content is None or not (content or end):
                yield Edit(place.start, place.inner_start, start)
            elif end:
                yield Edit(place.start, place.inner_end, start + content)
            else:
                name = re.findall(r"[^\s</]+", start)[0]
                yield Edit(place.start, place.end, f"{start[:-2].rstrip()}>{content}</{name}>")
