"""The terms of a glossary, and where a text has them."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import regex

from mtpipe.documents.segments import Kind
from mtpipe.progress import log
from mtpipe.system.inflections import Inflector, is_form, stemmer_of
from mtpipe.system.markup.literals import Literal, Span
from mtpipe.system.memory.store import BLANKS, key_of
from mtpipe.text.case import lower
from mtpipe.text.normal import normal
from mtpipe.text.segmenter import UNSPACED

Words = tuple[str, ...]
_SPACED = rf"[\w--{UNSPACED}]+"
_WORD = regex.compile(rf"(?V1){UNSPACED}|{_SPACED}(?:[-.\u2010\u2011\xad]{_SPACED})*|\S|\n")
_CAPITAL_NOUNS = ("de", "lb")


class Term(NamedTuple):
    source: str
    target: str
    words: Words
    folded: Words


class Glossary:
    """Terms match whole words, and their inflected forms if there is an `inflector`.

    `spellings` gives a lower-case word in its usual case, and then itself if the corpus has it so.
    """

    def __init__(
        self,
        pairs: Iterable[tuple[str, ...]] = (),
        language: str = "",
        inflector: Inflector | None = None,
        spellings: Callable[[str], tuple[str, str]] = lambda word: (word, word),
    ) -> None:
        self._language, self._inflector, self._spellings = language, inflector, spellings
        terms = list(self._terms_of(pairs))
        self._stem = (terms and inflector and stemmer_of(language)) or str
        self._terms: dict[Words, list[Term]] = defaultdict(list)  # by stems, the latest first
        self._lengths: dict[str, set[int]] = defaultdict(set)  # in words, by the first stem
        for term in reversed(terms):
            stems = tuple(map(self._stem, term.folded))
            self._terms[stems].append(term)
            self._lengths[stems[0]].add(len(stems))
        # A list that starts each line with a capital means nothing by it.
        self._all_capitals = len(terms) > 4 and not any(own.source[0].islower() for own in terms)

    def _terms_of(self, pairs: Iterable[tuple[str, ...]]) -> Iterator[Term]:
        counts = 0
        for source, target in pairs:
            if target.isdecimal() and target not in source:  # a row of --unknown-words, as it was
                counts += 1
            elif words := tuple(map(normal, _WORD.findall(key_of(source)))):
                yield Term(source, BLANKS.sub(" ", target), words, tuple(map(self._fold, words)))
        if counts:
            log.warning("left out %d terms of the glossary whose translation is a number", counts)

    def _fold(self, word: str) -> str:
        return lower(word, self._language).casefold()

    def find(self, text: str) -> Iterator[Span]:
        """Every match, overlapping or not."""
        matches = list(_WORD.finditer(text)) if self._terms else []
        words = tuple(normal(match[0]) for match in matches)
        folded = tuple(map(self._fold, words))
        stems, turns = tuple(map(self._stem, folded)), Counter[str]()
        for first, stem in enumerate(stems):
            for length in self._lengths.get(stem, ()):
                own = slice(first, first + length)
                rivals = self._terms.get(stems[own], []) if own.stop <= len(stems) else []
                if term := self._chosen(rivals, words[own], folded[own]):
                    start, end = matches[first].start(), matches[own.stop - 1].end()
                    found = Term(text[start:end], "", words[own], folded[own])
                    listed = len({rival.folded for rival in rivals}) > 1
                    if target := self._target(term, found, text, turns[term.source], listed):
                        yield Span(
                            start, end, Literal(Kind.WORD, target, "", False, found[0], True)
                        )
                    turns[term.source] += 1

    def _chosen(self, rivals: list[Term], words: Words, folded: Words) -> Term | None:
        """The same spelling counts first, then another case, and then another form."""
        fitting = (
            term
            for term in rivals
            if term.words == words
            or self._may_change_case(term, words[0])
            and all(is_form(*pair, self._language) for pair in zip(folded, term.folded))
        )
        return max(fitting, key=lambda t: (t.words == words, t.folded == folded), default=None)

    def _may_change_case(self, term: Term, word: str) -> bool:
        """IT is not it, nor is Weg weg or Turkey turkey. But hund can only be Hund."""
        if term.source.isupper():
            return False
        if len(term.words) > 1 or not (term.source[0].isupper() and word.islower()):
            return True
        usual, only = self._spellings(word)
        if only != word:
            return True
        if self._language in _CAPITAL_NOUNS or usual != word or term.target == term.source:
            return False
        return self._all_capitals or not term.target[0].islower()

    def _target(self, term: Term, found: Term, text: str, turn: int, listed: bool) -> str | None:
        """A name stays as given, and so does a form that the glossary has `listed` with others."""
        inflected = found.folded != term.folded
        if not self._inflector or (not inflected and (listed or term.target == term.source)):
            return term.target
        if forms := self._inflector.in_context(text, found.source, term.target):
            return forms[min(turn, len(forms) - 1)]
        if not inflected:
            return term.target
        # In English, housing is no house. Only plurals can be trusted without their sentence.
        plural = all(a == b or a.endswith("s") for a, b in zip(found.folded, term.folded))
        if self._language == "en" and not plural:
            return None
        return self._inflector.alone(found.source, term.source, term.target) or term.target
