"""The decoder's best translations, reranked with a neural model's score for each."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mtpipe.decoder.translations import Translations, Wanted
from mtpipe.files import TextFile
from mtpipe.formats.rerank_weights import TOTAL, read_weights
from mtpipe.neural.model import load_model
from mtpipe.neural.rescoring import TooLong, score_pairs
from mtpipe.neural.settings import FEATURE
from mtpipe.ragged import Array
from mtpipe.system.description import Description
from mtpipe.system.engines.engine import Sentence, Translation
from mtpipe.system.engines.phrase import PhraseEngine, translation_of


class Ranking(NamedTuple):
    found: Translations
    scores: Array  # (translation, feature), weighted

    def order(self) -> Array:
        return np.argsort(-self.scores.sum(axis=1), kind="stable")


class HybridEngine:
    def __init__(self, folder: Path, description: Description, threads: int) -> None:
        self.phrases = PhraseEngine(folder, description, threads)
        self.batch_bytes, self.callers = self.phrases.batch_bytes, self.phrases.callers
        self.model = load_model(folder / "neural")
        self._request = Wanted(description.n_best, distinct=True, phrases=True)
        self._weights = self._read_weights(TextFile(folder / "rerank.weights"))

    def _read_weights(self, file: TextFile) -> Array:
        """(column, feature): the decoder's columns and features, and then the network's."""
        config, given = self.phrases.decoder.config, read_weights(file)
        total = sum(given.pop(TOTAL, []))
        columns = config.columns | {FEATURE: range(len(config.weights), len(config.weights) + 1)}
        if any(len(row) != len(columns.get(name, ())) for name, row in given.items()):
            raise file.error("does not fit moses.ini; build the system again")
        weights, decoding = np.zeros((len(config.weights) + 1, len(columns))), [*config.weights, 0]
        for feature, (name, own) in enumerate(columns.items()):
            weights[own, feature] = total * np.take(decoding, own) + given.get(name, 0)
        return weights

    def translate(self, sentences: Sequence[Sentence]) -> list[Translation]:
        return [
            translation_of(sentence, ranking.found.phrases[ranking.order()[0]])
            for sentence, ranking in zip(sentences, self.rank(sentences))
        ]

    def rank(self, sentences: Sequence[Sentence]) -> list[Ranking]:
        lists = self.phrases.decoder.translations(self.phrases.lines(sentences), self._request)
        return [
            Ranking(found, np.column_stack([found.values, neural]) @ self._weights)
            for found, neural in zip(lists, self._scores(sentences, lists))
        ]

    def _scores(self, sentences: Sequence[Sentence], lists: list[Translations]) -> list[Array]:
        sources = [
            b" ".join(s.words).decode() for s, own in zip(sentences, lists) for _ in own.texts
        ]
        targets = [text.decode(errors="replace") for own in lists for text in own.texts]
        try:
            scores = score_pairs(self.model, sources, targets, threads=1)[:, 0]
        except TooLong:  # such a line is ranked by the decoder's features alone
            if len(lists) == 1:
                return [np.zeros(len(targets))]
            return [self._scores([s], [own])[0] for s, own in zip(sentences, lists)]
        return np.split(scores, np.cumsum([len(own.texts) for own in lists])[:-1])
