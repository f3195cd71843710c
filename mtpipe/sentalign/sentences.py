"""A document as the aligner takes it, and what it notes about each sentence besides the words."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from anyascii import anyascii

from mtpipe.ragged import Array
from mtpipe.text.whitespace import join_sentences

_MARKS = ".?!:;,"
_CLOSERS = " \"')]>"
_MOST_BREAKS = 0.8  # for each sentence
ENDINGS = len(_MARKS) + 2  # the last two: any other character, and the end of a paragraph


class Document(NamedTuple):
    sentences: list[str]
    paragraphs: Sequence[int] = ()  # the sentences that start one
    times: Sequence[tuple[float, float]] = ()  # of each subtitle, in seconds

    def joined(self, numbers: Sequence[int]) -> str:
        return join_sentences([self.sentences[n] for n in numbers])


class Sentences(NamedTuple):
    """Every source document's sentences, then every target document's."""

    sources: int
    lengths: Array
    endings: Array
    continued: Array  # whether the next sentence starts in lower case
    paragraph_ends: Array  # whether a bead must end after this one
    times: Array


def describe(pairs: Sequence[tuple[Document, Document]], lengths: Array) -> Sentences:
    documents = [(pair[side], pair[1 - side]) for side in (0, 1) for pair in pairs]
    texts = [text for document, _ in documents for text in document.sentences]
    endings = np.array([_ending(text) for text in texts], np.int64)
    continued = np.roll([text.lstrip()[:1].islower() for text in texts], -1)
    paragraph_ends, times, at = np.zeros(len(texts), bool), np.full((len(texts), 2), np.nan), 0
    for document, partner in documents:
        size = len(document.sentences)
        if _has_paragraphs(document) and _has_paragraphs(partner):
            ends = [start for start in document.paragraphs if 0 < start <= size] + [size]
            paragraph_ends[[at + end - 1 for end in ends]] = True
        if document.times and partner.times:
            times[at : at + size] = document.times
        at += size
    endings[paragraph_ends] = ENDINGS - 1
    sources = sum(len(source.sentences) for source, _ in pairs)
    return Sentences(sources, lengths + 1.0, endings, continued, paragraph_ends, times)


def _has_paragraphs(document: Document) -> bool:
    """A break after nearly every sentence is just layout, and must not keep sentences apart."""
    size = len(document.sentences)
    breaks = len({start for start in document.paragraphs if 0 < start < size})
    return 0 < breaks < _MOST_BREAKS * size + 5


def _ending(text: str) -> int:
    last = anyascii(text.rstrip()[-6:]).rstrip(_CLOSERS)[-1:]
    return _MARKS.index(last) if last and last in _MARKS else len(_MARKS)
