"""What a document has to say about its language: the tag, the script and the direction."""

from functools import cache
from typing import NamedTuple

from babel.core import get_global, parse_locale

from mtpipe.text.language import base_language

_RIGHT_TO_LEFT = frozenset("Adlm Arab Hebr Mand Mend Nkoo Rohg Samr Syrc Thaa Yezi".split())
_EAST_ASIAN = frozenset("Hans Hant Jpan Kore".split())
_COMPLEX = _RIGHT_TO_LEFT | frozenset(
    "Beng Deva Gujr Guru Khmr Knda Laoo Mlym Mymr Orya Sinh Taml Telu Thai Tibt".split()
)


class Locale(NamedTuple):
    language: str
    script: str  # this and the territory are the likeliest, or empty if CLDR does not know
    territory: str

    @property
    def right_to_left(self) -> bool:
        return self.script in _RIGHT_TO_LEFT

    @property
    def script_class(self) -> int:
        """Word processors keep a language for each of Western (0), Asian and complex scripts."""
        return 1 if self.script in _EAST_ASIAN else 2 if self.script in _COMPLEX else 0


@cache
def locale_of(code: str) -> Locale:
    try:
        _, territory, script, *_ = parse_locale(code.replace("-", "_"))
    except ValueError:
        return Locale(base_language(code), "", "")
    language, likely = base_language(code), get_global("likely_subtags")
    names = f"{language}_{script}", f"{language}_{territory}", language
    usual = parse_locale(next((likely[name] for name in names if name in likely), language))
    return Locale(language, script or usual[2] or "", territory or usual[1] or "")
