"""Cube pruning over a forest (Chiang 2007), which fills each cell with its best hypotheses.

An edge's options and the hypotheses of its tails are each sorted, and span a cube of candidates.
Those are drawn best first from all of a cell's cubes, and only then scored in context.
"""

from typing import NamedTuple

import numpy as np

from mtpipe.decoder.chart.beam import beam_for
from mtpipe.decoder.chart.forest import Forest
from mtpipe.decoder.features import registry
from mtpipe.decoder.features.glue import BEGIN, END
from mtpipe.decoder.features.registry import HYPOTHESIS_FIELDS, Features
from mtpipe.decoder.graph import ARC, NODE, Graph
from mtpipe.decoder.options import OptionStore
from mtpipe.decoder.phrase import bucket_queue
from mtpipe.decoder.phrase.beam import Beam
from mtpipe.decoder.phrase.bucket_queue import BucketQueue, new_queue
from mtpipe.decoder.records import NONE, record
from mtpipe.hashing import EMPTY, SEED, find_slot, mix, new_index
from mtpipe.jit import compiled, kernel, prefetch
from mtpipe.ragged import Array

_INHERITED = 0.75  # how much of a candidate's gain from context its neighbours are expected to have
_HEADROOM = 16  # buckets above the best corner, for those that are expected to beat it
_ROUNDING = 1e-9  # however narrow the beam, the cells of the best parse must not seem to fall short

# A point of a cube.
CANDIDATE = record(
    ("score", "f8"),
    ("gain", "f8"),  # the part of that which comes from context
    ("key", "u8"),  # of its state: those that share one are recombined
    ("edge", "u4"),
    ("rank", "u4"),  # in `OptionStore.ranked`
    ("nodes", "u4", 2),  # its tails, in source order,
    ("tails", "i4", 2),  # and their states, in target order
    ("state", "i4"),  # the number under which the features store its own
    ("loser", "i4"),  # the next candidate with the same state
    ("last", "?"),  # the sentence ends with it
)
SIZES = record(*((name, "i8") for name in ("candidates", "winners", "states", "nodes")))


class Workspace(NamedTuple):
    graph: Graph
    with_losers: bool  # as arcs, for an n-best list
    states: Array  # of each node
    candidates: Array  # those of the cell being filled
    queue: BucketQueue
    keys: Array  # an index from a key to the best candidate with it
    winners: Array  # the slots of that that are in use
    empty: Array  # the hypothesis that features begin with
    sizes: Array


def new_workspace(beam: Beam, states: int, edges: int, with_losers: bool) -> Workspace:
    """For a search that makes so many states, and whose largest cell has so many edges."""
    candidates = edges + 3 * beam.pop_limit
    return Workspace(
        Graph(np.empty(states + 1, NODE), np.empty(states * (1 + 3 * with_losers), ARC)),
        with_losers,
        np.empty(states, np.int32),
        np.empty(candidates, CANDIDATE),
        new_queue(candidates),
        new_index(2 * beam.pop_limit),
        np.empty(beam.pop_limit, np.uint32),
        np.zeros(1, record(*HYPOTHESIS_FIELDS)),
        np.zeros(1, SIZES),
    )


@compiled
def search(
    forest: Forest, store: OptionStore, features: Features, beam: Beam, work: Workspace
) -> int:
    """Returns the graph's last node, or NONE if the workspace is too small."""
    cells, sizes, nodes = forest.cells, work.sizes[0], work.graph.nodes
    registry.begin(features, work.empty[0])
    nodes[0].score = nodes[0].first_arc = nodes[1].first_arc = 0
    work.states[0], cells[0].stop_node, sizes.states, sizes.nodes = NONE, 1, 1, 1
    best_parse = cells[-2].inside - _ROUNDING * abs(cells[-2].inside)
    for number in range(1, len(cells) - 1):
        cell = cells[number]
        cell.first_node = cell.stop_node = sizes.nodes
        if cell.outside == -np.inf:
            continue  # no parse uses it
        own = beam_for(beam, cell, max(0, best_parse - cell.inside - cell.outside))
        if own.stack_width >= 0:
            if not _has_room(work):
                return NONE
            _keep(store, own, work, cell, _fill(forest, store, features, own, work, number))
    return sizes.nodes - 1


@kernel
def _has_room(work: Workspace) -> bool:
    sizes, (nodes, arcs) = work.sizes[0], work.graph
    free = min(len(work.states) - sizes.states, len(arcs) - nodes[sizes.nodes].first_arc)
    return free > len(work.winners)


@kernel
def _fill(
    forest: Forest, store: OptionStore, features: Features, beam: Beam, work: Workspace, number: int
) -> float:
    """Score the cell's most promising candidates. Returns the best score."""
    cell, best, bucket = forest.cells[number], -np.inf, 0
    top, work.sizes[0].winners = _queue_corners(forest, store, beam, work, number), 0
    for _ in range(beam.pop_limit):
        drawn, bucket = bucket_queue.pop(work.queue, bucket)
        if drawn == NONE or bucket > (top - best + beam.pop_width) * beam.buckets_per_point:
            break
        new = work.candidates[np.uint64(drawn)]
        _score(store, features, work, cell, new)
        best = max(best, new.score)
        if new.score >= best - beam.stack_width:
            _recombine(work, drawn)
        _queue_neighbours(forest, store, beam, work, new, top, bucket)
    return best


@kernel
def _queue_corners(
    forest: Forest, store: OptionStore, beam: Beam, work: Workspace, number: int
) -> float:
    """Start with the best corner of each cube. Returns the score at the top of the queue."""
    cells, sizes, top = forest.cells, work.sizes[0], -np.inf
    sizes.candidates = 0
    for edge in range(cells[number].first_edge, cells[number + 1].first_edge):
        own = forest.edges[np.uint64(edge)]
        first, second = cells[np.uint64(own.tails[0])], cells[np.uint64(own.tails[1])]
        if first.first_node < first.stop_node and second.first_node < second.stop_node:
            rank = store.lists[np.uint64(own.options)].first
            top = max(top, _propose(store, work, edge, rank, first.first_node, second.first_node))
    top += _HEADROOM / beam.buckets_per_point
    bucket_queue.clear(work.queue)
    for corner in range(sizes.candidates):
        depth = (top - work.candidates[np.uint64(corner)].score) * beam.buckets_per_point
        bucket_queue.push(work.queue, corner, depth, 0)
    return top


@kernel
def _propose(
    store: OptionStore, work: Workspace, edge: int, rank: int, first: int, second: int
) -> float:
    """Add a candidate, and return its score out of context."""
    new, nodes = work.candidates[np.uint64(work.sizes[0].candidates)], work.graph.nodes
    new.edge, new.rank, new.nodes[0], new.nodes[1] = edge, rank, first, second
    new.score = store.ranked[new.rank].score + nodes[new.nodes[0]].score + nodes[new.nodes[1]].score
    work.sizes[0].candidates += 1
    prefetch(store.options, store.ranked[new.rank].number)
    return new.score


@kernel
def _queue_neighbours(
    forest: Forest,
    store: OptionStore,
    beam: Beam,
    work: Workspace,
    old: np.record,
    top: float,
    bucket: int,
) -> None:
    """Step along an axis only from the start of all before it, so that no point comes twice."""
    edge = forest.edges[old.edge]
    options = store.lists[np.uint64(edge.options)]
    first, second = forest.cells[np.uint64(edge.tails[0])], forest.cells[np.uint64(edge.tails[1])]
    expected, stop = _INHERITED * old.gain, options.first + options.options
    for axis in range(3):
        one, other = old.nodes[0] + (axis == 0), old.nodes[1] + (axis == 1)
        rank = old.rank + (axis == 2)
        if one < first.stop_node and other < second.stop_node and rank < stop:
            guess = _propose(store, work, old.edge, rank, one, other) + expected
            depth = (top - guess) * beam.buckets_per_point
            bucket_queue.push(work.queue, work.sizes[0].candidates - 1, depth, bucket)
        if axis < 2 and old.nodes[axis] != (second if axis else first).first_node:
            break


@kernel
def _score(
    store: OptionStore, features: Features, work: Workspace, cell: np.record, new: np.record
) -> None:
    option, nodes = store.options[store.ranked[new.rank].number], work.graph.nodes
    for side in range(2):
        new.tails[side] = work.states[new.nodes[side ^ option.swapped]]
    if cell.glue == BEGIN:
        new.tails[0] = 0  # the state at the start of a sentence
    new.state, new.gain, new.key, new.last = work.sizes[0].states, 0, SEED, cell.glue == END
    registry.combine(features, new, option)
    new.score = option.estimate + new.gain + nodes[new.nodes[0]].score + nodes[new.nodes[1]].score


@kernel
def _recombine(work: Workspace, number: int) -> None:
    """File a candidate under its state. A loser is remembered for the graph."""
    new, sizes = work.candidates[np.uint64(number)], work.sizes[0]
    key = SEED if new.last else mix(SEED, new.key)  # nothing follows the last, so all are alike
    place = find_slot(work.keys, key)
    slot = work.keys[place]
    if slot.key == EMPTY:
        slot.key, slot.value, new.loser = key, number, NONE
        work.winners[sizes.winners] = place
        sizes.winners += 1
        sizes.states += 1
        return
    old = work.candidates[np.uint64(slot.value)]
    if new.score > old.score:
        new.state, new.loser, slot.value = old.state, slot.value, number
    else:
        new.loser, old.loser = old.loser, number


@kernel
def _keep(store: OptionStore, beam: Beam, work: Workspace, cell: np.record, best: float) -> None:
    """Make nodes of the best candidates, in order."""
    bucket_queue.clear(work.queue)
    for place in work.winners[: work.sizes[0].winners]:
        slot = work.keys[place]
        slot.key, shortfall = EMPTY, best - work.candidates[np.uint64(slot.value)].score
        if shortfall <= beam.stack_width:
            bucket_queue.push(work.queue, slot.value, shortfall * beam.buckets_per_point, 0)
    bucket = 0
    for _ in range(beam.stack_size):
        winner, bucket = bucket_queue.pop(work.queue, bucket)
        if winner == NONE:
            break
        _add_node(store, work, cell, winner)
    work.sizes[0].nodes = cell.stop_node


@kernel
def _add_node(store: OptionStore, work: Workspace, cell: np.record, link: int) -> None:
    (nodes, arcs), number = work.graph, cell.stop_node
    nodes[number].score = work.candidates[link].score
    work.states[number], count = work.candidates[link].state, nodes[number].first_arc
    while link != NONE:
        own, arc = work.candidates[link], arcs[count]
        arc.tail, arc.second, arc.option = own.nodes[0], own.nodes[1], store.ranked[own.rank].number
        arc.gain = own.score - nodes[own.nodes[0]].score - nodes[own.nodes[1]].score
        arc.start, arc.end = cell.start, cell.end
        link, count = own.loser if work.with_losers else NONE, count + 1
    nodes[number + 1].first_arc, cell.stop_node = count, number + 1
