"""From counted pairs to the rows of the tables, with all that depends on the source phrase."""

from typing import NamedTuple

import numpy as np

from mtpipe.jit import compiled, kernel, prefetch
from mtpipe.phrases.corpus import Corpus
from mtpipe.phrases.counting import Tokens
from mtpipe.phrases.ordering import AHEAD, sort_phrases
from mtpipe.phrases.smoothing import Smoothing, smoothed
from mtpipe.ragged import Array

PHRASE_SCORES = 4
INVERSE, INVERSE_LEXICAL, DIRECT, DIRECT_LEXICAL = range(PHRASE_SCORES)


class Rows(NamedTuple):
    pairs: Array
    sources: Array  # a rising number for each source phrase
    source_counts: Array  # c(f)
    scores: Array  # (rows, 4): p(f|e), lex(f|e), p(e|f), lex(e|f)

    def take(self, rows: Array) -> "Rows":
        return Rows(*(column.take(rows, axis=0) for column in self))


def score_pairs(corpus: Corpus, pairs: Array, smoothing: Smoothing) -> Rows:
    """Pairs come in order of target phrase, with all the pairs of each source phrase."""
    order, groups = sort_phrases(corpus.source, pairs["source"], pairs["source_length"])
    pairs, sizes = pairs.take(order), np.diff(groups)
    scores = np.empty((len(pairs), PHRASE_SCORES))
    tokens = Tokens(corpus.source.tokens, corpus.target.tokens)
    counts = _score_by_source(tokens, pairs, groups, smoothing, scores)
    return Rows(pairs, np.repeat(np.arange(len(sizes)), sizes), np.repeat(counts, sizes), scores)


@compiled
def _score_by_source(
    tokens: Tokens, pairs: Array, groups: Array, smoothing: Smoothing, scores: Array
) -> Array:
    counts = np.empty(len(groups) - 1)
    for i, (first, end) in enumerate(zip(groups[:-1], groups[1:])):
        counts[i] = score_group(tokens, pairs[first:], end - first, smoothing, scores[first:])
    return counts


@kernel
def score_group(tokens: Tokens, pairs: Array, size: int, smoothing: Smoothing, out: Array) -> int:
    """Score the first `size` pairs, which are all those of one source phrase. Returns c(f)."""
    source_count = 0
    for pair in pairs[:size]:
        source_count += pair.weight
    for row, pair in enumerate(pairs[:size]):
        later = pairs[min(row + AHEAD, len(pairs) - 1)]
        prefetch(tokens.source, later.inverse_source)
        prefetch(tokens.target, later.target)
        count = smoothed(smoothing, pair.count, size, pair.target_pairs)
        count *= pair.weight / pair.count
        # Kneser-Ney's share from the back-off can pass 1 when there are few pairs.
        out[row, INVERSE] = min(count / pair.target_count, 1.0)
        out[row, DIRECT] = min(count / source_count, 1.0)
        out[row, INVERSE_LEXICAL] = _lexical(tokens.source, pair.inverse_source, pair.source_length)
        out[row, DIRECT_LEXICAL] = _lexical(tokens.target, pair.target, pair.target_length)
    return source_count


@kernel
def _lexical(tokens: Array, start: int, length: int) -> float:
    weight = 1.0
    for token in tokens[start : start + length]:
        weight *= token.weight
    return weight
