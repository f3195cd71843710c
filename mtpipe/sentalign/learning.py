"""Learning a lexicon from beads, by a few steps of EM over the pairs of stems that stand out."""

from typing import NamedTuple

import numpy as np

from mtpipe.ragged import Array, Ragged, offsets
from mtpipe.sentalign.associations import associated_pairs
from mtpipe.sentalign.lexicon import MAX_STEMS, Lexicon, link_beads

MAX_BEADS = 30_000  # to learn from
ITERATIONS = 3
KNOWN = 2.0  # links credited to identical stems and to a dictionary's entries
RAREST = 0.03  # links that a pair needs, as a share of its rarer stem
LEAST_NULL = 0.1
RELIABLE = 0.04  # the least product of a pair's shares of its two stems, for it to be `likeliest`


class Stems(NamedTuple):
    """The sentences of both languages, and what is known before any learning."""

    sentences: Ragged
    frequency: Array  # (side, stem)
    known: Array  # (source, target) rows: identical stems, and a dictionary's


def prepare(sentences: Ragged, size: int, sources: int, dictionary: Array) -> Stems:
    """The first `sources` sentences are the source's."""
    sides = np.split(sentences.values, [sentences.starts[sources]])
    frequency = np.stack([np.bincount(side, minlength=size) for side in sides])
    known = np.concatenate([np.arange(size).repeat(2).reshape(-1, 2), dictionary])
    known = known[(frequency[0, known[:, 0]] > 0) & (frequency[1, known[:, 1]] > 0)]
    return Stems(sentences, frequency, np.unique(known, axis=0))


def learn(stems: Stems, beads: Array) -> Lexicon:
    """Learn from (source start, source end, target start, target end) rows, if there are any."""
    size = stems.frequency.shape[1]
    beads = np.ascontiguousarray(beads[:: 1 + len(beads) // MAX_BEADS])
    sides = _side(stems.sentences, beads[:, :2]), _side(stems.sentences, beads[:, 2:])
    found, strength = associated_pairs(*sides, size)
    known = stems.known @ [size, 1]
    keys = np.union1d(found @ [size, 1], known)
    source, target = np.divmod(keys, size)
    seen = np.stack([np.bincount(side.values, minlength=size) for side in sides])

    # A known pair is trusted if its stems are about as frequent as each other.
    own = stems.frequency[0, source], stems.frequency[1, target]
    balance = np.minimum(*own) / np.maximum(*own)
    prior = np.isin(keys, known) * KNOWN * balance
    counts = np.zeros(len(keys))
    counts[np.searchsorted(keys, found @ [size, 1])] = strength
    for _ in range(ITERATIONS if len(beads) else 0):
        lexicon = _estimate(stems, source, target, counts + prior, seen)
        tally = np.zeros((len(keys), 2))
        link_beads(stems.sentences, beads, lexicon, tally)
        # Without the bead that gave it most, a pair cannot vouch for its own only occurrence.
        counts = tally[:, 0] - tally[:, 1]
    counts += prior
    kept = counts > np.maximum(0.05, RAREST * np.minimum(seen[0, source], seen[1, target]))
    return _estimate(stems, source[kept], target[kept], counts[kept], seen)


def _side(sentences: Ragged, spans: Array) -> Ragged:
    bounds = sentences.starts[spans]
    bounds[:, 1] = np.minimum(bounds[:, 1], bounds[:, 0] + MAX_STEMS)
    return Ragged(sentences.values, bounds.ravel()).take(np.arange(0, bounds.size, 2))


def _estimate(stems: Stems, source: Array, target: Array, counts: Array, seen: Array) -> Lexicon:
    size = seen.shape[1]
    linked = np.stack([np.bincount(side, counts, size) for side in (source, target)])
    trials = np.maximum(np.maximum(seen, 1), linked)
    shares = counts / trials[0, source], counts / trials[1, target]
    chance = (stems.frequency + 1e-9) / (stems.frequency.sum(1, keepdims=True) + 1)
    ratios = np.sqrt(shares[0] / chance[1, target] * shares[1] / chance[0, source])
    null = 1 - (1 - LEAST_NULL) * linked / trials
    targets = Ragged(target.astype(np.int32), offsets(np.bincount(source, minlength=size)))
    likeliest = _likeliest(source, target, shares[0] * shares[1], size)
    return Lexicon(targets, ratios.astype(np.float32), likeliest, *null.astype(np.float32))


def _likeliest(source: Array, target: Array, agreement: Array, size: int) -> Array:
    best, likeliest = np.full(size, RELIABLE), np.full(size, -1)
    np.maximum.at(best, source, agreement)
    chosen = agreement == best[source]
    likeliest[source[chosen]] = target[chosen]
    return likeliest
