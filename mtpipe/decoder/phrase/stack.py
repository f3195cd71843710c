"""The stack being filled: its candidates are recombined, and then pruned into the search graph."""

from typing import NamedTuple

import numpy as np

from mtpipe.decoder.records import ARC, HYPOTHESIS, NONE, copy_phrase
from mtpipe.hashing import EMPTY, find_slot, new_index
from mtpipe.jit import kernel
from mtpipe.ragged import Array


class Graph(NamedTuple):
    """The hypotheses that survived. Stack k, which covers k words, starts at `stacks[k]`."""

    hypotheses: Array
    stacks: Array
    arcs: Array  # empty unless n-best lists are wanted
    arc_count: Array


class Stack(NamedTuple):
    candidates: Array  # a candidate's `first_arc` is the next that was recombined with it
    winners: Array  # an index from state to the best candidate with it
    slots: Array  # those of the index that are in use


def new_graph(words: int, stack_size: int, arcs_per_stack: int) -> Graph:
    return Graph(
        np.empty(words * stack_size + 1, HYPOTHESIS),
        np.empty(words + 2, np.int64),
        np.empty(words * arcs_per_stack, ARC),
        np.zeros(1, np.int64),
    )


def new_stack(candidates: int) -> Stack:
    index = new_index(2 * candidates)
    return Stack(np.empty(candidates, HYPOTHESIS), index, np.empty(candidates, np.uint32))


@kernel
def recombine(stack: Stack, states: int, candidate: int, key: np.uint64) -> int:
    """File a candidate under its state, and return the number of states."""
    place = find_slot(stack.winners, key)
    slot, new = stack.winners[place], stack.candidates[np.uint64(candidate)]
    if slot.key == EMPTY:
        slot.key, slot.value, new.first_arc = key, candidate, NONE
        stack.slots[states] = place
        return states + 1
    old = stack.candidates[np.uint64(slot.value)]
    if new.score > old.score:
        new.first_arc, slot.value = slot.value, candidate
    else:
        new.first_arc, old.first_arc = old.first_arc, candidate
    return states


@kernel
def take_winner(stack: Stack, state: int) -> int:
    """The best candidate with that state, which is then forgotten."""
    slot = stack.winners[stack.slots[state]]
    slot.key = EMPTY
    return slot.value


@kernel
def keep(stack: Stack, candidate: int, graph: Graph, hypothesis: int) -> None:
    kept = graph.hypotheses[hypothesis]
    graph.hypotheses[hypothesis] = stack.candidates[candidate]
    kept.first_arc = NONE
    while candidate != NONE and len(graph.arcs):
        step, arc = stack.candidates[candidate], graph.arcs[graph.arc_count[0]]
        copy_phrase(step, arc)
        arc.previous = step.previous
        arc.score = step.score - graph.hypotheses[step.previous].score
        arc.next_arc, kept.first_arc = kept.first_arc, graph.arc_count[0]
        graph.arc_count[0] += 1
        candidate = step.first_arc
