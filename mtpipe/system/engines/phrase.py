"""The phrase-based decoder as an engine."""

from collections.abc import Sequence
from itertools import product
from pathlib import Path

from mtpipe.decoder.decoder import BLOCK_BYTES, Decoder
from mtpipe.decoder.source import Source, read_source
from mtpipe.decoder.translations import Phrase, Translations, Wanted
from mtpipe.formats.xml_input import MAX_SPAN, Given, Markup
from mtpipe.system.engines.engine import Link, Sentence, Translation
from mtpipe.system.engines.explanation import Shown
from mtpipe.system.engines.phrase_explanations import RUNNERS_UP, PhraseExplainer


class PhraseEngine:
    batch_bytes = BLOCK_BYTES

    def __init__(self, folder: Path, threads: int, shown: Shown) -> None:
        self.callers = threads
        self.decoder = Decoder.load(folder / "moses.ini", threads=threads)
        self._explainer = PhraseExplainer(self.decoder.config, shown)

    def translate(self, sentences: Sequence[Sentence]) -> list[Translation]:
        return [best for [best] in self.n_best(sentences, 1)]

    def n_best(self, sentences: Sequence[Sentence], n: int) -> list[list[Translation]]:
        return [
            [translation_of(sentence, *ranked) for ranked in zip(found.phrases, found.scores)]
            for sentence, found in zip(sentences, self.search(sentences, n))
        ]

    def search(self, sentences: Sequence[Sentence], n: int) -> list[Translations]:
        return self.decoder.translations(self._source(sentences), Wanted(n, phrases=True))

    def explain(self, sentences: Sequence[Sentence]) -> list[Translation]:
        explained = []
        searches = self.decoder.explain(self._source(sentences), RUNNERS_UP)
        for sentence, (found, choices) in zip(sentences, searches):
            best = translation_of(sentence._replace(linked=True), found.phrases[0], found.scores[0])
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


def translation_of(sentence: Sentence, phrases: list[Phrase], score: float) -> Translation:
    words: list[bytes] = []
    links: list[Link] = []
    for phrase in phrases:
        if sentence.linked:
            links += [(phrase.start + i, len(words) + j) for i, j in _links(phrase)]
        words += phrase.words
    return Translation(words, links, [phrase.start for phrase in phrases if phrase.unknown], score)


def _links(phrase: Phrase) -> list[Link]:
    """Where the table gives none, each word of the phrase is linked to all on the other side."""
    sources, targets = range(phrase.end - phrase.start), range(len(phrase.words))
    given = [(i, j) for i, j in phrase.links if i in sources and j in targets]
    return given if given and not phrase.unknown else list(product(sources, targets))
