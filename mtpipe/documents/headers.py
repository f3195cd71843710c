"""What a column's heading says: `de`, `German (Austria)`, `Englisch`, `Target text`."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from babel import Locale, localedata

from mtpipe.text.language import base_language

_WIDESPREAD = "en de fr es it pt nl pl cs ru ja zh".split()  # headings may be written in these
_SOURCE = """source src original term quelle quelltext ausgangstext ausgangssprache quellsprache
    begriff benennung terme origen fuente término origine originale termine origem termo bron
    źródło zdroj termín источник оригинал термин 原文 用語 术语"""
_TARGET = """target tgt trg translation translated übersetzung ziel zieltext zielsprache traduction
    cible traducción destino traduzione tradução vertaling doel tłumaczenie překlad перевод
    訳文 訳語 翻訳 译文 翻译"""
_SIDES = dict.fromkeys(_SOURCE.split(), 0) | dict.fromkeys(_TARGET.split(), 1)
_FILLERS = frozenset("text texte texto testo segment sentence string phrase word language".split())
_CODE = re.compile(r"([a-z]{2,3})(?:[-_](?:[a-z]{2}|[a-z]{4}|\d{3}))*")
_SCRIPTS = {"simplified": "Hans", "traditional": "Hant", "latin": "Latn", "cyrillic": "Cyrl"}
_LONGEST = 60  # characters


class Heading(NamedTuple):
    language: str | None = None
    side: int | None = None  # 0 for a source, and 1 for a target


def read_heading(cell: str, wanted: tuple[str, ...]) -> Heading:
    """Any word that is not a heading's makes the cell plain text: `de facto` is not German."""
    if len(cell := unicodedata.normalize("NFKC", cell).strip().lower()) > _LONGEST:
        return Heading()
    if language := _language(cell, wanted):
        return Heading(language)
    outside, _, inside = cell.rstrip(")]").replace("[", "(").partition("(")
    words = re.split(r"([\s:_-]+)", outside.strip())
    labels = [n for n in range(0, len(words), 2) if _label(words[n]) in (*_SIDES, *_FILLERS)]
    side = max((_SIDES.get(_label(words[n]), -1) for n in labels), default=-1)
    rest = "".join(word for n, word in enumerate(words) if n not in labels).strip(" :_-")
    if rest and not (language := _language(rest, wanted)):
        return Heading()
    if language and (variety := _variety(inside.strip(), language)):
        language = f"{language}-{variety}"
    language = language or (_language(inside.strip(), wanted) if labels else None)
    return Heading(language, side if side >= 0 else None)


def _label(word: str) -> str:
    return word if word in _SIDES else word.removesuffix("s")


def _language(text: str, wanted: tuple[str, ...]) -> str | None:
    if code := _CODE.fullmatch(text):
        known = _is_common(code[1]) and code[1] in Locale("en").languages
        if known or base_language(code[1]) in map(base_language, wanted):
            return text
    return _language_names(wanted).get(text) if text[:1].isalpha() else None


def _is_common(code: str) -> bool:
    """The rarest names and codes are more often words: Bench, Fang, `car`."""
    return len(code.partition("_")[0]) == 2 or localedata.exists(code)


@cache
def _language_names(wanted: tuple[str, ...]) -> dict[str, str]:
    names: dict[str, str] = {}
    for locale in _locales([*map(base_language, wanted), *_WIDESPREAD]):
        for code, name in locale.languages.items():
            if _is_common(code) or code in wanted:
                names.setdefault(name.lower(), code.replace("_", "-"))
    return names


def _variety(text: str, language: str) -> str | None:
    """A region or a script, by its code or its name."""
    if not text or "-" in language or text == language:
        return None
    for locale in _locales(["en", language]):
        for code, name in locale.territories.items():
            if text.replace("uk", "gb") == code.lower() or text == name.lower():
                return str(code)
    return _SCRIPTS.get(text)


def _locales(codes: Iterable[str]) -> Iterable[Locale]:
    return (Locale(code) for code in dict.fromkeys(codes) if localedata.exists(code))
