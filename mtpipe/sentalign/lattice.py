"""Posterior probabilities of candidate beads, and the path with the most beads likely right."""

from typing import NamedTuple

import numpy as np

from mtpipe.jit import compiled
from mtpipe.ragged import Array
from mtpipe.sentalign.model import SHAPES, STATES, state_after

BEAD_PENALTY = 0.3  # what each bead costs, so that two doubtful beads do not beat one likely bead


class Path(NamedTuple):
    beads: Array
    confidences: Array  # their posteriors
    score: float  # the log of the sum over all paths


def is_paired(beads: Array) -> Array:
    return (SHAPES.min(1) > 0)[beads["kind"]]


def spans(beads: Array) -> Array:
    """(source start, source end, target start, target end) rows."""
    sizes = SHAPES[beads["kind"]]
    return np.stack([beads["i"] - sizes[:, 0], beads["i"], beads["j"] - sizes[:, 1], beads["j"]], 1)


def choose(beads: Array, transitions: Array) -> Path:
    """Renumbers the cells of `beads`."""
    cells = np.unique(np.concatenate([beads["start"], beads["end"]]))
    for field in ("start", "end"):
        beads[field] = np.searchsorted(cells, beads[field])
    posteriors = np.empty(len(beads))
    total = _posteriors(beads, transitions, np.full((2, len(cells), STATES), -np.inf), posteriors)
    for side, field in enumerate("ij"):  # a sentence without a partner is the same bead anywhere
        alone = SHAPES[beads["kind"], 1 - side] == 0
        sentences = beads[field][alone] - beads[field].min()
        posteriors[alone] = np.bincount(sentences, posteriors[alone])[sentences]
    path = _best_path(beads, posteriors - BEAD_PENALTY, np.full(len(cells), -np.inf))[::-1]
    return Path(beads[path], np.minimum(posteriors[path], 1), total)


@compiled
def _posteriors(beads: Array, transitions: Array, sums: Array, out: Array) -> float:
    forward, backward = sums[0], sums[1]
    forward[0, 0] = 0
    for n, bead in enumerate(beads):
        state, entry = state_after(bead.kind), -np.inf
        for before in range(STATES):
            entry = np.logaddexp(entry, forward[bead.start, before] + transitions[before, state])
        out[n] = entry + bead.score
        forward[bead.end, state] = np.logaddexp(forward[bead.end, state], out[n])
    total = np.logaddexp(np.logaddexp(forward[-1, 0], forward[-1, 1]), forward[-1, 2])
    backward[-1] = 0
    for n in range(len(beads) - 1, -1, -1):
        bead = beads[n]
        state = state_after(bead.kind)
        out[n] = np.exp(out[n] + backward[bead.end, state] - total)
        for before in range(STATES):
            rest = transitions[before, state] + bead.score + backward[bead.end, state]
            backward[bead.start, before] = np.logaddexp(backward[bead.start, before], rest)
    return total


@compiled
def _best_path(beads: Array, gains: Array, best: Array) -> Array:
    """The beads' numbers, last first."""
    last, path = np.empty(len(best), np.int64), np.empty(len(best), np.int64)
    best[0] = 0
    for n, bead in enumerate(beads):
        if best[bead.start] + gains[n] > best[bead.end]:
            best[bead.end], last[bead.end] = best[bead.start] + gains[n], n
    cell, size = len(best) - 1, 0
    while cell:
        path[size] = last[cell]
        cell, size = beads[last[cell]].start, size + 1
    return path[:size]
