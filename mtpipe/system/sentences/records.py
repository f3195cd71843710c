"""A sentence on its way to an engine."""

from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple

from mtpipe.documents.segments import Code
from mtpipe.system.engines.engine import Sentence
from mtpipe.system.sentences.items import Item
from mtpipe.text.normal import Range
from mtpipe.text.pairs import Pair


class Source(NamedTuple):
    """A raw sentence."""

    text: str  # with ITEM in the place of each code
    codes: Sequence[Code] = ()
    tagged: bool = False


class Style(Enum):
    SENTENCE = auto()
    FRAGMENT = auto()  # starts in lower case
    TITLE = auto()  # A Dog in the Park
    EVERY_WORD = auto()  # A Dog In The Park
    CAPITALS = auto()


class Prepared(NamedTuple):
    text: str
    sentence: Sentence
    # One of each of these three for each of the sentence's words:
    spans: list[Range]  # in the text
    forms: list[str]  # in the normal form, with the source's case
    seen: list[str]  # as the engine sees it
    items: list[Item]
    pairs: list[Pair]
    style: Style | None  # None if case is left alone
    plain: bool  # only words, commas and a final stop, spaced as usual; most steps can skip it

    def raw(self, position: int) -> str:
        start, end = self.spans[position]
        return self.text[start:end]

    def gap_before(self, position: int) -> str:
        return self.text[self.spans[position - 1][1] : self.spans[position][0]]
