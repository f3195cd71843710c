"""Sentence boundaries: sentencex's, with two changes for translation.

sentencex keeps a quotation whole however long it is, which languages that quote differently would
not match, so we look inside too. And a few of its cuts are plainly within a sentence.
"""

import re

from sentencex import segment

from mtpipe.text.language import base_language
from mtpipe.text.whitespace import one_line

_QUOTES = "\"'‘’‚“”„«»‹›"
_QUOTE = re.compile(f"[{_QUOTES}]")
_INITIAL = re.compile(r"(?<![^\s(\"“«'’.-])(?:MM|[^\W\d_])\. $")
_ITEM_NUMBER = re.compile(r"(?:\w\.)?[\d.]{1,12} ")
_ORDINAL = re.compile(r"(?<![^\s(])\d\d?\. $")
_PLAIN_STOP = re.compile(r"[^\d.]\. ")
_WORD = re.compile(r"\w")


def split_sentences(text: str, language: str) -> list[str]:
    """The sentences of one paragraph. Only white space is changed."""
    sentences: list[list[str]] = []
    language = base_language(language)
    for piece in _pieces(one_line(text), language):
        if sentences and _runs_on(sentences[-1], piece, language):
            sentences[-1].append(piece)
        else:
            sentences.append([piece])
    return ["".join(pieces).strip() for pieces in sentences]


def _pieces(text: str, language: str) -> list[str]:
    wholes = _cut(text, text, language)
    if not any(quote in text for quote in _QUOTES):
        return wholes
    pieces = []
    for whole in wholes:
        unquoted, quotes = _QUOTE.subn("*", whole)
        pieces += _cut(whole, unquoted, language) if quotes else [whole]
    return pieces


def _cut(text: str, seen: str, language: str) -> list[str]:
    """Cut `text` where sentencex cuts `seen`, which is as long."""
    pieces, start = [], 0
    for sentence in segment(language, seen)[:-1]:
        pieces.append(text[start : start + len(sentence)])
        start += len(sentence)
    return [*pieces, text[start:]] if start < len(text) else pieces


def _runs_on(sentence: list[str], piece: str, language: str) -> bool:
    last = sentence[-1]
    if last[-2:] == ". " and last[-3:-2].islower() and piece[0].isalpha():
        return False  # by far the commonest case, which none of the rules below touches
    return bool(
        not _WORD.search(piece)  # such as a closing quotation mark
        or (last[-1] != " " and last[-1].isascii())
        or (piece[0].islower() and not _PLAIN_STOP.fullmatch(last[-3:]))  # "Go!" he said
        or (language == "de" and _ORDINAL.search(last, len(last) - 4))  # im 19. Jahrhundert
        or (_INITIAL.search(last, len(last) - 4) and last[-3].isupper())  # M. Dupont
        or (len(sentence) == 1 and _ITEM_NUMBER.fullmatch(last))  # 2.1. Hardware
    )
