"""Beam search, one stack for each number of covered words.

To fill a stack, list its edges: each earlier hypothesis with each span that would bring it here.
All of an edge's score is known but what the language model makes of the join, so candidates are
drawn from the edges best first, and the model is asked only about those.
"""

from typing import NamedTuple

import numpy as np

from mtpipe.decoder import bucket_queue, future_cost
from mtpipe.decoder.bucket_queue import BucketQueue, new_queue
from mtpipe.decoder.constraints import Constraints, zones_permit
from mtpipe.decoder.coverage import NO_BITS, ONE, cover, free_starts
from mtpipe.decoder.features import distortion, language_model, reordering
from mtpipe.decoder.features.distortion import Distortion
from mtpipe.decoder.features.language_model import LanguageModels
from mtpipe.decoder.options import Options
from mtpipe.decoder.records import NONE, record
from mtpipe.decoder.stack import Graph, Stack, keep, new_stack, recombine, take_winner
from mtpipe.hashing import mix
from mtpipe.jit import compiled, kernel, lowest_bit
from mtpipe.ragged import Array

EDGE = record(
    ("score", "f8"),  # all but the option's
    ("future", "f8"),
    ("priority", "f8"),  # with the option's still to be added
    ("covered", "u8"),
    ("gap", "i4"),
    ("previous", "i4"),
    ("start", "i4"),
    ("end", "i4"),
    ("choice", "u4"),  # the next in its ranking
    ("end_choice", "u4"),
    ("backward", "u1"),
    ("forward", "u1"),
)


class StepFeatures(NamedTuple):
    """What scores a phrase in its context."""

    distortion: Distortion
    hierarchical: bool  # the kind of reordering; options carry its scores
    language_models: LanguageModels


class Beam(NamedTuple):
    pop_limit: int  # candidates scored for each stack
    stack_size: int  # hypotheses kept of them
    pop_width: float  # how far below the best a candidate may be before it is scored
    stack_width: float  # and a hypothesis, after
    buckets_per_point: float  # the resolution of the queue


class Sentence(NamedTuple):
    menus: Array  # (start, length - 1)
    starts: Array  # (gap, length - 1); bit i: the span from gap + i has a menu
    best: Array  # (start, length - 1): the best score in its menu
    future: Array
    constraints: Constraints


class Workspace(NamedTuple):
    edges: Array
    queue: BucketQueue
    stack: Stack


def new_sentence(menus: Array, constraints: Constraints) -> Sentence:
    future = np.empty((len(menus) + 1, constraints.limit + 2))
    return Sentence(
        menus, np.empty(menus.shape, np.uint64), np.empty(menus.shape), future, constraints
    )


def new_workspace(beam: Beam, limit: int, longest: int) -> Workspace:
    edges = beam.stack_size * (limit + 1) * longest
    queue = new_queue(max(edges, beam.pop_limit))
    return Workspace(np.empty(edges, EDGE), queue, new_stack(beam.pop_limit))


@compiled
def search(
    sentence: Sentence,
    store: Options,
    features: StepFeatures,
    beam: Beam,
    work: Workspace,
    graph: Graph,
) -> int:
    """Fill the graph, and return its complete hypothesis; NONE if zones led to a dead end."""
    _survey(sentence, store)
    lms = features.language_models
    _begin(sentence, lms, graph)
    size = len(sentence.menus)
    for covered in range(1, size + 1):
        edges, best = _list_edges(sentence, store, features, beam, graph, work.edges, covered)
        states, best = _score_candidates(
            store, features, beam, work, graph, edges, best, covered == size
        )
        _prune(store, lms, beam, work, states, best, graph, covered)
    return graph.stacks[size] if graph.stacks[size] < graph.stacks[size + 1] else NONE


@kernel
def _survey(sentence: Sentence, store: Options) -> None:
    size, longest = sentence.menus.shape
    for column in range(longest):
        bits = NO_BITS
        for start in range(size - 1, -1, -1):
            menu = sentence.menus[start, column]
            bits = bits << ONE | np.uint64(menu != NONE)
            sentence.starts[start, column] = bits
            sentence.best[start, column] = -np.inf if menu == NONE else store.menus[menu].best
    future_cost.tabulate(sentence.best, sentence.future)


@kernel
def _begin(sentence: Sentence, lms: LanguageModels, graph: Graph) -> None:
    empty = graph.hypotheses[0]
    empty.score = empty.start = empty.end = empty.gap = empty.covered = 0
    empty.block_start = empty.block_end = 0
    empty.previous = empty.option = empty.first_arc = empty.below = NONE
    empty.future = empty.priority = sentence.future[0, future_cost.TO_END]
    language_model.begin(lms, 0)
    graph.stacks[0], graph.stacks[1], graph.arc_count[0] = 0, 1, 0


@kernel
def _list_edges(
    sentence: Sentence,
    store: Options,
    features: StepFeatures,
    beam: Beam,
    graph: Graph,
    edges: Array,
    covered: int,
) -> tuple[int, float]:
    """The number of edges into the stack, and the best of their priorities."""
    limit, reach, zones = sentence.constraints
    count, best = 0, -np.inf
    for length in range(1, min(covered, sentence.menus.shape[1]) + 1):
        for previous in range(graph.stacks[covered - length], graph.stacks[covered - length + 1]):
            old = graph.hypotheses[np.uint64(previous)]
            if old.priority < best - beam.pop_width:
                break
            starts = sentence.starts[np.uint64(old.gap), np.uint64(length - 1)]
            starts &= distortion.permitted_starts(old, length, limit, reach[np.uint64(old.gap)])
            starts &= free_starts(old.covered, length)
            while starts:
                start = old.gap + lowest_bit(starts)
                starts &= starts - ONE
                if len(zones) and not zones_permit(zones, limit, old, start, start + length):
                    continue
                edge = edges[np.uint64(count)]
                edge.previous, edge.start, edge.end = previous, start, start + length
                _score_edge(sentence, store, features, old, edge, covered)
                priority = edge.priority + store.choices[edge.choice].score
                best = max(best, priority)
                count += priority >= best - beam.pop_width
    return count, best


@kernel
def _score_edge(
    sentence: Sentence,
    store: Options,
    features: StepFeatures,
    old: np.record,
    edge: np.record,
    covered: int,
) -> None:
    start, end = edge.start, edge.end
    edge.backward, edge.forward = reordering.orientations(features.hierarchical, old, start, end)
    menu = store.menus[np.uint64(sentence.menus[np.uint64(start), np.uint64(end - start - 1)])]
    edge.choice = menu.first_choice + np.int64(edge.backward) * menu.options
    edge.end_choice = edge.choice + menu.options
    edge.gap, edge.covered = cover(old.gap, old.covered, start, end)
    edge.score = old.score + distortion.score_jump(features.distortion, old, start)
    if old.option != NONE:
        edge.score += store.options[np.uint64(old.option)].forward[edge.forward]
    edge.future = future_cost.future_after(sentence.future, old, start, end)
    edge.priority = edge.score + edge.future
    if covered < len(sentence.menus):
        edge.priority += distortion.outlook(features.distortion, edge.gap, end, covered)


@kernel
def _score_candidates(
    store: Options,
    features: StepFeatures,
    beam: Beam,
    work: Workspace,
    graph: Graph,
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
        edge, new = work.edges[np.uint64(number)], work.stack.candidates[np.uint64(candidate)]
        key = _extend(store, features, graph, edge, new, last)
        best = max(best, new.priority)
        if new.priority >= best - beam.stack_width:
            states = recombine(work.stack, states, candidate, key)
        edge.choice += 1
        if edge.choice < edge.end_choice:
            _offer(store, beam, work, number, top, bucket)
    return states, best


@kernel
def _offer(
    store: Options, beam: Beam, work: Workspace, number: int, top: float, bucket: int
) -> None:
    edge = work.edges[np.uint64(number)]
    shortfall = top - edge.priority - store.choices[edge.choice].score
    bucket_queue.push(work.queue, number, shortfall * beam.buckets_per_point, bucket)


@kernel
def _extend(
    store: Options,
    features: StepFeatures,
    graph: Graph,
    edge: np.record,
    new: np.record,
    last: bool,
) -> np.uint64:
    """Make the edge's next option into a hypothesis, and return the key of its state."""
    choice = store.choices[edge.choice]
    option = store.options[choice.item]
    words = store.words[option.first_word : option.first_word + option.words]
    gain, lm_key = language_model.score_in_context(
        features.language_models, edge.previous, words, last
    )
    new.previous, new.option, new.start, new.end = edge.previous, choice.item, edge.start, edge.end
    new.backward, new.forward = edge.backward, edge.forward
    new.gap, new.covered, new.future = edge.gap, edge.covered, edge.future
    new.score = edge.score + choice.score - option.outlook + gain
    new.priority = new.score if last else edge.priority + choice.score + gain
    if last:
        return ONE  # nothing follows, so all are alike
    key = lm_key + reordering.advance(features.hierarchical, graph.hypotheses, new, option)
    return mix(mix(key, new.end), new.covered)  # in one stack, `covered` implies the gap


@kernel
def _prune(
    store: Options,
    lms: LanguageModels,
    beam: Beam,
    work: Workspace,
    states: int,
    best: float,
    graph: Graph,
    covered: int,
) -> None:
    """Move the best hypotheses into the graph, best first."""
    bucket_queue.clear(work.queue)
    for state in range(states):
        winner = take_winner(work.stack, state)
        shortfall = best - work.stack.candidates[np.uint64(winner)].priority
        if shortfall <= beam.stack_width:
            bucket_queue.push(work.queue, winner, shortfall * beam.buckets_per_point, 0)
    count, bucket = graph.stacks[covered], 0
    for _ in range(min(states, beam.stack_size)):
        winner, bucket = bucket_queue.pop(work.queue, bucket)
        if winner == NONE:
            break
        keep(work.stack, winner, graph, count)
        kept = graph.hypotheses[count]
        option = store.options[kept.option]
        words = store.words[option.first_word : option.first_word + option.words]
        language_model.keep_state(lms, kept.previous, words, count)
        count += 1
    graph.stacks[covered + 1] = count
