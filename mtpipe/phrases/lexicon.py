"""Lexical weights (Koehn, Och and Marcu 2003), from the relative frequencies of the links.

lex(e|f) has a factor for each target word: its mean probability given the words that it is linked
to, or given NULL. A phrase pair holds all the links of its words, so that factor is the same in
every pair that holds the token, and is worked out once.
"""

import numpy as np

from mtpipe.hashing import SEED, find_slot, mix, new_index, with_room
from mtpipe.jit import compiled
from mtpipe.phrases.corpus import Batch, Corpus, Side
from mtpipe.ragged import Array

_DECIMALS = 7  # as in Moses's lexicon files


def set_weights(corpus: Corpus) -> None:
    """Set the `weight` of every token."""
    source, target = _WordCounts(corpus.source), _WordCounts(corpus.target)
    index, size = new_index(0), 0
    for batch in corpus.batches:
        index = with_room(index, size + len(batch.links))
        size += _count_links(corpus, batch, index, batch.weight)[1]
        source.count(batch.source, batch.links[:, 0], batch.weight)
        target.count(batch.target, batch.links[:, 1], batch.weight)
    for batch in corpus.batches:
        joint = _count_links(corpus, batch, index, 0)[0]
        sources, targets = batch.links.T.astype(np.int64)
        source.weigh(batch.source, sources, joint / target.totals(batch.target, targets))
        target.weigh(batch.target, targets, joint / source.totals(batch.source, sources))


class _WordCounts:
    """How often each word of one side is linked, and how often it has no link."""

    def __init__(self, side: Side) -> None:
        self._tokens = side.tokens
        self._totals = np.zeros(side.spellings.rows, np.int64)  # both kinds
        self._unlinked = np.zeros(side.spellings.rows, np.int64)
        self._all_unlinked = 0

    def count(self, span: slice, linked: Array, weight: int) -> None:
        words = self._tokens["word"][span]
        links = np.bincount(linked, minlength=len(words))
        np.add.at(self._totals, words, weight * np.maximum(links, 1))
        np.add.at(self._unlinked, words[links == 0], weight)
        self._all_unlinked += weight * int(np.count_nonzero(links == 0))

    def totals(self, span: slice, positions: Array) -> Array:
        return self._totals[self._tokens["word"][span][positions]]

    def weigh(self, span: slice, linked: Array, probabilities: Array) -> None:
        tokens = self._tokens[span]
        links = np.bincount(linked, minlength=len(tokens))
        weights = np.bincount(linked, _rounded(probabilities), len(tokens)) / np.maximum(links, 1)
        unlinked = np.flatnonzero(links == 0)
        weights[unlinked] = _rounded(self._unlinked[tokens["word"][unlinked]] / self._all_unlinked)
        tokens["weight"] = weights


def _rounded(probabilities: Array) -> Array:
    return np.maximum(probabilities.round(_DECIMALS), 10.0**-_DECIMALS)


def _count_links(corpus: Corpus, batch: Batch, index: Array, step: int) -> tuple[Array, int]:
    counts = np.empty(len(batch.links), np.int32)
    source, target = corpus.source.tokens[batch.source], corpus.target.tokens[batch.target]
    return counts, _add_word_pairs(source, target, batch.links, index, step, counts)


@compiled
def _add_word_pairs(
    source: Array, target: Array, links: Array, index: Array, step: int, counts: Array
) -> int:
    """Add `step` to the count of each link's words, and note it. Returns how many pairs are new."""
    new = 0
    for i in range(len(links)):
        key = mix(mix(SEED, source[links[i, 0]].word), target[links[i, 1]].word)
        slot = index[find_slot(index, key)]
        new += slot.value == 0
        slot.key = key
        slot.value += step
        counts[i] = slot.value
    return new
