"""Words that come through from the source: unknown ones, and names."""

import os
from collections.abc import Callable
from itertools import count, takewhile

import regex

from mtpipe.documents.segments import LETTER
from mtpipe.system.sentences.items import Item, Token, is_punctuation
from mtpipe.system.sentences.records import Prepared, Style

_CAMEL_CASE = regex.compile(r"\p{Ll}\p{Lu}")


def keep_unknown(
    tokens: list[Token], prepared: Prepared, unknown: set[int], names_inflect: bool
) -> list[Token]:
    """A copied word has its own bytes again, and copied neighbours stay together and in order."""
    copies: dict[int, Token] = {}
    unknown = unknown.difference(*[range(item.start, item.end) for item in prepared.items])
    touched = [token for token in tokens if not unknown.isdisjoint(token.sources)]
    for token in touched:
        for i in unknown.intersection(token.sources).difference(copies):
            word = prepared.seen[i]
            copied = token.text == word or _is_misread(word, token.text, names_inflect)
            if copied and not token.kept and LETTER.search(word):
                token.text, token.sources, token.kept = prepared.raw(i) or token.text, [i], True
                copies[i] = token
    if not any(i + 1 in copies for i in copies) and len(copies) == len(touched):
        return tokens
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
    if not capitals:
        return []
    written = " ".join([token.text for token in tokens]).lower()
    return [
        Item(i, i + 1, [forms[i]])
        for i in capitals
        if len(seen[i]) > 1 and seen[i].lower() not in written
        if not any(i in t.sources and (t.code or not is_punctuation(t.text)) for t in tokens)
        if alone(seen[i]) in (seen[i], "")
    ]
