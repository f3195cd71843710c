"""The n best derivations in a search graph, found lazily (Huang and Chiang 2005, algorithm 3).

For distinct lists, each hypothesis drops a derivation whose words it has already had, so no time
goes on the many segmentations of one string. Derivation i is the best one of hypothesis i.
"""

import numpy as np

from mtpipe.decoder.options import Full, OptionStore
from mtpipe.decoder.phrase.stack import Graph
from mtpipe.decoder.records import DERIVATION, NONE, copy_phrase
from mtpipe.hashing import SEED, find_or_add, mix, new_index
from mtpipe.jit import compiled, kernel
from mtpipe.ragged import Array
from mtpipe.vocabulary import LF

UNSOUGHT = -2  # as `next`; NONE means that there is none
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


def n_best(
    graph: Graph, store: OptionStore, goal: int, size: int, distinct: bool
) -> tuple[Array, Array]:
    """All the derivations made on the way, and which of them are the goal's, best first."""
    found, room = np.empty(size, np.int64), goal + 32 * size
    while True:
        derivations, seen = np.empty(room, DERIVATION), new_index(room)
        try:
            return derivations, found[
                : _find(graph, store, goal, derivations, seen, distinct, found)
            ]
        except Full:
            room *= 4


@compiled
def _find(
    graph: Graph,
    store: OptionStore,
    goal: int,
    derivations: Array,
    seen: Array,
    distinct: bool,
    found: Array,
) -> int:
    newest = np.empty(goal + 1, np.int32)  # each hypothesis's last derivation so far
    waiting = np.empty(len(graph.stacks), np.int32)
    derivations[0].text_key, derivations[0].score = SEED, 0
    derivations[0].previous = derivations[0].next = NONE
    for number in range(1, goal + 1):
        best = graph.hypotheses[number]
        _derive(store, derivations, number, best, best.previous, best.score)
        newest[number] = NONE
    size, count = goal + 1, 1
    found[0] = goal
    while count < len(found) and goal > 0:
        size = _seek_next(graph, store, goal, derivations, size, seen, distinct, newest, waiting)
        found[count] = derivations[found[count - 1]].next
        if found[count] == NONE:
            break
        count += 1
    return count


@kernel
def _seek_next(
    graph: Graph,
    store: OptionStore,
    goal: int,
    derivations: Array,
    size: int,
    seen: Array,
    distinct: bool,
    newest: Array,
    waiting: Array,
) -> int:
    """Find the goal's next derivation, and any that this needs further back."""
    waiting[0], depth = goal, 0
    while depth >= 0:
        number = waiting[depth]
        if newest[number] == NONE:
            _open(graph, number)
            newest[number] = number
            find_or_add(seen, _key(derivations[number], number), number)
        chosen = _best_arc(graph, derivations, number)
        if chosen == NONE:
            derivations[newest[number]].next = NONE
            depth -= 1
            continue
        arc = graph.arcs[chosen]
        if arc.tail < NONE:
            depth += 1
            waiting[depth] = arc.previous
            continue
        if size == len(derivations):
            raise Full
        _derive(store, derivations, size, arc, arc.tail, derivations[arc.tail].score + arc.score)
        arc.tail = _spent(arc.tail)
        if not distinct or find_or_add(seen, _key(derivations[size], number), size) == size:
            derivations[newest[number]].next = newest[number] = size
            size, depth = size + 1, depth - 1
    return size


@kernel
def _key(derivation: np.record, hypothesis: int) -> np.uint64:
    return mix(mix(SEED, hypothesis), derivation.text_key)


@kernel
def _spent(tail: int) -> int:
    """Marks, or unmarks, a tail as used: the arc must move on to the derivation after it."""
    return -2 - tail


@kernel
def _open(graph: Graph, number: int) -> None:
    """Start each arc at the best derivation behind it. The last arc is the hypothesis's own."""
    link = graph.hypotheses[number].first_arc
    while link != NONE:
        arc = graph.arcs[link]
        link = arc.next_arc
        arc.tail = _spent(arc.previous) if link == NONE else arc.previous


@kernel
def _best_arc(graph: Graph, derivations: Array, number: int) -> int:
    """The arc with the best unused derivation. A spent tail stands in for an unsought one."""
    best, best_score = NONE, -np.inf
    link = graph.hypotheses[number].first_arc
    while link != NONE:
        arc = graph.arcs[link]
        if arc.tail < NONE and derivations[_spent(arc.tail)].next != UNSOUGHT:
            arc.tail = derivations[_spent(arc.tail)].next
        if arc.tail != NONE:
            score = derivations[max(arc.tail, _spent(arc.tail))].score + arc.score
            if score > best_score:
                best, best_score = link, score
        link = arc.next_arc
    return best


@kernel
def _derive(
    store: OptionStore, derivations: Array, number: int, step: np.record, tail: int, score: float
) -> None:
    new, key = derivations[number], derivations[tail].text_key
    copy_phrase(step, new)
    new.previous, new.score, new.next = tail, score, UNSOUGHT
    for byte in store.entries[store.entry_starts[step.option] :]:
        if byte == LF:
            break
        key = key * _MULTIPLIER + np.uint64(byte)
    new.text_key = key
