"""Stacks of hypotheses, and how the best candidates are recombined and pruned into one."""

from typing import NamedTuple

import numpy as np

from mtpipe.decoder.coverage import ONE
from mtpipe.decoder.features import registry
from mtpipe.decoder.features.registry import HYPOTHESIS_FIELDS, Features
from mtpipe.decoder.graph import ARC, NODE, Graph
from mtpipe.decoder.phrase.beam import Beam
from mtpipe.decoder.records import NONE, record
from mtpipe.hashing import EMPTY, find_slot, mix, new_index
from mtpipe.jit import kernel
from mtpipe.ragged import Array

# An edge with one of its span's options.
CANDIDATE = record(
    ("score", "f8"),
    ("priority", "f8"),  # the best guess at the score of its completion
    ("gain", "f8"),  # the part of those two that comes from the option's context
    ("key", "u8"),  # of its state: those that share one are recombined
    ("edge", "u4"),
    ("previous", "u4"),
    ("option", "u4"),
    ("loser", "i4"),  # the next candidate with the same state
)
# A partial translation: it extends `previous` by an option for the span from `start` to `end`.
HYPOTHESIS = record(
    ("score", "f8"),
    ("priority", "f8"),
    ("future", "f8"),  # the future cost of the uncovered words
    ("key", "u8"),
    ("covered", "u8"),  # bit i: word gap + i is covered
    ("gap", "i4"),  # the first uncovered word
    ("previous", "i4"),
    ("option", "i4"),
    ("start", "i4"),
    ("end", "i4"),
    ("candidate", "i4"),  # which it was made from
    ("slot", "u4"),  # its place in `Stacks.states`
    *HYPOTHESIS_FIELDS,
)


class Stacks(NamedTuple):
    """The hypotheses that survived, each of which is the graph's node with the same number."""

    hypotheses: Array
    starts: Array  # of the stack that covers so many words
    states: Array  # an index from key to hypothesis, for the stack being filled
    graph: Graph  # with no arcs unless an n-best list is wanted


def new_stacks(beam: Beam, words: int, with_graph: bool) -> Stacks:
    hypotheses = np.empty(words * beam.stack_size + 2, HYPOTHESIS)
    graph = Graph(
        np.empty(len(hypotheses), NODE), np.empty(words * beam.pop_limit * with_graph, ARC)
    )
    return Stacks(hypotheses, np.empty(words + 2, np.int64), new_index(4 * beam.stack_size), graph)


@kernel
def extend(
    features: Features,
    hypotheses: Array,
    new: np.record,
    candidate: np.record,
    edge: np.record,
    option: np.record,
    last: bool,
) -> None:
    """Make the candidate into a hypothesis."""
    new.score, new.priority, new.key = candidate.score, candidate.priority, candidate.key
    new.previous, new.option = candidate.previous, candidate.option
    new.start, new.end, new.future = edge.start, edge.end, edge.future
    new.gap, new.covered = edge.gap, edge.covered
    registry.extend(features, hypotheses, new, option)
    # Nothing follows the last stack, so all are alike. In one stack, `covered` implies the gap.
    new.key = ONE if last else mix(mix(new.key, new.end), new.covered)


@kernel
def recombine(
    stacks: Stacks, candidates: Array, number: int, has_room: bool, is_open: bool
) -> bool:
    """File the hypothesis with this number under its state. Returns whether it joins the stack.

    It may replace a worse one only while the stack is open. A loser is remembered for the graph.
    """
    new = stacks.hypotheses[np.uint64(number)]
    new.slot = find_slot(stacks.states, new.key)
    slot, candidate = stacks.states[new.slot], candidates[np.uint64(new.candidate)]
    if slot.key == EMPTY:
        if has_room:
            slot.key, slot.value, candidate.loser = new.key, number, NONE
        return has_room
    old = stacks.hypotheses[np.uint64(slot.value)]
    if is_open and new.score > old.score:
        candidate.loser = old.candidate
        stacks.hypotheses[np.uint64(slot.value)] = stacks.hypotheses[np.uint64(number)]
    else:
        winner = candidates[np.uint64(old.candidate)]
        candidate.loser, winner.loser = winner.loser, new.candidate
    return False


@kernel
def add_node(stacks: Stacks, candidates: Array, edges: Array, number: int) -> None:
    """With an arc for the hypothesis, and one for each candidate that was recombined with it."""
    nodes, arcs = stacks.graph
    nodes[number].score = stacks.hypotheses[number].score
    count, link = nodes[number].first_arc, stacks.hypotheses[number].candidate
    while link != NONE:
        step, arc = candidates[link], arcs[count]
        arc.tail, arc.option, link = step.previous, step.option, step.loser
        arc.start, arc.end = edges[step.edge].start, edges[step.edge].end
        arc.gain, arc.second = step.score - nodes[step.previous].score, 0
        count += 1
    nodes[number + 1].first_arc = count


@kernel
def write_path(hypotheses: Array, goal: int, arcs: Array, first: int) -> int:
    """Write the arcs that lead to a hypothesis from `first` on, and return where they end."""
    end, number = first, goal
    while number:
        end, number = end + 1, hypotheses[number].previous
    number = goal
    for arc in arcs[first:end][::-1]:
        step, number = hypotheses[number], hypotheses[number].previous
        arc.tail, arc.option, arc.start, arc.end = number, step.option, step.start, step.end
        arc.gain, arc.second = step.score - hypotheses[number].score, 0
    return end
