"""Upper and lower case as each language has them. `language` is a base code, such as tr."""

import unicodedata

import regex

_DOTTED_I = frozenset(["az", "crh", "gag", "tr"])  # i pairs with İ, and ı with I
_GREEK_ACCENT = regex.compile(r"(?<=\p{Greek}\u0308?)\u0301")


def lower(text: str, language: str) -> str:
    if language in _DOTTED_I:
        text = text.replace("I", "ı").replace("İ", "i")
    return text.lower()


def upper(text: str, language: str) -> str:
    if language in _DOTTED_I:
        text = text.replace("i", "İ")
    elif language == "el":  # words in capitals have no accents
        bare = _GREEK_ACCENT.sub("", unicodedata.normalize("NFD", text))
        text = unicodedata.normalize("NFC", bare)
    return text.upper()


def capitalised(word: str, language: str) -> str:
    if word[1:2].isupper():  # iPhone
        return word
    if language == "nl" and word.startswith("ij"):
        return "IJ" + word[2:]
    return (upper(word[:1], language) if word[:1] == "i" else word[:1].title()) + word[1:]


def has_case(text: str) -> bool:
    """Georgian has capitals, but begins no word with one, and so has no case here."""
    return text.lower() != text.title()
