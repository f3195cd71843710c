"""The n best derivations in a search graph, found lazily (Huang and Chiang 2005, algorithm 3).

A derivation of a node is an arc into it, after a derivation of each of the arc's tails. Each node
has a linked list of those found so far, best first, and a heap of candidates for the next.
Derivation i is the best one of node i.

For distinct lists, a node drops any derivation whose words it has already had, so no time goes on
the many segmentations of one string.
"""

from typing import NamedTuple

import numpy as np

from mtpipe.decoder.graph import ARC, Graph
from mtpipe.decoder.options import OptionStore
from mtpipe.decoder.pieces import run_end
from mtpipe.decoder.records import NONE, record
from mtpipe.hashing import SEED, SLOT, find_or_add, mix, new_index
from mtpipe.jit import compiled, kernel
from mtpipe.ragged import Array, Ragged

UNSOUGHT = -2  # as a derivation's `next`; NONE means that there is none
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)

DERIVATION = record(
    ("score", "f8"),
    ("text_key", "u8"),  # a polynomial in its bytes,
    ("text_shift", "u8"),  # and what appending them multiplies such a key by
    ("arc", "i4"),
    ("before", "i4", 2),  # the derivations of the arc's tails
    ("arcs", "i4"),  # in its path
    ("next", "i4"),  # the next best of the same node
)
# Once a candidate is used, it stands in for those with the next derivations of its tails.
CANDIDATE = record(
    ("score", "f8"),
    ("arc", "i4"),
    ("before", "i4", 2),
    ("below", "i4", 2),  # in its node's skew heap
    ("used", "?"),
)
PROGRESS = record(
    ("newest", "i4"),  # the node's last derivation so far; NONE until it has a heap
    ("heap", "i4"),  # its best candidate
    ("asker", "i4"),  # the node that is waiting for its next derivation
)
SIZES = record(("rows", "i8"), ("candidates", "i8"), ("full", "?"))


class Derivations(NamedTuple):
    rows: Array
    seen: Array  # an index of nodes with their texts; empty unless lists are distinct
    nodes: Array
    candidates: Array  # the first of each arc has the arc's number
    sizes: Array


def n_best(graph: Graph, goal: int, store: OptionStore, size: int, distinct: bool) -> Ragged:
    """The arcs of each path, best first."""
    if not goal:  # of an empty line
        return Ragged(np.empty(0, ARC), np.zeros(2, np.int64))
    room, arcs = goal + 32 * size, graph.nodes["first_arc"][goal + 1]
    while True:
        derivations = Derivations(
            np.empty(room, DERIVATION),
            new_index(room) if distinct and size > 1 else np.empty(0, SLOT),
            np.empty(goal + 1, PROGRESS),
            np.empty(arcs + room, CANDIDATE),
            np.array([(goal + 1, arcs, False)], SIZES),
        )
        paths = Ragged(*_paths(graph, store, derivations, goal, size))
        if not derivations.sizes["full"][0]:
            return paths
        room *= 4


@compiled
def _paths(
    graph: Graph, store: OptionStore, derivations: Derivations, goal: int, size: int
) -> tuple[Array, Array]:
    _derive_best(graph, store, derivations, goal)
    rows, starts = derivations.rows, np.zeros(size + 1, np.int64)
    count, row = 0, goal
    while row >= 0 and count < size:
        starts[count + 1], count = starts[count] + rows[row].arcs, count + 1
        if count < size:
            _seek_next(graph, store, derivations, goal)
        row = rows[row].next
    arcs, steps, row = np.empty(starts[count], ARC), np.empty(starts[count], np.int32), goal
    for end in starts[1 : count + 1]:
        steps[end - 1], row = row, rows[row].next
    _write_paths(graph, rows, steps, arcs)
    return arcs, starts[: count + 1]


@kernel
def _write_paths(graph: Graph, rows: Array, steps: Array, arcs: Array) -> None:
    """`steps` has the derivation for the last arc of each path, and gains those of the others."""
    for place in range(len(arcs) - 1, -1, -1):
        own = rows[steps[place]]
        arcs[place], (first, second) = graph.arcs[own.arc], own.before
        if second:
            steps[place - 1] = second
        if first:
            steps[place - 1 - rows[second].arcs] = first


@kernel
def _derive_best(graph: Graph, store: OptionStore, derivations: Derivations, goal: int) -> None:
    rows, empty = derivations.rows, derivations.rows[0]
    empty.score, empty.text_key, empty.text_shift, empty.arcs, empty.next = 0, 0, 1, 0, NONE
    for node in range(1, goal + 1):
        arc = graph.nodes[node].first_arc
        own = graph.arcs[arc]
        _derive(graph, store, derivations, node, arc, own.tail, own.second)
        rows[node].score = graph.nodes[node].score
        derivations.nodes[node].newest = NONE


@kernel
def _derive(
    graph: Graph,
    store: OptionStore,
    derivations: Derivations,
    row: int,
    arc: int,
    first: int,
    second: int,
) -> None:
    rows, new = derivations.rows, derivations.rows[row]
    new.arc, new.before[0], new.before[1], new.next = arc, first, second, UNSOUGHT
    new.score = rows[first].score + rows[second].score + graph.arcs[arc].gain
    new.arcs = rows[first].arcs + rows[second].arcs + 1
    if len(derivations.seen):
        _hash_text(store, store.options[graph.arcs[arc].option], rows, new)


@kernel
def _hash_text(store: OptionStore, option: np.record, rows: Array, new: np.record) -> None:
    key, shift, word, start = np.uint64(0), np.uint64(1), 0, option.text_start
    for run in range(3):
        word, end = run_end(store, option, run, word, start)
        for byte in store.text[start:end]:
            key, shift = key * _MULTIPLIER + np.uint64(byte), shift * _MULTIPLIER
        tail, start = rows[new.before[run ^ option.swapped] if run < 2 else 0], end
        key, shift = key * tail.text_shift + tail.text_key, shift * tail.text_shift
    new.text_key, new.text_shift = key, shift


@kernel
def _seek_next(graph: Graph, store: OptionStore, derivations: Derivations, goal: int) -> None:
    """Find the goal's next derivation, and any that this needs further back, if there is room."""
    derivations.nodes[goal].asker, node = NONE, goal
    while node != NONE and _has_room(derivations):
        progress = derivations.nodes[node]
        if progress.newest == NONE:
            _open(graph, derivations, node)
        if progress.heap == NONE:
            derivations.rows[progress.newest].next, node = NONE, progress.asker
            continue
        top = derivations.candidates[progress.heap]
        tail = _awaited(graph, derivations.rows, top)
        if not top.used:
            node = progress.asker if _use(graph, store, derivations, node, top) else node
        elif tail:
            derivations.nodes[tail].asker, node = node, tail
        else:
            progress.heap = _renew_top(graph, derivations, progress.heap)


@kernel
def _has_room(derivations: Derivations) -> bool:
    sizes, rows, candidates = derivations.sizes[0], derivations.rows, derivations.candidates
    sizes.full = sizes.rows == len(rows) or sizes.candidates == len(candidates)
    return not sizes.full


@kernel
def _open(graph: Graph, derivations: Derivations, node: int) -> None:
    """Make the node's heap, from the best derivations behind each arc."""
    first, heap = graph.nodes[node].first_arc, NONE
    for number in range(first, graph.nodes[node + 1].first_arc):
        arc = graph.arcs[number]
        heap = _offer(graph, derivations, heap, number, number, arc.tail, arc.second)
    derivations.candidates[first].used = True
    derivations.nodes[node].newest, derivations.nodes[node].heap = node, heap
    _is_new(derivations, node, node)


@kernel
def _offer(
    graph: Graph, derivations: Derivations, heap: int, at: int, arc: int, first: int, second: int
) -> int:
    """Write a candidate at that place, and return the heap with it."""
    new, rows = derivations.candidates[at], derivations.rows
    new.arc, new.before[0], new.before[1], new.used = arc, first, second, False
    new.score = rows[first].score + rows[second].score + graph.arcs[arc].gain
    new.below[0] = new.below[1] = NONE
    return _merge(derivations.candidates, heap, at)


@kernel
def _use(
    graph: Graph, store: OptionStore, derivations: Derivations, node: int, candidate: np.record
) -> bool:
    """Make the candidate the node's next derivation, unless it repeats a text."""
    row, progress = derivations.sizes[0].rows, derivations.nodes[node]
    candidate.used, (first, second) = True, candidate.before
    _derive(graph, store, derivations, row, candidate.arc, first, second)
    if not _is_new(derivations, node, row):
        return False
    derivations.rows[progress.newest].next = progress.newest = row
    derivations.sizes[0].rows += 1
    return True


@kernel
def _is_new(derivations: Derivations, node: int, row: int) -> bool:
    own = derivations.rows[row]
    key = mix(mix(SEED + own.text_shift, node), own.text_key)
    return not len(derivations.seen) or find_or_add(derivations.seen, key, row) == row


@kernel
def _awaited(graph: Graph, rows: Array, used: np.record) -> int:
    """A tail whose next derivation must be found before `_renew_top`, or else 0."""
    arc, (first, second) = graph.arcs[used.arc], used.before
    if rows[first].next == UNSOUGHT:
        return arc.tail
    return arc.second if first == arc.tail and rows[second].next == UNSOUGHT else 0


@kernel
def _renew_top(graph: Graph, derivations: Derivations, top: int) -> int:
    """Replace a used candidate by its successors, and return the heap.

    The second tail moves on only beside the best derivation of the first, so no pair comes twice.
    """
    used, rows, sizes = derivations.candidates[top], derivations.rows, derivations.sizes[0]
    arc, (first, second) = used.arc, used.before
    heap = _merge(derivations.candidates, used.below[0], used.below[1])
    if first == graph.arcs[arc].tail and rows[second].next != NONE:
        heap = _offer(graph, derivations, heap, sizes.candidates, arc, first, rows[second].next)
        sizes.candidates += 1
    if rows[first].next != NONE:
        heap = _offer(graph, derivations, heap, top, arc, rows[first].next, second)
    return heap


@kernel(forceinline=False)
def _merge(candidates: Array, one: int, other: int) -> int:
    """Make one skew heap of two (Sleator and Tarjan 1986). NONE is an empty heap."""
    top = last = NONE
    while one != NONE or other != NONE:
        if one == NONE or other != NONE and _beats(candidates[other], candidates[one]):
            one, other = other, one
        if last == NONE:
            top = one
        else:
            candidates[last].below[0] = one
        if other == NONE:
            break
        last, below = one, candidates[one].below
        one, below[1] = below[1], below[0]
    return top


@kernel
def _beats(candidate: np.record, other: np.record) -> bool:
    tied = candidate.score == other.score
    return candidate.arc > other.arc if tied else candidate.score > other.score
