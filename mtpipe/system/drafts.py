"""From segments to the sentences that an engine translates, and back to segments."""

import re
from bisect import bisect_right
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, pairwise, takewhile
from typing import NamedTuple

from mtpipe.documents.matches import Match, origin_of, worst
from mtpipe.documents.segments import LETTER, Code, Kind, Segment, text_of
from mtpipe.documents.units import Usage
from mtpipe.system.engines.engine import Translation
from mtpipe.system.markup.icu_messages import frames
from mtpipe.system.markup.literals import Literal, Span, as_text, in_turn, is_term, leftmost_longest
from mtpipe.system.markup.passages import Part, Passage, Tag, parts_of
from mtpipe.system.markup.tags import Word, with_tags
from mtpipe.system.memory.recall import Recalled, Recaller, Spelled
from mtpipe.system.memory.store import Memory
from mtpipe.system.sentences.layers import TextLayer
from mtpipe.system.sentences.records import Prepared, Source
from mtpipe.system.terms import Glossary
from mtpipe.text.normal import Range
from mtpipe.text.protected import ITEM
from mtpipe.text.segmenter import segment as spaced

_WORDED = re.compile(f'{LETTER.pattern}|["“”„«»「」]')  # a quotation may have begun before a break
_OVER_EXACT_PARTS = 95  # percent; such a match of the whole beats exact ones of some sentences
_NO_MEMORY = Memory()
_PIECE = re.compile(rf"{ITEM}|\s+|[^\s{ITEM}]+")


class Request(NamedTuple):
    segment: Segment
    sentences: bool = False  # whether it may hold several
    columns: bool = False  # whether runs of spaces are layout
    usage: Usage = Usage()
    previous: Segment | None = None  # in its document


class Cut(NamedTuple):
    """A sentence's place in its passage."""

    place: Range
    source: Source
    given: Match | None  # from the memory
    translated: bool  # by the engine; if neither, it has no words and is copied
    repair: Recalled | None = None  # of a match that is not exact


class Draft(NamedTuple):
    parts: list[Part]
    cuts: list[list[Cut]]  # for each passage
    prepared: list[Prepared]  # for each translated cut
    given: Match | None = None  # for the whole segment


class Outcome(NamedTuple):
    segment: Segment
    match: Match | None  # the worst, if every sentence has one
    words: dict[str, int]  # the source's, by their origin
    unknown: list[str]  # in what was repaired


class Drafter:
    """May be called from several threads. Without a `recaller`, only exact matches are used."""

    def __init__(
        self, layer: TextLayer, glossary: Glossary, memory: Memory, recaller: Recaller | None = None
    ) -> None:
        self._layer, self._glossary, self._memory = layer, glossary, memory
        self._recaller = recaller

    def prepare(self, requests: Iterable[Request], repair: bool = True) -> list[Draft]:
        drafts = [self._draft(request, repair) for request in requests]
        sources = [
            [cut.source for cuts in draft.cuts for cut in cuts if cut.translated]
            for draft in drafts
        ]
        prepared = iter(self._layer.read([source for own in sources for source in own]))
        for draft, own in zip(drafts, sources):
            draft.prepared.extend(islice(prepared, len(own)))
        return drafts

    def _draft(self, request: Request, repair: bool) -> Draft:
        segment, sentences, columns, usage, _ = request
        if self._memory and all(isinstance(piece, str) for piece in segment):
            if given := self._memory.same(usage.original or text_of(segment), usage, columns):
                return Draft([given.target], [], [], given)
        parts = self.parts(segment, columns)
        cuts = [self._cuts(part, sentences) for part in parts if isinstance(part, Passage)]
        draft = Draft(parts, cuts, [])
        if repair and self._memory and self._recaller:
            return _with_repairs(draft, request, self._recaller)
        return draft

    def parts(self, segment: Segment, columns: bool) -> list[Part]:
        def find(text: str) -> list[Span]:
            spans = [*self._glossary.find(text), *self._layer.find(text, columns)]
            return spans and leftmost_longest(spans)

        return parts_of(_framed(segment), find, self._layer.raw)

    def sources(self, passage: Passage, sentences: bool) -> list[Source]:
        """The sentences that the engine would be given, if there were no memory."""
        cuts = Drafter(self._layer, self._glossary, _NO_MEMORY)._cuts(passage, sentences)
        return [cut.source for cut in cuts if cut.translated]

    def read(self, sources: Sequence[Source]) -> list[Prepared]:
        return self._layer.read(sources)

    def _cuts(self, passage: Passage, sentences: bool) -> list[Cut]:
        text = passage.text
        whole = self._cut(passage, (0, len(text)), iter(passage.items))
        sentences |= self._layer.one_sentence
        if not whole.translated or not (sentences or len(text) > self._layer.longest):
            return [whole]
        items, longest = iter(passage.items), self._layer.longest
        places = (
            piece for own in self._layer.sentences(text) for piece in _pieces(text, *own, longest)
        )
        return [self._cut(passage, place, items) for place in places]

    def _cut(self, passage: Passage, place: Range, items: Iterator[Code]) -> Cut:
        text, tags = passage.text[slice(*place)], passage.tags
        source = Source(text, list(islice(items, text.count(ITEM))), bool(tags))
        given = None
        if self._memory and all(isinstance(code, Literal) for code in source.codes):
            inner = bisect_right(tags, place[0], key=lambda tag: tag.offset)
            if inner == len(tags) or tags[inner].offset >= place[1]:
                given = self._memory.same(Spelled.of(text, source.codes).text)
        worded = not self._layer.raw or _WORDED.search(text) or any(map(is_term, source.codes))
        return Cut(place, source, given, bool(worded) and not given)

    def outcome(self, draft: Draft, translations: Sequence[Translation]) -> Outcome:
        segment, words = self.restore(draft, translations), Counter[str]()
        if not self._memory:
            return Outcome(segment, None, words, [])
        cuts = [cut for own in draft.cuts for cut in own if cut.given or cut.translated]
        found = [(cut.source.text, cut.given) for cut in cuts]
        found += [(draft.given.source, draft.given)] if draft.given else []
        for text, match in found:
            words[origin_of(match)] += sum(1 for own in spaced(text).split() if LETTER.search(own))
        unknown = [word for cut in cuts if cut.repair for word in cut.repair.unknown]
        return Outcome(segment, worst([match for _, match in found]), words, unknown)

    def restore(self, draft: Draft, translations: Sequence[Translation]) -> Segment:
        """`translations` has one for each prepared sentence."""
        results = list(zip(draft.prepared, translations, strict=True))[::-1]
        pieces: Segment = []
        cuts = draft.cuts[::-1]
        for part in draft.parts:
            pieces += (
                self._passage(part, cuts.pop(), results) if isinstance(part, Passage) else [part]
            )
        return list(as_text(list(filter(None, pieces))))

    def _passage(
        self, passage: Passage, cuts: list[Cut], results: list[tuple[Prepared, Translation]]
    ) -> Segment:
        """Takes the results of its sentences off the end of the list."""
        words: list[Word] = []
        for cut in cuts:
            if cut.translated:
                own = self._layer.write(*results.pop(), cut.place, linked=bool(passage.codes))
            elif cut.repair:
                own = list(cut.repair.words)
            elif cut.given:
                own = [Word("", cut.given.target, [cut.place], cut.place)]
            else:
                own = _copied(cut, passage.tags)
            if words and own:
                between = passage.text[words[-1].sentence[1] : cut.place[0]]
                own[0] = own[0]._replace(gap=self._layer.joint(between))
            words += own
        spelled = {code for cut in cuts if cut.given for code in cut.source.codes}
        codes = [code for code in passage.codes if code not in spelled]
        if passage.tags:
            return in_turn(with_tags(passage.text, passage.tags, words), codes)
        pieces = [piece for word in words for piece in word[:2]]
        return in_turn(pieces, codes) if codes else pieces


def _with_repairs(draft: Draft, request: Request, recaller: Recaller) -> Draft:
    """A close match is sought for the whole segment, and then for each of its sentences."""

    def repaired(cut: Cut, least: int = 0) -> Cut:
        found = recaller.recalled(cut.source, cut.place, request.usage, least)
        return cut._replace(given=found.match, translated=False, repair=found) if found else cut

    cuts = [cut for own in draft.cuts for cut in own if cut.given or cut.translated]
    if not any(cut.translated for cut in cuts):
        return draft
    parts = recaller.parts(request.segment)
    whole = [part for part in parts if isinstance(part, Passage)]
    # An entry for an ICU message may have branches that its source lacks, and that would go stale.
    if len(whole) == 1 and not any(frames(text_of(request.segment))):
        cut = Cut((0, len(whole[0].text)), Source(whole[0].text, whole[0].items), None, True)
        if (cut := repaired(cut, _OVER_EXACT_PARTS * any(own.given for own in cuts))).given:
            return Draft(parts, [[cut]], [])
        if len(cuts) == 1:
            return draft
    for passage, own in zip((p for p in draft.parts if isinstance(p, Passage)), draft.cuts):
        # These are set aside like tags, but an entry has them in its text.
        clinging = [tag.offset for tag in passage.tags if _is_text(tag.code)]
        for n, cut in enumerate(own):
            if cut.translated and not any(cut.place[0] <= at <= cut.place[1] for at in clinging):
                own[n] = repaired(cut)
    return draft


def _is_text(code: Code) -> bool:
    return isinstance(code, Literal) and code.kind not in (Kind.OPEN, Kind.CLOSE)


def _framed(segment: Segment) -> Segment:
    """The frame of an ICU message may run across codes, as in `other {<x/> cats}}`."""
    if len(segment) == 1:
        return segment
    text = "".join(piece if isinstance(piece, str) else ITEM for piece in segment)
    found, at = deque(frames(text)), 0
    pieces: Segment = []
    for piece in segment if found else ():
        end = at + (len(piece) if isinstance(piece, str) else 1)
        while found and found[0][0] < end and isinstance(piece, str):
            start, stop = found.popleft()
            if at <= start and stop <= end:
                pieces += (text[at:start], Literal(Kind.BREAK, text[start:stop]))
                at = stop
        pieces.append(text[at:end] if isinstance(piece, str) else piece)
        at = end
    return pieces or segment


def _copied(cut: Cut, tags: Sequence[Tag]) -> list[Word]:
    """In pieces that end wherever a tag may go."""
    (start, end), text, codes = cut.place, cut.source.text, iter(cut.source.codes)
    bounds = {start + at for piece in _PIECE.finditer(text) for at in piece.span()}
    first = bisect_right(tags, start, key=lambda tag: tag.offset)
    bounds.update(takewhile(end.__gt__, (tags[n].offset for n in range(first, len(tags)))))
    pieces = (((a, b), text[a - start : b - start]) for a, b in pairwise(sorted(bounds)))
    return [
        Word("", next(codes) if own == ITEM else own, [span], cut.place) for span, own in pieces
    ]


def _pieces(text: str, start: int, end: int, longest: int) -> Iterator[Range]:
    """Cut after a semicolon or comma if there is one, or else at a space."""
    while end - start > longest:
        window = start + longest // 2, start + longest
        marks = ("; ", ", ", "；", "，", "、", " ")
        stops = (text.rfind(mark, *window) + len(mark.strip()) for mark in marks)
        stop = next((stop for stop in stops if stop > start), window[1])
        yield start, stop
        start = stop + (text[stop] == " ")
    if start < end:
        yield start, end
