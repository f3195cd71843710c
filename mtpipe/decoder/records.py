"""The rows that the search and the features share. A span stops just before its `end`."""

from typing import Any, NamedTuple

import numpy as np

from mtpipe.jit import kernel
from mtpipe.ragged import Array

NONE = -1
MONOTONE, SWAP, DISCONTINUOUS = range(3)


class SourcePhrase(NamedTuple):
    key: np.uint64
    text: Array
    bounds: Array  # of each of its words in the text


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
    ("table", "i4"),  # where it came from; NONE if from the input
    ("row", "u4"),
    ("unknown", "?"),  # it is for a word that no table has
)

# A target word of an option, as one language model sees it when the option stands alone.
WORD = record(("id", "u4"), ("logprob", "f4"), ("state_key", "u8"))

# A span, its translation, and its orientation as it and as the phrase before it see that.
_PHRASE = (("option", "i4"), ("start", "i4"), ("end", "i4"), ("backward", "u1"), ("forward", "u1"))
PHRASE = record(*_PHRASE)

# The last step of a partial translation: it extends `previous` by a phrase.
_STEP = (("score", "f8"), ("previous", "i4"), *_PHRASE)

HYPOTHESIS = record(
    *_STEP,
    ("future", "f8"),  # the future cost of the uncovered words
    ("priority", "f8"),  # the best guess at the score of its completion
    ("gap", "i4"),  # the first uncovered word
    ("covered", "u8"),  # bit i: word gap + i is covered
    ("first_arc", "i4"),
    ("block_start", "i4"),  # the span that the next phrase's backward orientation refers to
    ("block_end", "i4"),
    ("below", "i4"),  # the hypothesis whose block comes before that
)

# A step that leads to a hypothesis: its own, or that of one which was recombined with it.
ARC = record(*_STEP, ("next_arc", "i4"), ("tail", "i4"))

# One of the ways to reach a hypothesis; here `previous` is a derivation.
DERIVATION = record(*_STEP, ("text_key", "u8"), ("next", "i4"))


@kernel
def copy_phrase(source: np.record, target: np.record) -> None:
    target.option, target.start, target.end = source.option, source.start, source.end
    target.backward, target.forward = source.backward, source.forward
