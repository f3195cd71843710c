"""Forward-backward for one direction of the alignment HMM (Vogel, Ney and Tillmann 1996).

Each emitted word links to a word of the given sentence, or to none, in which case the position
stays as it was. Short jumps have a probability each, and the rest is spread over the sentence,
so a step is a convolution and a pair costs time in proportion to its area.
"""

import math
from typing import NamedTuple

import numpy as np

from mtpipe.jit import kernel
from mtpipe.jit.vectors import LANES, load, splat, store, total
from mtpipe.ragged import Array

# A jump distribution is one vector: the jumps from MIN_JUMP upwards, and then FAR.
MIN_JUMP = -6
FAR = LANES - 1
# Columns are positions: a margin for jumps to read, the start state, then the given words.
START = LANES
FIRST = START + 1


class Trellis(NamedTuple):
    """Work space, with a row for each emitted word."""

    emission: Array  # in: how well each given word explains it
    null: Array  # in: the same for having no link
    jumps: Array  # in: its jump distribution; one more row is for the jump to the end
    posterior: Array  # out: the probability of each link
    alpha: Array  # the distribution of positions before it
    scale: Array  # what made the next row of alpha sum to 1
    beta: Array  # one row
    arrival: Array  # one row: beta times emission


def new_trellis(emitted: int, given: int) -> Trellis:
    """Room for sentences of up to these lengths."""
    rows, columns = emitted + 1, (given // LANES + 3) * LANES
    room = np.zeros((3 * rows + 3) * columns, np.float32)
    lines = room[-room.ctypes.data // 4 % LANES :][: len(room) - columns].reshape(-1, columns)
    emission, posterior, alpha = lines[2:].reshape(3, rows, columns)  # on cache lines
    null, scale = np.zeros((2, rows), np.float32)
    jumps = np.zeros((rows, LANES), np.float32)
    return Trellis(emission, null, jumps, posterior, alpha, scale, lines[0], lines[1])


@kernel
def _end(given: int) -> int:
    """The first column after the vectors that hold a sentence."""
    return START + (given // LANES + 1) * LANES


@kernel
def forward(trellis: Trellis, emitted: int, given: int) -> float:
    """Returns the log-likelihood."""
    end = _end(given)
    for at in range(START, end + LANES, LANES):
        store(trellis.alpha[0], at, splat(0))
    trellis.alpha[0, START] = 1
    likelihood = 0.0
    for j in range(emitted):
        before, after, jumps = trellis.alpha[j], trellis.alpha[j + 1], trellis.jumps[j]
        store(trellis.emission[j], FIRST + given, splat(0))
        mass = splat(0)
        for at in range(START, end, LANES):
            arriving = splat(jumps[FAR] / np.float32(given))
            for k in range(FAR):
                arriving = arriving + splat(jumps[k]) * load(before, at - MIN_JUMP - k)
            linked = arriving * load(trellis.emission[j], at)
            store(trellis.posterior[j], at, linked)
            either = linked + splat(trellis.null[j]) * load(before, at)
            store(after, at, either)
            mass = mass + either
        trellis.scale[j] = np.float32(1) / total(mass)
        likelihood -= math.log(trellis.scale[j])
        for at in range(START, end, LANES):
            store(after, at, load(after, at) * splat(trellis.scale[j]))
        store(after, end, splat(0))
    return likelihood + _finish(trellis, emitted, given)


@kernel
def _finish(trellis: Trellis, emitted: int, given: int) -> float:
    """Jump to just past the last given word, which sets beta. Returns the log-likelihood."""
    jumps, beta = trellis.jumps[emitted], trellis.beta
    for at in range(START, _end(given), LANES):
        store(beta, at, splat(jumps[FAR] / np.float32(given)))
    for k in range(1 - MIN_JUMP, FAR):
        beta[FIRST + given - MIN_JUMP - k] += jumps[k]
    mass = splat(0)
    for at in range(START, _end(given), LANES):
        mass = mass + load(beta, at) * load(trellis.alpha[emitted], at)
    for at in range(START, _end(given), LANES):
        store(beta, at, load(beta, at) * splat(1 / total(mass)))
    return math.log(total(mass))


@kernel
def backward(trellis: Trellis, emitted: int, given: int, jump_counts: Array) -> None:
    """Finish the posteriors, and write the expected jumps into each word if there are rows."""
    end, beta, arrival = _end(given), trellis.beta, trellis.arrival
    store(arrival, end, splat(0))
    for j in range(emitted - 1, -1, -1):
        jumps, posterior = trellis.jumps[j], trellis.posterior[j]
        mass = splat(0)
        for at in range(START, end, LANES):
            future = load(beta, at) * splat(trellis.scale[j])
            store(posterior, at, load(posterior, at) * future)
            store(arrival, at, load(trellis.emission[j], at) * future)
            store(beta, at, splat(trellis.null[j]) * future)
            mass = mass + load(arrival, at)
        far = total(mass) * jumps[FAR] / np.float32(given)
        for at in range(START, end, LANES):
            leaving = load(beta, at)
            for k in range(FAR):
                leaving = leaving + splat(jumps[k]) * load(arrival, at + MIN_JUMP + k)
            store(beta, at, leaving + splat(far))
        if len(jump_counts):
            counts = splat(0)
            for at in range(START, FIRST + given):
                counts = counts + splat(trellis.alpha[j, at]) * load(arrival, at + MIN_JUMP)
            store(jump_counts[j], 0, counts * load(jumps, 0))
            jump_counts[j, FAR] = far


@kernel
def penalise_fertility(trellis: Trellis, emitted: int, given: int, penalty: float) -> None:
    """Weaken links to words that others are already linked to: a mean-field fertility model."""
    for at in range(START, _end(given), LANES):
        fertility = splat(0)
        for j in range(emitted):
            fertility = fertility + load(trellis.posterior[j], at)
        for j in range(emitted):
            others = fertility + splat(-1) * load(trellis.posterior[j], at)
            weakened = load(trellis.emission[j], at) / (splat(1) + splat(penalty) * others)
            store(trellis.emission[j], at, weakened)
