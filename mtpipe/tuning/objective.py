"""What tuning maximises. The optimisers see only rows of statistics that add up over sentences."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from mtpipe.metrics.ngrams import REFERENCE_LENGTH, TOTALS, bleu_statistics, corpus_bleu
from mtpipe.metrics.tokenizers import DEFAULT, tokenizer_for, word_splitter
from mtpipe.ragged import Array, Ragged
from mtpipe.text.escapes import unescape
from mtpipe.text.filters import Memo
from mtpipe.vocabulary import Vocabulary


class Objective(Protocol):
    name: str

    def statistics(self, sentence: int, texts: Sequence[bytes]) -> Array:
        """A row for each of these translations of a dev sentence."""

    def score(self, sums: Array) -> Array:
        """From summed statistics, which are the last axis. Higher is better."""

    def lengths(self, statistics: Array) -> tuple[Array, Array]:
        """Of the translations and of their references."""


def gradient(objective: Objective, sums: Array) -> Array:
    """What one more of each statistic adds to the log of the score, times the corpus's length.

    So a sentence's gain has the same size in any corpus, however long or well translated.
    """
    sums = sums + 1.0  # or a count of zero would have no slope
    score = objective.score(sums)
    return objective.lengths(sums)[1] * (objective.score(sums + np.eye(len(sums))) / score - 1)


class Bleu:
    """On the text's own tokens, cut further if sacreBLEU has a tokeniser for the language."""

    name = "BLEU"

    def __init__(self, references: Sequence[Sequence[bytes]], language: str | None = None) -> None:
        self._tokenize, self._cut = tokenizer_for(language), Memo(self._cut_token).__getitem__
        self._vocabulary = Vocabulary()
        self._references = [self._encode(lines) for lines in references]

    def statistics(self, sentence: int, texts: Sequence[bytes]) -> Array:
        return bleu_statistics(self._encode(texts), self._references[sentence])

    def score(self, sums: Array) -> Array:
        return corpus_bleu(sums)

    def lengths(self, statistics: Array) -> tuple[Array, Array]:
        return statistics[..., TOTALS], statistics[..., REFERENCE_LENGTH]

    def _encode(self, lines: Sequence[bytes]) -> Ragged:
        if self._tokenize != DEFAULT:
            lines = [b" ".join(map(self._cut, line.split())) for line in lines]
        return self._vocabulary.encode(b"\n".join(lines) + b"\n")

    def _cut_token(self, token: bytes) -> bytes:
        return word_splitter(self._tokenize)(unescape(token.decode(errors="replace"))).encode()
