"""Lexicalised reordering (Tillmann 2004): how each phrase pair likes to follow and be followed."""

from typing import NamedTuple

import numpy as np

from mtpipe.decoder.config import REORDERING, Config, reordering_layout
from mtpipe.decoder.coverage import is_covered
from mtpipe.decoder.records import DISCONTINUOUS, MONOTONE, NONE, SWAP
from mtpipe.decoder.table import Table, empty_table, find_pair
from mtpipe.hashing import SEED, mix
from mtpipe.jit import kernel
from mtpipe.ragged import Array

BACKWARD, FORWARD = 0, 1


class Reordering(NamedTuple):
    table: Table
    first_column: int
    columns: Array  # by direction and orientation


def load(config: Config, tables: dict[str, Table]) -> Reordering:
    table, first = empty_table(), config.column(REORDERING)
    columns = np.full((2, 3), config.spare_column)
    for feature in config.of_kind(REORDERING):
        table = tables[feature.name]
        for direction, scores in enumerate(reordering_layout(config.ini, feature)):
            columns[direction, : len(scores)] = [first + score for score in scores]
    return Reordering(table, first, columns)


@kernel
def orientation(previous: np.record, start: int, end: int) -> int:
    if start == previous.end:
        return MONOTONE
    return SWAP if end == previous.start else DISCONTINUOUS


@kernel
def look_up(
    reordering: Reordering, source: np.uint64, target: np.uint64, likely: int, values: Array
) -> None:
    """Copy the pair's scores among an option's values. A missing pair scores 0."""
    row = find_pair(reordering.table, source, target, likely)
    if row != NONE:
        for i in range(reordering.table.scores.shape[1]):
            values[reordering.first_column + i] = reordering.table.scores[row, i]


@kernel
def weigh(reordering: Reordering, weights: Array, values: Array, option: np.record) -> None:
    option.forward_key = SEED
    for way in range(3):
        backward, forward = reordering.columns[BACKWARD, way], reordering.columns[FORWARD, way]
        option.backward[way] = weights[backward] * values[backward]
        option.forward[way] = weights[forward] * values[forward]
        option.forward_key = mix(
            option.forward_key, np.float32(option.forward[way]).view(np.uint32)
        )
    option.outlook = option.forward[MONOTONE]


@kernel
def state_key(hypothesis: np.record, option: np.record) -> np.uint64:
    """The start of the last phrase matters only while a swap with it is possible."""
    closed = is_covered(hypothesis.gap, hypothesis.covered, hypothesis.start - 1)
    return mix(option.forward_key, 0 if closed else hypothesis.start)


@kernel
def add_values(reordering: Reordering, phrases: Array, option_values: Array, values: Array) -> None:
    """As in Moses, the last phrase's forward score is never added."""
    for column in reordering.columns.flat:
        values[column] = 0  # options carry all of their scores, but each step takes just two
    for i, phrase in enumerate(phrases):
        if i == 0:
            way = MONOTONE if phrase.start == 0 else DISCONTINUOUS
        else:
            way = orientation(phrases[i - 1], phrase.start, phrase.end)
            column = reordering.columns[FORWARD, way]
            values[column] += option_values[phrases[i - 1].option, column]
        column = reordering.columns[BACKWARD, way]
        values[column] += option_values[phrase.option, column]
