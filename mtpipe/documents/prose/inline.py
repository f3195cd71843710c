"""The segments of prose documents, whose markup lies inside paragraphs and even inside words."""

from collections.abc import Iterable, Iterator
from itertools import accumulate

import regex

from mtpipe.documents.segments import Kind, Segment, merged, shown_text, text_of
from mtpipe.documents.units import Paragraph
from mtpipe.text.segmenter import UNSPACED
from mtpipe.text.whitespace import one_line

# Letters of the scripts that put spaces between words. In the others, a tag may stand anywhere.
_SPACED = rf"[[\p{{L}}\p{{M}}\p{{Nd}}]--{UNSPACED}]"
_WORD_START = regex.compile(rf"(?V1){_SPACED}*+")
_WORD_END = regex.compile(rf"(?V1r){_SPACED}*+")
_DEPTHS = {Kind.OPEN: 1, Kind.CLOSE: -1}


def differ(one: Segment, other: Segment) -> bool:
    """Neither the width of a gap counts, nor a tag that has only slid along the same words."""
    if "".join(text_of(one).split()) != "".join(text_of(other).split()):
        return True
    return _unspaced(one) != _unspaced(other) and _untagged(one) != _untagged(other)


def _untagged(segment: Segment) -> Segment:
    solid = (p for p in segment if isinstance(p, str) or p.kind in (Kind.WORD, Kind.BREAK))
    return _unspaced(merged(solid))


def _unspaced(segment: Segment) -> Segment:
    return list(filter(None, [one_line(p) if isinstance(p, str) else p for p in segment]))


def paragraphs_of(segments: Iterable[Segment]) -> Iterator[Paragraph]:
    return map(Paragraph, filter(None, map(one_line, map(shown_text, segments))))


def whole_words(pieces: Segment) -> Segment:
    """Codes inside a word move to its edges, in order, so that the model sees the word whole."""
    if len(pieces := merged(pieces)) < 3:
        return pieces
    segment: Segment = []
    word: Segment = []  # the letters since the last thing that ends a word, and the codes in them
    for piece in pieces:
        if not isinstance(piece, str):
            if word and piece.kind not in (Kind.WORD, Kind.BREAK):
                word.append(piece)
            else:
                segment += (*_joined(word), piece)
                word = []
        elif (start := _WORD_START.match(piece).end()) == len(piece):
            word.append(piece)
        else:
            end = _WORD_END.match(piece).start()
            segment += (*_joined([*word, piece[:start]] if start else word), piece[start:end])
            word = [piece[end:]] if end < len(piece) else []
    return merged(segment + _joined(word))


def _joined(word: Segment) -> Segment:
    """The word goes in the place of its most deeply tagged part, so that no link is left empty."""
    if len(word) < 3:
        return word
    depths = accumulate(0 if isinstance(p, str) else _DEPTHS.get(p.kind, 0) for p in word)
    parts = [(d, len(p), n) for n, (d, p) in enumerate(zip(depths, word)) if isinstance(p, str)]
    place = max(parts)[2]
    return [
        text_of(word) if n == place else "" if isinstance(p, str) else p for n, p in enumerate(word)
    ]
