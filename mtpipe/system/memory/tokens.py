"""Raw text as a memory compares it, the same in every language and for every kind of system."""

import re
from collections.abc import Iterable
from enum import Enum, auto
from itertools import chain
from typing import NamedTuple

import regex

from mtpipe.documents.segments import Code
from mtpipe.system.sentences.locales import ascii_digits
from mtpipe.text.filters import Memo
from mtpipe.text.normal import Range, locate, normal
from mtpipe.text.protected import ITEM, PROTECTED, is_tag, may_hold_protected
from mtpipe.text.segmenter import segment

_LETTERS = r"\p{L}[\p{L}\p{M}\u200c\u200d]*+(?:&\p{L}++)?"  # with any access key
_WORD = regex.compile(rf"{_LETTERS}|\d++(?:[-.,:/]\d++)*+")
_NUMBER = r"\d++(?:[.,]\d++|[\xa0\u202f]\d{3}(?!\d))*+"
_TOKEN = regex.compile(rf"{_LETTERS}(?:(?<=n)['’]t\b)?|{_NUMBER}|\.{{3}}|\S")  # "didn" is no word
_ANY_VALUE = "0"
_NO_DIGIT = re.compile(r"\D")


class Sort(Enum):
    WORD = auto()
    NUMBER = auto()
    PLACEHOLDER = auto()
    MARK = auto()


class Token(NamedTuple):
    text: str | Code
    key: str  # tokens with one key are the same, but for case or a language's way with numbers
    sort: Sort
    span: Range
    before: str | None  # the white space on each side; None at an end of the text
    after: str | None


def words_of(text: str) -> Iterable[str]:
    """What decides how close a match is: words, and one key for all numbers and placeholders."""
    return chain.from_iterable(map(_words_in, chunks_of(text)))


def chunks_of(text: str) -> list[str]:
    if may_hold_protected(text):
        text = PROTECTED.sub(lambda item: " " if is_tag(item[0]) else f" {_ANY_VALUE} ", text)
    return text.split()


def chunk_words(chunk: str) -> tuple[str, ...]:
    found = _WORD.findall(segment(normal(chunk)))
    return tuple(_ANY_VALUE if word[0].isdecimal() else _folded(word) for word in found)


_words_in = Memo(chunk_words).__getitem__


def _folded(word: str) -> str:
    return word.replace("&", "").casefold()


def tokens_of(text: str, codes: Iterable[Code] = ()) -> list[Token]:
    """The `codes` are those that the text has ITEM for."""
    found: list[tuple[Range, str, Sort]] = []
    at, left = 0, iter(codes)
    for item in [*(PROTECTED.finditer(text) if may_hold_protected(text) else ()), None]:
        plain = text[at : item.start() if item else None]
        forms = _TOKEN.findall(segment(normal(plain)))
        spans = locate(forms, plain, normal)
        found += [((at + a, at + b), *_described(form)) for (a, b), form in zip(spans, forms)]
        if item and ITEM not in item[0]:
            found.append((item.span(), item[0], Sort.PLACEHOLDER))
        elif item:  # a code inside a URL or a tag
            found += [((n, n + 1), *_described(text[n])) for n in range(*item.span())]
        at = item.end() if item else at
    gaps = [None, *(text[a[0][1] : b[0][0]] for a, b in zip(found, found[1:])), None]
    tokens = []
    for (span, key, sort), before, after in zip(found, gaps, gaps[1:]):
        code = next(left, None) if key == ITEM else None
        key = f"{ITEM}{id(code)}" if code else key
        tokens.append(Token(code or text[slice(*span)], key, sort, span, before, after))
    return tokens


def _described(form: str) -> tuple[str, Sort]:
    if form[0].isalpha():
        return _folded(form), Sort.WORD
    if form[0].isdecimal():
        return ascii_digits(_NO_DIGIT.sub("", form)), Sort.NUMBER
    return form, Sort.PLACEHOLDER if form == ITEM else Sort.MARK
