"""From a passage's text to its translation out of the memory, if an entry is close enough."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import product
from typing import NamedTuple

from mtpipe.documents.matches import EXACT, Match
from mtpipe.documents.segments import Code, Kind, Segment
from mtpipe.documents.units import Usage
from mtpipe.system.markup.literals import Literal, Span
from mtpipe.system.markup.passages import Part, Passage, parts_of
from mtpipe.system.markup.tags import Word
from mtpipe.system.memory.links import link
from mtpipe.system.memory.negations import negations
from mtpipe.system.memory.repair import Pair, Piece, gaps, repaired
from mtpipe.system.memory.store import Memory
from mtpipe.system.memory.tokens import Sort, Token, tokens_of, words_of
from mtpipe.system.sentences.layers import TextLayer
from mtpipe.system.sentences.records import Source
from mtpipe.text.case import capitalised, lower
from mtpipe.text.normal import Range
from mtpipe.text.protected import ITEM

MAX_TOKENS = 300  # linking takes time with the square of this
_LINE_BREAK = re.compile(r"\s*\n\s*")
_IN_ONE_TAG = 0.7  # how surely words translate each other if like tags hold them


class Machine(NamedTuple):
    """An engine's translation."""

    segment: Segment
    links: list[tuple[str, str]]  # as words
    unknown: list[str]


class Recalled(NamedTuple):
    match: Match
    words: list[Word]
    unknown: list[str]


class Spelled(NamedTuple):
    """Part of a passage, with ITEM only for the codes that have no text."""

    text: str
    codes: list[Code]
    origins: list[int]  # for each character, its offset in the passage

    @classmethod
    def of(cls, text: str, items: Iterable[Code], start: int = 0) -> "Spelled":
        pieces, codes, origins, left = [], [], [], iter(items)
        for offset, piece in enumerate(text, start):
            if piece == ITEM and isinstance(code := next(left), Literal):
                piece = code.source or code.markup
            elif piece == ITEM:
                codes.append(code)
            pieces.append(piece)
            origins += [offset] * len(piece)
        return cls("".join(pieces), codes, origins)

    def segment(self) -> Segment:
        first, *texts = self.text.split(ITEM) if self.codes else [self.text]
        return [first, *(piece for pair in zip(self.codes, texts) for piece in pair)]

    def origin(self, span: Range) -> Range:
        return self.origins[min(span[0], span[1] - 1)], self.origins[span[1] - 1] + 1


class Recaller:
    def __init__(
        self,
        layer: TextLayer,
        memory: Memory,
        terms: Callable[[str], Iterable[Span]],
        translate: Callable[[Segment], Machine],
        translate_freely: Callable[[Segment], Machine],  # with no glossary
        least: int,
        languages: tuple[str, str],
    ) -> None:
        self._layer, self._memory, self._terms = layer, memory, terms
        self._translate, self._translate_freely = translate, translate_freely
        self._least, (self._source_language, self._language) = least, languages

    def parts(self, segment: Segment) -> list[Part]:
        """With only the tags set aside, since an entry has all the rest in its text."""

        def tags(text: str) -> list[Span]:
            found = self._layer.find(text, False)
            return [span for span in found if span.code.kind in (Kind.OPEN, Kind.CLOSE)]

        return parts_of(segment, tags, raw=False)

    def recalled(self, source: Source, place: Range, usage: Usage, least: int) -> Recalled | None:
        """`least` may ask for a closer match than usual."""
        if (least := max(least, self._least)) >= EXACT or not _has_only_codes(*source[:2]):
            return None
        if not _has_only_codes(*(text := Spelled.of(source.text, source.codes, place[0]))[:2]):
            return None
        # An entry may have a placeholder where the text has a code, or may have nothing.
        readings = dict.fromkeys(text.text.replace(ITEM, own) for own in (" 0 ", " "))
        found = [self._memory.closest(own, least, usage) for own in readings]
        match = max(found, key=lambda own: own.percent if own else 0)
        return self._repaired(text, match, place) if match else None

    def _repaired(self, text: Spelled, match: Match, place: Range) -> Recalled | None:
        sides = match[:2] if "\n" in text.text else [_LINE_BREAK.sub(" ", own) for own in match[:2]]
        passages = [
            [own for own in self.parts([side]) if isinstance(own, Passage)] for side in sides
        ]
        if [len(own) for own in passages] != [1, 1] or ITEM in "".join(sides):
            return None
        (source,), (target,) = passages
        spelled = [Spelled.of(own.text, own.items) for own in (source, target)]
        old, kept = (tokens_of(own.text) for own in spelled)
        new = tokens_of(text.text, text.codes)
        if max(map(len, (old, kept, new))) > MAX_TOKENS:
            return None
        if negations(old, self._source_language) != negations(new, self._source_language):
            return None
        made, known = self._translate(text.segment()), self._translate_freely([spelled[0].text])
        written = _tokens(made.segment)
        lexicon = _lexicon([*made.links, *known.links])
        machine = Pair(new, written, link(new, written, _lexicon(made.links)))
        for word, other in _in_like_tags(source, target):
            lexicon[word][other] = max(lexicon[word].get(other, 0), _IN_ONE_TAG)
        entry = Pair(old, kept, link(old, kept, lexicon))
        linked = [word for word, _ in known.links] or [spelled[0].text]  # an engine may give none
        translatable = {word for own in linked for word in words_of(own)}
        forced = self._unmet_terms(text, new, match)
        if not (pieces := repaired(entry, machine, forced, translatable)):
            return None
        # The engine's two translations show a negation that the source has only as an affix.
        sentences = kept, [piece.token for piece in pieces], _tokens(known.segment), written
        before, after, *engines = (len(negations(own, self._language)) for own in sentences)
        if before != after or engines[0] != engines[1]:
            return None
        words = [
            Word(gap, own, [text.origin(new[j].span) for j in piece.sources], place)
            for gap, own, piece in zip(gaps(pieces), self._cased(pieces, entry, machine), pieces)
        ]
        fresh = {new[j].text for piece in pieces if piece.place[0] for j in piece.sources}
        return Recalled(match, words, [own for own in made.unknown if own in fresh])

    def _unmet_terms(self, text: Spelled, new: list[Token], match: Match) -> set[int]:
        """The positions of the glossary's terms that the match translates in another way."""
        target = match.target.casefold()
        spans = [own for own in self._terms(text.text) if own.code.markup.casefold() not in target]
        return {j for j, own in enumerate(new) for a, b, _ in spans if a <= own.span[0] < b}

    def _cased(self, pieces: list[Piece], entry: Pair, machine: Pair) -> Iterator[str | Code]:
        """A word that was first need no longer be, and the new text may start in another case."""
        made = {token.key: token.text for token in reversed(machine.target[1:])}
        old, new = (_text(pair.source[0])[:1] for pair in (entry, machine))
        for n, (token, _, (by_engine, k)) in enumerate(pieces):
            if token.sort is not Sort.WORD:
                yield token.text
            elif n == 0 and (k or old.isupper() != new.isupper()) and not new.islower():
                yield capitalised(_text(token), self._language) if new.isupper() else token.text
            elif k == 0 and not by_engine and (n or (old.isupper() and new.islower())):
                first = machine.target[0]
                alike = first.text if first.key == token.key and not n else made.get(token.key)
                yield alike or self._as_inner(_text(token))
            else:
                yield token.text

    def _as_inner(self, word: str) -> str:
        nouns = self._language in ("de", "lb")
        return lower(word, self._language) if word.istitle() and not nouns else word


def _has_only_codes(text: str, codes: Sequence[Code]) -> bool:
    """A user's text may have the character that we put for a code."""
    return text.count(ITEM) == len(codes)


def _text(token: Token) -> str:
    return token.text if isinstance(token.text, str) else ITEM


def _tokens(segment: Segment) -> list[Token]:
    text = "".join(piece if isinstance(piece, str) else ITEM for piece in segment)
    return tokens_of(text, [piece for piece in segment if isinstance(piece, Code)])


def _lexicon(links: Sequence[tuple[str, str]]) -> dict[str, dict[str, float]]:
    lexicon: dict[str, dict[str, float]] = defaultdict(dict)
    for pair in set(links):
        for word, other in product(*map(tokens_of, pair)):
            lexicon[word.key][other.key] = 1.0
    return lexicon


def _in_like_tags(source: Passage, target: Passage) -> Iterator[tuple[str, str]]:
    held = _held(target)
    for tag, text in _held(source).items():
        yield from product(words_of(text), list(words_of(held.get(tag, ""))))


def _held(passage: Passage) -> dict[str, str]:
    """The text inside the last pair of tags with each spelling."""
    held, opened = {}, []
    for tag in passage.tags:
        if tag.kind is Kind.OPEN:
            opened.append(tag)
        elif tag.kind is Kind.CLOSE:
            start = opened.pop()
            held[start.code.markup] = passage.text[start.offset : tag.offset]
    return held
