"""Numbers as the target language writes them, found and rewritten before the engine sees them.

Only what is plainly a quantity is rewritten. 1,500 is one. 2.4 may be a version or a section, and
is taken for a quantity only where a currency, a unit or the words round it say so.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from functools import cached_property
from math import prod

import regex

from mtpipe.documents.segments import Kind
from mtpipe.system.markup.literals import Literal, Span
from mtpipe.system.sentences.locales import Conventions, conventions
from mtpipe.text.segmenter import has_unspaced

_MARKS = ".,٫٬．，"
_FIGURE = regex.compile(rf"\d++(?:[{_MARKS}'\p{{Zs}}]\d++)*+")
_PREFIX = r"(?:[A-Z]{0,3}\p{Sc}|[-+−±~≈<>≤≥–/:\p{Zs}])*+"
_SUFFIX = r"(?:\p{Zs}?(?:[%‰°\p{Sc}]|'?\p{LC}{1,4}+(?!\p{LC})))*+"
# Figures with signs, as in -5, A$50, 2.4m, 3-4% or the Turkish %2,5, but not code with a digit.
_AMOUNT = regex.compile(rf"(?:{_PREFIX}{_FIGURE.pattern}{_SUFFIX})++|%\d++,\d++")
_LONGEST_AMOUNT = 60  # characters
_SIGN = regex.compile(r"[%‰°\p{Sc}]|^[-+−±]\S++$")  # a phone number has a + too
_AREA_CODE = re.compile(r"0\d")
_VERSION = regex.compile(r"(?ri)\b(?:vers|верс|verz|wers)\w{2,4} $")

_RANGE_LINK = r"(?:[-–~～〜到至或]|から| (?:to|and|or|bis|und|à|et|a|y|e|до|и|से) )"
_UNIT_AFTER = regex.compile(  # as in 1.5 to 2.5 metres
    rf"(?:{_RANGE_LINK}{_FIGURE.pattern})?[-\p{{Zs}}]?(%|\p{{L}}[\p{{L}}\p{{M}}]*+)?"
)
# Among languages with a decimal point, English has "by 2.4 points", but "version 2.4 fixes".
_COUNTING = regex.compile(r"(?r)(?:,|\b(?:[a-z]{1,3}|about|around|nearly|only|over|than)) $")
_COUNTED = re.compile(r"(?!this|unless)[a-z]{3,}s|people|children|per")
_TIME_OF_DAY = re.compile(  # without minutes, "am" may be a word
    r"(?<![\w.:∶])\d\d?(?:(?:[.:∶]\d\d){0,2}\s?(?:[pP]\.[mM]\.|(?:pm|PM)\b)"
    r"|(?:[:∶]\d\d){1,2}\s?(?:am|AM)\b(?! \w))"
)
_LARGEST = 10**15
_DIGIT = re.compile(r"\d")


class Amounts:
    def __init__(self, source: str, target: str) -> None:
        self._languages = source, target

    @cached_property
    def _rewriter(self) -> "_Rewriter | None":
        source, target = map(conventions, self._languages)
        return _Rewriter(source, target) if source and target else None

    def localised(self, text: str, spans: list[Span]) -> list[Span]:
        """The spans, with each amount among them rewritten, and more, which may overlap them."""
        if not _DIGIT.search(text):
            return spans
        times = (
            Span(*own.span(), Literal(Kind.WORD, own[0])) for own in _TIME_OF_DAY.finditer(text)
        )
        if not (rewriter := self._rewriter):
            return [*times, *spans]
        return [*times, *rewriter.rescaled(text), *(rewriter.rewritten(text, s) for s in spans)]


class _Rewriter:
    def __init__(self, source: Conventions, target: Conventions) -> None:
        self._source, self._target = source, target
        sizes = source.magnitudes if target.magnitudes else {}
        self._foreign = {name for name, size in sizes.items() if not target.name({size}, None)}

    def rewritten(self, text: str, span: Span) -> Span:
        start, end, code = span
        amount = code.markup
        if code.kind is not Kind.WORD or len(amount) > _LONGEST_AMOUNT:
            return span
        if not _AMOUNT.fullmatch(amount):
            return span
        before = text[max(0, start - 12) : start]
        if not (_AREA_CODE.match(amount) or _VERSION.match(before)):
            *_, last = _FIGURE.finditer(amount)
            plainly = self._is_quantity(amount, before, text[start + last.end() : end + 40])
            amount = _FIGURE.sub(lambda figure: self._figure(figure[0], plainly), amount)
        return Span(start, end, replace(code, markup=amount, source=code.markup))

    def _is_quantity(self, amount: str, before: str, after: str) -> bool:
        word = _UNIT_AFTER.match(after)[1] or ""
        if _SIGN.search(amount) or self._source.begins_unit(word):
            return True
        return bool((_COUNTED.fullmatch(word) or amount[:2] == "0.") and _COUNTING.match(before))

    def _figure(self, figure: str, plainly: bool) -> str:
        quantity = self._source.parse(figure, plainly)
        return self._target.write(*quantity) if quantity else figure

    def rescaled(self, text: str) -> Iterator[Span]:
        """Amounts in a magnitude that the target has no name for: 3 million is 300万."""
        for match in self._with_magnitude.finditer(text) if self._foreign else ():
            names = match.captures("name")
            if self._foreign.isdisjoint(names) or (value := self._value(match)) is None:
                continue
            start = match.start("high")
            written = match["sign"] + self._target.shortest(value) + "+" * bool(match["more"])
            low = self._source.value(match["figure"] or "")  # as in 3 to 5 million
            if low and (low := low * prod(map(self._source.magnitudes.__getitem__, names))) < value:
                first = match["low"].replace(match["figure"], self._target.shortest(low))
                if match["link"].strip().isalpha():
                    yield _item(text, match.start(), match.end("low"), first)
                else:
                    start, written = match.start(), first + match["link"] + written
            yield _item(text, start, match.end(), written)

    @cached_property
    def _with_magnitude(self) -> regex.Pattern[str]:
        names = "|".join(map(_whole_word, sorted(self._source.magnitudes, key=len, reverse=True)))
        figure = rf"\d++(?:[{_MARKS}]\d++|\p{{Zs}}\d\d\d\b)*+"
        sign = r"(?:[A-Z]{0,3}\p{Sc}\p{Zs}?)?[-+−]?"
        number, name = f"(?P<part>{figure})", f"(?P<part>(?P<name>{names}))"
        return regex.compile(
            rf"(?<![\p{{LC}}\d.,])(?:(?P<low>{sign}(?P<figure>{figure}))(?P<link>{_RANGE_LINK}))?"
            rf"(?P<high>(?P<sign>{sign}){number}\p{{Zs}}?(?P<more>[多余餘])?{name}++"  # 100多万
            rf"(?:(?:(?<=\p{{Hangul}}) )?{number}{name}++){{0,3}}+"  # 1億2千万
            r"(?P<part>\d{3,4}+(?![\d.,]))?)"  # 3万5000
        )

    def _value(self, match: regex.Match[str]) -> Decimal | None:
        """A magnitude multiplies all before it that is smaller."""
        terms: list[tuple[Decimal, int]] = []  # each with its magnitude
        for part in match.captures("part"):
            if size := self._source.magnitudes.get(part):
                if any(own == size for _, own in terms):  # a list, and no sum
                    return None
                smaller = sum((term for term, own in terms if own < size), Decimal(0))
                terms = [*(term for term in terms if term[1] > size), (smaller * size, size)]
            elif (value := self._source.value(part)) is not None:
                terms.append((value, 1))
            else:
                return None
        total = sum((term for term, _ in terms), Decimal(0))
        return total if 0 < total < _LARGEST else None


def _whole_word(name: str) -> str:
    runs_on = len(name) == 1 or has_unspaced(name)
    return regex.escape(name) + ("" if runs_on else r"(?![\p{L}\p{M}])")


def _item(text: str, start: int, end: int, written: str) -> Span:
    return Span(start, end, Literal(Kind.WORD, written, source=text[start:end]))
