"""What Unicode's locale data (CLDR, through Babel) say of a language's numbers and units."""

import re
from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal
from functools import cache, cached_property
from typing import TYPE_CHECKING, NamedTuple

from mtpipe.text.language import base_language
from mtpipe.text.segmenter import has_unspaced

if TYPE_CHECKING:
    from babel import Locale

Unit = str | int  # such as length-foot or EUR; or a magnitude, such as 1000000

_MEASURES = ("length", "area", "mass", "volume", "temperature", "speed", "duration", "digital")
CURRENCIES = "USD EUR GBP CHF JPY CNY RUB INR CAD AUD SEK NOK DKK CZK PLN MXN BRL KRW".split()
_COUNTS = (5, 2, 1)  # between them, these take most forms of a noun
_SPACES = " \xa0\u202f\u2009"
_FIGURES = re.compile(r"[\d.,]+")
_VOWEL = re.compile("[aeiouy]")


class Quantity(NamedTuple):
    whole: str  # ASCII digits
    fraction: str
    grouped: bool


@cache
def conventions(code: str) -> "Conventions | None":
    """None for a language that CLDR lacks."""
    from babel import Locale, UnknownLocaleError

    for name in (code.replace("-", "_"), base_language(code)):
        try:
            return Conventions(Locale.parse(name))
        except (UnknownLocaleError, ValueError):
            pass
    return None


class Conventions:
    def __init__(self, locale: "Locale") -> None:
        self._locale = locale
        symbols = locale.number_symbols["latn"]
        self._decimal, group = symbols["decimal"], symbols["group"].replace("’", "'")
        groups = _SPACES if group in _SPACES else group + _SPACES * (self._decimal == ",")
        grouped = rf"(?!0)\d{{1,3}}(?:[{groups}]\d\d\d?){{0,5}}[{groups}]\d\d\d"
        fraction = rf"{re.escape(self._decimal)}(?P<fraction>\d{{1,18}})"
        self._number = re.compile(rf"(?P<whole>\d{{1,18}}|{grouped})(?:{fraction})?")

    def parse(self, figure: str, plainly: bool) -> Quantity | None:
        """The quantity, unless the figure could as well be a version, an address or a phone's."""
        if not (match := self._number.fullmatch(figure)):
            return None
        groups, fraction = re.split(r"\D", match["whole"]), match["fraction"] or ""
        if not (plainly or self._is_plain(figure, groups, fraction)):
            return None
        return Quantity(ascii_digits("".join(groups)), ascii_digits(fraction), len(groups) > 1)

    def _is_plain(self, figure: str, groups: list[str], fraction: str) -> bool:
        if len(groups) == 1:  # versions have points, and seldom three digits after one
            return self._decimal != "." or len(fraction) == 3
        most = 2 if " " in figure else 3 if "." in figure else len(groups)
        return len(groups) <= most or fraction != "" or groups[-1] == "000"

    def value(self, figure: str) -> Decimal | None:
        quantity = self.parse(figure, plainly=True)
        return Decimal(f"{quantity.whole}.{quantity.fraction}") if quantity else None

    def write(self, whole: str, fraction: str, grouped: bool) -> str:
        from babel.numbers import format_decimal

        written = format_decimal(int(whole), locale=self._locale) if grouped else whole
        return written + (self._decimal + fraction if fraction else "")

    def compact(self, value: Decimal) -> str:
        """Such as 3.5 million, or 350万."""
        from babel.numbers import format_compact_decimal

        return format_compact_decimal(
            value, format_type="long", locale=self._locale, fraction_digits=9
        )

    @cached_property
    def units(self) -> dict[str, set[Unit]]:
        """What each name may mean, by `key`."""
        units = defaultdict(set)
        for count in _COUNTS:
            for name, unit in self.names(count):
                units[key(name)].add(unit)
        return dict(units)

    def begins_unit(self, word: str) -> bool:
        """Text without spaces runs on after the unit."""
        ends = range(1, min(len(word), 12) + 1) if has_unspaced(word) else [len(word)]
        return any(key(word[:end]) in self.units for end in ends) or word.lower() in self._percent

    @cached_property
    def _percent(self) -> set[str]:
        from babel.units import format_unit

        names = (format_unit(n, "concentr-percent", locale=self._locale) for n in _COUNTS)
        return set(map(key, names))

    @cache  # noqa: B019 (so is each instance)
    def names(self, count: int) -> list[tuple[str, Unit]]:
        """In the form that follows that number, long names first."""
        return [*self._magnitudes(count), *self._measures(count), *self._currencies(count)]

    def _magnitudes(self, count: int) -> Iterator[tuple[str, Unit]]:
        for power in range(3, 13):
            written = self.compact(Decimal(count * 10**power))
            if _FIGURES.findall(written) == [str(count)]:
                yield _FIGURES.sub("", written).strip(), 10**power

    def _measures(self, count: int) -> Iterator[tuple[str, Unit]]:
        from babel.units import format_unit

        units = [
            unit for unit in map(str, self._locale.unit_display_names) if unit.startswith(_MEASURES)
        ]
        for length in ("long", "short"):
            for unit in units:
                name = _FIGURES.sub(
                    "", format_unit(count, unit, length, locale=self._locale)
                ).strip()
                if length == "long" and name:
                    yield name, unit
                elif len(name) > 1 and not _VOWEL.search(name):  # "in" may be an everyday word
                    yield from ((name, unit), (name + "s", unit))  # lbs

    def _currencies(self, count: int) -> Iterator[tuple[str, Unit]]:
        """People say dollars for US dollars: the word that several names share."""
        from babel.numbers import get_currency_name

        names = {c: re.split("[- ]", get_currency_name(c, count, self._locale)) for c in CURRENCIES}
        words = [word.lower() for name in names.values() for word in name]
        for currency, name in names.items():
            yield " ".join(name), currency
            yield from ((word, currency) for word in name if words.count(word.lower()) > 1)


def ascii_digits(run: str) -> str:
    return run if run.isascii() else "".join([str(int(digit)) for digit in run])


def key(name: str) -> str:
    return "".join(_FIGURES.sub("", name).split()).lower()
