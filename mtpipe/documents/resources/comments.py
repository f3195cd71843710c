"""The comments beside a resource file's entries, which may say that one is not for translation."""

import re
from functools import cache

from mtpipe.documents.declared import Saved

_LONGEST = 300
# The whole comment, or its last sentence: "Do not translate the name" is about only a part.
_MARK = re.compile(
    r"(?im)(?:^|[.;:(\[#!/*-])[^\w.;:(\[#!/*\n-]*+"
    r"(?:(?:do ?not|don't|no)[ _-]?(?:translate|locali[sz]e)"
    r"(?: (?:this|it)(?: \w+)?)?|not for translation|noi18n|dnt|_skip)\W*$"
)
_HINT = re.compile("translat|locali|noi18n|dnt|_skip")


def is_marked(comment: str) -> bool:
    """Whether a comment says that its entry is not for translation."""
    return (
        _HINT.search(comment.lower()) is not None
        and _MARK.search(comment.replace("\xa0", " ")) is not None
    )


def comment_on(saved: Saved, start: int, end: int, marker: str) -> str:
    """The comments on the line above an entry, and after it on its own."""
    beside = _beside(marker).match(saved.text, end)
    lines = saved.text[max(0, start - _LONGEST) : start].rsplit(saved.newline[-1], 2)
    above = lines[-2].strip() if len(lines) > 1 and not lines[-1].strip(" \t-") else ""
    return (above if above.startswith(marker) else "") + ("\n" + beside[1] if beside else "")


@cache
def _beside(marker: str) -> re.Pattern[str]:
    return re.compile(rf"[-+:, \t]*({marker}[^\r\n]*)")
