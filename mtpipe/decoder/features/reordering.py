"""Lexicalised reordering (Tillmann 2004): how each phrase pair likes to follow and be followed.

The hierarchical kind (Galley and Manning 2008) judges a phrase against the block of phrases before
it. Blocks form a stack, in which neighbours merge when their spans touch.
"""

from typing import NamedTuple

import numpy as np

from mtpipe.decoder.config import REORDERING, Config, reordering_layout
from mtpipe.decoder.coverage import is_covered
from mtpipe.decoder.records import DISCONTINUOUS, MONOTONE, NONE, SWAP
from mtpipe.hashing import SEED, mix
from mtpipe.jit import kernel
from mtpipe.ragged import Array
from mtpipe.tables.columns import Columns, find_pair, no_columns
from mtpipe.tables.stored import StoredTable

BACKWARD, FORWARD = 0, 1


class Reordering(NamedTuple):
    table: Columns
    first_column: int
    columns: Array  # by direction and orientation
    hierarchical: bool


def load(config: Config, tables: dict[str, StoredTable]) -> Reordering:
    table, first, hierarchical = no_columns(), config.column(REORDERING), False
    columns = np.full((2, 3), config.spare_column)
    for feature in config.of_kind(REORDERING):
        table, hierarchical = (
            tables[feature.name].whole,
            feature.settings["type"].startswith("hier"),
        )
        for direction, scores in enumerate(reordering_layout(config.ini, feature)):
            columns[direction, : len(scores)] = [first + score for score in scores]
    return Reordering(table, first, columns, hierarchical)


@kernel
def orientations(hierarchical: bool, old: np.record, start: int, end: int) -> tuple[int, int]:
    """Of a span that extends the hypothesis: backward, then forward."""
    backward = _orientation(start == old.block_end, end == old.block_start)
    if not hierarchical:
        return backward, backward
    # The block to come is unknown, so Moses asks only whether it could reach the last phrase.
    follows = start >= old.end and not is_covered(old.gap, old.covered, old.end)
    precedes = end <= old.start and not is_covered(old.gap, old.covered, old.start - 1)
    return backward, _orientation(follows, precedes)


@kernel
def _orientation(follows: bool, precedes: bool) -> int:
    return MONOTONE if follows else SWAP if precedes else DISCONTINUOUS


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
def advance(hierarchical: bool, hypotheses: Array, new: np.record, option: np.record) -> np.uint64:
    """Set the new hypothesis's block, and return a key for all that later scores depend on."""
    # The start of the last phrase matters only while a swap with it is possible.
    closed = is_covered(new.gap, new.covered, new.start - 1)
    key = mix(option.forward_key, 0 if closed else new.start)
    new.block_start, new.block_end, new.below = new.start, new.end, NONE
    if hierarchical:
        _merge_blocks(hypotheses, new)
        block = new
        while block.below != NONE:
            key = mix(key, block.block_start << 32 | block.block_end)
            block = hypotheses[block.below]
    return key


@kernel
def _merge_blocks(hypotheses: Array, new: np.record) -> None:
    new.below = new.previous
    while new.below != NONE:
        old = hypotheses[new.below]
        if old.block_end != new.block_start and old.block_start != new.block_end:
            break
        new.block_start = min(old.block_start, new.block_start)
        new.block_end, new.below = max(old.block_end, new.block_end), old.below


@kernel
def add_values(reordering: Reordering, phrases: Array, option_values: Array, values: Array) -> None:
    """As in Moses, the last phrase's forward score is never added."""
    for column in reordering.columns.flat:
        values[column] = 0  # options carry all of their scores, but each step takes just two
    for i, phrase in enumerate(phrases):
        column = reordering.columns[BACKWARD, phrase.backward]
        values[column] += option_values[phrase.option, column]
        if i > 0:
            column = reordering.columns[FORWARD, phrase.forward]
            values[column] += option_values[phrases[i - 1].option, column]
