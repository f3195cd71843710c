"""Scoring many sentences at once, an order at a time.

This gives what `query.score_word` gives. There each look-up waits for the last; here we find all
the bigrams, then the trigrams that they allow, and so on, so that many entries load at once.
"""

from typing import NamedTuple

import numpy as np

from mtpipe.formats.lm.layout import NO_RIGHT_EXTENSION, SIGN, UNKNOWN_WORD
from mtpipe.hashing import hash_bytes
from mtpipe.jit import compiled, kernel
from mtpipe.lm.model import Model, find_word, locate_all, read, unigram
from mtpipe.lm.query import as_float, finite
from mtpipe.ragged import Array, Ragged
from mtpipe.vocabulary import LF, split_words

# `length` is that of the n-gram that gave the log10 probability.
TOKEN = np.dtype((np.record, [("word", "i4"), ("probability", "f4"), ("length", "i4")]))
# Sums over one sentence: log10 probabilities and numbers of tokens. </s> counts as a token.
SCORE = np.dtype(
    (np.record, [("total", "f8"), ("tokens", "i8"), ("unknown_total", "f8"), ("unknown", "i8")])
)
_GROUP = 2048  # tokens that are scored together, about
_RUN = 256  # n-grams that are located together


class _Matches(NamedTuple):
    """The tokens whose n-gram may reach one word further back, from right to left."""

    positions: Array
    nodes: Array
    words: Array  # for one run: those further words
    places: Array


@compiled
def sum_scores(sentences: Ragged) -> Array:
    """A SCORE for each row of TOKENs."""
    scores: Array = np.zeros(len(sentences.starts) - 1, SCORE)
    for line, score in enumerate(scores):
        for token in sentences.values[sentences.starts[line] + 1 : sentences.starts[line + 1]]:
            score.total += token.probability
            score.tokens += 1
            if token.word == UNKNOWN_WORD:
                score.unknown_total += token.probability
                score.unknown += 1
    return scores


@compiled
def score_sentences(model: Model, text: Array, begin: bool, end: bool) -> Array:
    """The total of each row of `score_tokens`, rounded at each step as kenlm rounds it."""
    tokens, starts = score_tokens(model, text, begin, end)
    totals = np.zeros(len(starts) - 1, np.float32)
    for line in range(len(totals)):
        total = np.float32(0)
        for token in tokens[starts[line] + 1 : starts[line + 1]]:
            total += token.probability
        totals[line] = total
    return totals


@compiled
def score_tokens(model: Model, text: Array, begin: bool, end: bool) -> Ragged:
    """A row of TOKENs for each LF-terminated line. Each starts with one for <s>, never scored.

    `begin` says whether the words follow that <s>, and `end` whether </s> follows them.
    """
    spans, starts = split_words(text, _count_lines(text))
    tokens = np.empty(len(spans) + 2 * len(starts), TOKEN)
    positions, nodes = np.empty(len(tokens), np.int64), np.empty(len(tokens), np.uint64)
    matches = _Matches(positions, nodes, np.empty(_RUN, np.int64), np.empty(_RUN, np.int64))
    ends = np.zeros(len(starts), np.int64)
    at = first = 0
    for line in range(len(starts) - 1):
        tokens[at].word, tokens[at].length = model.begin, 0
        for span in spans[starts[line] : starts[line + 1]]:
            at += 1
            word = find_word(model, hash_bytes(text, span[0], span[1]))
            tokens[at].word, tokens[at].length = word, 1
        tokens[at + 1].word, tokens[at + 1].length = model.end, 1
        ends[line + 1] = at = at + 1 + end
        if at - first >= _GROUP or line == len(starts) - 2:
            _score_group(model, tokens[first : at + 1], matches, begin)
            first = at
    return Ragged(tokens[:at], ends)


@kernel
def _count_lines(text: Array) -> int:
    lines = 0
    for byte in text:
        lines += byte == LF
    return lines


@kernel
def _score_group(model: Model, tokens: Array, matches: _Matches, begin: bool) -> None:
    """The last token only stands after the others."""
    tokens[-1].length = 0
    count = _match_words(model, tokens, matches, begin)
    for n in range(2, model.order + 1):
        count = _match_longer(model, n, tokens, matches, count)
    for token in tokens:
        token.probability = finite(token.probability)


@kernel
def _match_words(model: Model, tokens: Array, matches: _Matches, begin: bool) -> int:
    """Score unigrams, and list the tokens that may end a bigram. Returns their number.

    We go backwards. A token then has its probability before the one to its left adds a back-off
    to it, which a longer match will replace.
    """
    count, extends_left = 0, False  # of the token to the right
    for i in range(len(tokens) - 2, -1, -1):
        token, right = tokens[np.uint64(i)], tokens[np.uint64(i + 1)]
        probability, backoff = unigram(model, token.word)
        token.probability = as_float(probability | SIGN)
        if token.length or begin:
            right.probability += as_float(backoff)
            _list(matches, count, i + 1, np.uint64(right.word))
            count += extends_left & (backoff != NO_RIGHT_EXTENSION)
        extends_left = (probability < SIGN) & (token.length > 0)
    return count


@kernel
def _match_longer(model: Model, n: int, tokens: Array, matches: _Matches, listed: int) -> int:
    """As `_match_words`, for n-grams. The list is rewritten in place."""
    count, right, right_node = 0, -1, np.uint64(0)  # the last token found, if it may extend left
    for first in range(0, listed, _RUN):
        size = min(_RUN, listed - first)
        positions, nodes = (
            matches.positions[first : first + size],
            matches.nodes[first : first + size],
        )
        for k, i in enumerate(positions):
            matches.words[k] = tokens[np.uint64(i - n + 1)].word
        locate_all(model, n, nodes, matches.words[:size], matches.places[:size])
        for k, i in enumerate(positions):
            node = nodes[k]
            found, probability, backoff = read(model, n, node, matches.places[k])
            if found:
                token = tokens[np.uint64(i)]
                token.probability, token.length = as_float(probability | SIGN), n
                tokens[np.uint64(i + 1)].probability += as_float(backoff)
                _list(matches, count, i + 1, right_node)
                count += (right == i + 1) & (backoff != NO_RIGHT_EXTENSION)
                right, right_node = (i if probability < SIGN else -1), node
    return count


@kernel
def _list(matches: _Matches, count: int, position: int, node: np.uint64) -> None:
    """It stays listed only if the caller then raises the count, which takes no branch."""
    matches.positions[np.uint64(count)], matches.nodes[np.uint64(count)] = position, node
