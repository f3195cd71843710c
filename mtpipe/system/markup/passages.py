"""A segment taken apart: passages of plain text to translate, and what stays between them."""

import re
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from mtpipe.documents.segments import Code, Kind, Segment
from mtpipe.system.markup.verbatim import ITEM, Literal, Span

MAX_DEPTH = 50  # tags nested deeper stay where they are
_SPACES = re.compile(r"\s+")

Finder = Callable[[str], Iterable[Span]]


class Tag(NamedTuple):
    offset: int
    code: Code


class Passage(NamedTuple):
    text: str  # with no space at either end, and ITEM in the place of each item
    items: Sequence[Code] = ()
    tags: Sequence[Tag] = ()  # balanced


Part = Passage | str | Code


def parts_of(segment: Segment, find: Finder, single_spaced: bool) -> list[Part]:
    pieces: Segment = []
    for solid, group in groupby(segment, _is_solid):
        run = list(group)
        pieces += run if solid else _marked(run, find)
    if len(pieces) == 1 and isinstance(text := pieces[0], str) and text == " ".join(text.split()):
        return [Passage(text)]
    pieces, partners, fixed = _paired(pieces)
    parts: list[Part] = []
    for stays, group in groupby(pieces, fixed.__contains__):
        run = list(group)
        parts += run if stays else _peeled(deque(run), partners, single_spaced)
    return parts


def _is_solid(piece: str | Code) -> bool:
    return isinstance(piece, Code) and piece.kind in (Kind.WORD, Kind.BREAK)


def _marked(run: Iterable[str | Code], find: Finder) -> Segment:
    """Put codes in the place of what is found, taking the leftmost and then the longest."""
    texts, tags, size = [], deque[Tag](), 0
    for piece in run:
        if isinstance(piece, str):
            texts.append(piece)
            size += len(piece)
        else:
            tags.append(Tag(size, piece))
    text, at = "".join(texts), 0
    pieces: Segment = []
    for start, end, code in sorted(find(text), key=lambda span: (span.start, -span.end)):
        if start >= at:
            pieces += _with_tags(text, at, start, tags, start)
            pieces += _coded(_with_tags(text, start, end, tags, end - 1), code)
            at = end
    pieces += _with_tags(text, at, len(text), tags, len(text))
    return pieces


def _with_tags(text: str, start: int, end: int, tags: deque[Tag], last: int) -> Segment:
    """A stretch of the text, with the tags up to offset `last`, which are taken off the queue."""
    pieces: Segment = []
    while tags and tags[0].offset <= last:
        offset, code = tags.popleft()
        pieces += (text[start:offset], code)
        start = offset
    return [piece for piece in (*pieces, text[start:end]) if piece]


def _coded(found: Segment, code: Literal) -> Segment:
    """Tags round part of a term go round all of it. Anything else is cut at them: <b>Alt</b>+F4."""
    tags = [piece for piece in found if isinstance(piece, Code)]
    if code.term or all(tag.kind is Kind.POINT for tag in tags):
        inside = next((n for n, tag in enumerate(tags) if tag.kind is Kind.CLOSE), len(tags))
        return [*tags[:inside], code, *tags[inside:]]
    kind = Kind.BREAK if code.kind is Kind.BREAK else Kind.WORD
    return [
        Literal(kind, piece, ordered=True) if isinstance(piece, str) else piece for piece in found
    ]


def _paired(pieces: Segment) -> tuple[Segment, dict[Code, Code], set[Code]]:
    """The pieces, each opening tag's partner, and the codes that cannot move."""
    partners = _partners(pieces)
    paired = {*partners, *partners.values()}
    pieces = [p if isinstance(p, str) or p in paired else _unpaired(p) for p in pieces]
    fixed: set[Code] = set()
    stack: list[Code] = []
    for code in (piece for piece in pieces if isinstance(piece, Code)):
        if code.kind is Kind.OPEN and code in paired and len(stack) < MAX_DEPTH:
            stack.append(code)
        elif stack and code is partners[stack[-1]]:
            stack.pop()
        elif code.kind not in (Kind.WORD, Kind.POINT):
            fixed.update([code], stack)  # the closing tags will then find the stack empty
            stack.clear()
    return pieces, partners, fixed


def _partners(pieces: Segment) -> dict[Code, Code]:
    partners, stack, opened = {}, [], Counter[str]()
    for code in (piece for piece in pieces if isinstance(piece, Code)):
        if code.kind is Kind.OPEN:
            stack.append(code)
            opened[code.name] += 1
        elif code.kind is Kind.CLOSE and opened[code.name]:
            while True:
                opened[(last := stack.pop()).name] -= 1
                if last.name == code.name:
                    partners[last] = code
                    break
    return partners


def _unpaired(code: Code) -> Code:
    """In text, a lone <s> is talked about, like a word, and the & of &File belongs to a word."""
    if not isinstance(code, Literal) or code.kind not in (Kind.OPEN, Kind.CLOSE):
        return code
    return Literal(Kind.WORD if code.name[0] == "<" else Kind.POINT, code.markup, ordered=True)


def _peeled(run: deque[str | Code], partners: dict[Code, Code], single_spaced: bool) -> list[Part]:
    """White space and tags at the edges stay there, unless the tags hold only some words."""
    before: list[Part] = []
    after: list[Part] = []
    while run:
        first, last = run[0], run[-1]
        if isinstance(first, str) and (rest := first.lstrip()) != first:
            before.append(first.removesuffix(rest))
            run.popleft()
            run.extendleft([rest] if rest else [])
        elif isinstance(last, str) and (rest := last.rstrip()) != last:
            after.append(run.pop() if not rest else last.removeprefix(rest))
            if rest:
                run[-1] = rest
        elif isinstance(first, Code) and partners.get(first) is last:
            before.append(run.popleft())
            after.append(run.pop())
        elif isinstance(first, Code) and first.kind is Kind.POINT:
            before.append(run.popleft())
        elif isinstance(last, Code) and last.kind is Kind.POINT:
            after.append(run.pop())
        elif isinstance(first, Code) and first in partners and partners[first] is run[1]:
            before += (run.popleft(), run.popleft())
        else:
            before += _passage(run, single_spaced)
            break
    return before + after[::-1]


def _passage(run: Sequence[str | Code], single_spaced: bool) -> Iterator[Part]:
    texts, items, tags, size = [""], [], [], 0
    for piece in run:
        if isinstance(piece, Code) and piece.kind is not Kind.WORD:
            tags.append(Tag(size, piece))
            continue
        if isinstance(piece, Code):
            items.append(piece)
        text = piece if isinstance(piece, str) else ITEM
        if single_spaced:
            text = _spaced(texts[-1], _SPACES.sub(" ", text))
        if text:
            texts.append(text)
            size += len(text)
    if text := "".join(texts).rstrip():
        yield Passage(text, items, tags)
    else:
        yield from run


def _spaced(previous: str, text: str) -> str:
    """A tag parts two words, as in <b>Haus</b>tür, but not a word and one letter: <b>H</b>aus."""
    if previous[-1:] in ("", " "):
        return text.lstrip()
    seam = previous[-2:] + text[:2]
    return " " + text if len(seam) == 4 and seam.isalpha() else text
