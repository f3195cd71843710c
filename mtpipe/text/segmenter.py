"""Words in the scripts that are written without spaces, by the dictionaries of ICU.

The dictionaries cover Chinese, Japanese, Thai, Lao, Khmer and Burmese, and are chosen by script,
so no language need be named.
"""

import regex
from icu4py.breakers import WordBreaker

# Unicode's line-breaking class SA is the scripts of South-East Asia that need a dictionary.
UNSPACED = r"[[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{lb=SA}]&&[\p{L}\p{M}\p{Nl}]]"
_RUN = regex.compile(rf"(?V1)(?=[\p{{L}}\p{{Nl}}])(?:{UNSPACED}[\p{{M}}\u200c\u200d]*+)++")


def has_unspaced(text: str) -> bool:
    return not text.isascii() and _RUN.search(text) is not None


def segment(text: str) -> str:
    """The text with a space on each side of every word of those scripts, where it has none."""
    return _RUN.sub(_words, text) if has_unspaced(text) else text


def _words(run: regex.Match[str]) -> str:
    before, after = run.string[run.start() - 1 : run.start()], run.string[run.end() : run.end() + 1]
    words = " ".join(WordBreaker(run[0], "und"))
    return " " * bool(before.strip()) + words + " " * bool(after.strip())
