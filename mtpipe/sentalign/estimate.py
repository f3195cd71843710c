"""The model's numbers, from the previous round's beads and from priors that serve when few."""

from math import erfc, lgamma
from typing import NamedTuple

import numpy as np

from mtpipe.ragged import Array
from mtpipe.sentalign.lattice import spans
from mtpipe.sentalign.model import LONGEST, NEVER, SHAPES, STATES, TABLE, Model
from mtpipe.sentalign.sentences import ENDINGS, Sentences

_SHAPES = np.array(
    [0.82, 0, 0, 0.065, 0.065, 0.015, 0.01, 0.01, 3e-3, 3e-3, 2e-3, 2e-3, 1e-3]
    + [5e-4] * 4
    + [2e-4] * 2
)
_TILTS = np.linspace(-2, 2, 81)
_MISMATCH = 1.7  # mean difference in length, over the root of the length
_TAILS = 5  # degrees of freedom of that difference
_CLOCK_WINDOW = 15  # beads
# How many observations each prior is worth.
_SHAPES_WEIGHT, _ENDINGS_WEIGHT, _TRANSITIONS_WEIGHT, _CLASS_WEIGHT = 50, 50, 20, 10


class Start(NamedTuple):
    """What is assumed before there are any beads."""

    ratio: float  # of target to source length
    gap: float  # the probability that a run of lone sentences goes on
    split: float = 1.0  # target sentences for each source sentence that they translate
    anchored: bool = True  # whether rare stems that look alike may narrow the search

    @property
    def plausibility(self) -> float:
        """Romanised translations differ in length by about a quarter."""
        return -((np.log(self.ratio) / 0.25) ** 2) / 2


def starts(sentences: Sentences) -> list[Start]:
    """The documents are whole, however they were cut; or cut alike, with long parts missing."""
    source, target = np.split(sentences.lengths, [sentences.sources])
    means = target.mean() / source.mean()
    whole = Start(target.sum() / source.sum(), 0.6)
    recut = Start(whole.ratio, 0.1, len(target) / len(source), anchored=False)
    return [whole, recut, Start(means, 0.6), Start(means, 0.9)]


def estimate(sentences: Sentences, beads: Array, start: Start) -> Model:
    """`beads` are in order, and there may be none."""
    states = np.where(beads["kind"] < STATES, beads["kind"], 0)
    steps = np.bincount(states[:-1] * STATES + states[1:], minlength=STATES**2)
    go, stop = start.gap, 1 - start.gap
    # Lone source sentences come before lone target ones, so each alignment has one path.
    usual = np.array([[0.98, 0.01, 0.01], [0.9 * stop, go, 0.1 * stop], [stop, 0, go]])
    steps = steps.reshape(STATES, STATES) * (usual > 0)
    paired = spans(beads[states == 0])
    shapes = np.bincount(beads["kind"][states == 0], minlength=len(SHAPES))
    lengths = _scaled_lengths(sentences, paired, start.ratio)
    scores = _span_scores(sentences, lengths)
    scores += _boundary_scores(sentences, spans(beads))
    times, delay = _clock(sentences, paired)
    return Model(
        _log_shares(steps + _TRANSITIONS_WEIGHT * usual),
        _log_shares(shapes + _SHAPES_WEIGHT * _usual_shapes(start.split)),
        scores + _paragraph_scores(sentences),
        lengths,
        _mismatch(lengths, paired),
        sentences.endings,
        _agreement(sentences, paired),
        times,
        delay,
    )


def gale_church(sentences: Sentences, start: Start) -> Model:
    """The published model (1993), with the ratio of lengths taken from the documents."""
    lengths = _scaled_lengths(sentences, np.zeros((0, 4), np.int64), start.ratio)
    mismatch = np.log([erfc(value / np.sqrt(2 * 6.8)) for value in TABLE])
    shapes = np.full(len(SHAPES), NEVER)
    shapes[[0, 3, 4, 5]] = np.log([0.89, 0.089, 0.089, 0.011])
    scores = _paragraph_scores(sentences)
    scores[1:, 0] = np.log(0.0099) + np.interp(np.sqrt(2 * np.diff(lengths)), TABLE, mismatch)
    transitions, agreement = np.zeros((STATES, STATES)), np.zeros((ENDINGS, ENDINGS))
    transitions[2, 1] = NEVER
    agreement[-1, :-1] = agreement[:-1, -1] = np.log(0.01)
    endings, times = sentences.endings, sentences.times
    return Model(
        transitions, shapes, scores, lengths, mismatch, endings, agreement, times, 0 * TABLE
    )


def _usual_shapes(split: float) -> Array:
    """The shares of the shapes, tilted until they give that many targets for each source."""
    tilted = _SHAPES * np.exp(np.outer(_TILTS, SHAPES[:, 1] - SHAPES[:, 0]))
    sources, targets = (tilted @ SHAPES).T
    shares = tilted[np.abs(np.log(targets / sources / split)).argmin()]
    return shares / shares.sum()


def _log_shares(counts: Array) -> Array:
    shares = counts / counts.sum(-1, keepdims=True)
    return np.log(shares, out=np.full(shares.shape, NEVER), where=shares > 0)


def _running(values: Array) -> Array:
    return np.concatenate([[0.0], np.cumsum(values)])


def _sides(totals: Array, beads: Array) -> tuple[Array, Array]:
    return totals[beads[:, 1]] - totals[beads[:, 0]], totals[beads[:, 3]] - totals[beads[:, 2]]


def _scaled_lengths(sentences: Sentences, paired: Array, guess: float) -> Array:
    source, target = np.split(sentences.lengths, [sentences.sources])
    seen = _sides(_running(sentences.lengths), paired)
    root = np.sqrt((seen[1].sum() + 200 * guess) / (seen[0].sum() + 200))
    return _running(np.concatenate([source * root, target / root]))


def _student(scale: float, tails: float) -> Array:
    """The log density of Student's t, as a table."""
    peak = lgamma((tails + 1) / 2) - lgamma(tails / 2) - np.log(np.pi * tails * scale**2) / 2
    return peak - (tails + 1) / 2 * np.log1p((TABLE / scale) ** 2 / tails)


def _mismatch(lengths: Array, paired: Array) -> Array:
    source, target = _sides(lengths, paired)
    errors = np.abs(source - target) / np.sqrt((source + target) / 2)
    scale = (errors.sum() + 10 * _MISMATCH) / (len(errors) + 10)
    return _student(0.9 * scale, _TAILS)


def _span_scores(sentences: Sentences, lengths: Array) -> Array:
    """Half of: how unlikely each span's length is by chance. Lengths are taken to be gamma."""
    each = np.diff(lengths)
    shape = min(each.mean() ** 2 / (each.var() + 1), 4.0)
    scale = each.mean() / shape
    scores = np.zeros((len(lengths), LONGEST + 1))
    for size in range(1, LONGEST + 1):
        total, k = lengths[size:] - lengths[:-size], size * shape
        chance = (k - 1) * np.log(total / scale) - total / scale - lgamma(k) - np.log(scale)
        scores[size:, size] = -np.maximum(chance + np.log(total) / 2, -8) / 2
    return scores


def _boundary_scores(sentences: Sentences, beads: Array) -> Array:
    """How much likelier than usual sentences that end this way are to be joined, or left alone."""
    size = len(sentences.endings)
    target = np.arange(size) >= sentences.sources
    joined, alone = np.ones(size, bool), np.zeros(size, bool)
    for own, other in ((beads[:, :2], beads[:, 2:]), (beads[:, 2:], beads[:, :2])):
        present = own[:, 0] < own[:, 1]
        joined[own[present, 1] - 1] = False
        alone[own[other[:, 0] == other[:, 1], 0]] = True
    scores = np.zeros((size + 1, LONGEST + 1))
    if len(beads):
        classes = sentences.endings * 2 + sentences.continued
        joins, lone = np.zeros((2, size))
        short = np.digitize(sentences.lengths, [8, 20, 50])
        for side in (target, ~target):
            joins[side] = _log_odds(classes[side], joined[side])
            lone[side] = _log_odds((sentences.endings * 4 + short)[side], alone[side])
        scores[1:, 0] = lone
        for span in range(2, LONGEST + 1):
            scores[span:, span] = scores[span - 1 : -1, span - 1] + joins[span - 2 : -1]
    return scores


def _log_odds(classes: Array, events: Array) -> Array:
    """For each item, how its class changes the odds of the event."""
    usual = (events.sum() + 1) / (len(events) + 2)
    weight = max(_CLASS_WEIGHT, 1 / usual)
    rates = (np.bincount(classes, events) + weight * usual) / (np.bincount(classes) + weight)
    return np.log(rates / (1 - rates) * (1 - usual) / usual)[classes]


def _paragraph_scores(sentences: Sentences) -> Array:
    crossed = _running(sentences.paragraph_ends)
    scores = np.zeros((len(crossed), LONGEST + 1))
    for size in range(2, LONGEST + 1):
        scores[size:, size] = NEVER * (crossed[size - 1 : -1] > crossed[:-size])
    return scores


def _agreement(sentences: Sentences, paired: Array) -> Array:
    """The pointwise mutual information of the two endings of a bead."""
    sides = np.split(sentences.endings, [sentences.sources])
    source, target = ((np.bincount(s, minlength=ENDINGS) + 0.1) / (len(s) + 1) for s in sides)
    expected = 0.4 * np.outer(source, target) + 0.6 * np.diag(np.minimum(source, target))
    keys = sentences.endings[paired[:, 1] - 1] * ENDINGS + sentences.endings[paired[:, 3] - 1]
    counts = np.bincount(keys, minlength=ENDINGS**2).reshape(ENDINGS, ENDINGS)
    joint = counts + _ENDINGS_WEIGHT * expected
    return np.log(joint * joint.sum() / np.outer(joint.sum(1), joint.sum(0)))


def _clock(sentences: Sentences, paired: Array) -> tuple[Array, Array]:
    """Move the target's times by the typical delay nearby, which undoes offsets and frame rates."""
    times, scale = sentences.times.copy(), 0.5
    paired = paired[~np.isnan(times[paired[:, 0], 0])]
    if len(paired):
        delays = times[paired[:, 2], 0] - times[paired[:, 0], 0]
        padded = np.pad(delays, _CLOCK_WINDOW // 2, "symmetric")
        typical = np.median(np.lib.stride_tricks.sliding_window_view(padded, _CLOCK_WINDOW), 1)
        targets = np.arange(sentences.sources, len(times))
        times[targets] -= np.interp(targets, paired[:, 2], typical)[:, None]
        scale = max(0.15, np.median(np.abs(delays - typical)))
    # By chance a subtitle starts about every four seconds. The floor survives a wrong clock.
    return times, np.log(0.05 + 4 * np.exp(_student(scale, 2)))
