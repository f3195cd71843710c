"""What tuning maximises. The optimisers see only rows of statistics that add up over sentences."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from mtpipe.metrics.chrf import characters
from mtpipe.metrics.ngrams import (
    CHRF_ORDER,
    REFERENCE_LENGTH,
    TOTALS,
    bleu_statistics,
    chrf_statistics,
    corpus_bleu,
    corpus_chrf,
)
from mtpipe.metrics.tokenizers import DEFAULT, tokenizer_for, word_splitter
from mtpipe.ragged import Array, Ragged
from mtpipe.text.escapes import unescape
from mtpipe.text.filters import Memo
from mtpipe.text.subwords import MARK
from mtpipe.tuning.settings import METRICS, TuneSettings
from mtpipe.vocabulary import Vocabulary


class Objective(Protocol):
    name: str
    slack: float  # the part by which translations may outgrow the references, if that scores better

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

    name, slack = METRICS["bleu"], 0.0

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


class Chrf:
    """On the characters that the tokens stand for, without entities and the marks of subwords."""

    # chrF weighs recall more, so a weak system would gain by padding its output without end.
    name, slack = METRICS["chrf"], 0.1

    def __init__(self, references: Sequence[Sequence[bytes]]) -> None:
        self._references = [self._encode(lines) for lines in references]

    def statistics(self, sentence: int, texts: Sequence[bytes]) -> Array:
        return chrf_statistics(self._encode(texts), self._references[sentence])

    def score(self, sums: Array) -> Array:
        return corpus_chrf(sums)

    def lengths(self, statistics: Array) -> tuple[Array, Array]:
        return statistics[..., CHRF_ORDER], statistics[..., 2 * CHRF_ORDER]

    def _encode(self, lines: Sequence[bytes]) -> Ragged:
        texts = (line.decode(errors="replace").replace(" ", "") for line in lines)
        return characters([unescape(text.replace(MARK, "")) for text in texts])


class Both:
    """The mean of BLEU and chrF, with length in characters.

    A weak system matches so few long n-grams that BLEU alone is mostly luck, and a word with one
    wrong suffix earns nothing, so short and common words win.
    """

    name, slack = METRICS["both"], 0.03

    def __init__(self, bleu: Bleu, chrf: Chrf) -> None:
        self._bleu, self._chrf = bleu, chrf

    def statistics(self, sentence: int, texts: Sequence[bytes]) -> Array:
        return np.hstack([own.statistics(sentence, texts) for own in (self._bleu, self._chrf)])

    def score(self, sums: Array) -> Array:
        words, letters = np.split(sums, [REFERENCE_LENGTH + 1], axis=-1)
        return (self._bleu.score(words) + self._chrf.score(letters)) / 2

    def lengths(self, statistics: Array) -> tuple[Array, Array]:
        return self._chrf.lengths(statistics[..., REFERENCE_LENGTH + 1 :])


def new_objective(references: Sequence[Sequence[bytes]], settings: TuneSettings) -> Objective:
    if settings.metric == "chrf":
        return Chrf(references)
    bleu = Bleu(references, settings.language)
    return bleu if settings.metric == "bleu" else Both(bleu, Chrf(references))
