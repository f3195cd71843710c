"""How hard the chart search tries: our own setting, -effort, and what Moses's flags come to."""

import math
from typing import NamedTuple

import numpy as np

from mtpipe.decoder.chart.forest import TREE
from mtpipe.decoder.config import Config
from mtpipe.decoder.phrase.bucket_queue import BUCKETS
from mtpipe.decoder.settings import MAX_EFFORT, Settings
from mtpipe.jit import kernel

# At effort 1. The widths are in units of `Config.scale`.
POP_LIMIT, CELL_SIZE, POP_WIDTH, CELL_WIDTH = 400, 80, 4.0, 3.0
N_BEST_WIDENING = 2  # or short sentences would not fill their lists
_LONGEST_QUEUE = 25.0

_LONG_SPAN = 12  # words: a shorter span has fewer good candidates, and gets that share of pops
_NARROWING = 0.4  # of a cell's widths, for each point by which its best parse falls short
_TAPER = 4.0  # its pops shrink by e to this power, as its width shrinks to nothing


class Beam(NamedTuple):
    pop_limit: int  # candidates scored for a cell
    cell_size: int  # hypotheses kept of them
    pop_width: float  # how far below the best a candidate may be before it is scored
    cell_width: float  # and a hypothesis, after
    buckets_per_point: float  # the resolution of the queue


def choose_beam(settings: Settings, config: Config, n_best: int) -> Beam:
    effort, scale = max(_effort(settings), n_best / 400), config.scale
    widening = effort**0.2 * (N_BEST_WIDENING if n_best > 1 else 1)
    ratio = settings.beam_threshold
    least = -math.log(ratio) if ratio else math.inf
    pop_width, cell_width = (max(least, w * widening * scale) for w in (POP_WIDTH, CELL_WIDTH))
    return Beam(
        round(POP_LIMIT * effort),
        round(CELL_SIZE * effort**0.8),
        pop_width,
        cell_width,
        BUCKETS / min(1.5 * pop_width, _LONGEST_QUEUE * scale),
    )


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
    share *= math.exp(-_TAPER * narrowing / beam.cell_width)
    return Beam(
        math.ceil(share * beam.pop_limit),
        beam.cell_size,
        beam.pop_width - narrowing,
        beam.cell_width - narrowing,
        beam.buckets_per_point,
    )
