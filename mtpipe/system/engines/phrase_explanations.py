"""Explanations from the decoder's feature values and choices."""

from collections.abc import Sequence

import numpy as np

from mtpipe.decoder import explanation as decoded
from mtpipe.decoder import translations
from mtpipe.decoder.config import UNKNOWN, Config
from mtpipe.decoder.titles import feature_titles
from mtpipe.ragged import Array
from mtpipe.system.engines.engine import Sentence, Translation
from mtpipe.system.engines.explanation import Explanation, Option, Phrase, RunnerUp, Share, Shown
from mtpipe.text.filters import Memo

RUNNERS_UP, REASONS = 4, 3
_DIGITS, _LEAST_REASON = 3, 0.005


class PhraseExplainer:
    def __init__(self, config: Config, shown: Shown, more_titles: Sequence[str] = ()) -> None:
        """`more_titles` are those of a reranker's features, which follow the decoder's."""
        self._shown = Memo(shown).__getitem__
        titles = feature_titles(config.features)
        self._titles = [*titles.values(), *more_titles]
        self._fixed = titles[config.of_kind(UNKNOWN)[0].name]
        self.weights = np.zeros((len(config.weights), len(config.features)))  # (column, feature)
        for number, columns in enumerate(config.columns.values()):
            self.weights[columns, number] = config.weights[columns.start : columns.stop]
        self._option = Memo(self._new_option).__getitem__

    def explanation(
        self, sentence: Sentence, best: Translation, texts: list[bytes], scores: Array
    ) -> Explanation:
        """`texts` are the best and its runners-up, and `scores` has a row of features for each."""
        return Explanation(
            list(map(self._shown, sentence.words)),
            list(map(self._shown, best.words)),
            best.links,
            best.unknown,
            shares=self._shares(scores[0]),
            runners_up=list(map(self._runner_up, texts[1:], scores[1:] - scores[0])),
        )

    def phrases(
        self, phrases: list[translations.Phrase], choices: list[decoded.Choice]
    ) -> list[Phrase]:
        explained, end = [], 0
        for phrase, choice in zip(phrases, choices):
            start, end = end, end + len(phrase.words)
            chosen, *rivals = map(self._option, [choice.chosen, *choice.rivals])
            gain = round(choice.gain, _DIGITS)
            explained.append(Phrase(phrase[:2], (start, end), gain, chosen, rivals, choice.options))
        return explained

    def _new_option(self, option: decoded.Option) -> Option:
        probability = option.probability and float(f"{option.probability:.2g}")
        return Option(self._shown(option.text), round(option.score, 2), probability)

    def _largest_first(self, scores: Array) -> list[tuple[str, float]]:
        pairs = zip(self._titles, scores.round(_DIGITS).tolist())
        return sorted((pair for pair in pairs if pair[1]), key=lambda pair: -abs(pair[1]))

    def _shares(self, scores: Array) -> list[Share]:
        """The penalty for unknown words would dwarf the rest, yet it seldom decides anything."""
        pairs = self._largest_first(scores)
        size = sum(abs(score) for title, score in pairs if title != self._fixed)
        return [
            Share(title, score, None if title == self._fixed else round(abs(score) / size, _DIGITS))
            for title, score in pairs
        ]

    def _runner_up(self, text: bytes, differences: Array) -> RunnerUp:
        largest = self._largest_first(differences)[:REASONS]
        reasons = sorted((p for p in largest if abs(p[1]) >= _LEAST_REASON), key=lambda p: p[1])
        words = [self._shown(word) for word in text.split(b" ") if word]
        return RunnerUp(words, round(float(differences.sum()), _DIGITS), reasons)
