"""Raw text as a token for each character, and back. Stored systems rely on these spellings."""

import re
import unicodedata

from mtpipe.text.filters import Memo

SPACE = "▁"
# What would pass for white space, a byte-order mark, markup or SPACE.
_RESERVED = re.compile(rf"[\s\x00-\x1f\ufeff|<>\[\]{SPACE}]")
_NUMBERED = re.compile(r"&#([0-9]{1,5});")


def split(data: bytes) -> bytes:
    """A filter from raw lines to tokens. Accents are composed first."""
    lines = unicodedata.normalize("NFC", data.decode()).split("\n")
    return "\n".join(" ".join(map(_TOKENS.__getitem__, line)) for line in lines).encode()


def join(data: bytes) -> bytes:
    """The filter that undoes `split`."""
    lines = data.decode().split("\n")
    characters = (map(_CHARACTERS.__getitem__, line.split(" ")) for line in lines)
    return "\n".join(map("".join, characters)).encode()


def _token(character: str) -> str:
    if character == " ":
        return SPACE
    return f"&#{ord(character)};" if _RESERVED.match(character) else character


def _character(token: str) -> str:
    numbered = _NUMBERED.fullmatch(token)
    if numbered and _RESERVED.match(character := chr(int(numbered[1]))) and character != "\n":
        return character
    return " " if token == SPACE else token


_TOKENS, _CHARACTERS = Memo(_token), Memo(_character)
