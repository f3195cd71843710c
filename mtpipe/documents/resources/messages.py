"""What holds for the texts of any resource file: which are left, and what programs read in them."""

import re
from collections.abc import Iterable, Mapping
from itertools import groupby, zip_longest

from mtpipe.documents.catalogues.directives import FormatString
from mtpipe.documents.segments import LETTER, Code, Kind, Segment, text_of

# The whole comment, or its last sentence: "Do not translate the name" is about only a part.
_MARK = re.compile(
    r"(?im)(?:^|[.;:(\[#!/*-])[^\w.;:(\[#!/*\n-]*+"
    r"(?:(?:do ?not|don't|no)[ _-]?(?:translate|locali[sz]e)"
    r"(?: (?:this|it)(?: \w+)?)?|not for translation|noi18n|dnt|_skip)\W*$"
)
_HINT = re.compile("translat|locali|noi18n|dnt|_skip")
_SURROGATE = re.compile("[\ud800-\udfff]")
_PRINTF = r"%(?:\d+\$|\(\w+\))?[-+#0,]*\d*(?:\.\d+)?(?:hh?|ll?|[zqt])?[sdiufxXgec@]"
_PLACEHOLDER = re.compile(rf"{_PRINTF}|%(?:<\w+>|arg|L?[\dn])|\{{[ -]*[\w.]+(?= *[,}}])|#")
_FORMAT_STRING = re.compile(rf"(?<![\d%])(?:{_PRINTF})(?!\w)|%\d+\$|%#@")
_CODE = "\ud800"  # stands for one in a text, which has no such character
_APOSTROPHE = re.compile(r"(?<=\w)'(?=[{}#])")
# i18next's $t(key, {"count": 2}) and {{date, long}}, which may hold spaces.
_CALL = re.compile(r"(\$t\([^()]*\)|\{\{[^{}]*\}\})")


def is_marked(comment: str) -> bool:
    """Whether a comment says that its entry is not for translation."""
    return (
        _HINT.search(comment.lower()) is not None
        and _MARK.search(comment.replace("\xa0", " ")) is not None
    )


def has_words(segment: Segment) -> bool:
    """Half of a surrogate pair, which escapes can spell, is no text that an engine could read."""
    text = text_of(segment)
    return LETTER.search(text) is not None and (text.isascii() or not _SURROGATE.search(text))


def segment_of(text: str) -> Segment:
    if "$t(" not in text:
        return [text]
    parts = enumerate(_CALL.split(text))
    return [Code(Kind.WORD, part, part) if n % 2 else part for n, part in parts if part]


def joined(pieces: Iterable[str | Code]) -> Segment:
    """With no empty string, and no two strings side by side."""
    segment: Segment = []
    for is_text, run in groupby(filter(None, pieces), lambda piece: isinstance(piece, str)):
        own = list(run)
        segment += [text_of(own)] if is_text else own
    return segment


def plain(segment: Segment) -> str:
    """The text with its placeholders, which is what a WORD's name is, but with no other markup."""
    return "".join([piece if isinstance(piece, str) else _shown(piece) for piece in segment])


def _shown(code: Code) -> str:
    return code.name if code.kind is Kind.WORD else " " * (code.kind is Kind.BREAK)


def showing_number(forms: Mapping[str, str]) -> frozenset[str]:
    """The forms of a plural that have every placeholder of `other`."""
    shown = {name: set(_PLACEHOLDER.findall(text)) for name, text in forms.items()}
    return frozenset(name for name in forms if shown[name] >= shown["other"])


def made_safe(source: Segment, target: Segment) -> Segment | None:
    """The translation, with nothing new that a program would take for a placeholder, or None."""
    before = text_of(source)
    if "%" not in before and "{" not in before:
        return target
    text = "".join([p if isinstance(p, str) else _CODE for p in target])
    if not _APOSTROPHE.search(before):  # in an ICU message, l'{name} would quote the brace
        text = _APOSTROPHE.sub("’", text)
    if _FORMAT_STRING.search(before):
        flag = "objc" if "@" in before or "%(" in before else "java-printf"
        if (written := FormatString([flag]).written(before, text, all_needed=False)) is None:
            return None
        text = written
    if _unclosed(text) != _unclosed(before):
        return None
    codes = [piece for piece in target if not isinstance(piece, str)]
    return joined(
        piece for pair in zip_longest(text.split(_CODE), codes) for piece in pair if piece
    )


def _unclosed(text: str) -> int:
    return text.count("{") - text.count("}")
