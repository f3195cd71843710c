"""What Word's and OpenDocument's files share: texts in XML parts, each rewritten in its tree."""

import re
from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import partial
from itertools import groupby
from typing import NamedTuple

from mtpipe.documents.office.archives import Archive
from mtpipe.documents.prose.inline import differ, whole_words
from mtpipe.documents.segments import (
    Code,
    Document,
    Kind,
    Segment,
    Shown,
    has_words,
    merged,
    shown_text,
    text_of,
)
from mtpipe.documents.xml_files import Element, without_forbidden

_DOUBLE_SPACE = re.compile(r"(?<=\S)  (?! )")


class Text(NamedTuple):
    segment: Segment
    write: Callable[[Segment], None]  # puts a translation into the tree


class Part(NamedTuple):
    name: str
    root: Element
    texts: list[Text]


class _Row(Shown):
    """Items that touch, such as the runs of one name in a program. They move as one."""


def paragraph_segment(pieces: Segment) -> Segment:
    """Two spaces are a slip or a habit. More are layout, and stay."""
    segment: Segment = []
    for are_items, group in groupby(whole_words(pieces), _is_item):
        if len(row := list(group)) > 1 and are_items:
            segment.append(_Row(Kind.WORD, row, text=shown_text(row)))
        else:
            segment += row
    return [_DOUBLE_SPACE.sub(" ", p) if isinstance(p, str) and "  " in p else p for p in segment]


def _is_item(piece: str | Code) -> bool:
    return isinstance(piece, Code) and piece.kind is Kind.WORD


def _writable(segment: Segment) -> Iterator[str | Code]:
    for piece in segment:
        if isinstance(piece, _Row):
            yield from piece.markup
        else:
            yield without_forbidden(piece) if isinstance(piece, str) else piece


def attribute_texts(elements: Iterable[Element], *names: str) -> Iterator[Text]:
    def write(element: Element, name: str, segment: Segment) -> None:
        element.set(name, text_of(segment))

    for element in elements:
        for name in filter(element.get, names):
            yield Text([element.get(name)], partial(write, element, name))


def document_of(
    archive: Archive, parts: list[Part], relabel: Callable[[], dict[str, Element]] = dict
) -> Document:
    """Only what has changed is written again. `relabel` gives any further parts that change."""
    texts = [(part, text) for part in parts for text in part.texts if has_words(text.segment)]

    def render(segments: list[Segment]) -> bytes:
        changed = {}
        for (part, text), segment in zip(texts, map(merged, segments)):
            if differ(segment, text.segment):
                text.write(list(_writable(segment)))
                changed[part.name] = part.root
        return archive.with_parts(changed | relabel()) if changed else archive.data

    return Document([text.segment for _, text in texts], render)


def with_ranges_in_order(
    segment: Segment, range_of: Callable[[Code], tuple[Hashable, bool] | None]
) -> Segment:
    """The two ends of a bookmark or comment follow their own words, which may have crossed.

    `range_of` tells which range a code bounds, if any, and whether it starts that.
    """
    segment, ends = segment.copy(), {}
    for n, piece in enumerate(segment):
        if isinstance(piece, Code) and (bound := range_of(piece)):
            key, starts = bound
            if not starts:
                ends[key] = n
            elif key in ends:
                segment[n], segment[ends[key]] = segment[ends[key]], piece
    return segment
