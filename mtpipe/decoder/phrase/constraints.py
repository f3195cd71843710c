"""Limits on reordering: the distortion limit, walls that it may not cross, and zones."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mtpipe.decoder.coverage import ONE, WINDOW, bits_below, is_covered
from mtpipe.decoder.records import NONE, record
from mtpipe.formats.xml_input import Markup
from mtpipe.jit import kernel
from mtpipe.ragged import Array, Ragged, offsets

# A zone; once more, with `wall` set, for each wall inside it. A wall stands before that word.
ZONE = record(("start", "i4"), ("end", "i4"), ("wall", "i4"))


class Constraints(NamedTuple):
    """For a block of lines."""

    limit: int  # the distortion limit
    reach: Array  # how far from each word a phrase may end while that word is uncovered
    zones: Ragged


def constrain(line_starts: Array, limit: int, markup: Sequence[Markup]) -> Constraints:
    reach, zones, counts = np.full(line_starts[-1], limit), [], [0] * len(markup)
    for line, own in enumerate(markup):
        if own.walls or own.zones:
            rows = _apply(reach[line_starts[line] : line_starts[line + 1]], limit, own)
            zones += rows
            counts[line] = len(rows)
    return Constraints(limit, reach, Ragged(np.array(zones, ZONE), offsets(counts)))


def _apply(reach: Array, limit: int, markup: Markup) -> list[tuple[int, int, int]]:
    """Shorten the reach before each wall, and return the line's rows of zones."""
    zones = sorted(markup.zones, key=lambda zone: zone[1] - zone[0])
    rows = [(*zone, NONE) for zone in zones]
    for wall in markup.walls:
        if around := [zone for zone in zones if zone[0] < wall < zone[1]]:
            rows.append((*around[0], wall))  # it binds only the words of its innermost zone
        else:
            near = reach[max(0, wall - limit) : wall]
            np.minimum(near, np.arange(len(near), 0, -1), out=near)
    return rows


@kernel
def permitted_starts(hypothesis: np.record, length: int, limit: int, reach: int) -> np.uint64:
    """Bit i: a phrase may start at gap + i.

    As in Moses, the jump must be within the limit, and a phrase that leaves the gap open must end
    within `reach` of it.
    """
    last = hypothesis.end - hypothesis.gap
    near = bits_below(last + limit + 1) & ~bits_below(last - limit)
    return near & (bits_below(reach - length + 1) | ONE)


@kernel(forceinline=False)
def zones_permit(zones: Array, limit: int, hypothesis: np.record, start: int, end: int) -> bool:
    """A zone must be finished once it is entered."""
    gap = hypothesis.gap
    for zone in zones:
        if zone.end <= gap or zone.start > gap + 2 * WINDOW:
            continue
        left = _uncovered(hypothesis, zone.start, zone.end)
        if end <= zone.start or start >= zone.end:
            if 0 < left < zone.end - zone.start:
                return False
        elif start != gap and zone.end - gap > limit:
            return False  # the distortion limit would leave no way to finish it
        elif start > zone.start and end > zone.end:
            if left > zone.end - start:
                return False
        elif end > zone.wall > 0 and _uncovered(hypothesis, zone.start, min(start, zone.wall)):
            return False
    return True


@kernel
def _uncovered(hypothesis: np.record, start: int, end: int) -> int:
    known = min(end, hypothesis.gap + WINDOW)
    count = max(0, end - max(start, known))
    for position in range(max(start, hypothesis.gap), known):
        count += not is_covered(hypothesis.gap, hypothesis.covered, position)
    return count
