"""What a search asks of a table, and what it gets back.

A table is asked from Python, for many phrases at a time, so no search is compiled against a kind
of storage. Any number of threads may ask at once. Damage is a `UserError` that names the file.
"""

from pathlib import Path
from typing import NamedTuple, Protocol

import numpy as np

from mtpipe.ragged import Array

# A phrase of the input: its key is `hashing.mix` over the hashes of its words, from `SEED`.
SPAN = np.dtype((np.record, [("key", "u8"), ("start", "i4"), ("length", "i4")]))


class Phrases(NamedTuple):
    """Distinct source phrases, as spans of a text's words."""

    text: Array
    words: Array  # where each starts and ends in the text
    spans: Array


class Pairs(NamedTuple):
    """A row for each translation of some phrases, always in the same order."""

    starts: Array  # the rows of phrase i are those from starts[i] to starts[i + 1]
    targets: Array  # the key of each target phrase
    scores: Array  # (row, score): finite natural logs
    reordering: Array  # (row, score); no columns if these are in a table of their own
    entries: Array  # for each row: each target word and a space; LF; two bytes for each link
    entry_starts: Array


class Table(Protocol):
    @property
    def longest(self) -> int:
        """The most words in a source phrase."""

    def look_up(self, phrases: Phrases) -> Pairs: ...

    def sample(self) -> list[list[bytes]]:
        """The words of a few target phrases, from all over the table."""


class ReorderingTable(Protocol):
    def scores_of(self, sources: Array, targets: Array, ranks: Array) -> Array:
        """A row of scores for each pair of keys; zeros if the table lacks the pair.

        `ranks` gives each pair's place among those of its source phrase in the phrase table,
        which is also its place here if the two tables were made together.
        """


class TableFile(NamedTuple):
    """What a moses.ini says of a table."""

    path: Path
    score_count: int
    has_entries: bool  # it is a phrase table
    serves_both: bool = False  # it is named as a phrase table and as the reordering table
