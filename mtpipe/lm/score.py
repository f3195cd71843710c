"""The probabilities of whole sentences, and the perplexity of a text."""

import functools
from collections.abc import Iterator

from mtpipe.files import StrPath, TextFile
from mtpipe.lm.batch import Boundaries, score_tokens, sum_scores
from mtpipe.lm.model import Model, load
from mtpipe.lm.symbols import plain_words
from mtpipe.parallel import ordered_map
from mtpipe.ragged import Array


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
    return ordered_map(functools.partial(score_lines, load(path, threads)), blocks, threads)


def score_lines(model: Model, lines: bytes) -> Array:
    """A SCORE for each LF-terminated line."""
    return sum_scores(score_tokens(model, lines, Boundaries()))
