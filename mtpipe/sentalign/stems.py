"""Text as stems: romanised, lower-cased beginnings of words, and punctuation marks.

Both languages share one numbering, so names, numbers and cognates match from the start.
"""

import unicodedata

import numpy as np
import regex
from anyascii import anyascii

from mtpipe.files import join_lines
from mtpipe.ragged import Array, Ragged, concatenate, from_rows, offsets
from mtpipe.text.segmenter import segment
from mtpipe.text.unspaced import is_segmented
from mtpipe.vocabulary import Vocabulary

# Chinese aligns better by its characters than by a dictionary's words. The other scripts without
# spaces do not, so they are cut in this way only within the words of text that came segmented.
_TOKEN = regex.compile(
    r"[\p{Han}\p{Hiragana}]|(?:[\p{Line_Break=SA}&&\p{L}]\p{M}*){1,2}"
    r"|[[\p{L}\p{M}]--[\p{Han}\p{Hiragana}]]+|\d+|\S",
    regex.V1,
)
_SYLLABIC = regex.compile(r"[\p{Hiragana}\p{Katakana}\p{Line_Break=SA}]")
_WORD = regex.compile(r"[\p{L}\p{M}]+|\d+|\S")
_SOUNDS = str.maketrans("kzyjw", "csiiv", "`")
_BATCH = 4096  # lines


class Words:
    """The tokens of some lines. Each different word is split and romanised only once."""

    def __init__(self, lines: list[str]) -> None:
        vocabulary = Vocabulary()
        batches = (join_lines(lines[at : at + _BATCH]) for at in range(0, len(lines), _BATCH))
        encoded = [vocabulary.encode(batch) for batch in batches]
        numbers: dict[str, int] = {}
        spellings = [word.decode() for word in vocabulary.words()]
        syllabic = _SYLLABIC.search("".join(spellings))
        segmented = not syllabic or is_segmented(filter(_SYLLABIC.search, lines))
        words = from_rows(
            [numbers.setdefault(token, len(numbers)) for token in _tokens(word, segmented)]
            for word in spellings
        )
        self._tokens = [anyascii(token).lower() or token for token in numbers]
        self._lines = concatenate([_expand(batch, words) for batch in encoded])

    def lengths(self) -> Array:
        """Each line's length in romanised characters, without spaces."""
        sizes = np.array([len(token) for token in self._tokens], np.int32)
        return np.diff(offsets(sizes[self._lines.values])[self._lines.starts])

    def stems(self, letters: int) -> tuple[Ragged, int]:
        """A row of stems for each line, and how many different stems there are."""
        numbers: dict[str, int] = {}
        stems = (token if token.isdigit() else _sounds(token)[:letters] for token in self._tokens)
        stem_of = np.array([numbers.setdefault(stem, len(numbers)) for stem in stems], np.int32)
        return Ragged(stem_of[self._lines.values], self._lines.starts), len(numbers)


def _tokens(word: str, segmented: bool) -> list[str]:
    if word.isascii() and word.isalpha():
        return [word.lower()]
    word = unicodedata.normalize("NFC", word).lower()
    if not segmented and _SYLLABIC.search(word):
        return _WORD.findall(segment(word))
    return _TOKEN.findall(word)


def _expand(lines: Ragged, words: Ragged) -> Ragged:
    tokens = words.take(lines.values)
    return Ragged(tokens.values, tokens.starts[lines.starts])


def _sounds(token: str) -> str:
    """Spelling without some differences that often part cognates."""
    return token.replace("ph", "f").replace("th", "t").translate(_SOUNDS)
