"""Text to translate with the markup inside it, as every document format hands it over."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from itertools import groupby
from typing import Any, NamedTuple

from mtpipe.documents.matches import Matches
from mtpipe.documents.units import Usage

LETTER = re.compile(r"[^\W\d_]")  # text with none needs no translating
_SURROGATE = re.compile("[\ud800-\udfff]")


class Kind(Enum):
    OPEN = auto()  # with its CLOSE, goes round the translation of the words between them
    CLOSE = auto()
    POINT = auto()  # stays beside its word, as a comment does
    WORD = auto()  # plays the part of a word, as a placeholder does
    BREAK = auto()  # no word moves past it


@dataclass(frozen=True, eq=False)
class Code:
    """A piece of markup, which comes back exactly once."""

    kind: Kind
    markup: Any  # whatever its format needs to write it
    name: str = ""  # a CLOSE pairs with the last OPEN of its name


@dataclass(frozen=True, eq=False)
class Shown(Code):
    """Markup that reads as text, as a placeholder or a page number does. A corpus gets that."""

    text: str = ""


Segment = list[str | Code]


class Document(NamedTuple):
    segments: list[Segment]
    render: Callable[[list[Segment]], bytes]  # the file, with these in their place
    usages: Sequence[Usage] = ()  # one for each segment, or none
    # In place of `render`, for a format that notes which translations came from a memory.
    render_marked: Callable[[list[Segment], Matches], bytes] | None = None
    # By a segment's number, the text before it in its document, if not the previous segment.
    before: Mapping[int, Segment] = {}


def text_of(segment: Iterable[str | Code]) -> str:
    """The text without the markup."""
    return "".join([piece for piece in segment if isinstance(piece, str)])


def written(segment: Segment, escape: Callable[[str], str] = str) -> str:
    """For formats whose markup is kept as strings."""
    return "".join(escape(piece) if isinstance(piece, str) else piece.markup for piece in segment)


def merged(pieces: Iterable[str | Code]) -> Segment:
    """With one string, never empty, between any two codes."""
    if type(pieces) is list and len(pieces) == 1 and pieces[0]:  # as most are
        return pieces.copy()
    segment: Segment = []
    for is_text, group in groupby(pieces, str.__instancecheck__):
        if not is_text:
            segment += group
        elif text := text_of(group):
            segment.append(text)
    return segment


def has_words(segment: Segment) -> bool:
    """Half of a surrogate pair, which escapes can spell, is no text that an engine could read."""
    text = text_of(segment)
    return LETTER.search(text) is not None and (text.isascii() or not _SURROGATE.search(text))


def shown_text(segment: Segment) -> str:
    return "".join(map(_shown, segment))


def _shown(piece: str | Code) -> str:
    if isinstance(piece, str):
        return piece
    return piece.text if isinstance(piece, Shown) else " " * (piece.kind is Kind.BREAK)
