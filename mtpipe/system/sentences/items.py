"""Making each item come out exactly once, whatever the engine made of it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import regex

from mtpipe.documents.segments import Code
from mtpipe.system.markup.literals import is_term
from mtpipe.text.filters import Memo

_PUNCTUATION = regex.compile(r"[\p{Term}\p{QMark}\p{Ps}\p{Pe}\p{Pd}…]++")
_DIGITS = re.compile(r"\d+")


@dataclass(slots=True, eq=False)
class Token:
    """A word or mark of the translation."""

    text: str
    sources: Sequence[int]  # the source tokens that it is linked to
    kept: bool = False  # it comes from the source, and no rule may respell it
    term: bool = False  # but it takes the capitals that its place calls for
    code: Code | None = None  # what is carried in its place
    written: str = ""  # its spelling, if the text only stands for it, as “ does for „


class Item(NamedTuple):
    """Source tokens that must come out as the target tokens given, or as the code."""

    start: int
    end: int
    words: list[str]
    code: Code | None = None


is_punctuation = Memo[str, bool](lambda text: bool(_PUNCTUATION.fullmatch(text))).__getitem__


def linked_tokens(words: Sequence[str], links: Sequence[tuple[int, int]], size: int) -> list[Token]:
    sources: list[list[int]] = [[] for _ in words]
    for source, target in links:
        if source < size:
            sources[target].append(source)
    return list(map(Token, words, sources))


def settled(items: Sequence[Item], tokens: list[Token], source: Sequence[str]) -> list[Token]:
    """The tokens, with one that is `kept` for each item."""
    missing = list(items)
    for find in (_linked_copy, _any_copy, partial(_linked_words, source)):
        for item in list(missing):
            if places := find(item, tokens):
                tokens[places[0]] = _token(item)
                for place in reversed(places[1:]):
                    del tokens[place]
                missing.remove(item)
    for item in missing:
        tokens.insert(_after_neighbour(item.start, tokens), _token(item))
    return list(_without_repeats(items, tokens, source))


def _token(item: Item) -> Token:
    """A term is a word like any other, but for its spelling, which is the glossary's."""
    sources = range(item.start, item.end)
    if item.code and is_term(item.code):
        return Token(item.code.markup, sources, kept=True, term=True)
    return Token(" ".join(item.words), sources, kept=True, code=item.code)


def _copies(item: Item, tokens: list[Token]) -> Iterator[range]:
    wanted = [word.lower() for word in item.words]
    words = ["" if token.kept else token.text.lower() for token in tokens]
    for start, word in enumerate(words):
        if word == wanted[0] and words[start : start + len(wanted)] == wanted:
            yield range(start, start + len(wanted))


def _is_linked(token: Token, item: Item) -> bool:
    return not token.kept and any(item.start <= i < item.end for i in token.sources)


def _linked_copy(item: Item, tokens: list[Token]) -> Sequence[int]:
    copies = _copies(item, tokens)
    return next((own for own in copies if any(_is_linked(tokens[j], item) for j in own)), ())


def _any_copy(item: Item, tokens: list[Token]) -> Sequence[int]:
    return next(_copies(item, tokens), ())


def _linked_words(source: Sequence[str], item: Item, tokens: list[Token]) -> Sequence[int]:
    """The engine's own translation of the item, less any punctuation that it added."""
    own = {*item.words, *source[item.start : item.end]}
    return [
        place
        for place, token in enumerate(tokens)
        if _is_linked(token, item) and (token.text in own or not is_punctuation(token.text))
        if all(item.start <= i < item.end for i in token.sources)
    ]


def _after_neighbour(position: int, tokens: list[Token]) -> int:
    """The place after the translation of the nearest word on the left of a source position."""
    left = ((i, j) for j, token in enumerate(tokens) for i in token.sources if i < position)
    return max(left, default=(0, -1))[1] + 1


def _without_repeats(
    items: Sequence[Item], tokens: list[Token], source: Sequence[str]
) -> Iterator[Token]:
    """Further copies of a term stay, since other words may well have the same translation."""
    taken = {i for item in items for i in range(item.start, item.end)}
    free = [word for i, word in enumerate(source) if i not in taken]
    words = {own[0] for start, _, own, _ in items if own == [source[start]]}.difference(free)
    numbers = {n for item in items if item.words[0][:1] not in "{%&" for n in _numbers(item.words)}
    numbers.difference_update(_numbers(free))
    for token in tokens:
        if token.kept or (token.text not in words and numbers.isdisjoint(_numbers([token.text]))):
            yield token


def _numbers(words: Sequence[str]) -> list[str]:
    return _DIGITS.findall(" ".join(words))
