"""The probabilities of whole sentences, and the perplexity of a text."""

import functools
from collections.abc import Iterator

import numpy as np

from mtpipe.files import StrPath, TextFile
from mtpipe.formats.fields import MAX_NUMBER_BYTES, write_byte, write_fixed, write_int
from mtpipe.jit import compiled
from mtpipe.lm.batch import score_tokens, sum_scores
from mtpipe.lm.model import Model, load
from mtpipe.lm.symbols import plain_words
from mtpipe.parallel import ordered_map
from mtpipe.ragged import Array
from mtpipe.vocabulary import LF, TAB, as_array, count_lines

_BLOCK_BYTES = 1 << 18  # its tokens then stay in the processor's cache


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
    blocks = (
        plain_words(block.data) for block in text.split(text.chunks(_BLOCK_BYTES), count_lines)
    )
    return ordered_map(functools.partial(score_lines, load(path, threads)), blocks, threads)


def score_lines(model: Model, lines: bytes) -> Array:
    """A SCORE for each LF-terminated line."""
    return sum_scores(score_tokens(model, as_array(lines), True, True))


@compiled
def format_scores(scores: Array, counts: bool) -> Array:
    """A line for each SCORE: its total, and perhaps its numbers of tokens and of unknown ones."""
    out, at = np.empty(3 * MAX_NUMBER_BYTES * len(scores), np.uint8), 0
    for score in scores:
        at = write_fixed(out, at, max(-1e12, min(score.total, 1e12)), 6)
        if counts:
            at = write_int(out, write_byte(out, at, TAB), score.tokens)
            at = write_int(out, write_byte(out, at, TAB), score.unknown)
        at = write_byte(out, at, LF)
    return out[:at]
