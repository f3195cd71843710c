"""Raw pairs as the words that a system's phrase table would hold."""

from collections.abc import Sequence
from pathlib import Path

from mtpipe.system.description import Description
from mtpipe.system.learning.background import Background
from mtpipe.system.sentences.layers import TextLayer
from mtpipe.system.sentences.records import Source
from mtpipe.system.spelling import encode, spelling_of
from mtpipe.text.case import lower
from mtpipe.text.corpus_markup import without_markup
from mtpipe.text.filters import Memo
from mtpipe.text.language import base_language
from mtpipe.text.protected import ITEM
from mtpipe.text.subwords import Subwords


class Preparer:
    def __init__(
        self, folder: Path, description: Description, layer: TextLayer, background: Background
    ) -> None:
        self._layer, self._background = layer, background
        self._spelling, self._language = spelling_of(description), base_language(description.target)
        self._raw = description.prepare == "standard"
        self._case = description.case if self._raw else "keep"
        self._pieces = Memo[bytes, list[bytes]](lambda word: [word])
        if description.subwords:
            split = Subwords.load(folder / "subwords.model").split
            self._pieces = Memo(lambda word: list(map(encode, split(word.decode()))))

    def sources(self, texts: Sequence[str]) -> list[list[bytes]]:
        read = self._layer.read([Source(self._plain(text)) for text in texts])
        return [self._split(prepared.sentence.words) for prepared in read]

    def targets(self, texts: Sequence[str]) -> list[list[bytes]]:
        return list(map(self._split, self.target_words(texts)))

    def target_words(self, texts: Sequence[str]) -> list[list[bytes]]:
        spelling = self._spelling
        lines = spelling.tokenize_target([spelling.normal(self._plain(text)) for text in texts])
        return [list(map(spelling.encode, self._cased(words))) for words in lines]

    def _plain(self, text: str) -> str:
        text = " ".join(text.replace(ITEM, " ").split())
        return without_markup(text) if self._raw else text

    def _cased(self, words: list[str]) -> list[str]:
        """No truecaser is kept for the target, so the language model judges the first word."""
        if self._case == "lower":
            return [lower(word, self._language) for word in words]
        first = next((n for n, word in enumerate(words) if word[0].isalnum()), None)
        if self._case == "keep" or first is None or not words[first].istitle():
            return words
        forms = words[first], lower(words[first], self._language)
        phrases = (self._split([self._spelling.encode(form)]) for form in forms)
        best = forms[self._background.log_probabilities(phrases).argmax()]
        return [*words[:first], best, *words[first + 1 :]]

    def _split(self, words: list[bytes]) -> list[bytes]:
        return [piece for word in words for piece in self._pieces[word]]
