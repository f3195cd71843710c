"""The terms of a glossary, and where a text has them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

import regex

from mtpipe.documents.segments import Kind
from mtpipe.progress import log
from mtpipe.system.markup.literals import Literal, Span
from mtpipe.system.memory.store import BLANKS, key_of
from mtpipe.text.case import lower
from mtpipe.text.normal import normal
from mtpipe.text.segmenter import UNSPACED

Pairs = Iterable[tuple[str, ...]]
_SPACED = rf"[\w--{UNSPACED}]+"
_WORD = regex.compile(rf"(?V1){UNSPACED}|{_SPACED}(?:[-.\u2010\u2011\xad]{_SPACED})*|\S|\n")


class Glossary:
    """Terms match whole words in any case, but an acronym such as IT matches only itself."""

    def __init__(self, pairs: Pairs = (), language: str = "") -> None:
        self._language = language
        self._targets: dict[tuple[str, ...], str] = {}  # by spelling, and by folded spelling
        self._folded: dict[tuple[str, ...], str] = {}
        self._lengths: dict[tuple[str, ...], set[int]] = defaultdict(
            set
        )  # in words, by folded first word
        counts = 0
        for source, target in pairs:
            if target.isdecimal() and target not in source:  # a row of --unknown-words, as it was
                counts += 1
                continue
            target = BLANKS.sub(" ", target)
            words = tuple(map(normal, _WORD.findall(key_of(source))))
            self._targets[words] = target
            if not source.isupper():
                self._folded[self._fold(words)] = target
            self._lengths[self._fold(words[:1])].add(len(words))
        if counts:
            log.warning("left out %d terms of the glossary whose translation is a number", counts)

    def find(self, text: str) -> Iterator[Span]:
        """Every match, overlapping or not."""
        matches = list(_WORD.finditer(text)) if self._targets else []
        for first, match in enumerate(matches):
            for length in self._lengths.get(self._fold([normal(match[0])]), ()):
                found = matches[first : first + length]
                words = tuple(normal(word[0]) for word in found)
                if target := self._targets.get(words) or self._folded.get(self._fold(words)):
                    start, end = match.start(), found[-1].end()
                    yield Span(
                        start, end, Literal(Kind.WORD, target, source=text[start:end], term=True)
                    )

    def _fold(self, words: Iterable[str]) -> tuple[str, ...]:
        return tuple(lower(word, self._language).casefold() for word in words)
