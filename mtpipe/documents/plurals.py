"""Each language's plural categories, from Unicode's locale data (CLDR)."""

from collections.abc import Collection
from functools import cache

from babel import Locale, UnknownLocaleError
from babel.plural import PluralRule

from mtpipe.text.language import base_language

CATEGORIES = ("zero", "one", "two", "few", "many", "other")
_NUMBERS = (*range(1, 200), 0, 1000, 1_000_000, 0.5, 1.5)  # enough to meet every category
_LIKE_ENGLISH = PluralRule({"one": "n is 1"})

Numbers = dict[str, tuple[float, ...]]


@cache
def categories(language: str, ordinal: bool = False) -> Numbers:
    """In CLDR's order, each with some of its numbers, the most typical first."""
    rule = plural_rule(language, ordinal)
    chosen = [(rule(number), number) for number in _NUMBERS]
    return {
        category: tuple(number for own, number in chosen if own == category)
        for category in CATEGORIES
        if category == "other" or category in rule.tags
    }


@cache
def plural_rule(language: str, ordinal: bool = False) -> PluralRule:
    for name in (language.replace("-", "_"), base_language(language)):
        try:
            locale = Locale.parse(name)
            return locale.ordinal_form if ordinal else locale.plural_form
        except (UnknownLocaleError, ValueError):
            pass
    return _LIKE_ENGLISH


@cache
def source_forms(
    languages: tuple[str, str], given: frozenset[str], general: frozenset[str], ordinal: bool
) -> dict[str, str]:
    """For each of the target's categories, which of the `given` forms to translate for it.

    A form is `general` if it shows the number. Only such a form may serve for more numbers than
    it was written for: "One file" will not do for Russian's `one`, which also serves 21.
    """
    source, target = (categories(language, ordinal) for language in languages)
    fallback = _last(given)

    def form_for(numbers: tuple[float, ...]) -> str:
        own = next((form for form in source if numbers[0] in source[form]), fallback)
        fits = own in given and (own in general or set(numbers) <= set(source[own]))
        return own if fits else fallback

    return {
        category: form_for(numbers) if numbers and category != "other" else fallback
        for category, numbers in target.items()
    }


def _last(forms: Collection[str]) -> str:
    return max(forms, key=CATEGORIES.index)
