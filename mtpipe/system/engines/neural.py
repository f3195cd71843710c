"""A neural translation model as an engine."""

from collections.abc import Sequence
from pathlib import Path

from mtpipe.neural import translation as neural
from mtpipe.neural.loading import load_translator
from mtpipe.neural.output import BLOCK_BYTES
from mtpipe.neural.settings import Search
from mtpipe.neural.vocabulary import UNKNOWN
from mtpipe.system.engines.engine import Forced, Sentence, Translation
from mtpipe.system.items import linked_tokens, settled
from mtpipe.text.filters import Memo


class NeuralEngine:
    batch_bytes, callers = BLOCK_BYTES, 1

    def __init__(self, folder: Path, threads: int) -> None:
        exported = folder / "exported"
        model = exported if exported.is_dir() else folder / "neural"
        self._translator, self._threads = load_translator(model, threads), threads
        vocabulary = self._translator.card.vocabulary
        self._unknown = Memo[bytes, bool](lambda word: UNKNOWN in vocabulary.source(word.decode()))

    def translate(self, sentences: Sequence[Sentence]) -> list[Translation]:
        return list(map(self.completed, sentences, self.search(sentences)))

    def search(self, sentences: Sequence[Sentence]) -> list[neural.Translation]:
        """With attention only where it is needed, since it takes time."""
        wanted = [s.linked or any(map(self._unknown.__getitem__, s.words)) for s in sentences]
        places = [self._readable(sentence.words) for sentence in sentences]
        lines = [b" ".join(s.words[i] for i in own).decode() for s, own in zip(sentences, places)]
        found = {}
        for attention in set(wanted):
            chosen = [line for line, w in zip(lines, wanted) if w == attention]
            search = Search(attention=attention)
            found[attention] = iter(self._translator.translate(chosen, search, self._threads))
        return [next(found[w])[0].spread(own) for w, own in zip(wanted, places)]

    def _readable(self, words: list[bytes]) -> list[int]:
        """The network would invent words for an unknown symbol, or if it knew no word at all."""
        if all(map(self._unknown.__getitem__, words)):
            return []
        return [
            place
            for place, word in enumerate(words)
            if not self._unknown[word] or any(map(str.isalnum, word.decode()))
        ]

    def completed(self, sentence: Sentence, found: neural.Translation) -> Translation:
        """A word with a character that the network has never seen is copied."""
        forced = {i for start, end, _ in sentence.forced for i in range(start, end)}
        unknown = [i for i, w in enumerate(sentence.words) if self._unknown[w] and i not in forced]
        written = found.text.encode().split(b" ") if found.text else []
        translation = Translation(written, found.links())
        if not unknown:
            return translation
        # Punctuation attends almost anywhere, and would draw the copies after it.
        links = [(i, j) for i, j in translation.links if written[j].strip(b".,:;!?")]
        translation = translation._replace(links=links)
        copies = sentence._replace(forced=[Forced(i, i + 1, [sentence.words[i]]) for i in unknown])
        tokens = settled(copies, linked_tokens(copies, translation), ())
        words = [t.word if t.item is None else sentence.words[unknown[t.item]] for t in tokens]
        links = [(i, j) for j, token in enumerate(tokens) for i in token.sources]
        return Translation(words, links, unknown)
