"""Explanations from a neural system: where the network looked as it wrote each word."""

from collections.abc import Callable, Sequence

from mtpipe.neural import translation as neural
from mtpipe.report.explanation import Attention, Explanation
from mtpipe.system.engines.engine import Sentence, Translation
from mtpipe.system.engines.neural import NeuralEngine


class NeuralExplainer:
    def __init__(self, engine: NeuralEngine, shown: Callable[[bytes], str]) -> None:
        self._engine, self._shown = engine, shown
        self.batch_bytes, self.callers = engine.batch_bytes, engine.callers

    def translate(self, sentences: Sequence[Sentence]) -> list[Translation]:
        linked = [sentence._replace(linked=True) for sentence in sentences]
        return list(map(self._explained, sentences, self._engine.search(linked)))

    def _explained(self, sentence: Sentence, found: neural.Translation) -> Translation:
        best = self._engine.completed(sentence, found)
        source, target = (list(map(self._shown, own.words)) for own in (sentence, best))
        explanation = Explanation(source, target, best.links, best.unknown)
        if found.attention:
            written = [self._shown(word) for word in found.text.encode().split(b" ")]
            weights = found.matrix(len(source)).round(2).tolist()
            explanation = explanation._replace(attention=Attention(source, written, weights))
        return best._replace(explanation=explanation)
