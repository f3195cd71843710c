"""Which sentence pairs cleaning drops."""

from typing import NamedTuple


class CleanSettings(NamedTuple):
    min_words: int = 1  # on each side
    max_words: int = 80
    ratio: float = 9.0  # the most words on one side for each word on the other
    duplicates: bool = False  # whether to drop the repeats of an earlier pair
    copies: bool = False  # and pairs whose target is their source
    by_score: bool = False  # and pairs that a word aligner finds unlikely
    strictness: float = 4.5  # for that: standard deviations above a typical shuffled pair
