"""What lies between a system's engine and its users' text: one layer for each way to prepare it."""

import re
from collections.abc import Callable, Iterable, Sequence
from operator import add
from pathlib import Path

from mtpipe.documents.segments import Kind
from mtpipe.files import TextFile
from mtpipe.system.description import Description
from mtpipe.system.engines.engine import Sentence, Translation
from mtpipe.system.markup.carrier import Carrier
from mtpipe.system.markup.literals import Literal, Span
from mtpipe.system.markup.tags import Word
from mtpipe.system.sentences.amounts import Amounts
from mtpipe.system.sentences.casing import Casing
from mtpipe.system.sentences.items import Token, is_punctuation, linked_tokens, settled
from mtpipe.system.sentences.reading import Reader
from mtpipe.system.sentences.records import Prepared, Source
from mtpipe.system.sentences.revising import Reviser
from mtpipe.system.sentences.spacing import Spacer
from mtpipe.system.spelling import spelling_of
from mtpipe.text.filters import Memo
from mtpipe.text.language import base_language
from mtpipe.text.normal import CASELESS_LETTER, Range
from mtpipe.text.orthography import word_marks
from mtpipe.text.protected import ITEM
from mtpipe.text.segmenter import has_unspaced
from mtpipe.text.typography import Typography, read_habits

Translate = Callable[[Sequence[Sentence]], list[Translation]]

_LINE_MARKS = re.compile(rf"(?P<BREAK>\n)|(?P<WORD>{ITEM})")


class TextLayer:
    """For text that is already prepared, or taken character by character. All is translated."""

    raw = False
    one_sentence = False  # whether every line is split into sentences
    longest = 50_000  # characters in a sentence; the decoder's limit is twice this

    def __init__(self, description: Description) -> None:
        self._spelling = spelling_of(description)
        self._reader = Reader(self._spelling)
        self._gap = " " if description.prepare == "none" else ""

    def find(self, text: str, columns: bool) -> list[Span]:
        """What must not go to the engine as text."""
        marks = _LINE_MARKS.finditer(text)
        return [Span(*mark.span(), Literal(Kind[mark.lastgroup or ""], mark[0])) for mark in marks]

    def sentences(self, text: str) -> Iterable[Range]:
        return [(0, len(text))]

    def joint(self, between: str) -> str:
        """The gap between two translated sentences, given that between their sources."""
        return between

    def read(self, sources: Sequence[Source]) -> list[Prepared]:
        return self._reader.read(sources)

    def write(
        self, prepared: Prepared, translation: Translation, place: Range, linked: bool
    ) -> list[Word]:
        """The translation as text. Unless `linked`, it is all one Word."""
        tokens, gaps = self._spaced_tokens(prepared, translation)
        texts = [token.code or token.written or token.text for token in tokens]
        if not linked:
            text = "".join(map(add, gaps, texts))
            return [Word("", text, (), place)]
        spans = [(place[0] + start, place[0] + end) for start, end in prepared.spans]
        return [
            Word(gap, text, [spans[i] for i in token.sources], place)
            for gap, text, token in zip(gaps, texts, tokens)
        ]

    def _tokens(self, prepared: Prepared, translation: Translation) -> list[Token]:
        words = list(map(self._spelling.decode, translation.words))
        tokens = linked_tokens(words, translation.links, len(prepared.seen))
        return settled(prepared.items, tokens, prepared.seen) if prepared.items else tokens

    def _spaced_tokens(
        self, prepared: Prepared, translation: Translation
    ) -> tuple[list[Token], list[str]]:
        """The tokens to write, and the gap before each."""
        tokens = self._tokens(prepared, translation)
        return tokens, ["", *[self._gap] * (len(tokens) - 1)]


class RawTextLayer(TextLayer):
    """For text as people write it."""

    raw = True
    longest = 600

    def __init__(self, folder: Path, description: Description, translate: Translate) -> None:
        super().__init__(description)
        self._translate, self._source = translate, description.source
        learned = folder / f"typography.{description.target}"  # systems of format 1 have none
        habits = read_habits(TextFile(learned)) if learned.exists() else None
        self._typography = Typography(description.target, habits)
        casing = None if description.case == "keep" else Casing(folder, description, self._spelling)
        languages = description.source, description.target
        language = base_language(description.source)
        marks = word_marks(language if description.format > 1 else "en")
        self._carrier = Carrier(marks, spaced_quotes=language == "fr")
        self._amounts = Amounts(*languages)
        self._reader = Reader(self._spelling, raw=True, casing=casing)
        self._reviser = Reviser(languages, casing, self._typography, Memo(self._alone).__getitem__)
        source = Typography(description.source)
        self._spacer = Spacer(source, self._typography)
        self._narrows = bool(self._typography.after_sentence and not source.after_sentence)

    def find(self, text: str, columns: bool) -> list[Span]:
        return self._amounts.localised(text, self._carrier.find(text, columns))

    def sentences(self, text: str) -> Iterable[Range]:
        from mtpipe.text.sentences import sentence_spans

        return sentence_spans(text.replace(ITEM, CASELESS_LETTER), self._source)

    def joint(self, between: str) -> str:
        return self._typography.after_sentence and (between if between.isspace() else " ")

    def _spaced_tokens(
        self, prepared: Prepared, translation: Translation
    ) -> tuple[list[Token], list[str]]:
        tokens = self._tokens(prepared, translation)
        tokens = self._reviser.revised(tokens, prepared, set(translation.unknown))
        self._set_widths(tokens)
        gaps = self._spacer.gaps(tokens, prepared)
        if apostrophe := self._typography.marks.get("'"):
            for token in tokens:
                token.text = token.text if token.kept else token.text.replace("'", apostrophe)
        return tokens, gaps

    def _set_widths(self, tokens: list[Token]) -> None:
        """Marks are wide or narrow as the target's are, whichever the table or the source had."""
        marks = self._typography.marks
        if self._narrows:
            for token in tokens:
                token.text = token.text if token.code else self._typography.mark(token.text)
        elif marks.keys() - {"'"} and has_unspaced("".join([token.text for token in tokens])):
            for token in tokens:
                if not token.kept and token.text != "'":
                    token.text = marks.get(token.text, token.text)

    def _alone(self, word: str) -> str:
        """The words of the engine's translation of one word, without any marks."""
        [found] = self._translate([Sentence([self._spelling.encode(word)])])
        return " ".join(w for w in map(self._spelling.decode, found.words) if not is_punctuation(w))
