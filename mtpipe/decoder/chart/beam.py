"""How hard the chart search tries: our own setting, -effort, and what Moses's flags come to."""

import math

import numpy as np

from mtpipe.decoder.chart.forest import TREE
from mtpipe.decoder.config import Config
from mtpipe.decoder.phrase.beam import Beam, Usual, beam_at
from mtpipe.decoder.settings import MAX_EFFORT, Settings
from mtpipe.jit import kernel

_USUAL = Usual(400, 80, (4.0, 3.0), 2)  # the hypotheses of a cell are its stack

_LONG_SPAN = 12  # words: a shorter span has fewer good candidates, and gets that share of pops
_NARROWING = 0.4  # of a cell's widths, for each point by which its best parse falls short
_TAPER = 4.0  # its pops shrink by e to this power, as its width shrinks to nothing


def choose_beam(settings: Settings, config: Config, n_best: int) -> Beam:
    return beam_at(_effort(settings), _USUAL, settings, config, n_best)


def _effort(settings: Settings) -> float:
    """About as accurate as Moses with the same pop limit. Its stack size adds nothing to that."""
    matching = (settings.cube_pruning_pop_limit / 100) ** 0.8
    return min(max(matching, settings.effort), MAX_EFFORT) or 1


@kernel
def beam_for(beam: Beam, cell: np.record, shortfall: float) -> Beam:
    """For a cell whose best parse is so far below the best of all. Its width may be negative."""
    if cell.glue != TREE:
        return beam
    narrowing = _NARROWING * shortfall
    share = min(1, (cell.end - cell.start) / _LONG_SPAN)
    share *= math.exp(-_TAPER * narrowing / beam.stack_width)
    return Beam(
        math.ceil(share * beam.pop_limit),
        beam.stack_size,
        beam.pop_width - narrowing,
        beam.stack_width - narrowing,
        beam.buckets_per_point,
    )
