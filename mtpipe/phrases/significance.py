"""Significance pruning (Johnson, Martin, Foster and Kuhn 2007).

A pair stays if its phrases share more sentence pairs than chance explains, by Fisher's exact
test. All the sentences that hold a phrase count, whether or not it was extracted there.
"""

import math

import numpy as np

from mtpipe.jit import compiled, kernel
from mtpipe.phrases.concordance import Concordance, find_phrase, sentence_holds
from mtpipe.phrases.scoring import Rows
from mtpipe.ragged import Array

_EPSILON = 0.001
_SCAN_COST = 20  # of searching a sentence for a phrase, against looking up one occurrence


class Significance:
    """`threshold` is a least -log p, or `a+e` or `a-e`: just above or below log(sentences), which
    is the score of two phrases that are seen only once, and together.
    """

    def __init__(self, source: Concordance, target: Concordance, threshold: str) -> None:
        self._source, self._target = source, target
        self._sentences = len(source.sentence_starts) - 1
        alpha = math.log(self._sentences)
        named = {"a+e": alpha + _EPSILON, "a-e": alpha - _EPSILON}
        self._threshold = named[threshold] if threshold in named else float(threshold)

    def count_targets(self, pairs: Array) -> None:
        """Set `target_sentences`, for pairs as `count_pairs` gives them."""
        _count_targets(self._target, pairs, np.full(self._sentences, -1, np.int32))

    def significant_rows(self, rows: Rows) -> Array:
        scores = np.empty(len(rows.pairs))
        holds, counted, found = np.full((3, self._sentences), -1, np.int32)
        _score(self._source, self._target, rows.pairs, rows.sources, holds, counted, found, scores)
        return np.flatnonzero(scores > self._threshold)


@compiled
def _count_targets(target: Concordance, pairs: Array, marks: Array) -> None:
    row = 0
    while row < len(pairs):
        first, end = find_phrase(target, pairs[row].target, pairs[row].target_length)
        count = 0
        for sentence in target.sentences[first:end]:
            count += marks[sentence] != row
            marks[sentence] = row
        for pair in pairs[row : row + pairs[row].target_pairs]:
            pair.target_sentences = count
            row += 1


@compiled
def _score(
    source: Concordance,
    target: Concordance,
    pairs: Array,
    sources: Array,
    holds_source: Array,  # for each sentence, the last source phrase that was found in it
    counted: Array,  # for each sentence, the last row that counted it
    found: Array,  # room for the sentences of one source phrase
    scores: Array,
) -> None:
    size = 0
    for row, pair in enumerate(pairs):
        if row == 0 or sources[row] != sources[row - 1]:
            size = _list_sentences(source, pair, sources[row], holds_source, found)
        if size == 1 or pair.target_sentences == 1:
            joint = 1
        elif size * _SCAN_COST < pair.target_sentences:
            joint = 0
            for sentence in found[:size]:
                joint += sentence_holds(target, sentence, pair.target, pair.target_length)
        else:
            first, end = find_phrase(target, pair.target, pair.target_length)
            joint = 0
            for sentence in target.sentences[first:end]:
                if holds_source[sentence] == sources[row] and counted[sentence] != row:
                    counted[sentence] = row
                    joint += 1
        scores[row] = fisher(joint, size, pair.target_sentences, len(found))


@kernel
def _list_sentences(
    source: Concordance, pair: np.record, mark: int, marks: Array, found: Array
) -> int:
    first, end = find_phrase(source, pair.source, pair.source_length)
    size = 0
    for sentence in source.sentences[first:end]:
        if marks[sentence] != mark:
            marks[sentence], found[size] = mark, sentence
            size += 1
    return size


@kernel
def fisher(joint: int, source: int, target: int, total: int) -> float:
    """-log of the chance that phrases in so many of `total` sentences share `joint` or more."""
    neither = total - source - target
    first = _log_choose(source, joint) + _log_choose(total - source, target - joint)
    term = tail = 1.0  # relative to the first term
    for k in range(joint, min(source, target)):
        term *= (source - k) * (target - k) / ((k + 1.0) * (neither + k + 1.0))
        tail += term
        if term < 1e-12 * tail:
            break
        if tail > 1e30:  # far fewer than chance would give
            return 0.0
    return _log_choose(total, target) - first - math.log(tail)


@kernel
def _log_choose(n: int, k: int) -> float:
    return math.lgamma(n + 1.0) - math.lgamma(k + 1.0) - math.lgamma(n - k + 1.0)
