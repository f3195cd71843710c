"""The marks that belong to a language's words, though Moses's general rule splits them off."""

import regex

# Moses has a list of abbreviations for each of these, and for Chinese, which it cannot segment.
MOSES_LANGUAGES = frozenset(
    "as bn ca cs de el en es et fi fr ga gu hi hu is it kn lt lv ml mni mr nl or pa pl pt ro ru sk "
    "sl sv ta tdt te".split()
)
_AS_IN_MOSES = {
    "ca": r"·(?=\p{Ll})",  # col·legi
    "fi": r":(?=\p{Ll})",  # EU:n
    "sv": r":(?=\p{Ll})",
    "tdt": r"(?<=\p{L})'(?=\p{L})",
}
# Unicode's word boundaries (UAX 29), and the marks that alphabets use as letters, as in ie' or ik+.
_ANY_LANGUAGE = (
    r"(?<=[\p{L}\p{M}])[\p{WB=MidLetter}\u05be‘](?=\p{L})|(?<=\p{Hebrew})\"(?=\p{Hebrew})"
    r"|(?=[\p{P}\p{Sk}])[\p{WB=ALetter}\p{WB=Numeric}]"
    r"|(?<=[\p{L}\p{M}])['’´+]++|(?<![\d'’´+])['’´+]++(?=\p{L})|(?<=\d)['’](?=\p{L})"
)
# There, two apostrophes that open and close are still quotation marks.
QUOTATION = regex.compile(r"(?<![\w'’+])(['‘])(?=\S)([^'‘’\n]{1,300})(?<=\S)(['’])(?![\w'’+])")


def word_marks(language: str) -> regex.Pattern[str]:
    """Finds the marks that count as letters."""
    if language in MOSES_LANGUAGES:
        return regex.compile(_AS_IN_MOSES.get(language, "(?!)"))
    return regex.compile(_ANY_LANGUAGE)
