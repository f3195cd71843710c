"""Stacks of hypotheses. The one being filled is recombined, and then pruned."""

from typing import NamedTuple

import numpy as np

from mtpipe.decoder.features.registry import HYPOTHESIS_FIELDS
from mtpipe.decoder.graph import ARC, NODE, Graph
from mtpipe.decoder.phrase.beam import Beam
from mtpipe.decoder.records import NONE, record
from mtpipe.hashing import EMPTY, find_slot, new_index
from mtpipe.jit import kernel
from mtpipe.ragged import Array

# A partial translation: it extends `previous` by an option for the span from `start` to `end`.
HYPOTHESIS = record(
    ("score", "f8"),
    ("gain", "f8"),  # the part of that which the context added to the option's own score
    ("future", "f8"),  # the future cost of the uncovered words
    ("priority", "f8"),  # the best guess at the score of its completion
    ("key", "u8"),  # of its state: hypotheses that share it are recombined
    ("covered", "u8"),  # bit i: word gap + i is covered
    ("gap", "i4"),  # the first uncovered word
    ("previous", "i4"),
    ("option", "i4"),
    ("start", "i4"),
    ("end", "i4"),
    ("loser", "i4"),  # the next candidate that was recombined with it
    *HYPOTHESIS_FIELDS,
)


class Stacks(NamedTuple):
    """The hypotheses that survived, each of which is the graph's node with the same number."""

    hypotheses: Array
    starts: Array  # of the stack that covers so many words
    graph: Graph
    all_arcs: bool  # or only each node's best, when no n-best list is wanted


class Candidates(NamedTuple):
    """For the stack being filled."""

    hypotheses: Array
    winners: Array  # an index from state to the best candidate with it
    slots: Array  # those of the index that are in use


def new_stacks(beam: Beam, words: int, all_arcs: bool) -> Stacks:
    hypotheses = np.empty(words * beam.stack_size + 1, HYPOTHESIS)
    arcs = np.empty(words * (beam.pop_limit if all_arcs else beam.stack_size), ARC)
    graph = Graph(np.empty(len(hypotheses) + 1, NODE), arcs)
    return Stacks(hypotheses, np.empty(words + 2, np.int64), graph, all_arcs)


def new_candidates(size: int) -> Candidates:
    return Candidates(np.empty(size, HYPOTHESIS), new_index(2 * size), np.empty(size, np.uint32))


@kernel
def recombine(candidates: Candidates, states: int, number: int) -> int:
    """File a candidate under its state, and return the number of states."""
    new = candidates.hypotheses[np.uint64(number)]
    place = find_slot(candidates.winners, new.key)
    slot = candidates.winners[place]
    if slot.key == EMPTY:
        slot.key, slot.value, new.loser = new.key, number, NONE
        candidates.slots[states] = place
        return states + 1
    old = candidates.hypotheses[np.uint64(slot.value)]
    if new.score > old.score:
        new.loser, slot.value = slot.value, number
    else:
        new.loser, old.loser = old.loser, number
    return states


@kernel
def take_winner(candidates: Candidates, state: int) -> int:
    """The best candidate with that state, which is then forgotten."""
    slot = candidates.winners[candidates.slots[state]]
    slot.key = EMPTY
    return slot.value


@kernel
def keep(candidates: Candidates, winner: int, stacks: Stacks, number: int) -> None:
    nodes, arcs = stacks.graph
    stacks.hypotheses[number] = candidates.hypotheses[winner]
    nodes[number].score, count = candidates.hypotheses[winner].score, nodes[number].first_arc
    while winner != NONE:
        step, arc = candidates.hypotheses[winner], arcs[count]
        arc.tail, arc.option, arc.start, arc.end = step.previous, step.option, step.start, step.end
        arc.gain = step.score - nodes[step.previous].score
        winner = step.loser if stacks.all_arcs else NONE
        count += 1
    nodes[number + 1].first_arc = count
