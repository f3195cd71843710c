"""Where a phrase occurs in one side of the corpus: a suffix array, sorted as deep as phrases go."""

from typing import NamedTuple

import numpy as np

from mtpipe.jit import kernel
from mtpipe.phrases.corpus import Side
from mtpipe.phrases.ordering import Ranges, sort_phrases
from mtpipe.ragged import Array
from mtpipe.spill import Partitions

_STEP = 1 << 20  # tokens at a time


class Concordance(NamedTuple):
    tokens: Array
    sentence_starts: Array
    positions: Array  # of all tokens but the last, in order of the words from there on
    sentences: Array  # of each of those


def concordance(side: Side, max_length: int) -> Concordance:
    size, ranges = len(side.tokens) - 1, Ranges(side)
    positions, sentences = np.empty(size, np.uint32), np.empty(size, np.uint32)
    with Partitions(len(ranges), positions.dtype, positions.nbytes) as partitions:
        for first in range(0, size, _STEP):
            starts = np.arange(first, min(first + _STEP, size))
            partitions.scatter(starts, ranges.find(starts, np.array(max_length)))
        done = 0
        for starts in map(partitions.take, range(len(ranges))):
            order, _ = sort_phrases(side, starts, np.minimum(max_length, size - starts))
            part = slice(done, done := done + len(starts))
            positions[part] = starts[order]
            sentences[part] = np.searchsorted(side.sentence_starts, starts, "right")[order] - 1
    return Concordance(side.tokens, side.sentence_starts, positions, sentences)


@kernel
def find_phrase(text: Concordance, start: int, length: int) -> tuple[int, int]:
    """The range of `positions` at which the phrase occurs."""
    low, high = 0, len(text.positions)
    while low < high:
        middle = (low + high) // 2
        if _compare(text.tokens, text.positions[middle], start, length) < 0:
            low = middle + 1
        else:
            high = middle
    # Most phrases are rare, so gallop to the end of the range.
    last, step, growing = low, 1, True
    while step:
        ahead = last + step
        if ahead < len(text.positions) and not _compare(
            text.tokens, text.positions[ahead], start, length
        ):
            last = ahead
        else:
            growing = False
        step = 2 * step if growing else step // 2
    return low, last + 1


@kernel
def sentence_holds(text: Concordance, sentence: int, start: int, length: int) -> bool:
    for position in range(text.sentence_starts[sentence], text.sentence_starts[sentence + 1]):
        if not _compare(text.tokens, position, start, length):
            return True
    return False


@kernel
def _compare(tokens: Array, position: int, start: int, length: int) -> int:
    """Stops within bounds, as the last token is a barrier and the phrase at `start` has none."""
    for i in range(length):
        difference = tokens[np.uint64(position + i)].word - tokens[np.uint64(start + i)].word
        if difference != 0:
            return difference
    return 0
