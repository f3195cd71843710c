"""The decoder as an engine, with flat phrases or hierarchical ones."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TypeVar

from mtpipe.classes.tagger import ExternalTagger
from mtpipe.decoder.decoder import BLOCK_BYTES, Decoder
from mtpipe.decoder.guide import Guide, Prefix
from mtpipe.decoder.source import Source, read_source
from mtpipe.decoder.translations import Translations, Wanted
from mtpipe.formats.xml_input import MAX_SPAN, Given, Markup
from mtpipe.system.engines.engine import Sentence, Translation
from mtpipe.system.engines.explanation import Shown
from mtpipe.system.engines.feature_explanations import RUNNERS_UP
from mtpipe.system.engines.phrase_explanations import PhraseExplainer

R = TypeVar("R")


class PhraseEngine:
    batch_bytes = BLOCK_BYTES
    guide: Callable[[list[bytes]], Guide | None] | None = None  # once the system has lessons

    def __init__(
        self, folder: Path, threads: int, shown: Shown, tagger: ExternalTagger | None = None
    ) -> None:
        self.callers, self._tagger = threads, tagger
        self.decoder = Decoder.load(folder / "moses.ini", threads=threads)
        self._explainer = PhraseExplainer(self.decoder.config, shown)

    @property
    def phrases(self) -> "PhraseEngine":
        """Every engine with a phrase side has this, and learns through it."""
        return self

    def translate(self, sentences: Sequence[Sentence]) -> list[Translation]:
        free = iter(self.search([sentence for sentence in sentences if not sentence.prefix], 1))
        return [
            self._completed(own, own.prefix) if own.prefix else translation_of(next(free), 0)
            for own in sentences
        ]

    def _completed(self, sentence: Sentence, prefix: Prefix) -> Translation:
        guide = self.guide(sentence.words) if self.guide else None
        source = self._source(self._factored([sentence]))._replace(guide=guide)
        return Translation(*self.decoder.complete(source, prefix))

    def n_best(self, sentences: Sequence[Sentence], n: int) -> list[list[Translation]]:
        return [
            [translation_of(found, row) for row in range(len(found.texts))]
            for found in self.search(sentences, n)
        ]

    def search(self, sentences: Sequence[Sentence], n: int) -> list[Translations]:
        return self._each(
            sentences, partial(self.decoder.translations, wanted=Wanted(n, links=True))
        )

    def explain(self, sentences: Sequence[Sentence]) -> list[Translation]:
        explained = []
        searches = self._each(sentences, partial(self.decoder.explain, runners_up=RUNNERS_UP))
        for sentence, (found, choices) in zip(sentences, searches):
            best = translation_of(found, 0)
            scores = found.values @ self._explainer.weights
            explanation = self._explainer.explanation(sentence, best, found.texts, scores)
            phrases = list(map(self._explainer.phrase, choices))
            explained.append(best._replace(explanation=explanation._replace(phrases=phrases)))
        return explained

    def _each(self, sentences: Sequence[Sentence], decode: Callable[[Source], list[R]]) -> list[R]:
        """A sentence that lessons bear on is decoded alone, and the others together."""
        factored = self._factored(sentences)
        if not (guide_for := self.guide):
            return decode(self._source(factored))
        found, plain = dict[int, R](), []
        for number, sentence in enumerate(sentences):
            if guide := guide_for(sentence.words):
                [found[number]] = decode(self._source([factored[number]])._replace(guide=guide))
            else:
                plain.append(number)
        found.update(zip(plain, decode(self._source([factored[number] for number in plain]))))
        return [found[number] for number in range(len(sentences))]

    def _factored(self, sentences: Sequence[Sentence]) -> Sequence[Sentence]:
        """Each word with as many of its tags as the model reads."""
        factors = self.decoder.config.factors
        if not (self._tagger and (count := len(factors.source) - 1)):
            return sentences
        tagged = self._tagger([sentence.words for sentence in sentences])
        join = factors.delimiter.join
        return [
            own._replace(words=[join([w, *t[:count]]) for w, t in zip(own.words, tags)])
            for own, tags in zip(sentences, tagged)
        ]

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
