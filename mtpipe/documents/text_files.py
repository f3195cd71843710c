"""A plain text file with other text in the place of each line, or of each paragraph."""

import re
import textwrap
from collections.abc import Iterator
from itertools import pairwise

from mtpipe.documents.declared import read_saved
from mtpipe.documents.plain_text import LIST_ITEM, MARGINS, join_wrapped, paragraph_lines
from mtpipe.documents.segments import Document, Segment, text_of
from mtpipe.files import TextFile

_INDENT = re.compile(r"[ \t]*")


def open_text(file: TextFile, data: bytes, layout: str) -> Document:
    saved = read_saved(file, data).in_unicode()
    groups = [own for group in paragraph_lines(saved.lines(), layout) for own in _items(group)]

    def render(segments: list[Segment]) -> bytes:
        lines = map(_wrapped, map(text_of, segments), groups)
        return saved.encode("".join(line + "\n" for own in lines for line in own))

    return Document([[join_wrapped("\n".join(group))] for group in groups], render)


def _items(lines: list[str]) -> list[list[str]]:
    """Each item of a list is a paragraph, even with no blank line before it."""
    starts = [n for n, line in enumerate(lines) if not n or LIST_ITEM.match(line.lstrip())]
    return [lines[start:end] for start, end in pairwise([*starts, len(lines)])]


def _wrapped(text: str, lines: list[str]) -> Iterator[str]:
    """At the margin of the source's lines, and with their indent."""
    if len(lines) == 1 or not text.strip():
        yield text
        return
    yield from textwrap.wrap(
        text,
        max(MARGINS.start, *map(len, lines)),
        subsequent_indent=_INDENT.findall(lines[1])[0],
        expand_tabs=False,
        replace_whitespace=False,
        break_long_words=False,
        break_on_hyphens=False,
    )
