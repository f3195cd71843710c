"""Distortion: minus the distance between each phrase and the end of the one before."""

from typing import NamedTuple

import numpy as np

from mtpipe.decoder.config import Config, Kind
from mtpipe.decoder.features.hooks import Files, Hooks
from mtpipe.jit import kernel, popcount
from mtpipe.ragged import Array


class Distortion(NamedTuple):
    column: int
    weight: float


def _load(config: Config, files: Files) -> Distortion:
    column = config.column("Distortion")
    return Distortion(column, config.weight(column))


@kernel
def _score_edge(distortion: Distortion, old: np.record, options: Array, edge: np.record) -> None:
    """The jumps still to be made are back to the gap, and then over what is covered beyond it.

    Charging them early lets hypotheses compete fairly (Moore and Quirk 2007).
    """
    edge.score -= distortion.weight * abs(old.end - edge.start)
    edge.lookahead -= distortion.weight * (abs(edge.end - edge.gap) + popcount(edge.covered))


@kernel
def _add_values(
    distortion: Distortion, phrases: Array, options: Array, option_values: Array, values: Array
) -> None:
    end = 0
    for phrase in phrases:
        values[distortion.column] -= abs(end - phrase.start)
        end = phrase.end


HOOKS = Hooks(
    {"Distortion": Kind(stateful=True)}, _load, score_edge=_score_edge, add_values=_add_values
)
