"""The phrase search over a lattice, with a stack for each number of nodes that are passed.

Only the listing of edges is its own. Two phrases may stand in one translation if a path joins them,
which is so if the future cost is finite, and a jump is as long as the shortest such path.
"""

from typing import Any, NamedTuple

import numpy as np

from mtpipe.decoder.coverage import WINDOW, is_free
from mtpipe.decoder.features.distortion import distance
from mtpipe.decoder.features.registry import Features
from mtpipe.decoder.graph import ARC
from mtpipe.decoder.options import OptionStore
from mtpipe.decoder.phrase import stack
from mtpipe.decoder.phrase.beam import Beam
from mtpipe.decoder.phrase.edges import score_edge
from mtpipe.decoder.phrase.future_cost import TO_END, future_after
from mtpipe.decoder.phrase.search import Workspace, begin, keep_best, score_candidates
from mtpipe.decoder.records import NONE, record
from mtpipe.hashing import mix
from mtpipe.jit import compiled, kernel
from mtpipe.ragged import Array

SPAN = record(
    ("key", "i8"),
    ("start", "i4"),
    ("end", "i4"),
    ("options", "i4"),  # their list
    ("after", "i4"),  # the place in the references that they lead to
)


class Task(NamedTuple):
    spans: Array  # in the order of their keys
    keys: Array
    lengths: Array  # all that spans have, in order
    distances: Array  # as in `Words`
    complete: Array  # for each place in the references: whether a translation may end there
    limit: int  # on distortion


class Places(NamedTuple):
    """How far into the references each hypothesis is, and each edge would be."""

    hypotheses: Array
    edges: Array


@kernel
def span_key(length: Any, before: Any, start: Any) -> Any:
    """For numbers or arrays. `before` is the place in the references that its options follow."""
    return length << 40 | before << 20 | start


@compiled
def search(
    task: Task, store: OptionStore, features: Features, beam: Beam, work: Workspace
) -> tuple[int, Array]:
    """The last node of the search graph, or NONE if there is no translation, and the best path."""
    goal, stacks = len(task.distances) - 1, work.stacks
    future = np.full((goal + 1, WINDOW + 2), -np.inf)
    places = Places(np.empty(len(stacks.hypotheses), np.int32), np.empty(len(work.edges), np.int32))
    _tabulate(task.spans, np.argsort(task.spans["start"]), store, future)
    begin(future, features, stacks)
    places.hypotheses[0] = 0
    for passed in range(1, goal + 1):
        edges, top = _list_edges(task, future, store, features, beam, work, places, passed)
        count, best = score_candidates(store, features, beam, work, edges, top, passed == goal)
        for candidate in work.candidates[:count]:
            candidate.key = mix(candidate.key, places.edges[candidate.edge])
        keep_best(store, features, beam, work, count, best, passed, passed == goal)
        for number in range(stacks.starts[passed], stacks.starts[passed + 1]):
            edge = work.candidates[stacks.hypotheses[number].candidate].edge
            places.hypotheses[number] = places.edges[edge]
    arcs, last = np.empty(goal, ARC), stacks.starts[goal]
    if last == stacks.starts[goal + 1] or not task.complete[places.hypotheses[last]]:
        return NONE, arcs[:0]
    return last, arcs[: stack.write_path(stacks.hypotheses, last, arcs, 0)]


@kernel
def _tabulate(spans: Array, by_start: Array, store: OptionStore, costs: Array) -> None:
    """As in `future_cost`. Where no path joins two nodes, the cost stays infinite."""
    costs[:, 0] = costs[-1, TO_END] = 0
    for number in by_start[::-1]:
        start, end = spans[number].start, spans[number].end
        best = store.ranked[store.lists[spans[number].options].first].score
        costs[start, TO_END] = max(costs[start, TO_END], best + costs[end, TO_END])
        for length in range(end - start, WINDOW + 1):
            costs[start, length] = max(
                costs[start, length], best + costs[end, start + length - end]
            )


@kernel
def _list_edges(
    task: Task,
    future: Array,
    store: OptionStore,
    features: Features,
    beam: Beam,
    work: Workspace,
    places: Places,
    passed: int,
) -> tuple[int, float]:
    """The number of edges into the stack, and the best of their priorities."""
    count, best, stacks, last = 0, -np.inf, work.stacks, passed == len(future) - 1
    for length in task.lengths[: np.searchsorted(task.lengths, passed + 1)]:
        for previous in range(stacks.starts[passed - length], stacks.starts[passed - length + 1]):
            old = stacks.hypotheses[previous]
            if old.priority < best - beam.pop_width:
                break
            key = span_key(length, np.int64(places.hypotheses[previous]), old.gap)
            for span in task.spans[np.searchsorted(task.keys, key) :]:
                if span.key > key + max(WINDOW - length, 0) or count == len(work.edges):
                    break
                if not _may_follow(task, future, old, span) or last > task.complete[span.after]:
                    continue
                edge, places.edges[count] = work.edges[count], span.after
                edge.previous, edge.start, edge.end = previous, span.start, span.end
                score_edge(future, store, features, old, span.options, edge)
                priority = edge.priority + store.ranked[edge.next].score
                best = max(best, priority)
                count += priority >= best - beam.pop_width
    return count, best


@kernel
def _may_follow(task: Task, future: Array, old: np.record, span: np.record) -> bool:
    """The distortion limit holds as it does for text, in `permitted_starts`."""
    return (
        is_free(old.gap, old.covered, span.start, span.end)
        and distance(task.distances, old.end, span.start) <= task.limit
        and (span.start == old.gap or distance(task.distances, old.gap, span.end) <= task.limit)
        and future_after(future, old, span.start, span.end) > -np.inf
    )
