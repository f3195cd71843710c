"""Markdown: CommonMark with GitHub's tables, task lists, footnotes and alerts, and front matter.

pulldown-cmark tells where each piece of a paragraph stands in the file, so only text is replaced.
Whether a mark needs an escape depends on its neighbours, which a translation changes. So a
translation is spelt as plainly as possible and parsed again, and gets more escapes if misread.
"""

import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import takewhile

from mtpipe.documents.declared import read_saved
from mtpipe.documents.prose.anchors import Anchors
from mtpipe.documents.prose.front_matter import front_matter
from mtpipe.documents.prose.inline import paragraphs_of
from mtpipe.documents.prose.markdown_blocks import Block, LineEnd, Reader
from mtpipe.documents.prose.stretches import Source, Stretch, spliced
from mtpipe.documents.segments import (
    Code,
    Document,
    Kind,
    Segment,
    has_words,
    merged,
    shown_text,
    text_of,
)
from mtpipe.documents.settings import FillSettings, ImportSettings
from mtpipe.documents.units import Paragraph
from mtpipe.files import TextFile
from mtpipe.progress import log
from mtpipe.text.whitespace import join_wrapped

_FULL_LINE = (
    40  # characters; a shorter line was ended on purpose, unless its sentence plainly goes on
)
_SENTENCE_END = re.compile(r"[.!?:。！？：][\"'’”)]*\s*$")
_INERT = re.compile(r"[^\W\d_][^\\`*_\[\]<&~$|#{]*")  # text that cannot be taken for markup
_BLOCK_START = re.compile(r"^\s*(?:\d+(?=[.)](?:\s|$))|(?=[-+=>#:(]))")
_SPECIAL = re.compile(r"[\\`*\[\]<&~$|#{]|(?<![^\W_])_|_(?![^\W_])|!$")
_TAGS = {"Emphasis": "em", "Strong": "strong", "Strikethrough": "del"}
_INNER_LINE_END = re.compile(r"\n[ \t>]*")
_WRAPPABLE = re.compile(r"(?<=[^\s\\]) (?=[^\W\d_])")  # a line that starts with a letter is text


def read_paragraphs(file: TextFile, settings: ImportSettings) -> Iterator[Paragraph]:
    stretches = _stretches(file, read_saved(file, file.whole()).text, None)
    return paragraphs_of(own.segment for own in sorted(stretches, key=lambda own: own.start))


def open_document(
    file: TextFile, data: bytes, languages: tuple[str, str], settings: FillSettings
) -> Document:
    saved = read_saved(file, data).in_unicode()
    anchors = Anchors(saved.text, str(file), settings.anchors)
    return spliced(saved, data, _stretches(file, saved.text, anchors))


def _stretches(file: TextFile, text: str, anchors: Anchors | None) -> list[Stretch]:
    """With no `anchors`, only the running text, for a corpus."""
    running = anchors is None
    start, stretches = front_matter(text)
    reader = Reader(text, start)
    for block in reader.blocks():
        segment, wrap = _unwrapped(block, text)
        write = partial(_write, file, reader, block, wrap)
        if anchors and block.heading and (tags := anchors.tags_for(shown_text(segment))):
            write = partial(_after, tags, write)
        stretches.append(Stretch(block.start, block.end, segment, write))
    reader.add_defined_titles()
    stretches += [] if running else reader.attributes
    if reader.html_blocks:  # most files have none, and need not wait for that parser
        from mtpipe.documents.prose.markdown_html import with_html_blocks

        return with_html_blocks(reader, stretches, running)
    return stretches


def _after(
    tags: str, write: Callable[[Segment, Source], str], segment: Segment, source: Source
) -> str:
    return tags + write(segment, source)


def _unwrapped(block: Block, text: str) -> tuple[Segment, str | None]:
    """Without the line ends inside sentences. If there were any, also how such a line goes on."""
    segment, wrap, pieces = list[str | Code](), None, block.pieces
    for n, piece in enumerate(pieces):
        if isinstance(piece, LineEnd) and piece.soft and _runs_on(pieces, n, text):
            before, after = (text_of(pieces[k : k + 1]) for k in (n - 1, n + 1))
            segment.append(" " if " " in join_wrapped(f"{before[-1:]}\n{after[:1]}") else "")
            wrap = piece.prefix if wrap is None else wrap
        else:
            segment.append(piece)
    return merged(segment), wrap


def _runs_on(pieces: Segment, n: int, text: str) -> bool:
    before, end, after = pieces[n - 1], pieces[n], pieces[n + 1] if n + 1 < len(pieces) else ""
    assert isinstance(end, Code)
    if any(isinstance(own, Code) and own.kind is Kind.BREAK for own in (before, after)):
        return False
    if isinstance(after, str) and after[:1].islower():
        return True
    line = text[text.rfind("\n", 0, end.markup[0]) + 1 : end.markup[0]]
    worded = isinstance(before, str) or isinstance(after, str)  # unlike a list of links
    on_line = takewhile(
        lambda own: not isinstance(own, LineEnd), (pieces[k] for k in range(n)[::-1])
    )
    worded = worded and has_words(list(on_line))
    full = len(line.encode()) >= _FULL_LINE or line.endswith(",")
    return worded and full and not _SENTENCE_END.search(line[-9:])


def _write(
    file: TextFile, reader: Reader, block: Block, wrap: str | None, segment: Segment, source: Source
) -> str:
    for care in range(4):
        pieces = [_spelt(piece, source, block, care) for piece in segment]
        if _reads_back(reader, block, segment, pieces):
            break
    else:
        line = reader.text.count("\n", 0, block.start) + 1
        log.warning("%s:%d: its translation would change the markup, and is left out", file, line)
        return reader.text[block.start : block.end]
    pieces = [own + p.prefix if isinstance(p, LineEnd) else own for p, own in zip(segment, pieces)]
    pieces[-1] += " " * pieces[-1].endswith("\\")  # which would escape a cell's |
    return "".join(pieces) if wrap is None else _wrapped(segment, pieces, reader.text, block, wrap)


def _reads_back(reader: Reader, block: Block, segment: Segment, pieces: list[str]) -> bool:
    """Whether the parser finds the segment's text and markup in the pieces that spell it."""
    text = "".join(pieces)
    if len(segment) == 1 and _INERT.fullmatch(text):
        return True
    before = reader.text[reader.text.rfind("\n", 0, block.start) + 1 : block.start]
    inside = block.context == "Heading" or "|" in before  # so that it can start no block
    again = Reader("# " * inside + text, outer=reader)
    found = [own for own in again.blocks() if own.image == block.image]
    if len(found) != 1:
        return False
    read = found[0].pieces
    spelt = [_spelt(own, lambda start, end: again.text[start:end], block, 0) for own in read]
    return _outline(read, spelt) == _outline(segment, pieces)


def _outline(segment: Segment, pieces: list[str]) -> str:
    """Codes that touch may be read as one, but two * must not become a **."""
    marked = (
        p if isinstance(p, str) else f"\0{p.name * (p.name in _TAGS and own[0] != '<')}{own}\0"
        for p, own in zip(segment, pieces)
    )
    return "".join("".join(marked).split()).replace("\0\0", "")


def _spelt(piece: str | Code, source: Source, block: Block, care: int) -> str:
    """With more `care`: escapes at the start, then on every mark, and then tags for emphasis."""
    if isinstance(piece, str):
        text = piece.replace("\n", " ")
        if care > 1:
            text = _SPECIAL.sub(r"\\\g<0>", text)
        else:
            text = text.translate(block.spellings) if block.spellings else text
        return _BLOCK_START.sub(r"\g<0>\\", text) if care else text
    if care > 2 and piece.name in _TAGS:
        return f"<{'/' * (piece.kind is Kind.CLOSE)}{_TAGS[piece.name]}>"
    markup = piece.markup if isinstance(piece.markup, str) else source(*piece.markup)
    return markup if isinstance(piece, LineEnd) else _INNER_LINE_END.sub(" ", markup)


def _wrapped(segment: Segment, pieces: list[str], text: str, block: Block, prefix: str) -> str:
    """At the margin of the source's lines."""
    first = text.rfind("\n", 0, block.start) + 1
    lengths = sorted(map(len, text[first : block.end].split("\n")))
    margin = max(_FULL_LINE, lengths[-1] if lengths[-1] <= 120 else lengths[-2])  # but for a link
    words = [""]
    for piece, own in zip(segment, pieces):
        head, *rest = _WRAPPABLE.split(own) if isinstance(piece, str) else [own]
        words[-1] += head
        words += rest
    lines = (text[first : block.start] + words[0]).split("\n")
    for word in words[1:]:
        head, *rest = word.split("\n")
        if len(lines[-1]) + 1 + len(head) > margin:
            lines.append(prefix + head)
        else:
            lines[-1] += " " + head
        lines += rest
    return "\n".join(lines)[block.start - first :]
