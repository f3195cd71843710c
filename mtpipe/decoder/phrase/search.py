"""Beam search, one stack for each number of covered words.

To fill a stack, list its edges: each earlier hypothesis with each span that would bring it here.
All of an edge's score is known but what the language model makes of the join, so candidates are
drawn from the edges best first, and the model is asked only about those.
"""

from typing import NamedTuple

import numpy as np

from mtpipe.decoder.coverage import ONE
from mtpipe.decoder.features import language_model, reordering
from mtpipe.decoder.features.language_model import LanguageModels
from mtpipe.decoder.options import OptionStore
from mtpipe.decoder.phrase import bucket_queue, future_cost
from mtpipe.decoder.phrase.beam import Beam
from mtpipe.decoder.phrase.bucket_queue import BucketQueue, new_queue
from mtpipe.decoder.phrase.edges import EDGE, Sentence, StepFeatures, list_edges, survey
from mtpipe.decoder.phrase.stack import Graph, Stack, keep, new_stack, recombine, take_winner
from mtpipe.decoder.records import NONE
from mtpipe.hashing import mix
from mtpipe.jit import compiled, kernel
from mtpipe.ragged import Array


class Workspace(NamedTuple):
    edges: Array
    queue: BucketQueue
    stack: Stack


def new_workspace(beam: Beam, limit: int, longest: int) -> Workspace:
    edges = beam.stack_size * (limit + 1) * longest
    queue = new_queue(max(edges, beam.pop_limit))
    return Workspace(np.empty(edges, EDGE), queue, new_stack(beam.pop_limit))


@compiled
def search(
    sentence: Sentence,
    store: OptionStore,
    features: StepFeatures,
    beam: Beam,
    work: Workspace,
    graph: Graph,
) -> int:
    """Fill the graph, and return its complete hypothesis; NONE if zones led to a dead end."""
    survey(sentence, store)
    lms = features.language_models
    _begin(sentence, lms, graph)
    size = len(sentence.menus)
    for covered in range(1, size + 1):
        edges, best = list_edges(sentence, store, features, beam, graph, work.edges, covered)
        states, best = _score_candidates(
            store, features, beam, work, graph, edges, best, covered == size
        )
        _prune(store, lms, beam, work, states, best, graph, covered)
    return graph.stacks[size] if graph.stacks[size] < graph.stacks[size + 1] else NONE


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
def _score_candidates(
    store: OptionStore,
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
    store: OptionStore, beam: Beam, work: Workspace, number: int, top: float, bucket: int
) -> None:
    edge = work.edges[np.uint64(number)]
    shortfall = top - edge.priority - store.choices[edge.choice].score
    bucket_queue.push(work.queue, number, shortfall * beam.buckets_per_point, bucket)


@kernel
def _extend(
    store: OptionStore,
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
    store: OptionStore,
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
