"""What steers the search for one sentence: lessons, and words that it must start with.

Bonuses are in units of `Config.scale`.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

OPENING = b"<s>"  # the word before a sentence, in n-grams


class Taught(NamedTuple):
    """A translation of a span."""

    start: int
    end: int
    words: tuple[bytes, ...]
    links: bytes  # a source and a target position in turn, counted within the phrase
    orientations: Sequence[float]  # counts: monotone, swap and discontinuous; backward, forward
    bonus: float


class Prefix(NamedTuple):
    words: list[bytes]  # at least one
    guess: bytes = b""  # if the last word may be unfinished: what to take if no option fits it


class Guide(NamedTuple):
    taught: Sequence[Taught]
    ngrams: Mapping[tuple[bytes, ...], float]  # target bigrams and trigrams, with their bonuses
    token: Callable[[bytes], bytes]  # a target word as the tables would spell it
