"""How hard to search: our own setting, and what Moses's search flags come to."""

import math
import os

from mtpipe.decoder.bucket_queue import BUCKETS
from mtpipe.decoder.config import LM, TABLE, Config
from mtpipe.decoder.search import Beam
from mtpipe.decoder.settings import Settings


def choose_beam(settings: Settings, config: Config) -> Beam:
    scale = _scale(config)
    if "BEAM" in os.environ:
        p, s, a, b = map(float, os.environ["BEAM"].split())
        return Beam(int(p), int(s), a * scale, b * scale, (BUCKETS - 1) / (min(a, 20) * scale))
    if not settings.stack:
        return Beam(400, 100, 3 * scale, 3 * scale, (BUCKETS - 1) / (3 * scale))
    return Beam(settings.stack * 30, settings.stack, math.inf, math.inf, BUCKETS / 20 / scale)


def _scale(config: Config) -> float:
    """The score of one nat in every table and model. Widths in this unit suit any weights."""
    features = config.of_kind(LM) + config.of_kind(TABLE)
    return sum(abs(config.weights[c]) for f in features for c in config.columns[f.name]) or 1.0
