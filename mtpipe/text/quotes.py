"""Whether a quotation mark in a tokenised line opens, closes or is an apostrophe."""

import re
from collections import Counter

Sides = tuple[bool, bool]  # clings to the left, clings to the right
OPENS, CLOSES, INSIDE_WORD = (False, True), (True, False), (True, True)

_FAMILIES = {mark: family for family in ('"„“”', "'‚‘’", "«»", "‹›") for mark in family}
QUOTES = frozenset(_FAMILIES)

_LOW_QUOTE_LANGUAGES = {"bg", "cs", "de", "et", "is", "lt", "sk", "sl"}  # „so“
_CLITIC = re.compile(r"s|t|d|m|n|re|ve|ll|clock", re.IGNORECASE)
_ELISION = re.compile(r"[cdjlmnost]|\w*qu|aujourd|un|(?:a|da|de|ne|su|que)ll", re.IGNORECASE)
_NOT_PLURALS = {"as", "has", "his", "is", "its", "means", "says", "this", "was"}
_ELIDING_LANGUAGES = {"ca", "fr", "it"}


def sides_of_quotes(tokens: list[str], language: str) -> dict[int, Sides]:
    """The sides on which each quotation mark clings, by its position."""
    padded = ["", *tokens, ""]
    sides = {}
    quotes = []
    for i, token in enumerate(tokens):
        if token in "'’" and joins_words(padded[i], padded[i + 2], language):
            sides[i] = INSIDE_WORD
        elif token in QUOTES and not (language == "fr" and token in "«»‹›"):
            quotes.append(i)
    to_come = Counter(_FAMILIES[tokens[i]] for i in quotes)
    opened: dict[str, str] = {}  # by family, the mark that is waiting for its partner
    for i in quotes:
        before, mark, after = padded[i : i + 3]
        family = _FAMILIES[mark]
        to_come[family] -= 1
        if opener := opened.pop(family, ""):
            opens = mark in "„‚" or (mark == opener and mark in "“‘")
            sides[i] = OPENS if opens else CLOSES
        elif mark == "’" or (
            mark == "'" and (to_come[family] % 2 == 0 or _is_possessive(before, language))
        ):
            sides[i] = _lone_apostrophe(before, after, language)
        else:
            sides[i] = OPENS if _opens(before, mark, after, to_come[family], language) else CLOSES
        if sides[i] == OPENS:
            opened[family] = mark
    return sides


def joins_words(before: str, after: str, language: str) -> bool:
    if not (before[-1:].isalnum() and after[:1].isalpha()):
        return False
    if language in _ELIDING_LANGUAGES:
        return _ELISION.fullmatch(before) is not None
    return _CLITIC.fullmatch(after) is not None


def _is_possessive(before: str, language: str) -> bool:
    return language == "en" and before.endswith("s") and before not in _NOT_PLURALS


def _lone_apostrophe(before: str, after: str, language: str) -> Sides:
    if not after[:1].isalnum() or _is_possessive(before, language):
        return CLOSES  # the girls' school
    return INSIDE_WORD if before[-1:].isalnum() and language != "en" else OPENS


def _opens(before: str, mark: str, after: str, to_come: int, language: str) -> bool:
    """For a mark with no partner behind it. A quotation may have begun on an earlier line."""
    if mark in "„‚" or not before:
        return True
    if mark in "“‘" and not to_come:
        return language not in _LOW_QUOTE_LANGUAGES
    if mark == "”" and not to_come:
        return False
    if mark == '"' and to_come % 2 == 0 and before in ",.!?":
        return False
    return after not in ("", ",", ".", ";")
