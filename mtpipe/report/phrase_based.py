"""Explanations from the phrase-based decoder."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from mtpipe.decoder.config import UNKNOWN
from mtpipe.decoder.phrase import explanation as decoded
from mtpipe.ragged import Array
from mtpipe.report.explanation import Explanation, Option, Phrase, RunnerUp, Share
from mtpipe.report.features import feature_titles
from mtpipe.system.engines.engine import Sentence, Translation
from mtpipe.system.engines.phrase import PhraseEngine, translation_of
from mtpipe.text.filters import Memo

RUNNERS_UP, REASONS = 4, 3
_DIGITS, _LEAST_REASON = 3, 0.005


class PhraseExplainer:
    def __init__(self, engine: PhraseEngine, shown: Callable[[bytes], str]) -> None:
        self._engine, self._shown = engine, Memo(shown).__getitem__
        self.batch_bytes, self.callers = engine.batch_bytes, engine.callers
        config = engine.decoder.config
        titles = feature_titles(config.features)
        self._titles, self._fixed = list(titles.values()), titles[config.of_kind(UNKNOWN)[0].name]
        self._weights = np.zeros((len(config.weights), len(config.features)))  # (column, feature)
        for number, columns in enumerate(config.columns.values()):
            self._weights[columns, number] = config.weights[columns.start : columns.stop]
        self._option = Memo(self._new_option).__getitem__

    def translate(self, sentences: Sequence[Sentence]) -> list[Translation]:
        found = self._engine.decoder.explain(self._engine.lines(sentences), RUNNERS_UP)
        return list(map(self._explained, sentences, found))

    def _explained(self, sentence: Sentence, found: decoded.Explained) -> Translation:
        translations = found.translations
        best = translation_of(sentence._replace(linked=True), translations.phrases[0])
        scores = translations.values @ self._weights  # (translation, feature)
        explanation = Explanation(
            list(map(self._shown, sentence.words)),
            list(map(self._shown, best.words)),
            best.links,
            best.unknown,
            list(self._phrases(found)),
            self._shares(scores[0]),
            list(map(self._runner_up, translations.texts[1:], scores[1:] - scores[0])),
        )
        return best._replace(explanation=explanation)

    def _phrases(self, found: decoded.Explained) -> Iterator[Phrase]:
        end = 0
        for phrase, choice in zip(found.translations.phrases[0], found.choices):
            start, end = end, end + len(phrase.words)
            chosen, *rivals = map(self._option, [choice.chosen, *choice.rivals])
            gain = round(choice.gain, _DIGITS)
            yield Phrase(phrase[:2], (start, end), gain, chosen, rivals, choice.options)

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
