"""The one form in which words are learned and looked up, and the way back to the original.

People type the same word in many ways: with a ligature, a decomposed accent, another hyphen or an
invisible mark. Tables hold only the normal form. A token keeps its span in the original line, so
that whatever is copied can keep its bytes.
"""

import re
import unicodedata
from collections.abc import Callable, Iterable

import regex

from mtpipe.text.filters import CONTROLS, Memo

Range = tuple[int, int]  # of characters; stops just before its end

_UNSEEN = dict.fromkeys(CONTROLS.decode() + "\u00ad\u2060\ufeff", "") | {"\u200b": " "}
_DIRECTION_MARKS = "\u061c\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069"
_TATWEEL = "\u0640"  # stretches an Arabic word
_SAME_WIDTH = {
    **dict.fromkeys("\u2010\u2011", "-"),
    **dict.fromkeys("“”„‟«»「」『』＂", '"'),
    **dict.fromkeys("’‚‹›", "'"),
}
_PLAIN = _UNSEEN | _SAME_WIDTH | dict.fromkeys(_DIRECTION_MARKS + _TATWEEL, "")
# Ligatures, Arabic presentation forms, wide and narrow letters, and mathematical alphabets.
_COMPATIBLE = "\u0132\u0133\ufb00-\ufdfb\ufe70-\ufefc\uff10-\uffdc\U0001d400-\U0001d7ff"
_UNUSUAL = re.compile(f"[{re.escape(''.join(_PLAIN))}{_COMPATIBLE}]")
_OPENING_QUOTE = re.compile(r"‘(?:(?<!\w‘)|(?!\w))")  # inside a word, Uzbek's ‘ is a letter
_JOINING_DASH = regex.compile(r"(?<=\p{L})–(?=\p{Ll})")  # long–term
_INVISIBLE = re.compile(f"[{re.escape(''.join(_UNSEEN))}]")
CASELESS_LETTER = "\u01c2"  # stands in for what a library should take for part of a word
GRAPHEME = regex.compile(r"\X")


def _plain(character: str) -> str:
    if character in _PLAIN:
        return _PLAIN[character]
    # Wide punctuation is how Chinese is written, and not another spelling of ours.
    return unicodedata.normalize("NFKC", character) if character.isalnum() else character


_plain_form = Memo(_plain)


def cleaned(text: str) -> str:
    """What any tokenising does to the characters: compose them, and drop the invisible ones."""
    return unicodedata.normalize("NFC", _INVISIBLE.sub(lambda match: _UNSEEN[match[0]], text))


def normal(text: str) -> str:
    if text.isascii() and text.isprintable():
        return text
    text = _UNUSUAL.sub(lambda match: _plain_form[match[0]], text)
    if "–" in text:
        text = _JOINING_DASH.sub("-", text)
    return unicodedata.normalize("NFC", _OPENING_QUOTE.sub("'", text))


def locate(tokens: Iterable[str], text: str, change: Callable[[str], str]) -> list[Range]:
    """Where in the text each token stands, given that they were cut from `change(text)`."""
    changed, spans, end = change(text), [], 0
    for token in tokens:
        start = changed.find(token, end)
        end = end if start < 0 else start + len(token)
        spans.append((end if start < 0 else start, end))
    if changed == text or _keeps_places(text, changed):
        return spans
    origins = [*_origins(text, change), (len(text), len(text))]
    last = len(origins) - 1
    return [(origins[min(a, last)][0], origins[min(max(a, b - 1), last)][1]) for a, b in spans]


def _keeps_places(text: str, changed: str) -> bool:
    """A quick answer for the commonest change, which is that of quotation marks."""
    for old, new in (*_SAME_WIDTH.items(), ("‘", "'")):
        text = text.replace(old, new)
    return text == changed


def _origins(text: str, change: Callable[[str], str]) -> Iterable[Range]:
    """For each character of `change(text)`, those of the text that it came from."""
    for match in GRAPHEME.finditer(text):
        if (new := change(match[0])) == match[0]:
            yield from ((at, at + 1) for at in range(*match.span()))
        else:
            yield from [match.span()] * len(new)
