"""Finding and copying the factors of tokens such as `houses|house|NNS`.

Factors are counted from a token's end, so the first may itself hold the delimiter. A kernel is
told of a factor by its "part": how many others follow it, or -1 minus that if it is the first.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from mtpipe.decoder.config import Config
from mtpipe.decoder.mapping import BAR, WORD, Layout
from mtpipe.formats.fields import write_byte
from mtpipe.jit import kernel
from mtpipe.ragged import Array
from mtpipe.vocabulary import SPACE, as_array

WHOLE, _MISSING = -1, 1 << 20  # parts
UNKNOWN = b"UNK"  # a factor that nothing has given, as in Moses
_BAR = tuple(BAR)


class View(NamedTuple):
    """Some factors of a token, in some order."""

    parts: Array
    delimiter: Array  # in the token
    between: Array  # in what is written
    missing: Array  # for a factor that the token lacks

    def is_whole(self) -> bool:
        return self.parts.tolist() == [WHOLE]


def part_of(layout: Layout, factor: int) -> int:
    if factor not in layout:
        return _MISSING
    after = len(layout) - 1 - layout.index(factor)
    return -1 - after if factor == layout[0] else after


def word_part(config: Config) -> int:
    """Of an option's tokens."""
    return part_of(config.factors.target, WORD)


@cache
def view_of(layout: Layout, wanted: Layout, delimiter: bytes = BAR, between: bytes = BAR) -> View:
    parts = np.array([part_of(layout, factor) for factor in wanted], np.int64)
    return View(parts, *map(as_array, (delimiter, between, UNKNOWN)))


def source_view(config: Config, wanted: Layout) -> View:
    """Of the input's tokens, as a table spells them."""
    factors = config.factors
    return view_of(factors.source, wanted, factors.delimiter, factors.delimiter)


@kernel
def next_token(text: Array, start: int, part: int) -> tuple[int, int, int]:
    """The bounds of that part of an option's token at `start`, and the start of the next token."""
    end = _token_end(text, start)
    first, last = _bounds(text, start, end, part, _BAR)
    return first, last, end + 1


@kernel
def _token_end(text: Array, at: int) -> int:
    while text[np.uint64(at)] != SPACE:
        at += 1
    return at


@kernel
def _bounds(
    text: Array, start: int, end: int, part: int, delimiter: Array | tuple[int, ...]
) -> tuple[int, int]:
    """If the token has too few factors, its first stands for those that it lacks."""
    for _ in range(-1 - part if part < 0 else part):
        at = _last_delimiter(text, start, end, delimiter)
        end = end if at < start else at
    at = -1 if part < 0 else _last_delimiter(text, start, end, delimiter)
    return (start if at < start else at + len(delimiter)), end


@kernel
def _last_delimiter(text: Array, start: int, end: int, delimiter: Array | tuple[int, ...]) -> int:
    for at in range(end - len(delimiter), start - 1, -1):
        same = 0
        while same < len(delimiter) and text[np.uint64(at + same)] == delimiter[same]:
            same += 1
        if same == len(delimiter):
            return at
    return -1


@kernel
def write_token(out: Array, at: int, text: Array, start: int, end: int, view: View) -> int:
    for place, part in enumerate(view.parts):
        at = copy_bytes(out, at, view.between) if place else at
        if part == _MISSING:
            at = copy_bytes(out, at, view.missing)
        else:
            first, last = _bounds(text, start, end, part, view.delimiter)
            at = copy_bytes(out, at, text[first:last])
    return at


@kernel
def write_words(out: Array, at: int, text: Array, view: View) -> int:
    """Copy that view of each token, and its space."""
    start = 0
    while start < len(text):
        end = _token_end(text, start)
        at, start = write_byte(out, write_token(out, at, text, start, end, view), SPACE), end + 1
    return at


@kernel
def room_for(view: View, size: int, tokens: int) -> int:
    """The most that is written for so many tokens of so many bytes, even if they lack factors."""
    return len(view.parts) * (size + tokens * (len(view.between) + len(view.missing))) + tokens


@kernel
def copy_bytes(out: Array, at: int, text: Array) -> int:
    for byte in text:
        at = write_byte(out, at, byte)
    return at
