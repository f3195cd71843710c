"""Beam search, one stack for each number of covered words.

To fill a stack, list its edges: each earlier hypothesis with each span that would bring it here.
All of an edge's score is known but what the context makes of the option's words, so candidates are
drawn from the edges best first, and the costly features are asked only about those.
"""

from typing import NamedTuple

import numpy as np

from mtpipe.decoder.coverage import ONE
from mtpipe.decoder.features import registry
from mtpipe.decoder.features.registry import Features
from mtpipe.decoder.options import OptionStore
from mtpipe.decoder.phrase import bucket_queue, future_cost, stack
from mtpipe.decoder.phrase.beam import Beam
from mtpipe.decoder.phrase.bucket_queue import BucketQueue, new_queue
from mtpipe.decoder.phrase.edges import EDGE, Sentence, index_spans, list_edges
from mtpipe.decoder.phrase.stack import Candidates, Stacks
from mtpipe.decoder.records import NONE
from mtpipe.hashing import SEED, mix
from mtpipe.jit import compiled, kernel
from mtpipe.ragged import Array


class Workspace(NamedTuple):
    edges: Array
    queue: BucketQueue
    candidates: Candidates
    stacks: Stacks


def new_workspace(beam: Beam, limit: int, words: int, longest: int, all_arcs: bool) -> Workspace:
    edges = beam.stack_size * (limit + 1) * longest
    return Workspace(
        np.empty(edges, EDGE),
        new_queue(max(edges, beam.pop_limit)),
        stack.new_candidates(beam.pop_limit),
        stack.new_stacks(beam, words, all_arcs),
    )


@compiled
def search(
    sentence: Sentence, store: OptionStore, features: Features, beam: Beam, work: Workspace
) -> int:
    """Fill the stacks, and return the complete hypothesis; NONE if zones led to a dead end."""
    size, stacks = len(sentence.lists), work.stacks
    index_spans(sentence, store)
    _begin(sentence, features, stacks)
    for covered in range(1, size + 1):
        edges, top = list_edges(sentence, store, features, beam, stacks, work.edges, covered)
        states, best = _score_candidates(store, features, beam, work, edges, top, covered == size)
        _prune(store, features, beam, work, states, best, covered)
    return stacks.starts[size] if stacks.starts[size] < stacks.starts[size + 1] else NONE


@kernel
def _begin(sentence: Sentence, features: Features, stacks: Stacks) -> None:
    empty, nodes = stacks.hypotheses[0], stacks.graph.nodes
    empty.score = empty.start = empty.end = empty.gap = empty.covered = 0
    empty.previous = empty.option = NONE
    empty.future = empty.priority = sentence.future[0, future_cost.TO_END]
    registry.begin(features, empty)
    stacks.starts[0], stacks.starts[1] = 0, 1
    nodes[0].score = nodes[0].first_arc = nodes[1].first_arc = 0


@kernel
def _score_candidates(
    store: OptionStore,
    features: Features,
    beam: Beam,
    work: Workspace,
    edges: int,
    top: float,
    last: bool,
) -> tuple[int, float]:
    """Draw candidates from the edges. Returns their number of states and their best priority."""
    bucket_queue.clear(work.queue)
    for number in range(edges):
        _offer(store, beam, work, number, top, 0)
    states, bucket, best = 0, 0, -np.inf
    for candidate in range(beam.pop_limit):
        number, bucket = bucket_queue.pop(work.queue, bucket)
        if number == NONE or bucket > (top - best + beam.pop_width) * beam.buckets_per_point:
            break
        edge, new = work.edges[np.uint64(number)], work.candidates.hypotheses[np.uint64(candidate)]
        _extend(store, features, work.stacks.hypotheses, edge, new, last)
        best = max(best, new.priority)
        if new.priority >= best - beam.stack_width:
            states = stack.recombine(work.candidates, states, candidate)
        edge.next += 1
        if edge.next < edge.stop:
            _offer(store, beam, work, number, top, bucket)
    return states, best


@kernel
def _offer(
    store: OptionStore, beam: Beam, work: Workspace, number: int, top: float, bucket: int
) -> None:
    edge = work.edges[np.uint64(number)]
    shortfall = top - edge.priority - store.ranked[edge.next].score
    bucket_queue.push(work.queue, number, shortfall * beam.buckets_per_point, bucket)


@kernel
def _extend(
    store: OptionStore,
    features: Features,
    hypotheses: Array,
    edge: np.record,
    new: np.record,
    last: bool,
) -> None:
    """Make the edge's next option into a hypothesis."""
    ranked = store.ranked[edge.next]
    option = store.options[ranked.number]
    new.previous, new.option, new.start, new.end = (
        edge.previous,
        ranked.number,
        edge.start,
        edge.end,
    )
    new.gap, new.covered, new.future = edge.gap, edge.covered, edge.future
    new.gain, new.key = 0, SEED
    registry.extend(features, hypotheses, new, option, last)
    new.score = edge.score + ranked.score - option.lookahead + new.gain
    new.priority = new.score if last else edge.priority + ranked.score + new.gain
    # Nothing follows the last stack, so all are alike. In one stack, `covered` implies the gap.
    new.key = ONE if last else mix(mix(new.key, new.end), new.covered)


@kernel
def _prune(
    store: OptionStore,
    features: Features,
    beam: Beam,
    work: Workspace,
    states: int,
    best: float,
    covered: int,
) -> None:
    """Move the best candidates into the stack, best first."""
    bucket_queue.clear(work.queue)
    for state in range(states):
        winner = stack.take_winner(work.candidates, state)
        shortfall = best - work.candidates.hypotheses[np.uint64(winner)].priority
        if shortfall <= beam.stack_width:
            bucket_queue.push(work.queue, winner, shortfall * beam.buckets_per_point, 0)
    count, bucket = work.stacks.starts[covered], 0
    for _ in range(min(states, beam.stack_size)):
        winner, bucket = bucket_queue.pop(work.queue, bucket)
        if winner == NONE:
            break
        stack.keep(work.candidates, winner, work.stacks, count)
        kept = work.stacks.hypotheses[count]
        registry.keep(features, kept, store.options[kept.option], count)
        count += 1
    work.stacks.starts[covered + 1] = count
