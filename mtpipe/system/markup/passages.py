"""A segment taken apart: passages of plain text to translate, and what stays between them."""

from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import regex

from mtpipe.documents.segments import Code, Kind, Segment
from mtpipe.system.markup.literals import AccessKey, Literal, Span
from mtpipe.text.protected import ITEM

MAX_DEPTH = 50  # tags nested deeper stay where they are
_WORD_START = regex.compile(r"\p{LC}{3}")
_WORD_END = regex.compile(
    r"(?r)(?:\p{LC}{3}|\p{Ll}{2}(?=[.,!?]))[\p{Pe}\p{QMark}]?[.,!?]?[\p{Pe}\p{QMark}]?$"
)

Finder = Callable[[str], list[Span]]  # in order, and never overlapping


class Tag(NamedTuple):
    offset: int
    code: Code
    kind: Kind  # the part that it plays here


class Passage(NamedTuple):
    text: str  # with ITEM in the place of each item
    items: Sequence[Code] = ()
    tags: Sequence[Tag] = ()  # balanced
    codes: Sequence[Code] = ()  # both, in the order of the source


Part = Passage | str | Code


def parts_of(segment: Segment, find: Finder, raw: bool) -> list[Part]:
    pieces: Segment = []
    if len(segment) == 1 and isinstance(text := segment[0], str):
        if not (spans := find(text)) and text and text == text.strip():
            return [Passage(text)]
        pieces = _marked(segment, lambda _: spans)
    else:
        for solid, group in groupby(segment, _is_solid):
            run = list(group)
            pieces += run if solid else _marked(run, find)
    pieces, partners, fixed = _paired(pieces)
    parts: list[Part] = []
    for stays, group in groupby(pieces, fixed.__contains__):
        run = list(group)
        parts += run if stays else _peeled(deque(run), partners, raw)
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
            tags.append(Tag(size, piece, piece.kind))
    text, at = "".join(texts), 0
    pieces: Segment = []
    for start, end, code in find(text):
        pieces += _with_tags(text, at, start, tags, start)
        pieces += _coded(_with_tags(text, start, end, tags, end - 1), code)
        at = end
    pieces += _with_tags(text, at, len(text), tags, len(text))
    return pieces


def _with_tags(text: str, start: int, end: int, tags: deque[Tag], last: int) -> Segment:
    """A stretch of the text, with the tags up to offset `last`, which are taken off the queue."""
    pieces: Segment = []
    while tags and tags[0].offset <= last:
        offset, code, _ = tags.popleft()
        pieces += (text[start:offset], code)
        start = offset
    return [piece for piece in (*pieces, text[start:end]) if piece]


def _coded(found: Segment, code: Literal) -> Segment:
    """Tags round part of a term or an amount go round all of it. The rest is cut: <b>Alt</b>+F4."""
    tags = [piece for piece in found if isinstance(piece, Code)]
    if isinstance(code, AccessKey):
        if code.appended:
            return [code, *tags]
        return [code, *(p.replace(code.markup, "") if isinstance(p, str) else p for p in found)]
    rewritten = code.source not in ("", code.markup)
    if code.term or rewritten or all(tag.kind is Kind.POINT for tag in tags):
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
    """In text, a lone </s> is talked about, like a word."""
    if not isinstance(code, Literal) or code.kind not in (Kind.OPEN, Kind.CLOSE):
        return code
    return Literal(Kind.WORD if code.name[:1] == "<" else Kind.POINT, code.markup)


def _peeled(run: deque[str | Code], partners: dict[Code, Code], raw: bool) -> list[Part]:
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
        elif isinstance(first, Code) and first.kind is Kind.POINT and type(first) is not AccessKey:
            before.append(run.popleft())
        elif isinstance(last, Code) and last.kind is Kind.POINT:
            after.append(run.pop())
        elif isinstance(first, Code) and first in partners and partners[first] is run[1]:
            before += (run.popleft(), run.popleft())
        else:
            before += _passage(list(run), raw)
            break
    return before + after[::-1]


def _passage(run: Segment, raw: bool) -> Iterator[Part]:
    texts, items, size = [""], [], 0
    tags: list[Tag] = []
    for n, piece in enumerate(run):
        if isinstance(piece, str):
            text = _parted(texts[-1], piece) if raw else piece
        elif piece.kind is Kind.WORD and not (raw and _clings(run, n)):
            items.append(piece)
            text = ITEM
        else:
            _add_tag(tags, size, piece, opens=_touches(run, n + 1, _WORD_START))
            continue
        if text:
            texts.append(text)
            size += len(text)
    if text := "".join(texts).rstrip():
        tags = [tag._replace(kind=Kind.POINT) if tag.kind is Kind.WORD else tag for tag in tags]
        yield Passage(text, items, tags, [piece for piece in run if isinstance(piece, Code)])
    else:
        yield from run


def _parted(previous: str, text: str) -> str:
    """A tag parts two words, as in <b>Haus</b>tür, but not a word and one letter: <b>H</b>aus."""
    if previous[-1:] in ("", " "):
        return text.lstrip(" ")
    seam = previous[-2:] + text[:2]
    return " " + text if len(seam) == 4 and seam.isalpha() else text


def _clings(run: Segment, n: int) -> bool:
    """Whether this item is a note on a word that it touches, as in book™ or closed.[7]."""
    if isinstance(item := run[n], Literal) and item.source:
        return False
    return _touches(run, n - 1, _WORD_END) != _touches(run, n + 1, _WORD_START)


def _touches(run: Segment, n: int, edge: regex.Pattern[str]) -> bool:
    return 0 <= n < len(run) and isinstance(run[n], str) and edge.match(run[n]) is not None


def _add_tag(tags: list[Tag], offset: int, code: Code, opens: bool) -> None:
    """An item before one word and the next after another are a pair: {start}click here{end}."""
    if code.kind is not Kind.WORD:
        tags.append(Tag(offset, code, code.kind))
    elif not opens and tags and tags[-1].kind is Kind.WORD:
        tags[-1:] = tags[-1]._replace(kind=Kind.OPEN), Tag(offset, code, Kind.CLOSE)
    else:
        tags.append(Tag(offset, code, Kind.WORD if opens else Kind.POINT))  # WORD: may yet open
