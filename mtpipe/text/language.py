"""Language codes."""

import re
from functools import cache


def first_subtag(code: str) -> str:
    return re.split("[-_]", code)[0].lower()


@cache
def base_language(code: str) -> str:
    """`pt` for `pt`, `PT`, `por`, `pt-BR` or `pt_BR`."""
    if len(language := first_subtag(code)) != 3 or not re.fullmatch("[a-z]+", language):
        return language
    import langcodes

    return first_subtag(langcodes.standardize_tag(language, macro=True))


def is_caseless(code: str) -> bool:
    """Whether the language's usual script is one without capitals."""
    from babel.core import get_global

    named = [part for part in re.split("[-_]", code)[1:] if len(part) == 4]
    likely = get_global("likely_subtags").get(base_language(code), "und_Latn").split("_")[1]
    return [*named, likely][0].title() not in ("Latn", "Cyrl", "Grek", "Armn", "Adlm", "Cher")
