"""JSON, with the place of each value. Python's parser checks and reads it."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from mtpipe.documents.declared import Saved
from mtpipe.documents.edits import Span
from mtpipe.documents.resources.trees import TOO_DEEP
from mtpipe.files import TextFile

_STRING = r'"(?:[^"\\]++|\\.)*+"?'
_COMMENT = re.compile(rf"{_STRING}|(//[^\r\n]*+|/\*(?s:.*?)(?:\*/|\Z))")
_LAST_COMMA = re.compile(rf"{_STRING}|(,)(?=\s*+[}}\]])")
_BETWEEN = re.compile(r"[\s,:]*")
_ENCODERS = json.JSONEncoder(ensure_ascii=False), json.JSONEncoder()
_DECODER = json.JSONDecoder(strict=False, parse_int=float)  # int() refuses a very long number


class Member(NamedTuple):
    name: str | None  # None in an array
    key: Span
    span: Span
    value: Any


def parse(file: TextFile, saved: Saved) -> tuple[str, Member]:
    """The text with comments and last commas blanked, as many programs allow them, and its root."""
    if not (text := saved.text).strip():
        raise file.error("is empty")
    try:
        try:
            value = _DECODER.decode(text)
        except json.JSONDecodeError:
            value = _DECODER.decode(text := _LAST_COMMA.sub(_blank, _COMMENT.sub(_blank, text)))
    except json.JSONDecodeError as error:
        remedy = "JSON Lines cannot be read" if error.msg == "Extra data" else "repair it"
        cause = error.msg.removesuffix(" at").removesuffix(" starting")
        raise file.error(f"not valid JSON ({cause}); {remedy}", error.lineno) from None
    except RecursionError:
        raise file.error(TOO_DEEP) from None
    start = len(text) - len(text.lstrip())
    return text, Member(None, (start, start), (start, len(text.rstrip())), value)


def _blank(match: re.Match[str]) -> str:
    return re.sub(r"[^\r\n]", " ", match[1]) if match[1] else match[0]


def members(text: str, parent: Member) -> Iterator[Member]:
    """Of an object or an array, with every one of a repeated name."""
    at, named = parent.span[0] + 1, isinstance(parent.value, dict)
    while text[at := _next(text, at)] not in "]}":
        name, key = None, (at, at)
        if named:
            name, end = _DECODER.raw_decode(text, at)
            key, at = (at, end), _next(text, end)
        value, end = _DECODER.raw_decode(text, at)
        yield Member(name, key, (at, end), value)
        at = end


def _next(text: str, at: int) -> int:
    return _BETWEEN.match(text, at).end()  # type: ignore[union-attr]


def quoted(text: str, ascii_only: bool = False) -> str:
    return _ENCODERS[ascii_only].encode(text)
