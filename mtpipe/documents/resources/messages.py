"""What holds for the texts of any resource file: which are left, and what programs read in them."""

import re
from collections.abc import Iterable
from itertools import groupby

from mtpipe.documents.segments import LETTER, Code, Kind, Segment, text_of

# The whole comment, or its last sentence: "Do not translate the name" is about only a part.
_MARK = re.compile(
    r"(?im)(?:^|[.;:(\[#!/*-])\W*(?:(?:do ?not|don't|no)[ _-]?(?:translate|locali[sz]e)"
    r"(?: (?:this|it)(?: \w+)?)?|not for translation|noi18n|dnt|_skip)\W*$"
)
_SURROGATE = re.compile("[\ud800-\udfff]")
_PRINTF = r"%(?:\d+\$|\(\w+\)|<\w+>)?[-+#0,]*\d*(?:\.\d+)?(?:hh?|ll?|[zqt])?[sdiufxXgec@]"
_PLACEHOLDER = re.compile(rf"%%|{_PRINTF}|%#@\w+@|%L?[\dn]\d?|\{{\{{?[ -]*[\w.]+(?= *[,}}])")
_FORMAT_STRING = re.compile(rf"(?<![\w%])(?:{_PRINTF})(?!\w)|%\d+\$|%#@")
_LONE_PERCENT = re.compile(r"%%|%(?=[\s.,;:!?)]|$)(?!\.\d|,d)")
_UNNUMBERED = re.compile(r"%[^$(<%]*[a-zA-Z]|%@")
_APOSTROPHE = re.compile(r"(?<=\w)'(?=[{}#])")
# i18next's $t(key, {"count": 2}) and {{date, long}}, which may hold spaces.
_CALL = re.compile(r"(\$t\([^()]*\)|\{\{[^{}]*\}\})")


def is_marked(comment: str) -> bool:
    """Whether a comment says that its entry is not for translation."""
    return _MARK.search(comment) is not None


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


def placeholders(text: str) -> list[str]:
    return [found for found in _PLACEHOLDER.findall(text) if found != "%%"]


def made_safe(source: Segment, target: Segment) -> Segment | None:
    """The translation, with nothing new that a program would take for a placeholder, or None."""
    before, after = text_of(source), text_of(target)
    if not ("%" in after or "{" in after or "}" in after):
        return target
    if _FORMAT_STRING.search(before) and "%" not in _LONE_PERCENT.findall(before):
        target = _replaced(target, _LONE_PERCENT, "%%")
    if not _APOSTROPHE.search(before):  # in an ICU message, l'{name} would quote the brace
        target = _replaced(target, _APOSTROPHE, "’")
    # A word in braces may be a branch of an ICU message, so only their number is compared.
    wanted, found = (placeholders(text.replace("{", "")) for text in (before, text_of(target)))
    in_turn = [list(filter(_UNNUMBERED.fullmatch, own)) for own in (wanted, found)]
    same = set(found) <= set(wanted) and in_turn[1] == in_turn[0][: len(in_turn[1])]
    return target if same and _unclosed(before) == _unclosed(after) else None


def _replaced(segment: Segment, pattern: re.Pattern[str], new: str) -> Segment:
    return [pattern.sub(new, piece) if isinstance(piece, str) else piece for piece in segment]


def _unclosed(text: str) -> int:
    return text.count("{") - text.count("}")
