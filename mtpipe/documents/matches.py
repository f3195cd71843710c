"""What a document is told about the translations that came from a memory."""

from collections.abc import Sequence
from typing import NamedTuple

EXACT = 100
MIN_MATCH = 75  # percent; from here, a repair beats even a system that was trained on the memory
LOWEST_MATCH = 30
ORIGINS = ("in exact matches", "in fuzzy matches", "by machine")


class Match(NamedTuple):
    """An entry of a memory, and how close its source is to the text."""

    source: str
    target: str
    percent: int


Matches = Sequence[Match | None]  # for each segment; None if the engine translated it


def worst(matches: Matches) -> Match | None:
    """What stands for a text whose parts have these matches."""
    return min(matches, key=lambda match: match.percent if match else 0, default=None)


def origin_of(match: Match | None) -> str:
    return ORIGINS[2 if match is None else match.percent < EXACT]
