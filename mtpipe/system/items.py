"""Making each forced span come out exactly once, whatever the engine made of it."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from mtpipe.system.engines.engine import Forced, Sentence, Translation

_PUNCTUATION = frozenset([b".", b",", b":", b";", b"!", b"?"])
_DIGITS = re.compile(rb"\d+")


class Token(NamedTuple):
    word: bytes
    sources: Sequence[int]
    item: int | None = None  # the forced span that this stands for


def linked_tokens(sentence: Sentence, translation: Translation) -> list[Token]:
    sources = defaultdict(list)
    for source, target in translation.links:
        if source < len(sentence.words):
            sources[target].append(source)
    return [Token(word, sources.get(j, ())) for j, word in enumerate(translation.words)]


def settled(sentence: Sentence, tokens: list[Token], ordered: Sequence[int]) -> list[Token]:
    """One token for each forced span. Those that are `ordered` keep their order."""
    spans, tokens = sentence.forced, list(tokens)
    missing = list(range(len(spans)))
    for find in (_linked_copy, _any_copy, _linked_words):
        for item in list(missing):
            if places := find(spans[item], tokens):
                tokens[places[0]] = _token(spans, item)
                for place in reversed(places[1:]):
                    del tokens[place]
                missing.remove(item)
    for item in missing:
        tokens.insert(_after_neighbour(spans[item], tokens), _token(spans, item))
    turns = iter(ordered)
    return [
        _token(spans, next(turns)) if token.item in ordered else token
        for token in _without_repeats(sentence, tokens)
    ]


def _token(spans: Sequence[Forced], item: int) -> Token:
    """Its word is one that the detokeniser will space as it would the real thing."""
    start, end, words = spans[item]
    return Token(b"0" if words[0][:1].isdigit() else b"x", range(start, end), item)


def _copies(span: Forced, tokens: list[Token]) -> Iterator[range]:
    wanted = [word.lower() for word in span.words]
    words = [token.word.lower() if token.item is None else b"" for token in tokens]
    for start, word in enumerate(words):
        if word == wanted[0] and words[start : start + len(wanted)] == wanted:
            yield range(start, start + len(wanted))


def _is_linked(token: Token, span: Forced) -> bool:
    return token.item is None and any(span.start <= i < span.end for i in token.sources)


def _linked_copy(span: Forced, tokens: list[Token]) -> Sequence[int]:
    copies = _copies(span, tokens)
    return next((own for own in copies if any(_is_linked(tokens[j], span) for j in own)), ())


def _any_copy(span: Forced, tokens: list[Token]) -> Sequence[int]:
    return next(_copies(span, tokens), ())


def _linked_words(span: Forced, tokens: list[Token]) -> Sequence[int]:
    """The engine's own translation of the span, less any punctuation after it."""
    places = [
        place
        for place, token in enumerate(tokens)
        if _is_linked(token, span) and all(span.start <= i < span.end for i in token.sources)
    ]
    while places and tokens[places[-1]].word in _PUNCTUATION:
        places.pop()
    return places


def _after_neighbour(span: Forced, tokens: list[Token]) -> int:
    """The place after the translation of the nearest word on its left."""
    left = ((i, j) for j, token in enumerate(tokens) for i in token.sources if i < span.start)
    return max(left, default=(0, -1))[1] + 1


def _without_repeats(sentence: Sentence, tokens: list[Token]) -> Iterator[Token]:
    """Further copies of a term stay, since other words may well have the same translation."""
    forced = {i for start, end, _ in sentence.forced for i in range(start, end)}
    free = [word for i, word in enumerate(sentence.words) if i not in forced]
    copied = [own[0] for start, _, own in sentence.forced if own == [sentence.words[start]]]
    words = set(copied).difference(free)
    numbers = set(_DIGITS.findall(b" ".join(word for word in copied if word[:1] not in b"{%&")))
    numbers.difference_update(_DIGITS.findall(b" ".join(free)))
    for token in tokens:
        digits = () if b"&" in token.word else _DIGITS.findall(token.word)
        if token.item is not None or (token.word not in words and numbers.isdisjoint(digits)):
            yield token
