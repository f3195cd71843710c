"""What programs read in the texts of any resource file, which a translation must not change."""

import re
from collections.abc import Mapping
from itertools import zip_longest

from mtpipe.documents.catalogues.directives import FormatString
from mtpipe.documents.segments import Kind, Segment, Shown, merged, text_of

_PRINTF = r"%(?:\d+\$|\(\w+\))?[-+#0,]*\d*(?:\.\d+)?(?:hh?|ll?|[zqt])?[sdiufxXgec@]"
_PLACEHOLDER = re.compile(rf"{_PRINTF}|%(?:<\w+>|arg|L?[\dn])|\{{[ -]*[\w.]+(?= *[,}}])|#")
_FORMAT_STRING = re.compile(rf"(?<![\d%])(?:{_PRINTF})(?!\w)|%\d+\$|%#@")
_CODE = "\ud800"  # stands for one in a text, which has no such character
_APOSTROPHE = re.compile(r"(?<=\w)'(?=[{}#])")
# i18next's $t(key, {"count": 2}) and {{date, long}}, which may hold spaces.
_CALL = re.compile(r"(\$t\([^()]*\)|\{\{[^{}]*\}\})")


def segment_of(text: str) -> Segment:
    if "$t(" not in text:
        return [text]
    parts = enumerate(_CALL.split(text))
    return [Shown(Kind.WORD, part, text=part) if n % 2 else part for n, part in parts if part]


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
    return merged(
        piece for pair in zip_longest(text.split(_CODE), codes) for piece in pair if piece
    )


def _unclosed(text: str) -> int:
    return text.count("{") - text.count("}")
