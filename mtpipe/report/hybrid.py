"""Explanations from a hybrid: the reranked scores, and the network's attention to the winner."""

from collections.abc import Callable, Sequence

from mtpipe.neural.rescoring import MAX_PIECES
from mtpipe.neural.scoring import attention
from mtpipe.ragged import from_rows
from mtpipe.report.explanation import Attention, Explanation
from mtpipe.report.phrase_based import RUNNERS_UP, PhraseExplainer
from mtpipe.system.engines.engine import Sentence, Translation
from mtpipe.system.engines.hybrid import HybridEngine, Ranking
from mtpipe.system.engines.phrase import translation_of


class HybridExplainer(PhraseExplainer):
    def __init__(self, engine: HybridEngine, shown: Callable[[bytes], str]) -> None:
        super().__init__(engine.phrases, shown)
        self._hybrid = engine
        self._titles.append("Neural model")

    def translate(self, sentences: Sequence[Sentence]) -> list[Translation]:
        return list(map(self._reranked, sentences, self._hybrid.rank(sentences)))

    def _reranked(self, sentence: Sentence, ranking: Ranking) -> Translation:
        found, scores = ranking
        winner, *losers = ranking.order()[: RUNNERS_UP + 1]
        best = translation_of(sentence._replace(linked=True), found.phrases[winner])
        explanation = Explanation(
            list(map(self._shown, sentence.words)),
            list(map(self._shown, best.words)),
            best.links,
            best.unknown,
            shares=self._shares(scores[winner]),
            runners_up=[
                self._runner_up(found.texts[n], scores[n] - scores[winner]) for n in losers
            ],
            attention=self._attention(b" ".join(sentence.words), found.texts[winner]),
        )
        return best._replace(explanation=explanation)

    def _attention(self, source: bytes, target: bytes) -> Attention | None:
        model, lines = self._hybrid.model, (source.decode(), target.decode(errors="replace"))
        vocabulary = model.card.vocabulary
        pieces = [[*vocabulary.split(line), "</s>"] for line in lines]
        if not model.card.shape.attention or max(map(len, pieces)) > MAX_PIECES:
            return None
        numbers = from_rows([vocabulary.source(lines[0])]), from_rows([vocabulary.target(lines[1])])
        [weights] = attention(model, *numbers)
        sources, targets = ([self._shown(piece.encode()) for piece in side] for side in pieces)
        return Attention(sources, targets, weights.astype(float).round(2).tolist())
