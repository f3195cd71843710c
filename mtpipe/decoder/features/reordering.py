"""Lexicalised reordering (Tillmann 2004): how each phrase pair likes to follow and be followed.

The hierarchical kind (Galley and Manning 2008) judges a phrase against the block of phrases before
it. Blocks form a stack, in which neighbours merge when their spans touch.

Options are ranked once for each backward orientation, so the search adds that score itself.
"""

import re
from typing import NamedTuple

import numpy as np

from mtpipe.decoder.config import FACTORS, REORDERING, Config, Kind
from mtpipe.decoder.coverage import cover, is_covered
from mtpipe.decoder.features.hooks import Files, Hooks, NewPairs, Room
from mtpipe.decoder.records import NONE, record
from mtpipe.formats.moses_ini import Feature, Ini
from mtpipe.hashing import SEED, mix
from mtpipe.jit import kernel
from mtpipe.ragged import Array

BACKWARD, FORWARD = range(2)
MONOTONE, SWAP, DISCONTINUOUS = range(3)
_TYPE = re.compile(
    r"(?:wbe-|phrase-|hier-)?(msd|monotonicity)(?:-(backward|forward|bidirectional))?-fe(?:-allff)?"
)

_OPTION_FIELDS = (
    ("forward", "f4", 3),  # by orientation to the next phrase
    ("forward_key", "u8"),
)
_BLOCK_FIELDS = (
    ("block_start", "i4"),  # the span that the next phrase's backward orientation refers to
    ("block_end", "i4"),
    ("below", "i4"),  # the hypothesis whose block comes before that
)
# As much of a hypothesis as orientations depend on.
_STEP = record(("covered", "u8"), ("gap", "i4"), ("start", "i4"), ("end", "i4"), *_BLOCK_FIELDS)


class Reordering(NamedTuple):
    columns: Array  # by direction and orientation
    weights: Array
    hierarchical: bool
    steps: Array  # room to retrace a translation


def _layout(ini: Ini, feature: Feature) -> list[list[int]]:
    """For backward then forward, the score of monotone, swap and discontinuous; or no scores."""
    kind = feature.settings.get("type", "")
    if not (match := _TYPE.fullmatch(kind)):
        message = f"reordering type={kind} is not supported; train wbe-msd-bidirectional-fe"
        raise ini.error(message, feature.line)
    scores = [0, 1, 2] if match[1] == "msd" else [0, 1, 1]
    if match[2] == "bidirectional":
        return [scores, [score + max(scores) + 1 for score in scores]]
    return [[], scores] if match[2] == "forward" else [scores, []]


def _score_count(ini: Ini, feature: Feature) -> int:
    return 1 + max(sum(_layout(ini, feature), []))


def in_columns(config: Config, probabilities: Array) -> Array:
    """From (pair, direction, orientation) to the scores that this model's table would hold."""
    scores = np.zeros((len(probabilities), len(config.columns_of(REORDERING))), np.float32)
    for feature in config.of_kind(REORDERING):
        for direction, columns in enumerate(_layout(config.ini, feature)):
            for way, column in enumerate(columns):
                scores[:, column] += probabilities[:, direction, way]
    return np.log(scores)


def _load(config: Config, files: Files) -> Reordering:
    first, hierarchical = config.column(REORDERING), False
    columns = np.full((2, 3), config.spare_column)
    for feature in config.of_kind(REORDERING):
        hierarchical = feature.settings["type"].startswith("hier")
        for direction, scores in enumerate(_layout(config.ini, feature)):
            columns[direction, : len(scores)] = [first + score for score in scores]
    weights = np.array([*config.weights, 0.0])[columns]
    return Reordering(columns, weights, hierarchical, np.empty(0, _STEP))


def _with_room(reordering: Reordering, room: Room) -> Reordering:
    return reordering._replace(steps=np.empty(room.hypotheses, _STEP))


def _score_pairs(config: Config, files: Files, pairs: NewPairs, values: Array) -> None:
    """A pair that the table lacks scores 0."""
    for feature in config.of_kind(REORDERING):
        scores, columns = pairs.reordering, config.columns[feature.name]
        if not scores.shape[1]:
            scores = files[feature.name].scores_of(pairs.sources, pairs.targets, pairs.ranks)
        values[:, columns.start : columns.stop] += scores


@kernel
def _finish_option(reordering: Reordering, option: np.record, values: Array) -> None:
    columns, weights, key = reordering.columns, reordering.weights, SEED
    for way in range(3):
        option.by_ranking[way] = weights[BACKWARD, way] * values[columns[BACKWARD, way]]
        option.forward[way] = weights[FORWARD, way] * values[columns[FORWARD, way]]
        key = mix(key, np.float32(option.forward[way]).view(np.uint32))
    option.forward_key = key
    option.lookahead += option.forward[MONOTONE]


@kernel
def _begin(reordering: Reordering, empty: np.record) -> None:
    empty.block_start, empty.block_end, empty.below = 0, 0, NONE


@kernel
def _score_edge(reordering: Reordering, old: np.record, options: Array, edge: np.record) -> None:
    edge.ranking, forward = _orientations(reordering, old, edge.start, edge.end)
    if old.option != NONE:
        edge.score += options[np.uint64(old.option)].forward[forward]


@kernel
def _orientations(reordering: Reordering, old: np.record, start: int, end: int) -> tuple[int, int]:
    """Of a span that extends the hypothesis: backward, then forward."""
    backward = _orientation(start == old.block_end, end == old.block_start)
    if not reordering.hierarchical:
        return backward, backward
    # The block to come is unknown, so Moses asks only whether it could reach the last phrase.
    follows = start >= old.end and not is_covered(old.gap, old.covered, old.end)
    precedes = end <= old.start and not is_covered(old.gap, old.covered, old.start - 1)
    return backward, _orientation(follows, precedes)


@kernel
def _orientation(follows: bool, precedes: bool) -> int:
    return MONOTONE if follows else SWAP if precedes else DISCONTINUOUS


@kernel
def _extend(reordering: Reordering, hypotheses: Array, new: np.record, option: np.record) -> None:
    # The start of the last phrase matters only while a swap with it is possible.
    closed = is_covered(new.gap, new.covered, new.start - 1)
    key = mix(option.forward_key, 0 if closed else new.start)
    _set_block(reordering, hypotheses, new, new.previous)
    block = new
    while block.below != NONE:
        key = mix(key, block.block_start << 32 | block.block_end)
        block = hypotheses[block.below]
    new.key += key


@kernel
def _set_block(reordering: Reordering, hypotheses: Array, new: np.record, previous: int) -> None:
    new.block_start, new.block_end = new.start, new.end
    new.below = previous if reordering.hierarchical else NONE
    while new.below != NONE:
        old = hypotheses[new.below]
        if old.block_end != new.block_start and old.block_start != new.block_end:
            break
        new.block_start = min(old.block_start, new.block_start)
        new.block_end, new.below = max(old.block_end, new.block_end), old.below


@kernel
def _add_values(
    reordering: Reordering, phrases: Array, options: Array, option_values: Array, values: Array
) -> None:
    """As in Moses, the last phrase's forward score is never added."""
    for column in reordering.columns.flat:
        values[column] = 0  # options carry all of their scores, but each step takes just two
    steps = reordering.steps
    steps[0].gap = steps[0].covered = steps[0].start = steps[0].end = 0
    _begin(reordering, steps[0])
    for i, phrase in enumerate(phrases):
        old, new = steps[i], steps[i + 1]
        backward, forward = _orientations(reordering, old, phrase.start, phrase.end)
        column = reordering.columns[BACKWARD, backward]
        values[column] += option_values[phrase.option, column]
        if i > 0:
            column = reordering.columns[FORWARD, forward]
            values[column] += option_values[phrases[i - 1].option, column]
        new.start, new.end = phrase.start, phrase.end
        new.gap, new.covered = cover(old.gap, old.covered, phrase.start, phrase.end)
        _set_block(reordering, steps, new, i)


HOOKS = Hooks(
    {REORDERING: Kind(("path", "type", *FACTORS), _score_count, stateful=True)},
    _load,
    _with_room,
    _OPTION_FIELDS,
    _BLOCK_FIELDS,
    score_pairs=_score_pairs,
    finish_option=_finish_option,
    begin=_begin,
    score_edge=_score_edge,
    extend=_extend,
    add_values=_add_values,
)
