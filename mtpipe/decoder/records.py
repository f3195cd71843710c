"""The rows that the search and the features share. A span stops just before its `end`."""

from typing import Any

import numpy as np

NONE = -1
MONOTONE, SWAP, DISCONTINUOUS = ORIENTATIONS = range(3)


def record(*fields: tuple[Any, ...]) -> np.dtype[Any]:
    return np.dtype((np.record, np.dtype(list(fields), align=True)))


# A translation of a source phrase, wherever that occurs. Scores are weighted.
OPTION = record(
    ("estimate", "f4"),  # its score out of context
    ("outlook", "f4"),  # a guess at what it will add to the next phrase's score
    ("backward", "f4", 3),  # by orientation to the previous phrase
    ("forward", "f4", 3),  # by orientation to the next phrase
    ("forward_key", "u8"),
    ("first_word", "i4"),
    ("words", "i4"),
    ("unknown", "?"),  # a copy of a word that no table has
)

# A target word of an option, as one language model sees it when the option stands alone.
WORD = record(("id", "u4"), ("logprob", "f4"), ("state_key", "u8"))

# The last step of a partial translation: it extends `previous` by translating a span.
_STEP = (("score", "f8"), ("previous", "i4"), ("option", "i4"), ("start", "i4"), ("end", "i4"))

HYPOTHESIS = record(
    *_STEP,
    ("future", "f8"),  # the future cost of the uncovered words
    ("priority", "f8"),  # the best guess at the score of its completion
    ("gap", "i4"),  # the first uncovered word
    ("covered", "u8"),  # bit i: word gap + i is covered
    ("first_arc", "i4"),
)

# A step that leads to a hypothesis: its own, or that of one which was recombined with it.
ARC = record(*_STEP, ("next_arc", "i4"), ("tail", "i4"))

# One of the ways to reach a hypothesis; here `previous` is a derivation.
DERIVATION = record(*_STEP, ("text_key", "u8"), ("next", "i4"))

PHRASE = record(("option", "i4"), ("start", "i4"), ("end", "i4"))
