"""Tokens from which any line comes back exactly.

The tokens are cut where the tokeniser cuts, but keep their bytes. One space between two tokens is
the rule. ￭ on a token says that there was none on that side, and any other white space is a token
of its own, written as numbered entities: `Hello ￭, ￭&#9;￭ world`.
"""

import re
from collections.abc import Iterator

from mtpipe.files import join_lines
from mtpipe.text.escapes import escape, unescape
from mtpipe.text.normal import cleaned, locate

JOINER = "￭"
_NUMBERED = re.compile(rf"[\s\x00-\x1f\u200b\ufeff{JOINER}]")
_ENTITY = re.compile(r"&#([0-9]{1,5});|&[a-z]+;")
_JOINT = re.compile(f" ?{JOINER} ?")


class ReversibleTokenizer:
    """A filter from raw lines to tokenised lines."""

    def __init__(self, language: str | None) -> None:
        from mtpipe.text.tokenizer import Tokenizer  # the inverse does without sacremoses

        self._tokenizer = Tokenizer(language)

    def __call__(self, data: bytes) -> bytes:
        lines = data.decode().split("\n")[:-1]
        return join_lines(map(_marked, lines, self._tokenizer.tokens(lines)))


def _marked(line: str, tokens: list[str]) -> str:
    marked: list[str] = []
    for piece, joined in _pieces(line, tokens):
        written = piece if piece.isalnum() else _NUMBERED.sub(_number, escape(piece))
        if joined and piece[0].isalnum() and not marked[-1][-1].isalnum():
            marked[-1] += JOINER  # on the mark, so that a word is one token wherever it stands
        elif joined:
            written = JOINER + written
        marked.append(written)
    return " ".join(marked)


def _pieces(line: str, tokens: list[str]) -> Iterator[tuple[str, bool]]:
    """All of the line but its single spaces, and whether each piece touches the one before."""
    at = 0
    for start, end in locate(tokens, line, cleaned):
        if (start := max(at, start)) < end:
            spaced = at > 0 and line[at:start] == " "
            if start > at and not spaced:
                yield line[at:start], at > 0
            yield line[start:end], start > 0 and not spaced
            at = end
    if at < len(line):
        yield line[at:], at > 0


def _number(match: re.Match[str]) -> str:
    return f"&#{ord(match[0])};"


def restore(data: bytes) -> bytes:
    """The filter that undoes `ReversibleTokenizer`."""
    return _ENTITY.sub(_character, _JOINT.sub("", data.decode())).encode()


def _character(entity: re.Match[str]) -> str:
    character = chr(int(entity[1])) if entity[1] else ""
    return character if character != "\n" and _NUMBERED.match(character) else unescape(entity[0])
