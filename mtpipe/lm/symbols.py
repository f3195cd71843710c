"""Users' text that looks like a control symbol is spelled as Moses escapes it, and stays text."""

import re

import numpy as np

from mtpipe.formats.arpa import BEGIN, CAPITAL_UNKNOWN, END, UNKNOWN
from mtpipe.hashing import hash_bytes
from mtpipe.vocabulary import as_array

ESCAPES = {
    symbol: b"&lt;" + symbol[1:-1] + b"&gt;" for symbol in (UNKNOWN, CAPITAL_UNKNOWN, BEGIN, END)
}
_SYMBOL = re.compile(rb"(?<![^ \t\n])(?:" + b"|".join(ESCAPES) + rb")(?=[ \t\n])")


def plain_words(lines: bytes) -> bytes:
    """Lines as a model spells them. A carriage return, which ARPA cannot hold, separates words."""
    lines = lines.replace(b"\r", b" ")
    return _SYMBOL.sub(lambda match: ESCAPES[match[0]], lines) if b"<" in lines else lines


def word_key(word: bytes) -> np.uint64:
    with np.errstate(over="ignore"):
        return hash_bytes(as_array(word), 0, len(word))
