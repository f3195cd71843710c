"""How hard to search: our own setting, -effort, and what Moses's search flags come to."""

import math
from typing import NamedTuple

from mtpipe.decoder.config import LM, Config
from mtpipe.decoder.coverage import WINDOW
from mtpipe.decoder.phrase.bucket_queue import BUCKETS
from mtpipe.decoder.settings import MAX_EFFORT, Settings

_LONGEST_QUEUE = 25.0


class Beam(NamedTuple):
    pop_limit: int  # candidates scored for each stack
    stack_size: int  # hypotheses kept of them
    pop_width: float  # how far below the best a candidate may be before it is scored
    stack_width: float  # and a hypothesis, after
    buckets_per_point: float  # the resolution of the queue


class Usual(NamedTuple):
    """A search's beam at effort 1. The widths are in units of `Config.scale`."""

    pop_limit: int
    stack_size: int
    widths: tuple[float, float]
    n_best_widening: float  # or short sentences would not fill their lists


_USUAL = Usual(512, 90, (4.4, 3.3), 3)


def choose_beam(settings: Settings, config: Config, n_best: int) -> Beam:
    return beam_at(_effort(settings, config), _USUAL, settings, config, n_best)


def beam_at(effort: float, usual: Usual, settings: Settings, config: Config, n_best: int) -> Beam:
    effort, scale = max(effort, n_best / 400), config.scale
    widening = effort**0.2 * (usual.n_best_widening if n_best > 1 else 1)
    ratio = settings.beam_threshold
    least = -math.log(ratio) if ratio else math.inf
    pop_width, stack_width = (max(least, width * widening * scale) for width in usual.widths)
    return Beam(
        round(usual.pop_limit * effort),
        round(usual.stack_size * effort**0.8),
        pop_width,
        stack_width,
        BUCKETS / min(1.5 * pop_width, _LONGEST_QUEUE * scale),
    )


def jump_limit(settings: Settings) -> int:
    return WINDOW if settings.distortion_limit < 0 else min(settings.distortion_limit, WINDOW)


def _effort(settings: Settings, config: Config) -> float:
    """At least as accurate as Moses with the same flags; docs/benchmarks.md has the curves."""
    cube = (settings.cube_pruning_pop_limit or 1000) / 200
    plain = (settings.stack or 200) / 20
    if settings.search_algorithm:
        efforts = [cube if settings.search_algorithm == "1" else plain]
    else:
        efforts = [cube] * bool(settings.cube_pruning_pop_limit) + [plain] * bool(settings.stack)
    if not efforts:
        # Each further language model slows the search, and BLEU shows no need for its full width.
        return settings.effort or 1 / len(config.of_kind(LM)) ** 1.5
    return min(max(0.25, *efforts, settings.effort), MAX_EFFORT)
