"""Translations that the user gives: terms from glossaries, and segments from memories."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator

import regex

from mtpipe.documents.registry import MEMORY_FORMATS, format_of
from mtpipe.documents.segments import Kind
from mtpipe.errors import UserError
from mtpipe.files import TextFile
from mtpipe.progress import log
from mtpipe.system.markup.literals import Literal, Span
from mtpipe.text.case import lower
from mtpipe.text.normal import normal
from mtpipe.text.segmenter import UNSPACED
from mtpipe.text.whitespace import one_line

Pairs = Iterable[tuple[str, ...]]
_SPACED = rf"[\w--{UNSPACED}]+"
_WORD = regex.compile(rf"(?V1){UNSPACED}|{_SPACED}(?:[-.\u2010\u2011\xad]{_SPACED})*|\S|\n")
_BLANKS = regex.compile(r"[^\S\xa0\u202f]+")


def read_pairs(files: Iterable[TextFile], languages: tuple[str, str]) -> Pairs:
    """As mt-import reads them. A name that tells no such format is taken for a table's."""
    for file in files:
        try:  # an encoding that was named may be meant only for the documents
            yield from _pairs(file._replace(encoding="utf-8"), languages)
        except UserError:
            if file.encoding == "utf-8":
                raise
            yield from _pairs(file, languages)


def _pairs(file: TextFile, languages: tuple[str, str]) -> Pairs:
    from mtpipe.documents.importing import Importer
    from mtpipe.documents.settings import ImportSettings

    format = format_of(file.path)
    options = ImportSettings(format if format in MEMORY_FORMATS else "tsv", notes=True, spaces=True)
    importer = Importer(languages, options)
    pairs = list(importer.rows([file]))
    log.info("%s: %s", file, importer.summary())
    return pairs


class Memory:
    """Matches are exact, white space apart. Of two entries for one source, the later counts."""

    def __init__(self, pairs: Pairs = ()) -> None:
        self._targets = {_key(source): target for source, target in pairs}

    def __bool__(self) -> bool:
        return bool(self._targets)

    def get(self, text: str) -> str | None:
        """No-break spaces stay as the memory has them; line breaks, only if the text has some."""
        if (target := self._targets.get(_key(text))) and "\n" not in text.strip():
            return _BLANKS.sub(" ", target)
        return target


def _key(text: str) -> str:
    return unicodedata.normalize("NFC", one_line(text))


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
            target = _BLANKS.sub(" ", target)
            words = tuple(map(normal, _WORD.findall(_key(source))))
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
