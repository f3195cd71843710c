"""A bead's score apart from its words: shape, lengths, punctuation and times. Logs are natural.

Each term is a likelihood ratio against the same sentences having no partner.
"""

from typing import NamedTuple

import numpy as np

from mtpipe.jit import kernel
from mtpipe.ragged import Array

LONGEST = 6
# Source and target sentences. A bead's `kind` is its row here.
SHAPES = np.array(
    [(1, 1), (1, 0), (0, 1), (1, 2), (2, 1), (2, 2), (1, 3), (3, 1)]
    + [(2, 3), (3, 2), (1, 4), (4, 1), (3, 3), (2, 4), (4, 2), (1, 5), (5, 1), (1, 6), (6, 1)]
)
STATES = 3  # after a translation, after a lone source sentence, after a lone target sentence
STEPS = 16  # of a table, for each unit
TABLE = np.arange(40 * STEPS) / STEPS + 0.5 / STEPS
NEVER = -1e4


class Model(NamedTuple):
    """Arrays about sentences hold the source's and then the target's."""

    transitions: Array  # (state, state)
    shapes: Array
    spans: Array  # [i, a]: of the a sentences before i as one side; [i, 0]: of one left alone
    lengths: Array  # running totals, scaled so that a bead's two sides should be equal
    mismatch: Array  # by difference in length, over the root of the mean length
    endings: Array  # the class of each sentence's last character
    agreement: Array  # (source ending, target ending)
    times: Array  # (start, end) of each sentence on the source's clock; NaN if it has none
    delay: Array  # by difference in seconds


@kernel
def state_after(shape: int) -> int:
    return shape if shape < STATES else 0


@kernel
def bead_score(model: Model, i: int, j: int, shape: int) -> float:
    """For the bead that ends before sentences i and j."""
    a, b = SHAPES[shape, 0], SHAPES[shape, 1]
    if a == 0 or b == 0:
        return model.spans[i if a else j, 0]
    source, target = (
        model.lengths[i] - model.lengths[i - a],
        model.lengths[j] - model.lengths[j - b],
    )
    score = model.shapes[shape] + model.spans[i, a] + model.spans[j, b]
    score += _look_up(model.mismatch, (source - target) / np.sqrt((source + target) / 2))
    score += model.agreement[model.endings[i - 1], model.endings[j - 1]]
    late = model.times[i - 1, 1] - model.times[j - 1, 1]
    if not np.isnan(late):
        score += _look_up(model.delay, late)
        score += _look_up(model.delay, model.times[i - a, 0] - model.times[j - b, 0])
    return score


@kernel
def _look_up(table: Array, value: float) -> float:
    return table[int(min(abs(value) * STEPS, len(table) - 1))]
