"""Edges: the spans that hypotheses may translate next, scored but for the choice of option."""

from typing import NamedTuple

import numpy as np

from mtpipe.decoder.coverage import NO_BITS, ONE, cover, free_starts
from mtpipe.decoder.features import registry
from mtpipe.decoder.features.registry import Features
from mtpipe.decoder.options import OptionStore
from mtpipe.decoder.phrase import future_cost
from mtpipe.decoder.phrase.beam import Beam
from mtpipe.decoder.phrase.constraints import permitted_starts, zones_permit
from mtpipe.decoder.phrase.stack import Stacks
from mtpipe.decoder.records import NONE, record
from mtpipe.jit import kernel, lowest_bit
from mtpipe.ragged import Array

EDGE = record(
    ("score", "f8"),  # all but the option's
    ("lookahead", "f8"),  # the features' guess at what later phrases will add because of it
    ("future", "f8"),
    ("priority", "f8"),  # the sum of those three
    ("covered", "u8"),
    ("gap", "i4"),
    ("previous", "i4"),
    ("start", "i4"),
    ("end", "i4"),
    ("ranking", "u4"),  # of the span's options
    ("next", "u4"),  # in `OptionStore.ranked`: the option to try next,
    ("stop", "u4"),  # and the end of the ranking
)


class Sentence(NamedTuple):
    lists: Array  # (start, length - 1): the span's list of options
    starts: Array  # (gap, length - 1); bit i: the span from gap + i has options
    best: Array  # (start, length - 1): the score of its best option
    future: Array
    limit: int  # these three are its part of the `Constraints`
    reach: Array
    zones: Array


@kernel
def index_spans(sentence: Sentence, store: OptionStore) -> None:
    """Fill in the sentence's tables from its lists."""
    size, longest = sentence.lists.shape
    for column in range(longest):
        bits = NO_BITS
        for start in range(size - 1, -1, -1):
            number = sentence.lists[start, column]
            bits = bits << ONE | np.uint64(number != NONE)
            sentence.starts[start, column] = bits
            sentence.best[start, column] = (
                -np.inf if number == NONE else store.ranked[store.lists[number].first].score
            )
    future_cost.tabulate(sentence.best, sentence.future)


@kernel
def list_edges(
    sentence: Sentence,
    store: OptionStore,
    features: Features,
    beam: Beam,
    stacks: Stacks,
    edges: Array,
    covered: int,
) -> tuple[int, float]:
    """The number of edges into the stack, and the best of their priorities."""
    limit, reach, zones = sentence.limit, sentence.reach, sentence.zones
    count, best = 0, -np.inf
    for length in range(1, min(covered, sentence.lists.shape[1]) + 1):
        for previous in range(stacks.starts[covered - length], stacks.starts[covered - length + 1]):
            old = stacks.hypotheses[np.uint64(previous)]
            if old.priority < best - beam.pop_width:
                break
            starts = sentence.starts[np.uint64(old.gap), np.uint64(length - 1)]
            starts &= permitted_starts(old, length, limit, reach[np.uint64(old.gap)])
            starts &= free_starts(old.covered, length)
            while starts:
                start = old.gap + lowest_bit(starts)
                starts &= starts - ONE
                if len(zones) and not zones_permit(zones, limit, old, start, start + length):
                    continue
                edge = edges[np.uint64(count)]
                edge.previous, edge.start, edge.end = previous, start, start + length
                options = sentence.lists[np.uint64(start), np.uint64(length - 1)]
                score_edge(sentence.future, store, features, old, options, edge)
                priority = edge.priority + store.ranked[edge.next].score
                best = max(best, priority)
                count += priority >= best - beam.pop_width
    return count, best


@kernel
def score_edge(
    future: Array,
    store: OptionStore,
    features: Features,
    old: np.record,
    option_list: int,
    edge: np.record,
) -> None:
    """Fill in an edge that has its hypothesis and its span."""
    start, end = edge.start, edge.end
    edge.gap, edge.covered = cover(old.gap, old.covered, start, end)
    edge.score, edge.lookahead, edge.ranking = old.score, 0, 0
    registry.score_edge(features, old, store.options, edge)
    options = store.lists[np.uint64(option_list)]
    edge.next = options.first + np.int64(edge.ranking) * options.options
    edge.stop = edge.next + options.options
    edge.future = future_cost.future_after(future, old, start, end)
    edge.priority = edge.score + edge.future
    if edge.gap < len(future) - 1:
        edge.priority += edge.lookahead
