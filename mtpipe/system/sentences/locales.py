"""What Unicode's locale data (CLDR, through Babel) say of a language's numbers and units."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator
from decimal import Decimal
from functools import cache, cached_property
from itertools import product
from typing import TYPE_CHECKING, NamedTuple

from mtpipe.text.language import base_language
from mtpipe.text.segmenter import has_unspaced

if TYPE_CHECKING:
    from babel import Locale

Unit = str | int  # such as foot or EUR; or a magnitude, such as 1000000

TIMES = frozenset("year month week day hour minute second".split())
# Those that translators convert. CLDR has many more, whose names are also everyday words.
MEASURES = frozenset(
    """kilometer meter centimeter millimeter mile yard foot inch square-kilometer hectare
    square-meter square-mile acre square-foot kilogram gram milligram pound ounce liter milliliter
    gallon cubic-meter celsius fahrenheit kilometer-per-hour mile-per-hour terabyte gigabyte
    megabyte kilobyte byte""".split()
)
CURRENCIES = (
    "USD EUR GBP CHF JPY CNY RUB INR CAD AUD SEK NOK DKK CZK PLN MXN BRL KRW ARS BYN DJF EGP PKR"
).split()
_COLLOQUIAL: dict[str, list[tuple[str, Unit]]] = {"zh": [("元", "CNY")]}
_HAN_MAGNITUDES = "百千万萬亿億"  # CLDR lacks some
_COUNTS = (5, 2, 1)  # between them, these take most forms of a noun
_RARER_COUNTS = (11, 100, 1.5)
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
        self._plain_marks = str.maketrans({"٫": self._decimal, "٬": group, "．": ".", "，": ","})
        groups = _SPACES if group in _SPACES else group + _SPACES * (self._decimal == ",")
        grouped = rf"(?!0)\d{{1,3}}(?:[{groups}]\d\d\d?){{0,5}}[{groups}]\d\d\d"
        fraction = rf"{re.escape(self._decimal)}(?P<fraction>\d{{1,18}})"
        self._number = re.compile(rf"(?P<whole>\d{{1,18}}|{grouped})(?:{fraction})?")

    def parse(self, figure: str, plainly: bool) -> Quantity | None:
        """The quantity, unless the figure could as well be a version, an address or a phone's."""
        if not (match := self._number.fullmatch(figure.translate(self._plain_marks))):
            return None
        groups, fraction = re.split(r"\D", match["whole"]), match["fraction"] or ""
        if not (plainly or self._is_plain(figure, groups, fraction)):
            return None
        return Quantity(ascii_digits("".join(groups)), ascii_digits(fraction), len(groups) > 1)

    def _is_plain(self, figure: str, groups: list[str], fraction: str) -> bool:
        if len(groups) == 1:  # versions have points, and seldom three digits after one
            return fraction != "" and ("." not in figure or len(fraction) == 3)
        most = 2 if " " in figure else 3 if "." in figure else len(groups)
        return len(groups) <= most or fraction != "" or groups[-1] == "000"

    def value(self, figure: str) -> Decimal | None:
        quantity = self.parse(figure, plainly=True)
        return Decimal(f"{quantity.whole}.{quantity.fraction}") if quantity else None

    def write(self, whole: str, fraction: str, grouped: bool) -> str:
        from babel.numbers import format_decimal

        written = format_decimal(int(whole), locale=self._locale) if grouped else whole
        return written + (self._decimal + fraction if fraction else "")

    def shortest(self, value: Decimal) -> str:
        """Such as 50 million, 15,000 or 350万."""
        whole, _, fraction = f"{value:f}".partition(".")
        return min(self._compact(value), self.write(whole, fraction.rstrip("0"), True), key=len)

    def _compact(self, value: Decimal, short: bool = False) -> str:
        from babel.numbers import format_compact_decimal

        return format_compact_decimal(
            value, format_type="short" if short else "long", locale=self._locale, fraction_digits=12
        )

    def begins_unit(self, word: str) -> bool:
        """Text without spaces runs on after the unit."""
        ends = range(1, min(len(word), 12) + 1) if has_unspaced(word) else [len(word)]
        return word in self._symbols or any(key(word[:end]) in self.units for end in ends)

    @cached_property
    def _symbols(self) -> set[str]:
        """Of all units, such as m and GHz."""
        names = self._locale.unit_display_names.values()
        return {name for own in names for name in own.values()} - {"in"}

    @cached_property
    def units(self) -> dict[str, set[Unit]]:
        """What each name may mean, by `key`."""
        units = defaultdict(set)
        for count in _COUNTS:
            for name, unit in self._names(count):
                units[key(name)].add(unit)
        return dict(units)

    def name(self, meant: set[Unit], amount: Decimal | None) -> str | None:
        """The name that has the most of those meanings, in the form that follows the amount."""
        form = self._locale.plural_form
        alike = [n for n in (*_COUNTS, *_RARER_COUNTS) if amount and form(n) == form(amount)]
        for count in (*alike[:1], _COUNTS[0]):
            meanings = Counter(
                name for name, unit in dict.fromkeys(self._names(count)) if unit in meant
            )
            if meanings:
                return meanings.most_common(1)[0][0]
        return None

    @cached_property
    def magnitudes(self) -> dict[str, int]:
        names = dict(pair for count in _COUNTS for pair in self._magnitudes(count))
        if not names.keys().isdisjoint(_HAN_MAGNITUDES):
            names |= {name: int(unicodedata.numeric(name)) for name in _HAN_MAGNITUDES}
        return names

    @cached_property
    def months(self) -> dict[str, int]:
        """By their names, long ones first, where those have no figures."""
        forms = product(("wide", "abbreviated"), ("format", "stand-alone"))
        names = (pair for width, use in forms for pair in self._locale.months[use][width].items())
        return {name.rstrip("."): n for n, name in names if not _FIGURES.match(name)}

    @cache  # noqa: B019 (so is each instance)
    def _names(self, count: float) -> list[tuple[str, Unit]]:
        """In the form that follows that number, long names first."""
        named = *self._magnitudes(count), *self._measures(count), *self._currencies(count)
        return [*named, *_COLLOQUIAL.get(self._locale.language, ())]

    def _magnitudes(self, count: float) -> Iterator[tuple[str, int]]:
        for short in (False, True):
            for power in range(3, 13):
                written = self._compact(Decimal(count * 10**power), short)
                name = _FIGURES.sub("", written).strip()
                is_word = name[1:] or not name.isascii()  # M may mean anything
                if is_word and _FIGURES.findall(written.rstrip(".")) == [str(count)]:
                    yield name, 10**power

    def _measures(self, count: float) -> Iterator[tuple[str, Unit]]:
        from babel.units import format_unit

        codes = {code.partition("-")[2]: code for code in map(str, self._locale.unit_display_names)}
        for length in ("long", "short"):
            for unit in filter(codes.__contains__, sorted(MEASURES | TIMES)):
                written = format_unit(count, codes[unit], length, locale=self._locale)
                name = _FIGURES.sub("", written).strip()
                if length == "long" and name:
                    yield name, unit
                elif len(name) > 1 and not _VOWEL.search(name):  # "in" may be an everyday word
                    yield from ((name, unit), (name + "s", unit))  # lbs

    def _currencies(self, count: float) -> Iterator[tuple[str, Unit]]:
        """People say dollars for US dollars: the word that a few names share, unlike "of"."""
        from babel.numbers import get_currency_name

        names = {c: re.split("[- ]", get_currency_name(c, count, self._locale)) for c in CURRENCIES}
        words = [word.lower() for name in names.values() for word in name]
        for currency, name in names.items():
            yield from ((" ".join(name), currency), (currency, currency))
            yield from ((word, currency) for word in name if 1 < words.count(word.lower()) < 5)


def ascii_digits(run: str) -> str:
    return run if run.isascii() else "".join([str(int(digit)) for digit in run])


def key(name: str) -> str:
    return "".join(_FIGURES.sub("", name).split()).lower()
