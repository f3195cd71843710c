"""Beam search, one stack for each number of covered words.

To fill a stack, list its edges: each earlier hypothesis with each span that would bring it here.
All of an edge's score is known but what the context makes of the option's words, so candidates are
drawn from the edges best first, and the costly features are asked only about those.
"""

from typing import NamedTuple

import numpy as np

from mtpipe.decoder.features import registry
from mtpipe.decoder.features.registry import Features
from mtpipe.decoder.graph import ARC
from mtpipe.decoder.options import OptionStore
from mtpipe.decoder.phrase import bucket_queue, future_cost, stack
from mtpipe.decoder.phrase.beam import Beam
from mtpipe.decoder.phrase.bucket_queue import BucketQueue, new_queue
from mtpipe.decoder.phrase.constraints import Constraints
from mtpipe.decoder.phrase.edges import EDGE, Sentence, index_spans, list_edges
from mtpipe.decoder.phrase.stack import CANDIDATE, Stacks
from mtpipe.decoder.records import BATCH, NONE
from mtpipe.hashing import EMPTY, SEED
from mtpipe.jit import compiled, kernel, prefetch
from mtpipe.ragged import Array, Ragged


class Workspace(NamedTuple):
    edges: Array
    queue: BucketQueue
    candidates: Array
    stacks: Stacks


def new_workspace(beam: Beam, edges: int, words: int, with_graph: bool) -> Workspace:
    return Workspace(
        np.empty(edges, EDGE),
        new_queue(max(edges, beam.pop_limit)),
        np.empty(beam.pop_limit, CANDIDATE),
        stack.new_stacks(beam, words, with_graph),
    )


@compiled
def search(
    lines: Ragged,
    constraints: Constraints,
    store: OptionStore,
    features: Features,
    beam: Beam,
    work: Workspace,
) -> Ragged:
    """From each line's option lists to the arcs of its best path. The last line's stacks remain."""
    limit, reach, zones = constraints
    paths = Ragged(np.empty(len(lines.values), ARC), np.zeros(len(lines.starts), np.int64))
    for line in range(len(lines.starts) - 1):
        first, size = lines.starts[line], lines.starts[line + 1] - lines.starts[line]
        lists = lines.values[first : first + size]
        tables = (
            np.empty(lists.shape, np.uint64),
            np.empty(lists.shape),
            np.empty((size + 1, limit + 2)),
        )
        own_zones = zones.values[zones.starts[line] : zones.starts[line + 1]]
        # Zones may lead to a dead end. The monotone order always satisfies them.
        for allowed, applied in ((limit, len(own_zones)), (0, 0)):
            sentence = Sentence(lists, *tables, allowed, reach[first:], own_zones[:applied])
            _fill_stacks(sentence, store, features, beam, work)
            if work.stacks.starts[size] < work.stacks.starts[size + 1]:
                break
        paths.starts[line + 1] = stack.write_path(
            work.stacks.hypotheses, work.stacks.starts[size], paths.values, paths.starts[line]
        )
    return Ragged(paths.values[: paths.starts[-1]], paths.starts)


@kernel
def _fill_stacks(
    sentence: Sentence, store: OptionStore, features: Features, beam: Beam, work: Workspace
) -> None:
    index_spans(sentence, store)
    begin(sentence.future, features, work.stacks)
    for covered in range(1, len(sentence.lists) + 1):
        last = covered == len(sentence.lists)
        edges, top = list_edges(sentence, store, features, beam, work.stacks, work.edges, covered)
        count, best = score_candidates(store, features, beam, work, edges, top, last)
        keep_best(store, features, beam, work, count, best, covered, last)


@kernel
def begin(future: Array, features: Features, stacks: Stacks) -> None:
    empty, nodes = stacks.hypotheses[0], stacks.graph.nodes
    empty.score = empty.start = empty.end = empty.gap = empty.covered = 0
    empty.previous = empty.option = NONE
    empty.future = empty.priority = future[0, future_cost.TO_END]
    registry.begin(features, empty)
    stacks.starts[0], stacks.starts[1] = 0, 1
    nodes[0].score = nodes[0].first_arc = nodes[1].first_arc = 0


@kernel
def score_candidates(
    store: OptionStore,
    features: Features,
    beam: Beam,
    work: Workspace,
    edges: int,
    top: float,
    last: bool,
) -> tuple[int, float]:
    """Draw candidates from the edges. Returns their number and their best priority."""
    bucket_queue.clear(work.queue)
    for number in range(edges):
        _offer(store, beam, work, number, top, 0)
    count, bucket, best = 0, 0, -np.inf
    while True:
        deepest = (top - best + beam.pop_width) * beam.buckets_per_point
        drawn, bucket = _draw(
            store, beam, work, work.candidates[count:][:BATCH], top, bucket, deepest
        )
        batch, count = work.candidates[count : count + drawn], count + drawn
        registry.score_candidates(features, batch, work.edges, store.options, last)
        for new in batch:
            new.score += new.gain - store.options[new.option].lookahead
            new.priority = new.score if last else new.priority + new.gain
            best = max(best, new.priority)
        if drawn < BATCH:
            return count, best


@kernel
def _draw(
    store: OptionStore,
    beam: Beam,
    work: Workspace,
    batch: Array,
    top: float,
    bucket: int,
    deepest: float,
) -> tuple[int, int]:
    """Fill the batch from buckets down to the deepest. Returns its size and the bucket reached."""
    for size, new in enumerate(batch):
        number, bucket = bucket_queue.pop(work.queue, bucket)
        if number == NONE or bucket > deepest:
            return size, bucket
        edge = work.edges[np.uint64(number)]
        ranked = store.ranked[edge.next]
        prefetch(store.options, ranked.number)
        new.edge, new.previous, new.option = number, edge.previous, ranked.number
        new.score, new.priority = edge.score + ranked.score, edge.priority + ranked.score
        new.gain, new.key = 0, SEED
        edge.next += 1
        if edge.next < edge.stop:
            _offer(store, beam, work, number, top, bucket)
    return len(batch), bucket


@kernel
def _offer(
    store: OptionStore, beam: Beam, work: Workspace, number: int, top: float, bucket: int
) -> None:
    edge = work.edges[np.uint64(number)]
    shortfall = top - edge.priority - store.ranked[edge.next].score
    bucket_queue.push(work.queue, number, shortfall * beam.buckets_per_point, bucket)


@kernel
def keep_best(
    store: OptionStore,
    features: Features,
    beam: Beam,
    work: Workspace,
    count: int,
    best: float,
    covered: int,
    last: bool,
) -> None:
    """Make the stack for so many covered words from the scored candidates."""
    _queue_candidates(beam, work, count, best)
    first = work.stacks.starts[covered]
    work.stacks.starts[covered + 1] = end = _prune(store, features, beam, work, first, last)
    for number in range(first, end):
        _keep(store, features, work, number)


@kernel
def _queue_candidates(beam: Beam, work: Workspace, count: int, best: float) -> None:
    bucket_queue.clear(work.queue)
    for number in range(count):
        shortfall = best - work.candidates[np.uint64(number)].priority
        bucket_queue.push(work.queue, number, shortfall * beam.buckets_per_point, 0)


@kernel
def _prune(
    store: OptionStore, features: Features, beam: Beam, work: Workspace, first: int, last: bool
) -> int:
    """Move the best candidates into the stack that starts at `first`, and return its end."""
    stacks, end, bucket = work.stacks, first, 0
    deepest = last_open = beam.stack_width * beam.buckets_per_point
    while True:
        number, bucket = bucket_queue.pop(work.queue, bucket)
        # Those that come after a full stack's last bucket can only be arcs of the graph.
        if number == NONE or bucket > (deepest if len(stacks.graph.arcs) else last_open):
            return end
        candidate, new = work.candidates[np.uint64(number)], stacks.hypotheses[np.uint64(end)]
        edge, option = work.edges[candidate.edge], store.options[candidate.option]
        stack.extend(features, stacks.hypotheses, new, candidate, edge, option, last)
        new.candidate, has_room = number, end - first < beam.stack_size
        end += stack.recombine(stacks, work.candidates, end, has_room, bucket <= last_open)
        if end - first == beam.stack_size:
            last_open = min(last_open, bucket)


@kernel
def _keep(store: OptionStore, features: Features, work: Workspace, number: int) -> None:
    kept = work.stacks.hypotheses[np.uint64(number)]
    work.stacks.states[kept.slot].key = EMPTY
    registry.keep(features, kept, store.options[np.uint64(kept.option)], number)
    if len(work.stacks.graph.arcs):
        stack.add_node(work.stacks, work.candidates, work.edges, number)
