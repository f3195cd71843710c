"""Quotation marks and brackets come out as the pairs that went in, round the same words.

The engine sees them, since it knows whether a comma goes inside. Where it has lost, added or
misplaced one, all are put back as tags are, by the word links.
"""

import unicodedata
from bisect import bisect_left
from collections.abc import Iterator
from itertools import accumulate

from mtpipe.documents.segments import Code, Kind
from mtpipe.system.markup.passages import Tag
from mtpipe.system.markup.tags import Word, places
from mtpipe.system.sentences.items import Token
from mtpipe.system.sentences.records import Prepared
from mtpipe.text.filters import Memo
from mtpipe.text.normal import normal
from mtpipe.text.pairs import QUOTES, Pair, family
from mtpipe.text.quotes import joins_words
from mtpipe.text.typography import CLOSING, OPENING, Typography

# Older tables have every kind of quotation mark, and not just the normal form.
is_mark = Memo[str, bool](lambda token: bool(family(normal(token)))).__getitem__


def paired(tokens: list[Token], prepared: Prepared, typography: Typography) -> list[Token]:
    marks = {at: pair for pair in prepared.pairs for at in pair if at is not None}
    found = {}  # for each mark of the engine's, the source's that it stands for, if any
    for j, token in enumerate(tokens):
        if is_mark(token.text) and not token.kept:
            origin = next((at for at in token.sources if at in marks), None)
            if origin is not None or not _is_apostrophe(tokens, j, typography.language):
                found[j] = origin
    if not (marks or found):
        return tokens
    own = {at: tokens[j].text for j, at in found.items() if at is not None}
    written = dict(_written(prepared, own, typography))
    if not _hold_their_words(tokens, found, marks):
        tokens = _placed([t for j, t in enumerate(tokens) if j not in found], written, prepared)
    else:
        origins = [found.get(j, -1) for j in range(len(tokens))]
        tokens = [written.get(at, token) for token, at in zip(tokens, origins) if at is not None]
    openings = [written[at] for at, pair in marks.items() if at == pair.opening and at in written]
    for j in range(1, len(tokens) - 1):  # a clause's comma goes before the mark that opens it
        if tokens[j + 1].text == "," and not tokens[j + 1].kept and tokens[j] in openings:
            tokens[j : j + 2] = tokens[j + 1], tokens[j]
    return tokens


def _is_apostrophe(tokens: list[Token], at: int, language: str) -> bool:
    """Moses's rules part it from the words of "the boys' school" and of the German "geht's"."""
    before, after = (tokens[j].text if 0 <= j < len(tokens) else "" for j in (at - 1, at + 1))
    if tokens[at].text not in "'’" or not before[-1:].isalnum():
        return False
    if language != "en" and after.isalpha():
        return True
    return before[-1] == "s" or joins_words(before, after, language)


def _written(
    prepared: Prepared, own: dict[int, str], typography: Typography
) -> Iterator[tuple[int, Token]]:
    """The token for each mark of the source. `own` has what the engine wrote for them."""
    quoted: list[int] = []  # where the quotations that are open end
    for opening, closing in sorted(prepared.pairs, key=lambda pair: pair.opening or 0):
        first = closing or 0 if opening is None else opening
        sides = [(side, at) for side, at in enumerate((opening, closing)) if at is not None]
        if prepared.forms[first] == "'" and len(sides) == 1:  # it may be an apostrophe after all
            yield (
                first,
                Token(
                    (OPENING, CLOSING)[opening is None], [first], True, written=prepared.raw(first)
                ),
            )
        elif prepared.forms[first] in QUOTES:
            quoted = [end for end in quoted if end > first]
            marks = typography.quotes(prepared.raw(first), inner=len(quoted) % 2 == 1)
            quoted += [closing] if opening is not None and closing is not None else []
            for side, at in sides:
                yield at, Token((OPENING, CLOSING)[side], [at], kept=True, written=marks[side])
        else:
            brackets = [own.get(at, "") for _, at in sides]
            if not _are_brackets(brackets, [side for side, _ in sides], prepared.forms[first]):
                brackets = [typography.mark(prepared.raw(at)) for _, at in sides]
            yield from ((at, Token(text, [at], True)) for (_, at), text in zip(sides, brackets))


def _are_brackets(marks: list[str], sides: list[int], like: str) -> bool:
    """Whether the engine's marks are the source's, or both of them their wide or narrow twins."""
    kinds = [unicodedata.category(mark) for mark in marks if family(mark) == family(like)]
    return (
        kinds == [("Ps", "Pe")[side] for side in sides] and len({m.isascii() for m in marks}) == 1
    )


def _hold_their_words(
    tokens: list[Token], found: dict[int, int | None], marks: dict[int, Pair]
) -> bool:
    """Whether the marks are all there and in order, with each word between the same two."""
    order = sorted(marks)
    if [at for at in found.values() if at is not None] != order:
        return False
    depths = [0, *accumulate(1 if at == marks[at].opening else -1 for at in order)]
    passed = 0
    for j, token in enumerate(tokens):
        if j in found:
            passed += found[j] is not None
        elif token.sources and (token.code or any(map(str.isalnum, token.text))):
            places = {bisect_left(order, i) for i in token.sources}
            # A word outside all pairs may move past one.
            if passed not in places and (depths[passed] or all(depths[p] for p in places)):
                return False
    return True


def _placed(tokens: list[Token], written: dict[int, Token], prepared: Prepared) -> list[Token]:
    spans, ends = prepared.spans, (0, len(prepared.spans) - 1)
    kinds: dict[int, Kind] = {}
    for opening, closing in prepared.pairs:
        if opening is not None and closing is not None:
            kinds |= {opening: Kind.OPEN, closing: Kind.CLOSE}
    # A lone mark at either end belongs to a quotation that goes on beyond this sentence.
    first, last = ([written.pop(at)] if at in written and at not in kinds else [] for at in ends)
    openings = {pair.opening for pair in prepared.pairs}
    tags = []
    for at, token in sorted(written.items()):
        kind = kinds.get(at, Kind.POINT)
        tags.append(Tag(spans[at][at in openings], Code(kind, token), kind))
    sentence = 0, len(prepared.text)
    words = [Word("", token.text, [spans[i] for i in token.sources], sentence) for token in tokens]
    for position, _, code in reversed(list(places(prepared.text, tags, words))):
        tokens.insert(position, code.markup)
    return first + tokens + last
