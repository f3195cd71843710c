"""The running text of an HTML page."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from lxml import etree

from mtpipe.files import TextFile
from mtpipe.formats.declared import declared_text
from mtpipe.formats.plain_text import unwrap

_CHARSET = re.compile(rb"""<(?:meta|\?xml)[^<>]*(?:charset|encoding)=["']?([\w-]+)""", re.I)
_BLOCKS = frozenset(
    "address article aside blockquote body br button caption center dd details dialog div dl dt "
    "fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 head header hr legend li main menu "
    "nav ol option p pre section select summary table td textarea th title tr ul".split()
)
_NOT_PROSE = frozenset("iframe math noscript pre rp rt script style svg template textarea".split())


class Slot(NamedTuple):
    """A place in the tree that holds text."""

    element: etree._Element
    side: Literal["text", "tail"]

    def text(self) -> str:
        return getattr(self.element, self.side) or ""


def page_texts(file: TextFile) -> list[str]:
    page = parse_page(file)
    if page is None:
        return []
    texts = ("".join(slot.text() for slot in run) for run in text_runs(page))
    return [line for text in texts if (line := unwrap(text.split("\n")))]


def parse_page(file: TextFile) -> etree._Element | None:
    # Without huge_tree, the parser gives up at 256 tags left open, as old pages leave them.
    parser = etree.HTMLParser(encoding="utf-8", no_network=True, huge_tree=True)
    page = etree.fromstring(declared_text(file, _CHARSET) or b"\n", parser)
    for error in parser.error_log.filter_from_fatals():
        raise file.error(f"cannot be read as HTML ({error.message.strip()})", error.line)
    return page


def text_runs(page: etree._Element) -> Iterator[list[Slot]]:
    """The slots of each stretch of text that a browser sets as a block, inline tags and all."""
    run: list[Slot] = []
    walk = etree.iterwalk(page, events=("start", "end", "comment", "pi"))
    for event, element in walk:
        if element.tag in _BLOCKS and run:
            yield run
            run = []
        if event != "start":
            run.append(Slot(element, "tail"))
        elif element.tag in _NOT_PROSE:
            walk.skip_subtree()
        else:
            run.append(Slot(element, "text"))
    yield run
