"""Edges: the spans that hypotheses may translate next, scored but for the choice of option."""

from typing import NamedTuple

import numpy as np

from mtpipe.decoder.coverage import NO_BITS, ONE, cover, free_starts
from mtpipe.decoder.features import distortion, reordering
from mtpipe.decoder.features.distortion import Distortion
from mtpipe.decoder.features.language_model import LanguageModels
from mtpipe.decoder.options import OptionStore
from mtpipe.decoder.phrase import future_cost
from mtpipe.decoder.phrase.beam import Beam
from mtpipe.decoder.phrase.constraints import Constraints, zones_permit
from mtpipe.decoder.phrase.stack import Graph
from mtpipe.decoder.records import NONE, record
from mtpipe.jit import kernel, lowest_bit
from mtpipe.ragged import Array

EDGE = record(
    ("score", "f8"),  # all but the option's
    ("future", "f8"),
    ("priority", "f8"),  # with the option's still to be added
    ("covered", "u8"),
    ("gap", "i4"),
    ("previous", "i4"),
    ("start", "i4"),
    ("end", "i4"),
    ("choice", "u4"),  # the next in its ranking
    ("end_choice", "u4"),
    ("backward", "u1"),
    ("forward", "u1"),
)


class StepFeatures(NamedTuple):
    """What scores a phrase in its context."""

    distortion: Distortion
    hierarchical: bool  # the kind of reordering; options carry its scores
    language_models: LanguageModels


class Sentence(NamedTuple):
    menus: Array  # (start, length - 1)
    starts: Array  # (gap, length - 1); bit i: the span from gap + i has a menu
    best: Array  # (start, length - 1): the best score in its menu
    future: Array
    constraints: Constraints


def new_sentence(menus: Array, constraints: Constraints) -> Sentence:
    future = np.empty((len(menus) + 1, constraints.limit + 2))
    return Sentence(
        menus, np.empty(menus.shape, np.uint64), np.empty(menus.shape), future, constraints
    )


@kernel
def survey(sentence: Sentence, store: OptionStore) -> None:
    size, longest = sentence.menus.shape
    for column in range(longest):
        bits = NO_BITS
        for start in range(size - 1, -1, -1):
            menu = sentence.menus[start, column]
            bits = bits << ONE | np.uint64(menu != NONE)
            sentence.starts[start, column] = bits
            sentence.best[start, column] = -np.inf if menu == NONE else store.menus[menu].best
    future_cost.tabulate(sentence.best, sentence.future)


@kernel
def list_edges(
    sentence: Sentence,
    store: OptionStore,
    features: StepFeatures,
    beam: Beam,
    graph: Graph,
    edges: Array,
    covered: int,
) -> tuple[int, float]:
    """The number of edges into the stack, and the best of their priorities."""
    limit, reach, zones = sentence.constraints
    count, best = 0, -np.inf
    for length in range(1, min(covered, sentence.menus.shape[1]) + 1):
        for previous in range(graph.stacks[covered - length], graph.stacks[covered - length + 1]):
            old = graph.hypotheses[np.uint64(previous)]
            if old.priority < best - beam.pop_width:
                break
            starts = sentence.starts[np.uint64(old.gap), np.uint64(length - 1)]
            starts &= distortion.permitted_starts(old, length, limit, reach[np.uint64(old.gap)])
            starts &= free_starts(old.covered, length)
            while starts:
                start = old.gap + lowest_bit(starts)
                starts &= starts - ONE
                if len(zones) and not zones_permit(zones, limit, old, start, start + length):
                    continue
                edge = edges[np.uint64(count)]
                edge.previous, edge.start, edge.end = previous, start, start + length
                _score_edge(sentence, store, features, old, edge, covered)
                priority = edge.priority + store.choices[edge.choice].score
                best = max(best, priority)
                count += priority >= best - beam.pop_width
    return count, best


@kernel
def _score_edge(
    sentence: Sentence,
    store: OptionStore,
    features: StepFeatures,
    old: np.record,
    edge: np.record,
    covered: int,
) -> None:
    start, end = edge.start, edge.end
    edge.backward, edge.forward = reordering.orientations(features.hierarchical, old, start, end)
    menu = store.menus[np.uint64(sentence.menus[np.uint64(start), np.uint64(end - start - 1)])]
    edge.choice = menu.first_choice + np.int64(edge.backward) * menu.options
    edge.end_choice = edge.choice + menu.options
    edge.gap, edge.covered = cover(old.gap, old.covered, start, end)
    edge.score = old.score + distortion.score_jump(features.distortion, old, start)
    if old.option != NONE:
        edge.score += store.options[np.uint64(old.option)].forward[edge.forward]
    edge.future = future_cost.future_after(sentence.future, old, start, end)
    edge.priority = edge.score + edge.future
    if covered < len(sentence.menus):
        edge.priority += distortion.outlook(features.distortion, edge.gap, end, covered)
