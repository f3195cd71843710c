"""From segments to the sentences that an engine translates, and back to segments."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from mtpipe.documents.segments import LETTER, Code, Segment, text_of
from mtpipe.formats.xml_input import split
from mtpipe.system.casing import Style
from mtpipe.system.description import Description
from mtpipe.system.engines.engine import Translation
from mtpipe.system.markup.passages import Part, Passage, parts_of
from mtpipe.system.markup.tags import Range, Word, with_tags
from mtpipe.system.markup.verbatim import (
    ITEM,
    ITEM_LETTER,
    Literal,
    Span,
    as_text,
    gap_marks,
    marks,
    number_marks,
    with_colours,
)
from mtpipe.system.raw_text import Prepared, RawText, Restored, Source
from mtpipe.system.terms import Glossary, Memory
from mtpipe.text.language import base_language

LONG_LINE = 600  # characters; a longer line is split into sentences, and those into pieces
LONG_PREPARED_LINE = 50_000  # the decoder's limit is twice this


class Request(NamedTuple):
    segment: Segment
    sentences: bool = False  # whether it may hold several
    columns: bool = False  # whether tabs and runs of spaces are layout


class Cut(NamedTuple):
    """A sentence's place in its passage."""

    place: Range
    source: Source
    given: str | None  # from the memory
    translated: bool  # by the engine; if neither, it has no words and is copied


class Draft(NamedTuple):
    parts: list[Part]
    cuts: list[list[Cut]]  # for each passage
    prepared: list[Prepared]  # for each translated cut


class Drafter:
    """Needs no engine, and may be called from several threads."""

    def __init__(
        self,
        folder: Path,
        description: Description,
        glossary: Glossary | None = None,
        memory: Memory | None = None,
    ) -> None:
        self._raw = RawText(folder, description)
        self._glossary, self._memory = glossary or Glossary(), memory or Memory()
        self.standard = description.prepare == "standard"
        self._languages = description.source, description.target
        self._gap = "" if base_language(description.target) in ("ja", "zh") else " "

    def prepare(self, requests: Iterable[Request], force_numbers: bool = False) -> list[Draft]:
        drafts, sources, counts = [], [], []
        for segment, sentences, columns in requests:
            parts = self._parts(segment, columns, force_numbers)
            cuts = [self._cuts(part, sentences) for part in parts if isinstance(part, Passage)]
            own = [cut.source for passage in cuts for cut in passage if cut.translated]
            drafts.append(Draft(parts, cuts, []))
            sources += own
            counts.append(len(own))
        prepared = iter(self._raw.prepare(sources))
        for draft, count in zip(drafts, counts):
            draft.prepared.extend(islice(prepared, count))
        return drafts

    def _parts(self, segment: Segment, columns: bool, force_numbers: bool) -> list[Part]:
        if self._memory and all(isinstance(piece, str) for piece in segment):
            if given := self._memory.get(text := text_of(segment)):
                return [text.replace(text.strip(), given)]

        def find(text: str) -> Iterator[Span]:
            numbers = number_marks(text, self._languages) if force_numbers else ()
            gaps = gap_marks(text) if columns else ()
            return chain(gaps, self._glossary.find(text), marks(text, self.standard), numbers)

        if self.standard and "\x1b" in text_of(segment):
            split_up = (with_colours(p) if isinstance(p, str) else [p] for p in segment)
            segment = list(chain.from_iterable(split_up))
        clean = self._raw.spelling.clean
        segment = [clean(piece) if isinstance(piece, str) else piece for piece in segment]
        return parts_of(segment, find, self.standard)

    def _cuts(self, passage: Passage, sentences: bool) -> list[Cut]:
        text = passage.text
        whole = self._cut(passage, (0, len(text)), iter(passage.items))
        longest = LONG_LINE if self.standard else LONG_PREPARED_LINE
        if not whole.translated or not (len(text) > longest or (sentences and self.standard)):
            return [whole]
        places = _sentences(text, self._languages[0]) if self.standard else [whole.place]
        items = iter(passage.items)
        return [self._cut(passage, p, items) for s in places for p in _pieces(text, *s, longest)]

    def _cut(self, passage: Passage, place: Range, items: Iterator[Code]) -> Cut:
        text, tags = passage.text[slice(*place)], passage.tags
        source = Source(text, list(islice(items, text.count(ITEM))), bool(tags))
        given = None
        if self._memory and all(isinstance(item, Literal) for item in source.items):
            inner = bisect_right(tags, place[0], key=lambda tag: tag.offset)
            if inner == len(tags) or tags[inner].offset >= place[1]:
                given = self._memory.get(_original(source))
        terms = (isinstance(item, Literal) and item.term for item in source.items)
        worded = not self.standard or LETTER.search(text) is not None or any(terms)
        return Cut(place, source, given, worded and not given)

    def restore(
        self, drafts: Sequence[Draft], translations: Sequence[Translation]
    ) -> list[Segment]:
        """`translations` has one for each prepared sentence of each draft."""
        prepared = [sentence for draft in drafts for sentence in draft.prepared]
        results = zip(prepared, self._raw.restore(prepared, translations))
        segments = []
        for draft in drafts:
            pieces: Segment = []
            cuts = iter(draft.cuts)
            for part in draft.parts:
                if isinstance(part, Passage):
                    pieces += self._passage(part, next(cuts), results)
                else:
                    pieces.append(part)
            segments.append(list(as_text(filter(None, pieces))))
        return segments

    def _passage(
        self, passage: Passage, cuts: list[Cut], results: Iterator[tuple[Prepared, Restored]]
    ) -> Segment:
        words: list[Word] = []
        for cut in cuts:
            if cut.translated:
                own = self._words(cut.place, *next(results))
            else:
                own = [Word("", cut.given, [cut.place], cut.place)] if cut.given else _copied(cut)
            if words and own:
                between = passage.text[words[-1].sentence[1] : cut.place[0]]
                own[0] = own[0]._replace(gap=self._gap if self.standard else between)
            words += own
        if passage.tags:
            return with_tags(passage, words)
        return [piece for word in words for piece in word[:2]]

    def _words(self, place: Range, prepared: Prepared, restored: Restored) -> list[Word]:
        source, locate = prepared.source, self._raw.spelling.locate
        if not (source.items or source.tagged):
            return [Word("", restored.text, (), place)]
        spans = [(place[0] + a, place[0] + b) for a, b in locate(prepared.tokens, source.text)]
        words, last = [], 0
        places = locate(split(restored.line), restored.text)
        for token, (start, end) in zip(restored.tokens, places):
            text: str | Code = restored.text[start:end]
            sources = [spans[i] for i in token.sources if prepared.tokens[i]]
            if token.item is not None:
                text = _item(source.items[token.item], text == "X", prepared.style)
            words.append(Word(restored.text[last:start], text, sources, place))
            last = end
        for n in range(1, len(words)) if self.standard and source.items else ():
            before, after = restored.tokens[n - 1 : n + 1]
            if (before.item, after.item) != (None, None) or b"-" in (before.word, after.word):
                words[n] = words[n]._replace(gap=_gap(words[n - 1], words[n]))
        return words


def _gap(one: Word, other: Word) -> str:
    """Beside an item: none if the source had none, as in %dpx, and nothing new joins a URL."""
    if any(end == start for _, end in one.sources for start, _ in other.sources):
        return ""
    return " " if {one.text, other.text} & {"/", "_", "\\"} else other.gap


def _item(item: Code, capital: bool, style: Style | None) -> str | Code:
    """A term is written as the glossary has it, except where its place calls for capitals."""
    if not (isinstance(item, Literal) and item.term):
        return item
    term = item.markup
    if style is Style.CAPITALS:
        return term.upper()
    return term[0].title() + term[1:] if capital and not term[1:2].isupper() else term


def _copied(cut: Cut) -> list[Word]:
    items = iter(cut.source.items)
    return [
        Word("", next(items) if character == ITEM else character, [(at, at + 1)], cut.place)
        for at, character in enumerate(cut.source.text, cut.place[0])
    ]


def _original(source: Source) -> str:
    texts = (item.term or item.markup for item in source.items if isinstance(item, Literal))
    return re.sub(ITEM, lambda _: next(texts), source.text)


def _sentences(text: str, language: str) -> Iterator[Range]:
    from mtpipe.text.sentences import split_sentences

    end = 0
    for sentence in split_sentences(text.replace(ITEM, ITEM_LETTER), language):
        start = end + (text[end] == " ")
        end = start + len(sentence)
        yield start, end


def _pieces(text: str, start: int, end: int, longest: int) -> Iterator[Range]:
    """Cut after a semicolon or comma if there is one, or else at a space."""
    while end - start > longest:
        window = start + longest // 2, start + longest
        stops = (text.rfind(mark, *window) + len(mark) - 1 for mark in ("; ", ", ", " "))
        stop = next((stop for stop in stops if stop > start), window[1])
        yield start, stop
        start = stop + (text[stop] == " ")
    if start < end:
        yield start, end
