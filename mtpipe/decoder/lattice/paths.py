"""Stretches of a lattice, as rows of arrays."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mtpipe.jit import compiled
from mtpipe.ragged import Array


class Paths(NamedTuple):
    starts: Array
    ends: Array
    values: Array  # (path, value): the input feature's, summed over the arcs
    scores: Array  # those, weighted
    likeliest: Array  # it is part of the lattice's best path, which is never pruned
    phrases: Array  # its words, as a place in a list of texts

    def take(self, rows: Array) -> "Paths":
        return Paths(*(column[rows] for column in self))

    def followed_by(self, other: "Paths") -> "Paths":
        """Row by row. The phrases stay as they are."""
        values, scores = self.values + other.values, self.scores + other.scores
        likeliest = self.likeliest & other.likeliest
        return Paths(self.starts, other.ends, values, scores, likeliest, self.phrases)

    def ranked(self, to_goal: Array) -> "Paths":
        """By start, and then best first. Of those that are alike but for their scores, the best."""
        order = np.lexsort((-self.scores - to_goal[self.ends], ~self.likeliest, self.starts))
        keys = (self.phrases * len(to_goal) + self.starts) * len(to_goal) + self.ends
        return self.take(order[np.sort(np.unique(keys[order], return_index=True)[1])])


def joined(parts: Sequence[Paths]) -> Paths:
    return Paths(*map(np.concatenate, zip(*parts)))


def best_scores(paths: Paths, origins: Sequence[int] | Array) -> tuple[Array, Array]:
    """For each node, the best score from its lattice's origin to it, and from it to the goal.

    A lattice's nodes run from its origin up to the next.
    """
    order = np.argsort(paths.starts, kind="stable")
    return _sweep(paths.starts[order], paths.ends[order], paths.scores[order], np.array(origins))


@compiled
def _sweep(starts: Array, ends: Array, scores: Array, origins: Array) -> tuple[Array, Array]:
    before, after = np.full(origins[-1], -np.inf), np.full(origins[-1], -np.inf)
    for lattice in range(len(origins) - 1):
        before[origins[lattice]] = after[origins[lattice + 1] - 1] = 0
    for arc in range(len(starts)):
        before[ends[arc]] = max(before[ends[arc]], before[starts[arc]] + scores[arc])
    for arc in range(len(starts) - 1, -1, -1):
        after[starts[arc]] = max(after[starts[arc]], scores[arc] + after[ends[arc]])
    return before, after
