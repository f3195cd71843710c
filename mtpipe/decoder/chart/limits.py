"""What markup forbids to rules with gaps. Glue keeps the source's order, so it is always free."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mtpipe.formats.xml_input import Markup
from mtpipe.jit import kernel
from mtpipe.ragged import Array


class Limits(NamedTuple):
    """For a block of lines."""

    banned: Array  # (word, length - 1): spans that can be neither a rule's nor a gap
    room: Array  # the longest span of a rule that has this word among its own
    any: bool


def limits_of(line_starts: Array, span_limit: int, markup: Sequence[Markup]) -> Limits:
    banned = np.zeros((line_starts[-1], span_limit), np.bool_)
    room = np.full(line_starts[-1], span_limit)
    marked = [n for n, own in enumerate(markup) if own.walls or own.zones or own.translations]
    for line in marked:
        words = slice(line_starts[line], line_starts[line + 1])
        _apply(markup[line], banned[words], room[words])
    return Limits(banned, room, bool(marked))


def _apply(markup: Markup, banned: Array, room: Array) -> None:
    given = [(own.start, own.end) for own in markup.translations if markup.mode != "inclusive"]
    for start, end in given:
        room[start:end] = 0
    for start, end in [*markup.zones, *given]:
        np.minimum(room[start:end], end - start, out=room[start:end])
        _ban_across(banned, start, (0, end - 1))
        _ban_across(banned, end, (start + 1, len(room)))
    zones = sorted(markup.zones, key=lambda zone: zone[1] - zone[0])
    for wall in markup.walls:  # as for phrases, it binds only the words of its innermost zone
        around = (zone for zone in zones if zone[0] < wall < zone[1])
        _ban_across(banned, wall, next(around, (0, len(room))))


def _ban_across(banned: Array, cut: int, within: tuple[int, int]) -> None:
    """Ban the spans that lie within these bounds and have words on both sides of the cut."""
    for start in range(max(within[0], cut - banned.shape[1]), cut):
        banned[start, cut - start : within[1] - start] = True


@kernel
def permits(limits: Limits, start: int, length: int) -> bool:
    return not limits.banned[start, length - 1]
