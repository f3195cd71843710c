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
