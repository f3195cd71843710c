"""What can be seen in a pair without knowing its languages: copying, junk and repetition."""

import numpy as np

from mtpipe.cleaning.words import LETTERS, Words, sums
from mtpipe.jit import compiled
from mtpipe.ragged import Array, Ragged

_NAME = 0.3  # the weight of a word with a capital, which a true translation often copies too
_LONGEST_WORD = 100  # a longer run of letters is data
_UNDECODED = 0xFFFD


def copied_share(words: Words) -> Array:
    """The share of the letters that are in words of both sides, on the side where it is less."""
    types = words.types
    letters = types.length * (types.kind == LETTERS)
    weighted = letters * np.where(types.capital, _NAME, 1)
    shares = []
    for side, copied in zip(words.batch, words.copied()):
        same = sums(side, weighted[side.values] * copied)
        shares.append(same / np.maximum(same + sums(side, letters[side.values] * ~copied), 1e-9))
    return np.minimum(*shares)


def letter_share(words: Words) -> Array:
    """The share of letters among the characters, on the side where it is less."""
    length = words.types.length
    letters = length * ((words.types.kind == LETTERS) & (length <= _LONGEST_WORD))
    shares = (
        sums(side, letters[side.values]) / np.maximum(sums(side, length[side.values]), 1)
        for side in words.batch
    )
    return np.minimum(*shares)


def undecoded(words: Words) -> Array:
    """How many characters were lost in decoding, and now stand as U+FFFD."""
    spellings = words.types.spellings
    lost = spellings.values[spellings.starts[:-1]] == _UNDECODED
    return np.add(*(sums(side, lost[side.values]) for side in words.batch))


def repetition(words: Words) -> Array:
    """The share of the words that repeat an earlier one, on the side where it is greater."""
    letters = words.types.kind == LETTERS
    return np.maximum(*(_repetition(side, words.types.folded, letters) for side in words.batch))


@compiled
def _repetition(side: Ragged, folded: Array, letters: Array) -> Array:
    shares, last_row = np.zeros(len(side.starts) - 1), np.full(len(folded), -1)
    for row in range(len(shares)):
        count = 2  # so that "No, no, no!" is not much
        for word in side.values[side.starts[row] : side.starts[row + 1]]:
            if letters[word]:
                shares[row] += last_row[folded[word]] == row
                last_row[folded[word]], count = row, count + 1
        shares[row] /= count
    return shares
