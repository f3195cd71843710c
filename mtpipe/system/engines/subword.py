"""An engine that was trained on pieces of words, made to look like one that takes words."""

from collections.abc import Sequence
from itertools import accumulate, chain
from pathlib import Path

from mtpipe.decoder.guide import Prefix
from mtpipe.system.engines.engine import Engine, Forced, Sentence, Translation, distinct
from mtpipe.text.filters import Memo
from mtpipe.text.subwords import Subwords, join, word_numbers


class SubwordEngine:
    def __init__(self, inner: Engine, model: Path) -> None:
        self._inner, subwords = inner, Subwords.load(model)
        self.batch_bytes, self.callers = inner.batch_bytes, inner.callers
        self.phrases = getattr(inner, "phrases", None)  # through which it learns
        self._pieces = Memo[bytes, list[bytes]](
            lambda word: [piece.encode() for piece in subwords.split(word.decode())]
        )

    def translate(self, sentences: Sequence[Sentence]) -> list[Translation]:
        found = self._inner.translate(list(map(self._split, sentences)))
        return list(map(self._joined, sentences, found))

    def explain(self, sentences: Sequence[Sentence]) -> list[Translation]:
        """The explanation speaks of pieces, as the model does."""
        found = self._inner.explain(list(map(self._split, sentences)))
        return list(map(self._joined, sentences, found))

    def n_best(self, sentences: Sequence[Sentence], n: int) -> list[list[Translation]]:
        """Different pieces may spell the same words, so more are sought than are wanted."""
        found = self._inner.n_best(list(map(self._split, sentences)), 2 * n - 1)
        return [
            distinct([self._joined(sentence, one) for one in several])[:n]
            for sentence, several in zip(sentences, found)
        ]

    def _split(self, sentence: Sentence) -> Sentence:
        starts = [0, *accumulate(len(self._pieces[word]) for word in sentence.words)]
        forced = [Forced(starts[a], starts[b], self._all(words)) for a, b, words in sentence.forced]
        walls = [starts[wall] for wall in sentence.walls]
        zones = [(starts[start], starts[end]) for start, end in sentence.zones]
        split = Sentence(self._all(sentence.words), forced, sentence.linked, walls, zones)
        if prefix := sentence.prefix:
            pieces = self._all(prefix.words)
            return split._replace(prefix=Prefix(pieces, prefix.guess and pieces[-1]))
        return split

    def _all(self, words: list[bytes]) -> list[bytes]:
        return list(chain.from_iterable(map(self._pieces.__getitem__, words)))

    def _joined(self, sentence: Sentence, found: Translation) -> Translation:
        pieces = [piece.decode() for piece in found.words]
        text = join(pieces).encode()
        source = [i for i, word in enumerate(sentence.words) for _ in self._pieces[word]]
        target = word_numbers(pieces)
        return found._replace(
            words=text.split(b" ") if text else [],
            links=sorted({(source[i], target[j]) for i, j in found.links if text}),
            unknown=sorted({source[i] for i in found.unknown}),
        )
