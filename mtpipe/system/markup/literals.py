"""Codes that were found in running text, and so go back as text."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from mtpipe.documents.segments import Code, Segment, text_of
from mtpipe.text.case import has_case


@dataclass(frozen=True, eq=False)
class Literal(Code):
    ordered: bool = False  # like %s, it has no name, so only its turn tells what it stands for
    source: str = ""  # for a term or a number, what the source has; the engine sees its words
    term: bool = False  # from a glossary


@dataclass(frozen=True, eq=False)
class AccessKey(Literal):
    """It stands before its word, which the engine sees whole. `source` is the word with its key."""

    appended: bool = False  # as in 開く(_O), which has no word


class Span(NamedTuple):
    start: int
    end: int
    code: Literal


def leftmost_longest(spans: list[Span]) -> list[Span]:
    """Of two that are alike, the earlier in the list."""
    kept: list[Span] = []
    for span in sorted(spans, key=lambda span: (span.start, -span.end)):
        if not kept or span.start >= kept[-1].end:
            kept.append(span)
    return kept


def is_term(code: Code | None) -> bool:
    return isinstance(code, Literal) and code.term


def in_turn(pieces: Segment, codes: Sequence[Code]) -> Segment:
    """The pieces, with the `ordered` literals in the order that they have among the codes."""
    turns = iter([code for code in codes if _is_ordered(code)])
    return [next(turns) if _is_ordered(piece) else piece for piece in pieces]


def _is_ordered(piece: str | Code) -> bool:
    return isinstance(piece, Literal) and piece.ordered


def as_text(pieces: Segment) -> Iterator[str | Code]:
    """The literals as strings again. A URL that has moved up to a | must not run into it."""
    after_url = False
    for piece in _with_keys(pieces):
        if isinstance(piece, Literal):
            yield " " * (after_url and piece.markup[0] == "|") + piece.markup
        else:
            yield piece
        after_url = isinstance(piece, Literal) and "://" in piece.markup


def _with_keys(pieces: Segment) -> Segment:
    """A key goes on the same letter if its word has one, or else on the word's first."""
    place = next((n for n, piece in enumerate(pieces) if isinstance(piece, AccessKey)), None)
    if place is None:
        return pieces
    key, pieces = pieces[place], pieces[:place] + pieces[place + 1 :]
    assert isinstance(key, AccessKey)
    before, after = key.source.split(key.markup)
    place = 0 if key.appended else place
    places = [*range(place, len(pieces)), *range(place)][:1000] if _has_keys(pieces) else []
    for n in places:
        if isinstance(word := pieces[n], str) and has_case(word[:1]):
            at = len(before) if word == before + after else _letter(word, after[0])
            return [*pieces[:n], word[:at] + key.markup + word[at:], *pieces[n + 1 :]]
    return _appended(pieces, f"({key.markup}{after[0].upper()})")


def _has_keys(pieces: Segment) -> bool:
    """A Japanese label has none, even with an English word in it. Its letters say twice as much."""
    letters = list(filter(str.isalpha, text_of(pieces)))
    return 3 * sum(map(has_case, letters)) > 2 * len(letters)


def _letter(word: str, letter: str) -> int:
    return next((at for at, own in enumerate(word) if own.lower() == letter.lower()), 0)


def _appended(pieces: Segment, key: str) -> Segment:
    """Scripts without such letters name the key after the label, before any dots or colon."""
    end = len(pieces)
    while end and isinstance(last := pieces[end - 1], str) and not last.strip(".…:： \n"):
        end -= 1
    return [*pieces[:end], key, *pieces[end:]]
