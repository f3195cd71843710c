"""A lattice made ready for the search: scored, and with a word on every arc.

As in Moses, epsilons join the word before them, or the first word if they open the sentence.
"""

import heapq
from typing import NamedTuple

import numpy as np

from mtpipe.decoder.coverage import WINDOW
from mtpipe.decoder.groups import fan_out
from mtpipe.decoder.lattice.paths import Paths, best_scores, joined
from mtpipe.formats.lattices import Lattice
from mtpipe.jit import compiled
from mtpipe.ragged import Array, offsets

EPSILON_ENDS = 16  # a run of epsilons is followed to so many nodes, or arcs would grow as nodes²
BAND = 2 * WINDOW + 2  # no jump crosses so many nodes
FAR = 1 << 20


class Words(NamedTuple):
    """Only nodes that lie on a path are kept, and they are numbered anew."""

    arcs: Paths  # by start, and then best first
    texts: list[bytes]  # the first is empty, and is only on an arc that spans the whole lattice
    to_goal: Array  # the best score from each node on
    nodes: Array  # the number that each has in the input
    distances: Array  # (node, n): the fewest arcs of the input that lead n nodes further on

    @property
    def goal(self) -> int:
        return len(self.nodes) - 1


def prepare(lattice: Lattice, values: Array, weights: Array) -> Words:
    numbers = {word: n for n, word in enumerate(dict.fromkeys([b"", *lattice.words]))}
    phrases = np.array([numbers[word] for word in lattice.words], np.int64)
    unmarked = np.zeros(len(phrases), bool)
    given = Paths(lattice.starts, lattice.ends, values, values @ weights, unmarked, phrases)
    arcs = given = _alive(given, lattice.goal)
    if not given.phrases.all():
        arcs = _alive(_without_epsilons(given, lattice.goal), lattice.goal)
    nodes = np.union1d(arcs.starts, [lattice.goal])
    arcs = arcs._replace(starts=nodes.searchsorted(arcs.starts), ends=nodes.searchsorted(arcs.ends))
    to_goal = best_scores(arcs, (0, len(nodes)))[1]
    arcs = arcs.ranked(to_goal)
    firsts, node = arcs.starts.searchsorted(np.arange(len(nodes) + 1)), 0
    while node < len(nodes) - 1:
        arcs.likeliest[firsts[node]], node = True, arcs.ends[firsts[node]]
    # An epsilon with no rival is no word at all, so jumping over it is free.
    lengths = (given.phrases > 0) | (np.bincount(given.starts)[given.starts] > 1)
    distances = _distances(
        given.starts, given.ends, lengths, nodes, given.starts.searchsorted(nodes)
    )
    return Words(arcs, list(numbers), to_goal, nodes, distances)


def _alive(arcs: Paths, goal: int) -> Paths:
    before, after = best_scores(arcs, (0, goal + 1))
    return arcs.take(np.isfinite(before[arcs.starts] + after[arcs.ends]))


def _without_epsilons(arcs: Paths, goal: int) -> Paths:
    words, runs = arcs.take(arcs.phrases > 0), _runs(arcs, goal)
    firsts = offsets(np.bincount(runs.starts, minlength=goal + 1))
    own, following = fan_out(firsts[words.ends], np.diff(firsts)[words.ends])
    words, opening = words.take(own).followed_by(runs.take(following)), runs.take(runs.starts == 0)
    firsts = offsets(np.bincount(words.starts, minlength=goal + 1))
    run, following = fan_out(firsts[opening.ends], np.diff(firsts)[opening.ends])
    first = opening.take(run).followed_by(words.take(following))
    first = first._replace(phrases=words.phrases[following])
    return joined([opening.take(opening.ends == goal), first, words.take(words.starts > 0)])


def _runs(arcs: Paths, goal: int) -> Paths:
    """From each node, the best runs of epsilons, or of none, that lead to a word or the goal."""
    after = best_scores(arcs, (0, goal + 1))[1]
    words, by_word = arcs.take(arcs.phrases > 0), np.append(np.full(goal, -np.inf), 0)
    np.maximum.at(by_word, words.starts, words.scores + after[words.ends])
    # For each node and each end: the best score from the node to the goal, and the run's values.
    runs = [
        {node: (rest, np.zeros(arcs.values.shape[1]))} if rest > -np.inf else {}
        for node, rest in enumerate(by_word.tolist())
    ]
    for arc in np.flatnonzero(arcs.phrases == 0)[::-1]:
        own, score = runs[arcs.starts[arc]], float(arcs.scores[arc])
        for end, (rest, values) in runs[arcs.ends[arc]].items():
            if end not in own or score + rest > own[end][0]:
                own[end] = score + rest, values + arcs.values[arc]
        runs[arcs.starts[arc]] = dict(heapq.nlargest(EPSILON_ENDS, own.items(), lambda r: r[1][0]))
    rows = [(start, end, *run) for start, own in enumerate(runs) for end, run in own.items()]
    starts, ends, rests, values = map(np.array, zip(*rows))
    nothing = np.zeros(len(rows), np.int64)
    return Paths(starts, ends, values, rests - by_word[ends], nothing > 0, nothing)


@compiled
def _distances(starts: Array, ends: Array, lengths: Array, nodes: Array, firsts: Array) -> Array:
    distances, steps = np.full((len(nodes), BAND), FAR, np.int32), np.empty(nodes[-1] + 1, np.int32)
    for node in range(len(nodes)):
        last = min(node + BAND, len(nodes)) - 1
        steps[nodes[node] : nodes[last] + 1], steps[nodes[node]] = FAR, 0
        for arc in range(firsts[node], firsts[last]):
            steps[ends[arc]] = min(steps[ends[arc]], steps[starts[arc]] + lengths[arc])
        for other in range(node, last + 1):
            distances[node, other - node] = steps[nodes[other]]
    return distances
