"""From counted pairs to the rows of the tables, with all that depends on the source phrase."""

from typing import NamedTuple

import numpy as np

from mtpipe.jit import compiled, prefetch
from mtpipe.phrases.corpus import Corpus, Side
from mtpipe.phrases.ordering import AHEAD, sort_phrases
from mtpipe.phrases.smoothing import Smoother
from mtpipe.ragged import Array

INVERSE, INVERSE_LEXICAL, DIRECT, DIRECT_LEXICAL = range(4)


class Rows(NamedTuple):
    pairs: Array
    sources: Array  # a rising number for each source phrase
    source_counts: Array  # c(f)
    scores: Array  # (rows, 4): p(f|e), lex(f|e), p(e|f), lex(e|f)

    def take(self, rows: Array) -> "Rows":
        return Rows(*(column.take(rows, axis=0) for column in self))


def score_pairs(corpus: Corpus, pairs: Array, smooth: Smoother) -> Rows:
    """Pairs come in order of target phrase, with all the pairs of each source phrase."""
    order, runs = sort_phrases(corpus.source, pairs["source"], pairs["source_length"])
    pairs, sizes = pairs.take(order), np.diff(runs)
    counts = pairs["count"].astype(np.int64)
    sources = np.repeat(np.arange(len(sizes)), sizes)
    source_counts = np.add.reduceat(counts, runs[:-1])[sources]
    smoothed = smooth(counts, sizes[sources], pairs["target_pairs"])
    scores = np.empty((len(pairs), 4))
    # Kneser-Ney's share from the back-off can pass 1 when there are few pairs.
    scores[:, INVERSE] = np.minimum(smoothed / pairs["target_count"], 1)
    scores[:, DIRECT] = np.minimum(smoothed / source_counts, 1)
    scores[:, INVERSE_LEXICAL] = _lexical(
        corpus.source, pairs["inverse_source"], pairs["source_length"]
    )
    scores[:, DIRECT_LEXICAL] = _lexical(corpus.target, pairs["target"], pairs["target_length"])
    return Rows(pairs, sources, source_counts, scores)


def _lexical(side: Side, starts: Array, lengths: Array) -> Array:
    weights = np.ones(len(starts))
    _multiply_weights(side.tokens, starts.astype(np.int64), lengths.astype(np.int64), weights)
    return weights


@compiled
def _multiply_weights(tokens: Array, starts: Array, lengths: Array, weights: Array) -> None:
    for row in range(len(starts)):
        prefetch(tokens, starts[min(row + AHEAD, len(starts) - 1)])
        for i in range(starts[row], starts[row] + lengths[row]):
            weights[row] *= tokens[np.uint64(i)].weight
