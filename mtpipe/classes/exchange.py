"""The exchange algorithm (Kneser and Ney 1993; Martin, Liermann and Ney 1998).

Each word in turn moves to the class that makes the text likeliest under a class bigram model,
p(class | previous class) p(word | class). With f(x) = x log x, that log likelihood is a constant
plus the sum of f over the counts of class bigrams, less twice its sum over the counts of classes.
"""

from typing import NamedTuple

import numpy as np

from mtpipe.classes.bigrams import AFTER, BEFORE, BOUNDARY, Bigrams
from mtpipe.classes.gains import exact_gain, rough_gain
from mtpipe.classes.settings import ClassSettings
from mtpipe.jit import compiled, kernel
from mtpipe.progress import progress
from mtpipe.ragged import Array

_CONVERGED = 1e-3  # a pass's gain for each token, in nats: 0.1% of the perplexity
_ROUNDING = 1e-6  # a smaller gain for each occurrence of a word is a tie


class _Clustering(NamedTuple):
    """Class 0 holds only the boundary."""

    classes: Array  # of each word
    frequencies: Array  # of each class
    bigrams: Array  # [side, neighbouring class, class]: twice over, so that both are read by rows


class _Context(NamedTuple):
    """The classes next to one word."""

    counts: Array  # [side, class]
    seen: Array  # [side, :sizes[side]] lists those with a count
    sizes: Array


def induce(bigrams: Bigrams, settings: ClassSettings) -> tuple[Array, float]:
    """Each word's class, counted from 1, and the perplexity of the text."""
    order = 1 + np.argsort(-bigrams.frequencies[1:], kind="stable")
    width = min(settings.classes, len(order)) + 1
    classes = np.zeros(len(bigrams.frequencies), np.int32)
    # The most frequent words start alone, and all the others in the last class.
    classes[order] = np.minimum(np.arange(1, len(classes)), width - 1)
    clustering = _count_classes(bigrams, classes, width)
    counts, seen = np.zeros((2, 2, width), np.int32)
    context, gains = _Context(counts, seen, np.zeros(2, np.int64)), np.zeros(width, np.float32)
    tokens = int(bigrams.frequencies.sum())
    for _ in progress(range(settings.passes), "exchanging", "passes"):
        if _exchange(bigrams, order, clustering, context, gains) < _CONVERGED * tokens:
            break
    likelihood = _sum_xlogx(clustering.bigrams[BEFORE]) - 2 * _sum_xlogx(clustering.frequencies)
    return classes, float(np.exp(-(likelihood + _sum_xlogx(bigrams.frequencies)) / tokens))


def _count_classes(bigrams: Bigrams, classes: Array, width: int) -> _Clustering:
    rows = np.repeat(
        np.arange(bigrams.neighbours.rows, dtype=np.int32), bigrams.neighbours.lengths()
    )
    counts = np.zeros((2, width, width), np.int32)
    cells = ((rows & 1) * width + classes[bigrams.neighbours.values]) * width + classes[rows >> 1]
    np.add.at(counts.reshape(-1), cells, bigrams.counts)
    for side in counts:
        np.add.at(side, (classes, classes), bigrams.repeats)
    return _Clustering(classes, counts[BEFORE].sum(axis=0, dtype=np.int32), counts)


def _sum_xlogx(counts: Array) -> float:
    counts = counts[counts > 0]
    return float(np.sum(counts * np.log(counts)))


@compiled
def _exchange(
    bigrams: Bigrams, order: Array, clustering: _Clustering, context: _Context, gains: Array
) -> float:
    """One pass over the words. Returns the gain in log likelihood."""
    total = 0.0
    for word in order:
        frequency, repeats = bigrams.frequencies[word], bigrams.repeats[word]
        old = clustering.classes[word]
        _read_context(bigrams, word, clustering.classes, context)
        _add(clustering, old, context, frequency, repeats, -1)
        new = _likeliest(clustering, context, frequency, repeats, gains)
        if new != old:
            # Rough gains propose and exact ones decide, so the likelihood never falls.
            gain = _gain(clustering, new, context, frequency, repeats)
            gain -= _gain(clustering, old, context, frequency, repeats)
            if gain > _ROUNDING * frequency:
                clustering.classes[word] = new
                total += gain
        _add(clustering, clustering.classes[word], context, frequency, repeats, 1)
    return total


@kernel
def _read_context(bigrams: Bigrams, word: int, classes: Array, context: _Context) -> None:
    neighbours, starts = bigrams.neighbours
    for side in range(2):
        counts, seen, size = context.counts[side], context.seen[side], 0
        for i in range(context.sizes[side]):
            counts[seen[i]] = 0
        for i in range(starts[2 * word + side], starts[2 * word + side + 1]):
            other = classes[neighbours[i]]
            if counts[other] == 0:
                seen[size] = other
                size += 1
            counts[other] += bigrams.counts[i]
        context.sizes[side] = size


@kernel
def _add(
    clustering: _Clustering, k: int, context: _Context, frequency: int, repeats: int, sign: int
) -> None:
    """Count a word in class k, or with a sign of -1 take it out."""
    clustering.frequencies[k] += sign * frequency
    for side in range(2):
        clustering.bigrams[side, k, k] += sign * repeats
        for i in range(context.sizes[side]):
            other = context.seen[side, i]
            clustering.bigrams[side, other, k] += sign * context.counts[side, other]
            clustering.bigrams[1 - side, k, other] += sign * context.counts[side, other]


@kernel
def _likeliest(
    clustering: _Clustering, context: _Context, frequency: int, repeats: int, gains: Array
) -> int:
    """The best class by rough gains, for a word that is in none."""
    for k in range(len(gains)):
        gains[k] = np.float32(-2) * rough_gain(clustering.frequencies[k], frequency)
    for side in range(2):
        for i in range(context.sizes[side]):
            other = context.seen[side, i]
            row, count = clustering.bigrams[side, other], context.counts[side, other]
            for k in range(len(gains)):
                gains[k] += rough_gain(row[k], count)
    for i in range(len(gains) if repeats else context.sizes[BEFORE]):
        own = i if repeats else context.seen[BEFORE, i]
        gains[own] += _overlap(clustering, own, context, repeats)
    best, most = BOUNDARY + 1, gains[BOUNDARY + 1]
    for k in range(best, len(gains)):
        if gains[k] > most:
            best, most = k, gains[k]
    return best


@kernel
def _gain(
    clustering: _Clustering, k: int, context: _Context, frequency: int, repeats: int
) -> float:
    """What the log likelihood gains when a word that is in no class joins class k."""
    gain = _overlap(clustering, k, context, repeats)
    for side in range(2):
        for i in range(context.sizes[side]):
            other = context.seen[side, i]
            gain += exact_gain(clustering.bigrams[side, other, k], context.counts[side, other])
    return gain - 2 * exact_gain(clustering.frequencies[k], frequency)


@kernel
def _overlap(clustering: _Clustering, k: int, context: _Context, repeats: int) -> float:
    """What a sum over both sides misses: the bigram (k, k) grows by both, and by the repeats."""
    before, after = context.counts[BEFORE, k], context.counts[AFTER, k]
    if not repeats and not (before and after):
        return 0.0
    count = clustering.bigrams[BEFORE, k, k]
    apart = exact_gain(count, before) + exact_gain(count, after)
    return exact_gain(count, before + after + repeats) - apart
