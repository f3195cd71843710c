"""Words that come through from the source: unknown ones, names, and the mark at the end."""

import os
import unicodedata
from collections.abc import Callable
from itertools import count, takewhile

import regex

from mtpipe.documents.segments import LETTER
from mtpipe.system.sentences.items import Item, Token, is_punctuation
from mtpipe.system.sentences.records import Prepared, Style
from mtpipe.text.typography import Typography

_CAMEL_CASE = regex.compile(r"\p{Ll}\p{Lu}")
_OPEN_END = regex.compile(r"[:,;：，；、…]|\.\.++")
_ENDING = regex.compile(r"[\p{Term}\p{Pd}…・/]++")
_WITHOUT_STOPS = regex.compile(r"[\p{Thai}\p{Lao}]")


def keep_unknown(
    tokens: list[Token], prepared: Prepared, unknown: set[int], names_inflect: bool
) -> list[Token]:
    """A copied word has its own bytes again, and copied neighbours stay together and in order."""
    copies: dict[int, Token] = {}
    for token in [token for token in tokens if not unknown.isdisjoint(token.sources)]:
        for i in unknown.intersection(token.sources).difference(copies):
            word = prepared.seen[i]
            copied = token.text == word or _is_misread(word, token.text, names_inflect)
            if copied and not token.kept and LETTER.search(word):
                token.text, token.sources, token.kept = prepared.raw(i) or token.text, [i], True
                copies[i] = token
    gathered = []
    for token in tokens:
        if not token.sources or (i := token.sources[0]) not in copies:
            gathered.append(token)
        elif copies[i] is token and i - 1 not in copies:
            gathered += [copies[own] for own in takewhile(copies.__contains__, count(i))]
        elif copies[i] is not token and not token.text.isalpha():  # or it is part of a misreading
            gathered.append(token)
    return gathered


def _is_misread(word: str, written: str, names_inflect: bool) -> bool:
    """The decoder reads an unknown word as known ones. Andersen must not become Anderson."""
    if _CAMEL_CASE.search(word):
        return True
    name = "-" in word or (word[0].isupper() and not names_inflect)
    return name and len(os.path.commonprefix([word, written])) >= max(4, len(written) - 2)


def lost_names(
    tokens: list[Token], prepared: Prepared, alone: Callable[[str], str], lowered: bool
) -> list[Item]:
    """A name is a word with a capital that the engine, given it `alone`, copies or drops."""
    forms, seen = prepared.forms, prepared.seen
    cased = ["", *forms[1:]] if lowered and prepared.style is Style.SENTENCE else seen
    capitals = [i for i, word in enumerate(cased) if not word.islower() and word[:1].isupper()]
    words = (t for t in tokens if t.code or t.text.isalpha() or not is_punctuation(t.text))
    translated = {i for token in words for i in token.sources} if capitals else set()
    return [
        Item(i, i + 1, [forms[i]])
        for i in capitals
        if i not in translated and len(seen[i]) > 1
        if not any(seen[i].lower() in token.text.lower() for token in tokens)
        if alone(seen[i]) in (seen[i], "")
    ]


def keep_ending(tokens: list[Token], prepared: Prepared, typography: Typography) -> list[Token]:
    """A heading gains no full stop, and a line that goes on keeps its colon, comma or dots."""
    last, at = prepared.forms[-1], len(prepared.forms) - 1
    if prepared.items and prepared.items[-1].end > at or last[-1].isalnum():
        return tokens if _WITHOUT_STOPS.search(prepared.text) else _without_ending(tokens)
    if not _OPEN_END.fullmatch(last):
        return tokens
    own = (t.text for t in tokens if at in t.sources and _is_like(t.text, last))
    mark = next(own, typography.mark(last))
    rest = [token for token in tokens if at not in token.sources or not is_punctuation(token.text)]
    return [*_without_ending(rest), Token(mark, [at])]


def _is_like(mark: str, other: str) -> bool:
    """As are the colons, or the commas, of all scripts."""
    names = [unicodedata.name(own[0], "").rpartition(" ")[2] for own in (mark, other)]
    return len(mark) == len(other) and names[0] == names[1]


def _without_ending(tokens: list[Token]) -> list[Token]:
    while tokens[1:] and not tokens[-1].kept and _ENDING.fullmatch(tokens[-1].text):
        tokens.pop()
    return tokens
