"""What mt-translate needs of a translation model.

An engine sees prepared text only: tokenised, cased and escaped as its training text was. Tags,
case, glossaries and the promise that an item comes out exactly once are the work of the layer
above, which relies on nothing but the links. A pretrained network reads the raw text instead, which
comes with the tokens.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

from mtpipe.decoder.guide import Prefix
from mtpipe.system.engines.explanation import Explanation, Span

Link = tuple[int, int]  # a source position and a target position, from 0


class Forced(NamedTuple):
    """A source span and the target words wanted for it."""

    start: int
    end: int
    words: list[bytes]


class Raw(NamedTuple):
    """A sentence as a pretrained network is shown it."""

    text: str
    spans: Sequence[Span]  # of each of the sentence's words
    items: Sequence[str]  # each of these is one word of the translation, wherever it stands there
    write: Callable[["Translation"], str]  # another engine's translation, as the network would


class Sentence(NamedTuple):
    """An engine is free to ignore forced spans, walls and zones."""

    words: list[bytes]  # may be none; none is empty, or holds a space, a tab or an LF
    forced: Sequence[Forced] = ()  # in order, and never overlapping
    linked: bool = False  # whether links are wanted
    walls: Sequence[int] = ()  # no reordering crosses one; each stands before that word
    zones: Sequence[Span] = ()  # once one is entered, it is finished before anything else
    raw: Raw | None = None
    prefix: Prefix | None = None  # for `translate` of phrases alone: how the translation starts
    context: Sequence[bytes] = ()  # the previous sentence's words, if the engine `has_context`


class Translation(NamedTuple):
    words: list[bytes]
    links: Sequence[Link] = ()  # a word on either side may have none, or several
    unknown: Sequence[int] = ()  # the source positions of words that the model does not know
    score: float = 0.0  # higher is better; it ranks only the translations of one sentence
    explanation: Explanation | None = None  # only from `Engine.explain`
    gaps: Sequence[str] | None = None  # before each word, from an engine that writes raw text


class Engine(Protocol):
    batch_bytes: int  # how much source text it likes in one call
    callers: int  # how many threads should call it at once; 1 if it has threads of its own

    def translate(self, sentences: Sequence[Sentence]) -> list[Translation]:
        """A translation for each sentence, whatever else is in the batch."""

    def explain(self, sentences: Sequence[Sentence]) -> list[Translation]:
        """The same translations, each with its links and its explanation."""

    def n_best(self, sentences: Sequence[Sentence], n: int) -> list[list[Translation]]:
        """For each sentence, from 1 to n distinct translations, best first.

        The search may be wider than that of `translate`, and so find a better first one.
        """


def distinct(translations: Sequence[Translation]) -> list[Translation]:
    """The first of those with the same words."""
    firsts: dict[tuple[bytes, ...], Translation] = {}
    for translation in translations:
        firsts.setdefault(tuple(translation.words), translation)
    return list(firsts.values())
