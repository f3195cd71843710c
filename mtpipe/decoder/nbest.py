"""The n best derivations in a search graph, found lazily (Huang and Chiang 2005, algorithm 3).

A derivation of a node is an arc into it, after a derivation of the arc's tail. Each node has a
linked list of those found so far, best first, and a heap of its arcs. Each arc offers one
candidate at a time. Derivation i is the best one of node i.

For distinct lists, a node drops any derivation whose words it has already had, so no time goes on
the many segmentations of one string.
"""

from typing import NamedTuple

import numpy as np

from mtpipe.decoder.graph import ARC, Graph
from mtpipe.decoder.options import OptionStore
from mtpipe.decoder.records import NONE, record
from mtpipe.hashing import SEED, find_or_add, mix, new_index
from mtpipe.jit import compiled, kernel
from mtpipe.ragged import Array, Ragged

UNSOUGHT = -2  # as a derivation's `next`; NONE means that there is none
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)

DERIVATION = record(
    ("score", "f8"),
    ("text_key", "u8"),
    ("arc", "i4"),
    ("before", "i4"),  # the derivation of the arc's tail
    ("next", "i4"),  # the next best of the same node
)
# Once a candidate is used, it stands in for the one with the next derivation of its tail.
CANDIDATE = record(("score", "f8"), ("before", "i4"), ("used", "?"))
PROGRESS = record(
    ("newest", "i4"),  # the node's last derivation so far; NONE until it has a heap
    ("heap_size", "i4"),
    ("asker", "i4"),  # the node that is waiting for its next derivation
)


class Derivations(NamedTuple):
    rows: Array
    size: Array
    seen: Array  # an index of nodes with their texts; empty unless lists are distinct
    nodes: Array
    candidates: Array  # by arc
    heaps: Array  # a node's heap lies where its arcs lie in the graph


def n_best(graph: Graph, goal: int, store: OptionStore, size: int, distinct: bool) -> Ragged:
    """The arcs of each path, best first."""
    room, arcs = goal + 32 * size, graph.nodes["first_arc"][goal + 1]
    while True:
        derivations = Derivations(
            np.empty(room, DERIVATION),
            np.zeros(1, np.int64),
            new_index(room)[: None if distinct else 0],
            np.empty(goal + 1, PROGRESS),
            np.empty(arcs, CANDIDATE),
            np.empty(arcs, np.int32),
        )
        paths = Ragged(*_paths(graph, store, derivations, goal, size))
        if derivations.size[0] < room:
            return paths
        room *= 4


@compiled
def _paths(
    graph: Graph, store: OptionStore, derivations: Derivations, goal: int, size: int
) -> tuple[Array, Array]:
    _derive_best(graph, store, derivations, goal)
    rows, ends = derivations.rows, [goal]
    while len(ends) < size:
        _seek_next(graph, store, derivations, goal)
        if rows[ends[-1]].next in (NONE, UNSOUGHT):
            break
        ends.append(rows[ends[-1]].next)
    starts = np.zeros(len(ends) + 1, np.int64)
    for path, row in enumerate(ends):
        starts[path + 1] = starts[path]
        while row:
            starts[path + 1] += 1
            row = rows[row].before
    arcs = np.empty(starts[-1], ARC)
    for path, row in enumerate(ends):
        for place in range(starts[path + 1] - 1, starts[path] - 1, -1):
            arcs[place] = graph.arcs[rows[row].arc]
            row = rows[row].before
    return arcs, starts


@kernel
def _derive_best(graph: Graph, store: OptionStore, derivations: Derivations, goal: int) -> None:
    empty = derivations.rows[0]
    empty.score, empty.text_key, empty.next = 0, SEED, NONE
    derivations.nodes[0].newest = derivations.nodes[0].heap_size = 0
    for node in range(1, goal + 1):
        arc = graph.nodes[node].first_arc
        _derive(graph, store, derivations.rows, node, arc, graph.arcs[arc].tail)
        derivations.rows[node].score = graph.nodes[node].score
        derivations.nodes[node].newest = NONE
    derivations.size[0] = goal + 1


@kernel
def _derive(graph: Graph, store: OptionStore, rows: Array, row: int, arc: int, before: int) -> None:
    new, option = rows[row], store.options[graph.arcs[arc].option]
    new.arc, new.before, new.next = arc, before, UNSOUGHT
    new.score, key = rows[before].score + graph.arcs[arc].gain, rows[before].text_key
    for byte in store.text[option.text_start : option.entry_start]:
        key = key * _MULTIPLIER + np.uint64(byte)
    new.text_key = key


@kernel
def _seek_next(graph: Graph, store: OptionStore, derivations: Derivations, goal: int) -> None:
    """Find the goal's next derivation, and any that this needs further back, if there is room."""
    derivations.nodes[goal].asker, node = NONE, goal
    while node != NONE and derivations.size[0] < len(derivations.rows):
        progress = derivations.nodes[node]
        if progress.newest == NONE:
            _open(graph, derivations, node)
        heap = derivations.heaps[graph.nodes[node].first_arc :][: progress.heap_size]
        if not len(heap):
            derivations.rows[progress.newest].next, node = NONE, progress.asker
        elif not derivations.candidates[heap[0]].used:
            node = progress.asker if _use(graph, store, derivations, node, heap[0]) else node
        elif derivations.rows[derivations.candidates[heap[0]].before].next == UNSOUGHT:
            tail = graph.arcs[heap[0]].tail
            derivations.nodes[tail].asker, node = node, tail
        else:
            progress.heap_size = _renew_top(graph, derivations, heap)


@kernel
def _open(graph: Graph, derivations: Derivations, node: int) -> None:
    """Make the node's heap, from the best derivation behind each arc."""
    first, end = graph.nodes[node].first_arc, graph.nodes[node + 1].first_arc
    for arc in range(end - 1, first - 1, -1):
        _offer(graph, derivations, arc, graph.arcs[arc].tail)
        derivations.heaps[arc] = arc
        _sift_down(derivations.candidates, derivations.heaps[first:end], arc - first)
    derivations.candidates[first].used = True
    derivations.nodes[node].newest, derivations.nodes[node].heap_size = node, end - first
    _is_new(derivations, node, node)


@kernel
def _offer(graph: Graph, derivations: Derivations, arc: int, before: int) -> None:
    candidate = derivations.candidates[arc]
    candidate.before, candidate.used = before, False
    candidate.score = derivations.rows[before].score + graph.arcs[arc].gain


@kernel
def _use(graph: Graph, store: OptionStore, derivations: Derivations, node: int, arc: int) -> bool:
    """Make the arc's candidate the node's next derivation, unless it repeats a text."""
    row, progress = derivations.size[0], derivations.nodes[node]
    derivations.candidates[arc].used = True
    _derive(graph, store, derivations.rows, row, arc, derivations.candidates[arc].before)
    if not _is_new(derivations, node, row):
        return False
    derivations.rows[progress.newest].next = progress.newest = row
    derivations.size[0] += 1
    return True


@kernel
def _is_new(derivations: Derivations, node: int, row: int) -> bool:
    key = mix(mix(SEED, node), derivations.rows[row].text_key)
    return not len(derivations.seen) or find_or_add(derivations.seen, key, row) == row


@kernel
def _renew_top(graph: Graph, derivations: Derivations, heap: Array) -> int:
    """Move the best arc on to its tail's next derivation. Returns the heap's new size."""
    following, size = derivations.rows[derivations.candidates[heap[0]].before].next, len(heap)
    if following == NONE:
        heap[0], size = heap[-1], size - 1
    else:
        _offer(graph, derivations, heap[0], following)
    _sift_down(derivations.candidates, heap[:size], 0)
    return size


@kernel
def _sift_down(candidates: Array, heap: Array, start: int) -> None:
    place = start
    while 2 * place + 1 < len(heap):
        left, right = 2 * place + 1, min(2 * place + 2, len(heap) - 1)
        child = right if _beats(candidates, heap[right], heap[left]) else left
        if not _beats(candidates, heap[child], heap[place]):
            break
        heap[place], heap[child] = heap[child], heap[place]
        place = child


@kernel
def _beats(candidates: Array, arc: int, other: int) -> bool:
    return (candidates[arc].score, arc) > (candidates[other].score, other)
