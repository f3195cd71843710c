"""How hard the chart search tries: our own setting, -effort, and what Moses's flags come to."""

import math
from typing import NamedTuple

from mtpipe.decoder.config import Config
from mtpipe.decoder.phrase.bucket_queue import BUCKETS
from mtpipe.decoder.settings import MAX_EFFORT, Settings

# At effort 1. The widths are in units of `Config.scale`.
POP_LIMIT, CELL_SIZE, POP_WIDTH, CELL_WIDTH = 200, 50, 4.0, 3.0
N_BEST_WIDENING = 2  # or short sentences would not fill their lists
_LONGEST_QUEUE = 25.0


class Beam(NamedTuple):
    pop_limit: int  # candidates scored for each cell
    cell_size: int  # hypotheses kept of them
    pop_width: float  # how far below the best a candidate may be before it is scored
    cell_width: float  # and a hypothesis, after
    buckets_per_point: float  # the resolution of the queue
    narrowing: float = 0.5  # of a cell's widths, for each point by which its best parse falls short
    inherited: float = 0.5  # how much of a candidate's gain its neighbours are expected to have
    glue: float = 2.0  # how many times larger the limits are in cells of glue


def choose_beam(settings: Settings, config: Config, n_best: int) -> Beam:
    effort, scale = max(_effort(settings, config), n_best / 400), config.scale
    widening = effort**0.2 * (N_BEST_WIDENING if n_best > 1 else 1)
    ratio = settings.beam_threshold
    least = -math.log(ratio) if ratio else math.inf
    pop_width, cell_width = (max(least, w * widening * scale) for w in (POP_WIDTH, CELL_WIDTH))
    return Beam(
        round(POP_LIMIT * effort),
        max(1, round(CELL_SIZE * effort**0.8)),
        pop_width,
        cell_width,
        BUCKETS / min(1.5 * pop_width, _LONGEST_QUEUE * scale),
    )


def _effort(settings: Settings, config: Config) -> float:
    if not settings.cube_pruning_pop_limit:
        return settings.effort or 1
    return min(max(0.25, settings.cube_pruning_pop_limit / 200, settings.effort), MAX_EFFORT)
