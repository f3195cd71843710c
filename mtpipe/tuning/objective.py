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

# BLEU's share of what is raised, its share of what is reported, and the slack.
_BLENDS = {"both": (0.5, 0.5, 0.03), "chrf": (0.25, 0.0, 0.1)}


class Objective(Protocol):
    name: str
    slack: float  # the part by which translations may outgrow the references, if that scores better

    def statistics(self, sentence: int, texts: Sequence[bytes]) -> Array:
        """A row for each of these translations of a dev sentence."""

    def score(self, sums: Array) -> Array:
        """From summed statistics, which are the last axis. Higher is better."""

    def reported(self, sums: Array) -> Array:
        """Likewise, the metric that `name` names."""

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

    reported = score

    def lengths(self, statistics: Array) -> tuple[Array, Array]:
        return statistics[..., TOTALS], statistics[..., REFERENCE_LENGTH]

    def _encode(self, lines: Sequence[bytes]) -> Ragged:
        if self._tokenize != DEFAULT:
            lines = [b" ".join(map(self._cut, line.split())) for line in lines]
        return self._vocabulary.encode(b"\n".join(lines) + b"\n")

    def _cut_token(self, token: bytes) -> bytes:
        return word_splitter(self._tokenize)(unescape(token.decode(errors="replace"))).encode()


class Blend:
    """chrF and BLEU together, with length in characters.

    A weak system matches so few long n-grams that BLEU alone is mostly luck, and a word with one
    wrong suffix earns nothing. chrF alone hardly sees word order, and lets that go to ruin. It also
    weighs recall more, so a weak system would gain by padding its output without end.
    """

    def __init__(self, references: Sequence[Sequence[bytes]], settings: TuneSettings) -> None:
        self.name, self._bleu = METRICS[settings.metric], Bleu(references, settings.language)
        self._share, self._reported_share, self.slack = _BLENDS[settings.metric]
        self._references = list(map(_characters, references))

    def statistics(self, sentence: int, texts: Sequence[bytes]) -> Array:
        letters = chrf_statistics(_characters(texts), self._references[sentence])
        return np.hstack((self._bleu.statistics(sentence, texts), letters))

    def score(self, sums: Array) -> Array:
        return self._mixed(sums, self._share)

    def reported(self, sums: Array) -> Array:
        return self._mixed(sums, self._reported_share)

    def lengths(self, statistics: Array) -> tuple[Array, Array]:
        return statistics[..., -2 * CHRF_ORDER], statistics[..., -CHRF_ORDER]

    def _mixed(self, sums: Array, share: float) -> Array:
        words, letters = np.split(sums, [REFERENCE_LENGTH + 1], axis=-1)
        return share * corpus_bleu(words) + (1 - share) * corpus_chrf(letters)


def _characters(lines: Sequence[bytes]) -> Ragged:
    """Those that the tokens stand for, without entities and the marks of subwords."""
    texts = (line.decode(errors="replace").replace(" ", "") for line in lines)
    return characters([unescape(text.replace(MARK, "")) for text in texts])


def new_objective(references: Sequence[Sequence[bytes]], settings: TuneSettings) -> Objective:
    if settings.metric in _BLENDS:
        return Blend(references, settings)
    return Bleu(references, settings.language)
