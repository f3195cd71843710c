"""Which source words are translated: all before the first `gap`, and a bit mask from there on.

The distortion limit keeps covered words near the gap, so 64 bits serve sentences of any length.
"""

import numpy as np

from mtpipe.jit import bit_length, kernel, lowest_bit

WINDOW = 63  # the longest jump and the longest phrase
NO_BITS, ONE = np.uint64(0), np.uint64(1)


@kernel
def bits_below(position: int) -> np.uint64:
    return (ONE << np.uint64(min(max(position, 0), WINDOW))) - ONE


@kernel
def cover(gap: int, covered: np.uint64, start: int, end: int) -> tuple[int, np.uint64]:
    """A span of a lattice may be longer than the window, if it starts at the gap."""
    covered |= bits_below(end - start) << np.uint64(start - gap)
    filled = lowest_bit(~covered)
    return gap + filled + max(end - start - WINDOW, 0), covered >> np.uint64(filled)


@kernel
def is_free(gap: int, covered: np.uint64, start: int, end: int) -> bool:
    """Whether none of the span is covered. It must start within the window."""
    return not (covered >> np.uint64(start - gap)) & bits_below(end - start)


@kernel
def is_covered(gap: int, covered: np.uint64, position: int) -> bool:
    offset = position - gap
    return offset < 0 or bool((covered >> np.uint64(min(offset, WINDOW))) & ONE)


@kernel
def free_starts(covered: np.uint64, length: int) -> np.uint64:
    """Bit i: the `length` words from gap + i are all uncovered."""
    blocked = covered
    for _ in range(length - 1):
        blocked |= blocked >> ONE
    return ~blocked


@kernel
def uncovered_around(gap: int, covered: np.uint64, position: int, size: int) -> tuple[int, int]:
    """The whole uncovered span that holds the position."""
    before, after = covered & bits_below(position - gap), covered >> np.uint64(position - gap)
    start = gap + bit_length(before)
    return start, (position + lowest_bit(after) if after else size)
