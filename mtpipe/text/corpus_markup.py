"""Taking out of a corpus the markup that an engine never sees when it translates."""

import re

from mtpipe.text.access_keys import APPENDED_KEY, find_key
from mtpipe.text.protected import TAG, closed_tags, tag_name

_TAG = re.compile(TAG)
_GRAVE_QUOTE = re.compile(r"(?<![\w`])`(?=[^`']{1,200}')")  # as in `this'
_LINE_WITH_MARKUP = re.compile(r"(?m)^[^\n<_&`]*+[<_&`].*")


def without_markup(lines: str) -> str:
    """Paired tags and access keys are put back by the word links, so tables learn whole words."""
    return _LINE_WITH_MARKUP.sub(lambda line: _plain(line[0]), lines)


def _plain(line: str) -> str:
    if closed := closed_tags(line):
        paired = closed & {tag_name(tag) for tag in _TAG.findall(line) if tag[1] != "/"}
        line = _TAG.sub(lambda tag: "" if tag_name(tag[0]) in paired else tag[0], line)
    line = _GRAVE_QUOTE.sub("'", APPENDED_KEY.sub("", line))
    if word := find_key(line):
        return line[: word.start("mark")] + line[word.end("mark") :]
    return line
