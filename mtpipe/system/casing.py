"""Giving a translation the case of its source, which the model never sees."""

import re
from collections.abc import Callable
from enum import Enum, auto

from mtpipe.system.markup.verbatim import ITEM
from mtpipe.text.escapes import escape, unescape
from mtpipe.text.truecaser import capitalise

_FIRST_WORD = re.compile(rf"\w+|{ITEM}")
_WORD = re.compile(r"[^\W\d_]+(?:['’]\w+)?")
_MINOR = frozenset(b"a an and as at but by for in nor of on or the to with".split())  # English


class Style(Enum):
    SENTENCE = auto()
    FRAGMENT = auto()  # starts in lower case
    TITLE = auto()  # A Dog in the Park
    EVERY_WORD = auto()  # A Dog In The Park
    CAPITALS = auto()


def style_of(text: str, language: str, usual: Callable[[bytes], bytes]) -> Style:
    """`usual` gives the form that a word has inside a sentence."""
    if text.replace("ß", "").isupper() and sum(map(str.isalpha, text)) > 1:
        return Style.CAPITALS
    if (first := _FIRST_WORD.search(text)) and first[0].isalpha() and first[0].islower():
        return Style.FRAGMENT
    if any(len(word) > 4 and word.islower() for word in text.split()):
        return Style.SENTENCE
    words = _WORD.findall(text)
    telling = sum(word.istitle() and usual(word.encode()).decode().islower() for word in words[1:])
    # Elsewhere one such word may be a noun, as in "Guten Morgen".
    needed = 1 if language == "en" and text[-1] not in ".!?" else 2
    if telling < needed or any(len(w) > 3 and w.islower() and w != "with" for w in words):
        return Style.SENTENCE
    return Style.TITLE if any(map(str.islower, words)) else Style.EVERY_WORD


def styled(words: list[bytes], style: Style, language: str) -> bytes:
    """A line of tokens. Only English has headings with a capital for each word."""
    if style is Style.CAPITALS:
        return b" ".join(map(upper, words))
    if style in (Style.TITLE, Style.EVERY_WORD) and language == "en":
        minor = _MINOR if style is Style.TITLE else ()
        words = [w if w in minor or w[0] in b"&" else capitalise(w) for w in words]
    line = b" ".join(words)
    return capitalise(b"x " + line)[2:] if style is Style.FRAGMENT else capitalise(line)


def upper(word: bytes) -> bytes:
    return escape(unescape(word.decode()).upper()).encode()
