"""The choices that a user makes about sentence alignment."""

from typing import NamedTuple


class SentenceAlignSettings(NamedTuple):
    length_only: bool = False  # Gale and Church's method, in place of self-training
    min_score: float = 0.0  # the least confidence in a pair that is written as text
