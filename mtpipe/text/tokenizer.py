"""Moses's tokenisation, asking sacremoses about each shape of word only once.

Words are remembered, and so are their shapes: `l'eau,` and `l'air,` are both `l'xq,`.

The rules look beyond a word in just three cases: a final full stop depends on how the next word
starts, and a comma or apostrophe depends on the line's edge or on another such mark next door.
There we write the context into the word, as a control character, before looking it up.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from sacremoses import MosesTokenizer

from mtpipe.files import join_lines
from mtpipe.text.case import lower
from mtpipe.text.corpus_markup import without_markup
from mtpipe.text.escapes import escape, unescape
from mtpipe.text.external import ExternalTokenizer
from mtpipe.text.filters import Memo
from mtpipe.text.language import base_language, first_subtag
from mtpipe.text.normal import CASELESS_LETTER, GRAPHEME, cleaned, normal
from mtpipe.text.orthography import MOSES_LANGUAGES, QUOTATION, word_marks
from mtpipe.text.protected import (
    ITEM,
    PROTECTED,
    TAG,
    TEMPLATE,
    is_protected,
    may_hold_protected,
)
from mtpipe.text.segmenter import has_unspaced, segment
from mtpipe.text.settings import TokenizerSettings

_EDGE, _BEFORE_LOWER, _BEFORE_DIGIT, _SPACE = "\1\2\3\4"
_NEXT_WORD = {_EDGE: "", _BEFORE_LOWER: " a", _BEFORE_DIGIT: " 0"}

_MAY_HOLD_SPACES = {"<": re.compile(TAG), "{": re.compile(TEMPLATE)}
_STOP = re.compile(r"\.(?=[^\S\n]+(\S))")
_AT_START = re.compile(r"\n[^\S\n]*+(?=[',])")
_AT_END = re.compile(r"'[^\S\n]*+(?=\n)")
_BEFORE_APOSTROPHE = re.compile(r"'[^\S\n]++(?=')")
_CURLY_APOSTROPHE = re.compile(r"(?<=\w)’(?=\w)")
_LETTERS = re.compile(r"([^\W\d_]{2,})")
_RUN = "xq"  # stands for any run of letters, and is no abbreviation
_DECADE = re.compile(r"\d's")
_WITH_ITEM = re.compile(f"(-?){ITEM}(-?)")


class _Rules(MosesTokenizer):  # type: ignore[misc]
    """sacremoses, without its rebuilding of character sets at every full stop."""

    def __init__(self, language: str) -> None:
        super().__init__(language)
        self.lower, self.alpha, self.alnum = map(set, (self.IsLower, self.IsAlpha, self.IsAlnum))
        self.NONBREAKING_PREFIXES: set[str] = set(self.NONBREAKING_PREFIXES)
        self.letters = self.alpha & self.alnum
        self.abbreviated = set(_LETTERS.findall(" ".join(self.NONBREAKING_PREFIXES)))

    def islower(self, text: str) -> bool:
        return self.lower.issuperset(text)

    def isanyalpha(self, text: str) -> bool:
        return not self.alpha.isdisjoint(text)


class Tokenizer:
    """A filter from raw lines to tokenised lines."""

    def __init__(self, language: str | None = None, command: str = "", **options: bool) -> None:
        """With no language, the rules are English, and unspaced scripts are cut into words.

        A shell `command` takes the place of the rules.
        """
        self._external = ExternalTokenizer(command, language or "") if command else None
        self._settings = settings = TokenizerSettings(**options)
        code, extended = language or "en", not settings.sacremoses_only
        self._language = base_language(code) if extended else "en"  # for all but the rules
        self._rules = _Rules(self._language if extended else first_subtag(code))
        self._general = self._language not in MOSES_LANGUAGES
        self._segments = self._general or not language
        self.word_marks = word_marks(self._language)
        self._words = Memo(self._tokenize_word)
        self._shapes = Memo[str, list[str]](lambda shape: self._tokenize(shape).split(_RUN))

    def __call__(self, data: bytes) -> bytes:
        return join_lines(self._lines(data.decode(), edges=not self._settings.normalize))

    def tokens(self, texts: Iterable[str]) -> list[list[str]]:
        """The tokens of each text, which must be one line, with the escapes undone."""
        lines = self._lines("".join([text + "\n" for text in texts]), edges=False)
        return [
            list(map(unescape, line.split())) if "&" in line else line.split() for line in lines
        ]

    def _lines(self, text: str, edges: bool) -> list[str]:
        """With `edges`, a quotation mark at either end stays in its word, as in sacremoses."""
        text = normal(without_markup(text)) if self._settings.normalize else cleaned(text)
        if self._external:
            lines = self._external(text.split("\n")[:-1])
            return [" ".join(map(self._finish, line.split())) for line in lines]
        text = "\n" + self._mark_context(text)
        if edges:
            text = _AT_END.sub("'" + _EDGE, _AT_START.sub("\n" + _EDGE, text))
        lines = _BEFORE_APOSTROPHE.sub("'" + _SPACE, text).split("\n")[1:-1]
        tokens = self._words.__getitem__
        return [" ".join(map(tokens, line.split())) for line in lines]

    def _mark_context(self, text: str) -> str:
        for start, pattern in _MAY_HOLD_SPACES.items():
            if start in text:
                text = pattern.sub(lambda match: _SPACE.join(match[0].split()), text)
        if self._segments and has_unspaced(text):
            text = _segmented(text)
        if self._general and ("'" in text or "’" in text):
            text = QUOTATION.sub(r"\1 \2 \3 ", text)
        return _STOP.sub(self._mark_stop, text)

    def _mark_stop(self, match: re.Match[str]) -> str:
        if match[1] in self._rules.lower:
            return "." + _BEFORE_LOWER
        return "." + _BEFORE_DIGIT if "0" <= match[1] <= "9" else "."

    def _tokenize_word(self, word: str) -> str:
        if self._rules.alnum.issuperset(word):
            return self._cased(word)
        if self._settings.plain_apostrophes:
            word = _CURLY_APOSTROPHE.sub("'", word)
        parts = _LETTERS.split(word)
        if not self._may_stand_in(word, parts[1::2], shape := _RUN.join(parts[::2])):
            return self._tokenize(word)
        parts[::2] = self._shapes[shape]
        parts[1::2] = map(self._cased, parts[1::2])
        return "".join(parts)

    def _may_stand_in(self, word: str, runs: list[str], shape: str) -> bool:
        """Whether the rules would treat any other runs of letters just as they treat these."""
        return (
            self._rules.letters.issuperset("".join(runs))
            and ("." not in word or self._rules.abbreviated.isdisjoint(runs))
            and not may_hold_protected(word)
            and not _DECADE.search(word)
            and self.word_marks.findall(word) == self.word_marks.findall(shape)
        )

    def _tokenize(self, word: str) -> str:
        before = "" if word[0] == _EDGE else "A "
        after = _NEXT_WORD.get(word[-1], " A")
        word = word.strip("".join(_NEXT_WORD)).replace(_SPACE, " ")
        return " ".join(map(self._finish, self._split(before, word, after)))

    def _split(self, before: str, word: str, after: str) -> list[str]:
        """sacremoses sees one character for each atom, and only decides where the spaces go."""
        atoms = list(self._atoms(word))
        outline = "".join(map(self._outline, atoms))
        outline = self.word_marks.sub(lambda marks: CASELESS_LETTER * len(marks[0]), outline)
        outline = outline.replace("DOTMULTI", "DOTMULTX")  # its own mark for dots
        pieces = self._rules.tokenize(before + outline + after, escape=False)
        pieces = pieces[bool(before) : len(pieces) - bool(after)]
        rest = (atom for atom in atoms if atom != " ")
        return ["".join(islice(rest, len(piece))) for piece in pieces]

    def _outline(self, atom: str) -> str:
        if is_protected(atom):
            return "*"
        first = atom[0]
        if first == ITEM:  # the rules for l'x and x's need a letter
            return CASELESS_LETTER
        if first in self._rules.alnum or self._settings.sacremoses_only:
            return first
        if first.isalpha() and (self._segments or not has_unspaced(first)):
            return CASELESS_LETTER
        return "0" if first.isdecimal() else first

    def _atoms(self, word: str) -> Iterator[str]:
        """The parts that cannot be split: protected items, and characters with their marks."""
        start = 0
        for match in PROTECTED.finditer(word) if may_hold_protected(word) else ():
            yield from self._characters(word[start : match.start()])
            yield match[0]
            start = match.end()
        yield from self._characters(word[start:])

    def _characters(self, text: str) -> Iterator[str]:
        for grapheme in GRAPHEME.findall(text):
            # Marks that sacremoses knows stay visible, since its abbreviations hold them.
            yield from grapheme if self._rules.alnum.issuperset(grapheme) else [grapheme]

    def _finish(self, token: str) -> str:
        if is_protected(token):
            return escape(token) if self._settings.escaped else token
        tokens = _WITH_ITEM.sub(rf" \1 {ITEM} \2 ", self._cased(token)).split()
        return " ".join(map(escape, tokens) if self._settings.escaped else tokens)

    def _cased(self, word: str) -> str:
        return lower(word, self._language) if self._settings.lowercase else word


def _segmented(text: str) -> str:
    """Protected items stay whole."""
    parts: list[str] = []
    start = 0
    for match in PROTECTED.finditer(text) if may_hold_protected(text) else ():
        parts += (segment(text[start : match.start()]), match[0])
        start = match.end()
    return "".join(parts) + segment(text[start:])
