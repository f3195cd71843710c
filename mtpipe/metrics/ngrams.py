"""BLEU and chrF on numbered words and characters, compiled, for tuning and decoding.

Scores that are reported come from sacrebleu; tests hold these to the same values.
"""

import numpy as np

from mtpipe.hashing import ABSENT, SEED, find, find_or_add, mix, new_index
from mtpipe.jit import compiled, kernel
from mtpipe.ragged import Array, Ragged

ORDER = 4
# Statistics: matches for each order, then totals for each order, then the reference's length.
MATCHES, TOTALS, REFERENCE_LENGTH = 0, ORDER, 2 * ORDER
CHRF_ORDER, CHRF_BETA = 6, 2


def bleu_statistics(hypotheses: Ragged, references: Ragged) -> Array:
    """A row for each hypothesis of one sentence."""
    return _statistics(hypotheses, references, ORDER)


def chrf_statistics(hypotheses: Ragged, references: Ragged) -> Array:
    """For each hypothesis of one sentence: matches, then its n-grams, then the reference's.

    The reference is the one that suits the hypothesis best.
    """
    choices = []
    for row in range(references.rows):
        counts = _statistics(hypotheses, _only(references, row), CHRF_ORDER)
        matches, written = counts[:, :CHRF_ORDER], counts[:, CHRF_ORDER:-1]
        wanted = np.maximum(counts[:, -1:] - np.arange(CHRF_ORDER, dtype=np.int32), 0)
        choices.append(np.hstack((matches, written * (wanted > 0), wanted)))
    stacked = np.stack(choices)
    return stacked[corpus_chrf(stacked).argmax(axis=0), np.arange(hypotheses.rows)]


def _statistics(hypotheses: Ragged, references: Ragged, order: int) -> Array:
    statistics = np.zeros((hypotheses.rows, 2 * order + 1), np.int32)
    _count(hypotheses, references, new_index(order * len(references.values)), statistics)
    return statistics


def _only(sentences: Ragged, row: int) -> Ragged:
    words = sentences.row(row)
    return Ragged(words, np.array([0, len(words)]))


def pairwise_bleu(sentences: Ragged) -> Array:
    """(hypothesis, reference): sentence BLEU, with 1 added to the counts above unigrams."""
    columns = []
    for row in range(sentences.rows):
        words, statistics = sentences.row(row), bleu_statistics(sentences, _only(sentences, row))
        matches, totals = statistics[:, MATCHES:TOTALS], statistics[:, TOTALS:REFERENCE_LENGTH]
        smoothing, lengths = np.arange(ORDER) > 0, np.maximum(totals[:, 0], 1)
        precision = ((matches + smoothing) / np.maximum(totals + smoothing, 1)).prod(axis=1)
        columns.append(precision ** (1 / ORDER) * np.exp(np.minimum(0, 1 - len(words) / lengths)))
    return np.stack(columns, axis=1)


def corpus_bleu(sums: Array) -> Array:
    """From summed statistics in the last axis, out of 100, with sacrebleu's smoothing of zeros."""
    matches, totals = sums[..., MATCHES:TOTALS], sums[..., TOTALS:REFERENCE_LENGTH]
    smoothed = np.where(matches > 0, matches, 0.5 ** np.cumsum(matches == 0, axis=-1))
    precision = np.log(smoothed / np.maximum(totals, 1)).mean(axis=-1)
    brevity = np.minimum(0, 1 - sums[..., REFERENCE_LENGTH] / np.maximum(totals[..., 0], 1))
    return 100 * np.exp(precision + brevity) * (matches[..., 0] > 0) * (totals[..., -1] > 0)


def corpus_chrf(sums: Array) -> Array:
    """Likewise. Orders that either side is too short for are left out."""
    matches, written, wanted = np.split(sums, 3, axis=-1)
    orders, weight = np.maximum(((written > 0) & (wanted > 0)).sum(axis=-1), 1), CHRF_BETA**2
    precision, recall = ((matches / np.maximum(n, 1)).sum(axis=-1) for n in (written, wanted))
    f_score = (1 + weight) * precision * recall / np.maximum(weight * precision + recall, 1e-16)
    return 100 * f_score / orders


@compiled
def _count(hypotheses: Ragged, references: Ragged, index: Array, statistics: Array) -> None:
    order = statistics.shape[1] // 2
    most = np.zeros(order * len(references.values), np.int32)  # in any one reference
    counts, size = np.zeros(len(most), np.int32), 0
    for row in range(len(references.starts) - 1):
        words = references.values[references.starts[row] : references.starts[row + 1]]
        counts[:size] = 0
        for start in range(len(words)):
            key = SEED
            for word in words[start : start + order]:
                key = mix(key, word)
                ngram = find_or_add(index, key, size)
                size += ngram == size
                counts[ngram] += 1
                most[ngram] = max(most[ngram], counts[ngram])
    for row, out in enumerate(statistics):
        words = hypotheses.values[hypotheses.starts[row] : hypotheses.starts[row + 1]]
        counts[:size] = 0
        _match(words, index, most, counts, out)
        out[2 * order] = _closest_length(references, len(words))


@kernel
def _match(words: Array, index: Array, most: Array, counts: Array, out: Array) -> None:
    order = len(out) // 2
    for n in range(order):
        out[order + n] = max(0, len(words) - n)
    for start in range(len(words)):
        key = SEED
        for n, word in enumerate(words[start : start + order]):
            key = mix(key, word)
            ngram = find(index, key)
            if ngram == ABSENT:
                break
            counts[ngram] += 1
            out[MATCHES + n] += counts[ngram] <= most[ngram]


@kernel
def _closest_length(references: Ragged, length: int) -> int:
    """The shorter one, in a tie."""
    closest = references.starts[1] - references.starts[0]
    for row in range(1, len(references.starts) - 1):
        other = references.starts[row + 1] - references.starts[row]
        if (abs(other - length), other) < (abs(closest - length), closest):
            closest = other
    return closest
