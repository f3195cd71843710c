"""Text as stems: romanised, lower-cased beginnings of words, and punctuation marks.

Both languages share one numbering, so names, numbers and cognates match from the start.
"""

import unicodedata
from collections.abc import Iterable

import numpy as np
import regex
from anyascii import anyascii

from mtpipe.files import join_lines
from mtpipe.ragged import Array, Ragged, concatenate, from_rows, offsets
from mtpipe.vocabulary import Vocabulary

# Scripts without spaces are cut into characters, or short runs of them.
_TOKEN = regex.compile(
    r"[\p{Han}\p{Hiragana}]|(?:[\p{Line_Break=SA}&&\p{L}]\p{M}*){1,2}"
    r"|[[\p{L}\p{M}]--[\p{Han}\p{Hiragana}]]+|\d+|\S",
    regex.V1,
)
_SOUNDS = str.maketrans("kzyjw", "csiiv", "`")
_BATCH = 4096  # lines


class Words:
    """The words of some lines. Whatever is worked out for a word is worked out once."""

    def __init__(self, lines: list[str]) -> None:
        vocabulary = Vocabulary()
        batches = (join_lines(lines[at : at + _BATCH]) for at in range(0, len(lines), _BATCH))
        self._lines = concatenate([vocabulary.encode(batch) for batch in batches])
        self._tokens = [_tokens(word.decode()) for word in vocabulary.words()]

    def lengths(self) -> Array:
        """Each line's length in romanised characters, without spaces."""
        sizes = np.array([sum(map(len, tokens)) for tokens in self._tokens], np.int32)
        return np.diff(offsets(sizes[self._lines.values])[self._lines.starts])

    def stems(self, letters: int) -> tuple[Ragged, int]:
        """A row of stems for each line, and how many different stems there are."""
        numbers: dict[str, int] = {}
        words = from_rows(
            [numbers.setdefault(stem, len(numbers)) for stem in _stems(tokens, letters)]
            for tokens in self._tokens
        )
        stems = words.take(self._lines.values)
        return Ragged(stems.values, stems.starts[self._lines.starts]), len(numbers)


def _tokens(word: str) -> list[str]:
    if word.isascii() and word.isalpha():
        return [word.lower()]
    tokens = _TOKEN.findall(unicodedata.normalize("NFC", word))
    return [anyascii(token).lower() or token for token in tokens if not token.isspace()]


def _stems(tokens: list[str], letters: int) -> Iterable[str]:
    for token in tokens:
        if token.isdigit():
            yield token
        else:
            yield token.replace("ph", "f").replace("th", "t").translate(_SOUNDS)[:letters]
