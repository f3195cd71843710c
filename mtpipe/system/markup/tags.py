"""Putting a passage's tags into its translation, by the word links.

A pair goes round the stretch of target words that holds the most words linked into it and the
fewest linked elsewhere. It stays inside the pair that held it, and clear of the pairs beside it.
So the nesting is that of the source, whatever the links say.
"""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from mtpipe.documents.segments import Code, Kind, Segment
from mtpipe.system.markup.literals import Literal
from mtpipe.system.markup.passages import Tag
from mtpipe.text.normal import Range

_MARKUP_WEIGHT = 100  # of an image or the like, which should neither enter nor leave a link


class Word(NamedTuple):
    gap: str  # the white space before it
    text: str | Code
    sources: Sequence[Range]  # the words that it is linked to
    sentence: Range


@dataclass
class _Element:
    codes: list[Code]  # a pair, or a lone tag
    start: int
    end: int
    children: list["_Element"] = field(default_factory=list)
    words: range = range(0)
    after: bool = False  # if it holds no words: whether it clings to the word before


def places(text: str, tags: Sequence[Tag], words: list[Word]) -> Iterator[tuple[int, bool, Code]]:
    """Each code, with the word that it precedes and whether it clings to the one before that."""
    root = _tree(text, tags)
    root.words = range(len(words))
    _place_children(root, text, words)
    return _in_order(root)


def with_tags(text: str, tags: Sequence[Tag], words: list[Word]) -> Segment:
    closing: dict[int, Segment] = defaultdict(list)  # by the next word, before its gap
    opening: dict[int, Segment] = defaultdict(list)
    for position, clings, piece in places(text, tags, words):
        (closing if clings and position not in opening else opening)[position].append(piece)
    pieces: Segment = []
    for position, word in enumerate(words):
        pieces += (*closing.get(position, ()), word.gap, *opening.get(position, ()), word.text)
    return pieces + closing[len(words)] + opening[len(words)]


def _tree(text: str, tags: Sequence[Tag]) -> _Element:
    stack = [_Element([], 0, len(text))]
    for offset, code, kind in tags:
        offset = min(offset, len(text))
        if kind is Kind.CLOSE:
            stack[-1].codes.append(code)
            stack.pop().end = offset
        else:
            stack[-1].children.append(element := _Element([code], offset, offset))
            if kind is Kind.OPEN:
                stack.append(element)
    return stack[0]


def _place_children(parent: _Element, text: str, words: list[Word]) -> None:
    owners: dict[int, range] = {}
    for child in parent.children:
        if text[child.start : child.end].strip():
            child.words = _best_stretch(child, _near(child, parent, words), words, owners)
            owners.update(dict.fromkeys(child.words, child.words))
    for child in parent.children:
        if not child.words:
            _place_beside(child, parent, text, words, owners)
    for child in parent.children:
        _place_children(child, text, words)


def _near(element: _Element, parent: _Element, words: list[Word]) -> range:
    """The parent's words in the sentences that the element touches."""
    bounds = parent.words.start, parent.words.stop
    first = bisect_left(words, element.start - 1, *bounds, key=lambda word: word.sentence[1])
    last = bisect_right(words, element.end + 1, *bounds, key=lambda word: word.sentence[0])
    return range(first, last)


def _best_stretch(
    element: _Element, near: range, words: list[Word], taken: dict[int, range]
) -> range:
    """The run of free words with the greatest sum of weights (Kadane's algorithm)."""
    best, most, start, total = range(0), 0.0, near.start, 0.0
    for position in near:
        total += -total if position in taken else _weight(words[position], element)
        if total <= 0:
            start, total = position + 1, 0.0
        elif total > most:
            best, most = range(start, position + 1), total
    return best


def _weight(word: Word, element: _Element) -> float:
    scale = 1 if isinstance(word.text, str | Literal) else _MARKUP_WEIGHT
    if any(start < element.end and end > element.start for start, end in word.sources):
        return scale
    if word.sources:
        return -0.75 * scale
    return 0.01 if element.start <= word.sentence[0] and word.sentence[1] <= element.end else -0.01


def _place_beside(
    element: _Element, parent: _Element, text: str, words: list[Word], owners: dict[int, range]
) -> None:
    """For a lone tag, or a pair whose words have no translation: find the nearest that have."""
    at = element.start
    element.after = after = (
        at > 0 and not text[at - 1].isspace() and not text[at : at + 1].isalnum()
    )
    distances = (
        (abs(end - at), -position) if after else (abs(start - element.end), position)
        for position in _near(element, parent, words)
        for start, end in words[position].sources
    )
    position = abs(min(distances, default=(0, parent.words.start))[1])
    if position not in parent.words:
        element.words = parent.words
    elif position not in owners and text[at : element.end].strip():
        element.words = owners[position] = range(position, position + 1)  # a link needs a word
    else:
        beside = owners.setdefault(position, range(position, position + 1))
        element.words = range(beside.stop, beside.stop) if after else beside[:0]


def _in_order(element: _Element) -> Iterator[tuple[int, bool, Code]]:
    words, opens, closes = element.words, element.codes[:1], element.codes[1:]
    yield from ((words.start, element.after and not words, code) for code in opens)
    for child in sorted(element.children, key=_order):
        yield from _in_order(child)
    yield from ((words.stop, element.after or bool(words), code) for code in closes)


def _order(element: _Element) -> tuple[int, int, bool]:
    return element.words.start, element.words.stop, not element.after
