"""Distortion: minus the distance between each phrase and the end of the one before.

In a lattice, that is the number of arcs on the shortest path between them (Dyer et al. 2008).
"""

from typing import Any, NamedTuple

import numpy as np

from mtpipe.decoder.config import Config, Kind
from mtpipe.decoder.coverage import ONE
from mtpipe.decoder.features.hooks import Files, Hooks
from mtpipe.jit import kernel, lowest_bit, popcount
from mtpipe.ragged import Array

_IN_TEXT = np.empty((0, 0), np.int32)


class Distortion(NamedTuple):
    column: int
    weight: float
    early: bool  # jumps are charged as soon as they are certain, and so is one to the end
    distances: Array  # as in `lattice.words.Words`, while a lattice is searched


def _load(config: Config, files: Files) -> Distortion:
    column = config.column("Distortion")
    early = any("early" in feature.settings for feature in config.of_kind("Distortion"))
    return Distortion(column, config.weight(column), early, _IN_TEXT)


def with_distances(features: tuple[Any, ...], distances: Array = _IN_TEXT) -> tuple[Any, ...]:
    return tuple(
        state._replace(distances=distances) if isinstance(state, Distortion) else state
        for state in features
    )


@kernel
def distance(distances: Array, one: int, other: int) -> int:
    apart = abs(one - other)
    return distances[min(one, other), apart] if len(distances) else apart


@kernel
def _length_covered(distances: Array, gap: int, covered: np.uint64) -> int:
    if not len(distances):
        return popcount(covered)
    length, bounds = 0, covered ^ (covered << ONE)  # where each covered stretch starts and ends
    while bounds:
        start, bounds = lowest_bit(bounds), bounds & (bounds - ONE)
        end, bounds = lowest_bit(bounds), bounds & (bounds - ONE)
        length += distances[gap + start, end - start]
    return length


@kernel
def _jumps_ahead(distances: Array, step: np.record) -> int:
    """Those still to be made are back to the gap, and then over what is covered beyond it."""
    back = distance(distances, step.end, step.gap)
    return back + _length_covered(distances, step.gap, step.covered)


@kernel
def _score_edge(distortion: Distortion, old: np.record, options: Array, edge: np.record) -> None:
    """Looking ahead lets hypotheses compete fairly (Moore and Quirk 2007)."""
    _, weight, early, distances = distortion
    edge.score -= weight * distance(distances, old.end, edge.start)
    if early:
        edge.score -= weight * (_jumps_ahead(distances, edge) - _jumps_ahead(distances, old))
    else:
        edge.lookahead -= weight * _jumps_ahead(distances, edge)


@kernel
def _add_values(
    distortion: Distortion, phrases: Array, options: Array, option_values: Array, values: Array
) -> None:
    end = last = 0
    for phrase in phrases:
        values[distortion.column] -= distance(distortion.distances, end, phrase.start)
        end, last = phrase.end, max(last, phrase.end)
    if distortion.early:
        values[distortion.column] -= distance(distortion.distances, end, last)


HOOKS = Hooks(
    {"Distortion": Kind(stateful=True)}, _load, score_edge=_score_edge, add_values=_add_values
)
