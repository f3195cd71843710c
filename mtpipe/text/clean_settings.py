"""Which sentence pairs cleaning drops."""

from typing import NamedTuple


class CleanSettings(NamedTuple):
    min_words: int = 1  # on each side
    max_words: int = 80
    ratio: float = 9.0  # the most words on one side for each word on the other
    duplicates: bool = False  # whether to drop the repeats of an earlier pair
    copies: bool = False  # and pairs whose target is their source
    by_score: bool = False  # and pairs that a word aligner finds unlikely
    noisy: bool = False  # and every other kind of noise
    # For those two: a cut-off in deviations above a typical shuffled pair, and not a learned one.
    strictness: float | None = None
