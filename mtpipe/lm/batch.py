"""Scoring many sentences at once, an order at a time.

This gives what `query.score_word` gives. There each look-up waits for the last; here we find all
the bigrams, then the trigrams that they allow, and so on, so that many entries load at once.
"""

from typing import NamedTuple

import numpy as np

from mtpipe.formats.lm.layout import NO_RIGHT_EXTENSION, SIGN, UNKNOWN_WORD
from mtpipe.hashing import hash_bytes
from mtpipe.jit import compiled, kernel
from mtpipe.lm.model import Model, find_word, locate, read, unigram
from mtpipe.lm.query import as_float, finite
from mtpipe.ragged import Array, Ragged
from mtpipe.vocabulary import as_array, split_words

# `length` is that of the n-gram that gave the log10 probability.
TOKEN = np.dtype((np.record, [("word", "i4"), ("probability", "f4"), ("length", "i4")]))
# Sums over one sentence: log10 probabilities and numbers of tokens. </s> counts as a token.
SCORE = np.dtype(
    (np.record, [("total", "f8"), ("tokens", "i8"), ("unknown_total", "f8"), ("unknown", "i8")])
)
# A token whose n-gram may reach one word further back.
_MATCH = np.dtype((np.record, [("token", "i8"), ("node", "u8"), ("place", "i8")]))
_GROUP = 2048  # tokens that are scored together, about
_AHEAD = 16  # look-ups between `locate` and `read`


class Boundaries(NamedTuple):
    begin: bool = True  # whether sentences follow <s>
    end: bool = True  # whether </s> is scored


def score_tokens(model: Model, lines: bytes, boundaries: Boundaries) -> Ragged:
    """A row of TOKENs for each LF-terminated line. Each starts with one for <s>, never scored."""
    text = as_array(lines)
    return _score(model, text, *split_words(text, lines.count(b"\n")), boundaries)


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
def single_precision_totals(sentences: Ragged) -> Array:
    """The total of each row of TOKENs, rounded at each step as kenlm rounds it."""
    totals = np.zeros(len(sentences.starts) - 1, np.float32)
    for line in range(len(totals)):
        for token in sentences.values[sentences.starts[line] + 1 : sentences.starts[line + 1]]:
            totals[line] += token.probability
    return totals


@compiled
def _score(
    model: Model, text: Array, spans: Array, starts: Array, boundaries: Boundaries
) -> Ragged:
    tokens = np.empty(len(spans) + 2 * len(starts), TOKEN)
    ends, matches = np.zeros(len(starts), np.int64), np.empty(len(tokens), _MATCH)
    at = first = 0
    for line in range(len(starts) - 1):
        tokens[at].word, tokens[at].length = model.begin, 0
        for span in spans[starts[line] : starts[line + 1]]:
            at += 1
            word = find_word(model, hash_bytes(text, span[0], span[1]))
            tokens[at].word, tokens[at].length = word, 1
        tokens[at + 1].word, tokens[at + 1].length = model.end, 1
        ends[line + 1] = at = at + 1 + boundaries.end
        if at - first >= _GROUP or line == len(starts) - 2:
            _score_group(model, tokens[first : at + 1], matches, boundaries.begin)
            first = at
    return Ragged(tokens[:at], ends)


@kernel
def _score_group(model: Model, tokens: Array, matches: Array, begin: bool) -> None:
    """The last token only stands after the others."""
    tokens[-1].length = 0
    count = _match_words(model, tokens, matches, begin)
    for n in range(2, model.order + 1):
        count = _match_longer(model, n, tokens, matches[:count])
    for token in tokens:
        token.probability = finite(token.probability)


@kernel
def _match_words(model: Model, tokens: Array, matches: Array, begin: bool) -> int:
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
            match = matches[np.uint64(count)]
            match.token, match.node = i + 1, right.word
            count += extends_left & (backoff != NO_RIGHT_EXTENSION)
        extends_left = (probability < SIGN) & (token.length > 0)
    return count


@kernel
def _match_longer(model: Model, n: int, tokens: Array, matches: Array) -> int:
    """As `_match_words`, for n-grams. The list is rewritten in place."""
    count, extending, node = 0, -1, np.uint64(0)  # the last token found that may extend left
    for k in range(len(matches) + _AHEAD):
        if k < len(matches):
            match = matches[np.uint64(k)]
            word = tokens[np.uint64(match.token - n + 1)].word
            match.node, match.place = locate(model, n, match.node, word)
        if k < _AHEAD:
            continue
        match = matches[np.uint64(k - _AHEAD)]
        found, probability, backoff = read(model, n, match.node, match.place)
        if found:
            i, own_node = match.token, match.node
            token = tokens[np.uint64(i)]
            token.probability, token.length = as_float(probability | SIGN), n
            tokens[np.uint64(i + 1)].probability += as_float(backoff)
            longer = matches[np.uint64(count)]
            longer.token, longer.node = i + 1, node
            count += (extending == i + 1) & (backoff != NO_RIGHT_EXTENSION)
            extending, node = (i if probability < SIGN else -1), own_node
    return count
