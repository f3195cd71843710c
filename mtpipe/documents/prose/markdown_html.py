"""The HTML in a Markdown file: tags in its paragraphs, and blocks of its own."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator

from mtpipe.documents.prose.html_page import Page, kind_of
from mtpipe.documents.prose.html_tokens import REFUSED, Token
from mtpipe.documents.prose.markdown_blocks import InlineTag, Reader
from mtpipe.documents.prose.stretches import Stretch
from mtpipe.documents.segments import Code, Kind, Segment


def with_tags(reader: Reader, pieces: Segment) -> Segment:
    """Tags are paired. One with no partner, as in rm <file>, is like a word, as <kbd>A</kbd> is."""
    page, segment = Page(reader.text, reader.hidden), list[str | Code]()
    opened: dict[str, list[tuple[int, Token]]] = defaultdict(list)
    for piece in pieces:
        if not isinstance(piece, InlineTag):
            segment.append(piece)
            continue
        tag = page.tokens(*piece.markup)[0]
        tag.start, tag.end = piece.markup
        if "\n" not in reader.text[tag.start : tag.end]:  # or a quotation's > might be inside it
            reader.attributes += page.attribute_stretches([tag])
        kind = kind_of([tag])
        if tag.kind is Kind.OPEN:
            opened[tag.name].append((len(segment), tag))
        if (
            kind is not Kind.CLOSE
            or not opened[tag.name]
            or opened[tag.name][-1][0] >= len(segment)
        ):
            segment.append(
                Code(Kind.WORD if kind in (Kind.OPEN, Kind.CLOSE) else kind, piece.markup)
            )
            continue
        n, first = opened[tag.name].pop()
        if first.state and _is_balanced(segment[n + 1 :]):
            segment[n:] = [Code(kind_of([first, tag]), (first.start, tag.end))]
        else:
            segment[n] = Code(Kind.OPEN, (first.start, first.end), "<" + tag.name)
            segment.append(Code(Kind.CLOSE, piece.markup, "<" + tag.name))
    return segment


def _is_balanced(pieces: Segment) -> bool:
    kinds = [piece.kind for piece in pieces if isinstance(piece, Code)]
    return kinds.count(Kind.OPEN) == kinds.count(Kind.CLOSE)


def with_html_blocks(reader: Reader, stretches: list[Stretch], running: bool) -> list[Stretch]:
    """With the text of those blocks, and without the Markdown that one says not to translate."""
    page = Page(reader.text, _only_html(reader))
    blocks = [page.tokens(lines[0][0], lines[-1][1]) for lines in reader.html_blocks]
    for tokens in blocks:
        stretches += page.stretches(tokens, lines=True)
        stretches += [] if running else page.attribute_stretches(tokens)
    bounds = [] if running else list(_refused(blocks))
    return [own for own in stretches if not bisect_right(bounds, own.start) % 2]


def _only_html(reader: Reader) -> str:
    """The marks of the quotations and lists round the blocks become spaces too."""
    pieces, at = list[str](), 0
    for start, end in (line for lines in reader.html_blocks for line in lines):
        pieces += " " * (start - at), reader.hidden[start:end].replace("\r", " ")
        at = end
    return "".join(pieces)


def _refused(blocks: list[list[Token]]) -> Iterator[int]:
    """Where each element with translate="no" that outlasts its block starts to do so, and ends."""
    name, depth, outlasts = "", 0, False
    for tokens in filter(None, blocks):
        for token in tokens:
            if not depth and token.kind is Kind.OPEN and token.state & REFUSED:
                name = token.name
            if name and token.name == name:
                depth += 1 if token.kind is Kind.OPEN else -1
            if not depth:
                yield from [token.end] * outlasts
                name, outlasts = "", False
        if name != "div":  # the end tags of others may be left out
            name, depth = "", 0
        elif not outlasts:
            yield tokens[-1].end
            outlasts = True
