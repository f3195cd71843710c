"""BLEU on numbered words, compiled, for the inner loops of tuning and decoding.

Scores that are reported come from sacrebleu; tests hold these to the same values.
"""

import numpy as np

from mtpipe.hashing import ABSENT, SEED, find, find_or_add, mix, new_index
from mtpipe.jit import compiled, kernel
from mtpipe.ragged import Array, Ragged

ORDER = 4
# Statistics: matches for each order, then totals for each order, then the reference's length.
MATCHES, TOTALS, REFERENCE_LENGTH = 0, ORDER, 2 * ORDER
STATISTICS = 2 * ORDER + 1


def bleu_statistics(hypotheses: Ragged, references: Ragged) -> Array:
    """A row for each hypothesis of one sentence."""
    statistics = np.zeros((hypotheses.rows, STATISTICS), np.int32)
    _count(hypotheses, references, new_index(ORDER * len(references.values)), statistics)
    return statistics


def pairwise_bleu(sentences: Ragged) -> Array:
    """(hypothesis, reference): sentence BLEU, with 1 added to the counts above unigrams."""
    columns = []
    for row in range(sentences.rows):
        words = sentences.row(row)
        statistics = bleu_statistics(sentences, Ragged(words, np.array([0, len(words)])))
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


@compiled
def _count(hypotheses: Ragged, references: Ragged, index: Array, statistics: Array) -> None:
    most = np.zeros(ORDER * len(references.values), np.int32)  # in any one reference
    counts, size = np.zeros(len(most), np.int32), 0
    for row in range(len(references.starts) - 1):
        words = references.values[references.starts[row] : references.starts[row + 1]]
        counts[:size] = 0
        for start in range(len(words)):
            key = SEED
            for word in words[start : start + ORDER]:
                key = mix(key, word)
                ngram = find_or_add(index, key, size)
                size += ngram == size
                counts[ngram] += 1
                most[ngram] = max(most[ngram], counts[ngram])
    for row, out in enumerate(statistics):
        words = hypotheses.values[hypotheses.starts[row] : hypotheses.starts[row + 1]]
        counts[:size] = 0
        _match(words, index, most, counts, out)
        out[REFERENCE_LENGTH] = _closest_length(references, len(words))


@kernel
def _match(words: Array, index: Array, most: Array, counts: Array, out: Array) -> None:
    for n in range(ORDER):
        out[TOTALS + n] = max(0, len(words) - n)
    for start in range(len(words)):
        key = SEED
        for n, word in enumerate(words[start : start + ORDER]):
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
