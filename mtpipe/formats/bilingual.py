"""Bilingual tokens (Niehues et al. 2011): a target word and the source words linked to it.

An n-gram model over them sees source context across phrase boundaries. `house` linked to `haus`
is `house_haus`. Training and decoding both spell them here.
"""

from mtpipe.formats.fields import write_byte
from mtpipe.jit import kernel
from mtpipe.ragged import Array

JOINER = ord("_")
MAX_TOKEN_BYTES = 256  # the rest is cut off


@kernel
def write_token(
    out: Array, at: int, word: Array, position: int, links: Array, source: Array, bounds: Array
) -> int:
    """`links` holds a source and a target position in turn; `bounds` has each source word's."""
    limit = at + MAX_TOKEN_BYTES
    at = _write(out, at, limit, word)
    for link in range(0, len(links) - 1, 2):
        if links[link + 1] == position and links[link] < len(bounds) and at < limit:
            start, end = bounds[links[link], 0], bounds[links[link], 1]
            at = _write(out, write_byte(out, at, JOINER), limit, source[start:end])
    return at


@kernel
def _write(out: Array, at: int, limit: int, text: Array) -> int:
    size = min(len(text), limit - at)
    while 0 < size < len(text) and text[size] >> 6 == 0b10:  # inside a character of UTF-8
        size -= 1
    for byte in text[:size]:
        at = write_byte(out, at, byte)
    return at
