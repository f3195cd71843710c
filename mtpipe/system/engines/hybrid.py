"""The decoder's best translations, reranked with a neural model's score for each."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mtpipe.classes.tagger import ExternalTagger
from mtpipe.decoder.translations import Translations
from mtpipe.files import TextFile
from mtpipe.formats.rerank_weights import TOTAL, read_weights
from mtpipe.neural.model import load_model
from mtpipe.neural.rescoring import MAX_PIECES, TooLong, score_pairs
from mtpipe.neural.scoring import attention
from mtpipe.neural.settings import FEATURE
from mtpipe.ragged import Array
from mtpipe.system.engines.engine import Sentence, Translation
from mtpipe.system.engines.explanation import Attention, Shown
from mtpipe.system.engines.factoring import Factoring
from mtpipe.system.engines.feature_explanations import RUNNERS_UP
from mtpipe.system.engines.phrase import PhraseEngine, translation_of
from mtpipe.system.engines.phrase_explanations import PhraseExplainer


class Ranking(NamedTuple):
    found: Translations
    scores: Array  # (translation, feature), weighted
    source: str  # as the network read it

    def order(self) -> Array:
        return np.argsort(-self.scores.sum(axis=1), kind="stable")

    def translation(self, row: int) -> Translation:
        return translation_of(self.found, row)._replace(score=float(self.scores[row].sum()))


class HybridEngine:
    def __init__(
        self,
        folder: Path,
        candidates: int,
        threads: int,
        shown: Shown,
        tagger: ExternalTagger | None,
    ) -> None:
        self.phrases, self._candidates = PhraseEngine(folder, threads, shown, tagger), candidates
        self.batch_bytes, self.callers = self.phrases.batch_bytes // 4, self.phrases.callers
        self._model, self._shown = load_model(folder / "neural"), shown
        self._factored = Factoring(self._model.card.vocabulary, tagger)
        self._weights = self._read_weights(TextFile(folder / "rerank.weights"))
        self._explainer = PhraseExplainer(self.phrases.decoder.config, shown, ["Neural model"])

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
        return [best for [best] in self.n_best(sentences, 1)]

    def n_best(self, sentences: Sequence[Sentence], n: int) -> list[list[Translation]]:
        return [
            [ranking.translation(row) for row in ranking.order()[:n]]
            for ranking in self._rank(sentences, n)
        ]

    def explain(self, sentences: Sequence[Sentence]) -> list[Translation]:
        """With the reranked scores, and the network's attention to the winner."""
        return list(map(self._explained, sentences, self._rank(sentences, 1)))

    def _explained(self, sentence: Sentence, ranking: Ranking) -> Translation:
        rows = ranking.order()[: RUNNERS_UP + 1]
        best = ranking.translation(rows[0])
        texts = [ranking.found.texts[row] for row in rows]
        explanation = self._explainer.explanation(sentence, best, texts, ranking.scores[rows])
        attended = self._attention(ranking.source, texts[0])
        return best._replace(explanation=explanation._replace(attention=attended))

    def _attention(self, source: str, target: bytes) -> Attention | None:
        model, written = self._model, target.decode(errors="replace")
        vocabulary = model.card.vocabulary
        pieces = [*vocabulary.split_source(source), "</s>"], [*vocabulary.split(written), "</s>"]
        if not model.card.shape.attention or max(map(len, pieces)) > MAX_PIECES:
            return None
        [weights] = attention(model, vocabulary.sources([source]), vocabulary.targets([written]))
        sources, targets = ([self._shown(piece.encode()) for piece in side] for side in pieces)
        return Attention.rounded(sources, targets, weights)

    def _rank(self, sentences: Sequence[Sentence], least: int) -> list[Ranking]:
        lists = self.phrases.search(sentences, max(least, self._candidates))
        lines = [b" ".join(tokens).decode() for tokens in self._factored(sentences)]
        return [
            Ranking(found, np.column_stack([found.values, neural]) @ self._weights, line)
            for found, neural, line in zip(lists, self._scores(lines, lists), lines)
        ]

    def _scores(self, lines: list[str], lists: list[Translations]) -> list[Array]:
        sources = [line for line, own in zip(lines, lists) for _ in own.texts]
        targets = [text.decode(errors="replace") for own in lists for text in own.texts]
        try:
            scores = score_pairs(self._model, sources, targets, threads=1)[:, 0]
        except TooLong:  # such a line is ranked by the decoder's features alone
            if len(lists) == 1:
                return [np.zeros(len(targets))]
            return [self._scores([line], [own])[0] for line, own in zip(lines, lists)]
        return np.split(scores, np.cumsum([len(own.texts) for own in lists])[:-1])
