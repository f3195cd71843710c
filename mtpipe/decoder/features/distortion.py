"""Distortion: minus the distance between each phrase and the end of the one before."""

from typing import NamedTuple

import numpy as np

from mtpipe.decoder.config import Config
from mtpipe.decoder.coverage import ONE, bits_below
from mtpipe.jit import kernel
from mtpipe.ragged import Array


class Distortion(NamedTuple):
    column: int
    weight: float


def load(config: Config) -> Distortion:
    column = config.column("Distortion")
    return Distortion(column, config.weight(column))


@kernel
def permitted_starts(hypothesis: np.record, length: int, limit: int, reach: int) -> np.uint64:
    """Bit i: a phrase may start at gap + i.

    Moses's two tests: the jump is within the limit, and a phrase that leaves the gap open ends
    within `reach` of it.
    """
    last = hypothesis.end - hypothesis.gap
    near = bits_below(last + limit + 1) & ~bits_below(last - limit)
    return near & (bits_below(reach - length + 1) | ONE)


@kernel
def score_jump(distortion: Distortion, hypothesis: np.record, start: int) -> float:
    return -distortion.weight * abs(hypothesis.end - start)


@kernel
def outlook(distortion: Distortion, gap: int, end: int, covered_words: int) -> float:
    """The jumps still to be made: back to the gap, then over what is covered beyond it.

    Charging them early lets hypotheses compete fairly (Moore and Quirk 2007).
    """
    return -distortion.weight * (abs(end - gap) + covered_words - gap)


@kernel
def add_values(distortion: Distortion, phrases: Array, values: Array) -> None:
    end = 0
    for phrase in phrases:
        values[distortion.column] -= abs(end - phrase.start)
        end = phrase.end
