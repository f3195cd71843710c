"""Moses's tokenisation, asking sacremoses about each shape of word only once.

Words are remembered, and so are their shapes: `l'eau,` and `l'air,` are both `l'xq,`.

The rules look beyond a word in just three cases: a final full stop depends on how the next word
starts, and a comma or apostrophe depends on the line's edge or on another such mark next door.
There we write the context into the word, as a control character, before looking it up.
"""

import re
import unicodedata
from collections.abc import Iterator
from itertools import islice

import regex
from sacremoses import MosesTokenizer

from mtpipe.files import join_lines
from mtpipe.text.escapes import escape
from mtpipe.text.filters import CONTROLS, Memo
from mtpipe.text.language import base_language
from mtpipe.text.protected import PROTECTED, TAG, TEMPLATE, is_protected, may_hold_protected

_EDGE, _BEFORE_LOWER, _BEFORE_DIGIT, _SPACE = "\1\2\3\4"
_NEXT_WORD = {_EDGE: "", _BEFORE_LOWER: " a", _BEFORE_DIGIT: " 0"}
_INVISIBLE = {"\u00ad": "", "\u2060": "", "\ufeff": "", "\u200b": " "}
_UNSEEN = str.maketrans(_INVISIBLE | dict.fromkeys(CONTROLS.decode(), ""))

_MAY_HOLD_SPACES = {"<": re.compile(TAG), "{": re.compile(TEMPLATE)}
_STOP = re.compile(r"\.(?=[^\S\n]+(\S))")
_AT_START = re.compile(r"\n[^\S\n]*+(?=[',])")
_APOSTROPHE = re.compile(r"'[^\S\n]*+(?=\n)|'[^\S\n]++(?=')")
_CURLY_APOSTROPHE = re.compile(r"(?<=\w)’(?=\w)")
_LETTERS = re.compile(r"([^\W\d_]{2,})")
_RUN = "xq"  # stands for any run of letters, and is no abbreviation
_DECADE = re.compile(r"\d's")
_GRAPHEME = regex.compile(r"\X")


def cleaned(text: str) -> str:
    """The characters that will be in the tokens, so that those can be found in it again."""
    if not text.isprintable():
        text = text.translate(_UNSEEN)
    return unicodedata.normalize("NFC", text)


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

    def __init__(
        self,
        language: str,
        lowercase: bool = False,
        escaped: bool = True,
        plain_apostrophes: bool = False,
    ) -> None:
        self._rules = _Rules(base_language(language))
        self._lowercase = lowercase
        self._escaped = escaped
        self._plain_apostrophes = plain_apostrophes
        self._words = Memo(self._tokenize_word)
        self._shapes = Memo[str, list[str]](lambda shape: self._tokenize(shape).split(_RUN))

    def __call__(self, data: bytes) -> bytes:
        lines = self._mark_context(data.translate(None, CONTROLS).decode()).split("\n")[1:-1]
        tokens = self._words.__getitem__
        return join_lines([" ".join(map(tokens, line.split())) for line in lines])

    def _mark_context(self, text: str) -> str:
        for character, replacement in _INVISIBLE.items():
            text = text.replace(character, replacement)
        for start, pattern in _MAY_HOLD_SPACES.items():
            if start in text:
                text = pattern.sub(lambda match: _SPACE.join(match[0].split()), text)
        text = _STOP.sub(self._mark_stop, text)
        text = _AT_START.sub("\n" + _EDGE, "\n" + text)
        return _APOSTROPHE.sub(_mark_apostrophe, text)

    def _mark_stop(self, match: re.Match[str]) -> str:
        if match[1] in self._rules.lower:
            return "." + _BEFORE_LOWER
        return "." + _BEFORE_DIGIT if "0" <= match[1] <= "9" else "."

    def _tokenize_word(self, word: str) -> str:
        word = unicodedata.normalize("NFC", word)
        if self._rules.alnum.issuperset(word):
            return word.lower() if self._lowercase else word
        if self._plain_apostrophes:
            word = _CURLY_APOSTROPHE.sub("'", word)
        parts = _LETTERS.split(word)
        if not self._may_stand_in(word, runs := parts[1::2]):
            return self._tokenize(word)
        parts[::2] = self._shapes[_RUN.join(parts[::2])]
        if self._lowercase:
            parts[1::2] = map(str.lower, runs)
        return "".join(parts)

    def _may_stand_in(self, word: str, runs: list[str]) -> bool:
        """Whether the rules would treat any other runs of letters just as they treat these."""
        return (
            self._rules.letters.issuperset("".join(runs))
            and ("." not in word or self._rules.abbreviated.isdisjoint(runs))
            and not may_hold_protected(word)
            and not _DECADE.search(word)
        )

    def _tokenize(self, word: str) -> str:
        before = "" if word[0] == _EDGE else "A "
        after = _NEXT_WORD.get(word[-1], " A")
        word = word.strip("".join(_NEXT_WORD)).replace(_SPACE, " ")
        return " ".join(map(self._finish, self._split(before, word, after)))

    def _split(self, before: str, word: str, after: str) -> list[str]:
        """sacremoses sees one character for each atom, and only decides where the spaces go."""
        atoms = list(self._atoms(word))
        outline = "".join("*" if is_protected(atom) else atom[0] for atom in atoms)
        outline = outline.replace("DOTMULTI", "DOTMULTX")  # its own mark for dots
        pieces = self._rules.tokenize(before + outline + after, escape=False)
        pieces = pieces[bool(before) : len(pieces) - bool(after)]
        rest = (atom for atom in atoms if atom != " ")
        return ["".join(islice(rest, len(piece))) for piece in pieces]

    def _atoms(self, word: str) -> Iterator[str]:
        """The parts that cannot be split: protected items, and characters with their marks."""
        start = 0
        for match in PROTECTED.finditer(word) if may_hold_protected(word) else ():
            yield from self._characters(word[start : match.start()])
            yield match[0]
            start = match.end()
        yield from self._characters(word[start:])

    def _characters(self, text: str) -> Iterator[str]:
        for grapheme in _GRAPHEME.findall(text):
            # Marks that sacremoses knows stay visible, since its abbreviations hold them.
            yield from grapheme if self._rules.alnum.issuperset(grapheme) else [grapheme]

    def _finish(self, token: str) -> str:
        if self._lowercase and not is_protected(token):
            token = token.lower()
        return escape(token) if self._escaped else token


def _mark_apostrophe(match: re.Match[str]) -> str:
    return "'" + (_EDGE if match.string[match.end()] == "\n" else _SPACE)
