"""The rows that searches and features share. A span stops just before its `end`."""

from typing import Any, NamedTuple

import numpy as np

from mtpipe.ragged import Array

Field = tuple[Any, ...]  # of a record, as NumPy describes it

NONE = -1
RANKINGS = 3  # a span's options are ranked in this many ways, and each edge chooses one
BATCH = 32  # the most candidates that are scored together


class Full(Exception):
    """The caller must try again with more room.

    Only Python raises this: an exception in compiled code never frees that call's arrays.
    """


def record(*fields: Field) -> np.dtype[Any]:
    return np.dtype((np.record, np.dtype(list(fields), align=True)))


class PhrasePair(NamedTuple):
    source: Array  # text that holds the source phrase
    source_words: Array  # where each of its words starts and ends there
    target: Array  # each token and a space
    links: Array  # a source and a target position in turn
