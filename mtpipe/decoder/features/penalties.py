"""Counts: -1 for each target word, +1 for each phrase, -100 for each unknown source word."""

from typing import NamedTuple

import numpy as np

from mtpipe.decoder.config import UNKNOWN, Config
from mtpipe.formats.table_reader import LOG_FLOOR
from mtpipe.jit import kernel
from mtpipe.ragged import Array


class Penalties(NamedTuple):
    word: int  # their columns
    phrase: int
    unknown: int


def load(config: Config) -> Penalties:
    return Penalties(*map(config.column, ("WordPenalty", "PhrasePenalty", UNKNOWN)))


@kernel
def score_alone(penalties: Penalties, option: np.record, values: Array) -> None:
    values[penalties.word] = -option.words
    values[penalties.phrase] = 1
    values[penalties.unknown] = LOG_FLOOR if option.unknown else 0.0
