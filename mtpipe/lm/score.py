"""The probabilities of whole sentences, and the perplexity of a text."""

import functools
from collections.abc import Iterator
from importlib.util import find_spec

import numpy as np

from mtpipe.files import StrPath, TextFile
from mtpipe.formats.probing import OtherKind, extend_key, home_cell, is_binary
from mtpipe.jit import compiled, kernel, prefetch
from mtpipe.lm.model import LanguageModel, load
from mtpipe.lm.query import CONTEXT, UNKNOWN_WORD, begin_state, score_word, word_id
from mtpipe.lm.symbols import plain_words
from mtpipe.parallel import ordered_map
from mtpipe.ragged import Array
from mtpipe.vocabulary import as_array, split_words

# Sums over one sentence: log10 probabilities and numbers of tokens. </s> counts as a token.
SCORE = np.dtype(
    (np.record, [("total", "f8"), ("tokens", "i8"), ("unknown_total", "f8"), ("unknown", "i8")])
)
_AHEAD = 6  # words between a prefetch and its use


class Totals:
    """SCOREs summed over a text."""

    def __init__(self) -> None:
        self.total = self.unknown_total = 0.0
        self.tokens = self.unknown = 0

    def add(self, scores: Array) -> None:
        self.total += float(scores["total"].sum())
        self.unknown_total += float(scores["unknown_total"].sum())
        self.tokens += int(scores["tokens"].sum())
        self.unknown += int(scores["unknown"].sum())

    def perplexity(self) -> float:
        return _perplexity(self.total, self.tokens)

    def __str__(self) -> str:
        if not self.tokens:
            return "no sentences"
        known = _perplexity(self.total - self.unknown_total, self.tokens - self.unknown)
        return (
            f"perplexity {self.perplexity():.4f} over {self.tokens:,} tokens; "
            f"{known:.4f} without the {self.unknown:,} unknown"
        )


def _perplexity(total: float, tokens: int) -> float:
    return 10 ** min(-total / max(tokens, 1), 300)


def score_text(path: StrPath, text: TextFile, threads: int = 1) -> Iterator[Array]:
    """A SCORE for each line of the text, a block at a time."""
    blocks = (plain_words(block.data) for block in text.blocks())
    try:
        return ordered_map(functools.partial(score_lines, load(path, threads)), blocks, threads)
    except OtherKind:
        if not (is_binary(path) and find_spec("kenlm")):
            raise
    from mtpipe.lm.other_kinds import score_with_kenlm

    return (np.array(rows, SCORE) for rows in score_with_kenlm(path, blocks, threads))


def score_lines(model: LanguageModel, lines: bytes) -> Array:
    """A SCORE for each LF-terminated line."""
    text, scores = as_array(lines), np.zeros(lines.count(b"\n"), SCORE)
    spans, starts = split_words(text, len(scores))
    _score_sentences(model, text, spans, starts, np.zeros((2, model.order), CONTEXT), scores)
    return scores


@compiled
def _score_sentences(
    model: LanguageModel, text: Array, spans: Array, starts: Array, states: Array, scores: Array
) -> None:
    words = np.empty(starts[len(scores)], np.int64)
    for i in range(len(words)):
        words[i] = word_id(model, text, spans[i, 0], spans[i, 1])
    state, following = states[0], states[1]
    for line, score in enumerate(scores):
        begin_state(model, state)
        end = starts[line + 1]
        for i in range(starts[line], end + 1):
            _look_ahead(model, words, min(i + _AHEAD, len(words) - 1))
            word = words[i] if i < end else model.end
            probability, _ = score_word(model, state, word, following)
            state, following = following, state
            score.total += probability
            score.tokens += 1
            if word == UNKNOWN_WORD:
                score.unknown_total += probability
                score.unknown += 1


@kernel
def _look_ahead(model: LanguageModel, words: Array, last: int) -> None:
    """Start to load the n-grams that end at a word."""
    if last > 0:
        key = np.uint64(words[last])
        for context in range(1, min(model.order, last + 1)):
            key = extend_key(key, words[last - context])
            prefetch(model.cells, np.int64(home_cell(model.tables[context], key)))
