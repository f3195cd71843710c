"""The phrase-based decoder as an engine."""

from collections.abc import Sequence
from pathlib import Path

from mtpipe.decoder.decoder import BLOCK_BYTES, Decoder
from mtpipe.decoder.source import Source, read_source
from mtpipe.decoder.translations import Translations, Wanted
from mtpipe.formats.xml_input import MAX_SPAN, Given, Markup
from mtpipe.system.engines.engine import Sentence, Translation
from mtpipe.system.engines.explanation import Shown
from mtpipe.system.engines.feature_explanations import RUNNERS_UP
from mtpipe.system.engines.phrase_explanations import PhraseExplainer


class PhraseEngine:
    batch_bytes = BLOCK_BYTES

    def __init__(self, folder: Path, threads: int, shown: Shown) -> None:
        self.callers = threads
        self.decoder = Decoder.load(folder / "moses.ini", threads=threads)
        self._explainer = PhraseExplainer(self.decoder.config, shown)

    def translate(self, sentences: Sequence[Sentence]) -> list[Translation]:
        return [translation_of(found, 0) for found in self.search(sentences, 1)]

    def n_best(self, sentences: Sequence[Sentence], n: int) -> list[list[Translation]]:
        return [
            [translation_of(found, row) for row in range(len(found.texts))]
            for found in self.search(sentences, n)
        ]

    def search(self, sentences: Sequence[Sentence], n: int) -> list[Translations]:
        return self.decoder.translations(self._source(sentences), Wanted(n, links=True))

    def explain(self, sentences: Sequence[Sentence]) -> list[Translation]:
        explained = []
        searches = self.decoder.explain(self._source(sentences), RUNNERS_UP)
        for sentence, (found, choices) in zip(sentences, searches):
            best = translation_of(found, 0)
            scores = found.values @ self._explainer.weights
            explanation = self._explainer.explanation(sentence, best, found.texts, scores)
            phrases = self._explainer.phrases(found.phrases[0], choices)
            explained.append(best._replace(explanation=explanation._replace(phrases=phrases)))
        return explained

    def _source(self, sentences: Sequence[Sentence]) -> Source:
        lines = b"".join([b" ".join(sentence.words) + b"\n" for sentence in sentences])
        marked = {n: _markup(s) for n, s in enumerate(sentences) if s.forced or s.walls or s.zones}
        return read_source(lines, self.decoder.settings, marked)


def _markup(sentence: Sentence) -> Markup:
    given = [
        Given(start, end, sentence.words[start:end], words, probability=1.0)
        for start, end, words in sentence.forced
        if end - start <= MAX_SPAN
    ]
    return Markup(sentence.words, given, list(sentence.walls), list(sentence.zones))


def translation_of(found: Translations, row: int) -> Translation:
    words = found.texts[row].split(b" ") if found.texts[row] else []
    return Translation(words, *found.links[row], found.scores[row])
