"""Counts: -1 for each target word, +1 for each phrase, -100 for each unknown source word."""

from typing import NamedTuple

import numpy as np

from mtpipe.decoder.config import UNKNOWN, Config, Kind
from mtpipe.decoder.features.hooks import Files, Hooks
from mtpipe.decoder.records import PhrasePair
from mtpipe.formats.table_reader import LOG_FLOOR
from mtpipe.jit import kernel
from mtpipe.ragged import Array

_KINDS = ("WordPenalty", "PhrasePenalty", UNKNOWN)


class Penalties(NamedTuple):
    columns: tuple[int, ...]
    weights: tuple[float, ...]


def _load(config: Config, files: Files) -> Penalties:
    columns = tuple(map(config.column, _KINDS))
    return Penalties(columns, tuple(map(config.weight, columns)))


@kernel
def _score_alone(
    penalties: Penalties, pair: PhrasePair, option: np.record, values: Array, floor: float
) -> None:
    counts = -1.0 * option.words, 1.0, LOG_FLOOR if option.unknown else 0.0
    for i in range(len(counts)):
        values[penalties.columns[i]] = counts[i]
        option.estimate += penalties.weights[i] * counts[i]


HOOKS = Hooks(dict.fromkeys(_KINDS, Kind()), _load, score_alone=_score_alone)
