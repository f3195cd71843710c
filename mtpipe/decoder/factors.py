"""Target words with a factor: `word|factor`. The last bar counts, so a word may hold bars."""

import numpy as np

from mtpipe.formats.fields import BAR, write_byte
from mtpipe.jit import kernel
from mtpipe.ragged import Array
from mtpipe.vocabulary import SPACE

WHOLE, WORD, FACTOR = -1, 0, 1
NO_FACTOR = b"|UNK"  # for words that come from the input, as in Moses


@kernel
def next_token(text: Array, start: int, part: int) -> tuple[int, int, int]:
    """The bounds of that part of the token at `start`, and the start of the next token."""
    end, bar = start, -1
    while text[np.uint64(end)] != SPACE:
        bar = end if text[np.uint64(end)] == BAR else bar
        end += 1
    if part == WHOLE or bar < 0:
        return start, end, end + 1
    return (start, bar, end + 1) if part == WORD else (bar + 1, end, end + 1)


@kernel
def write_words(out: Array, at: int, text: Array, part: int) -> int:
    """Copy that part of each token, and its space."""
    following = 0
    while following < len(text):
        start, end, following = next_token(text, following, part)
        for byte in text[start:end]:
            at = write_byte(out, at, byte)
        at = write_byte(out, at, SPACE)
    return at
