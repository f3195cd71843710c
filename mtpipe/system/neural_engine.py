"""A neural translation model as an engine."""

from collections.abc import Sequence
from pathlib import Path

from mtpipe.neural import translation as neural
from mtpipe.neural.hypotheses import Search
from mtpipe.neural.loading import load_translator
from mtpipe.neural.output import BLOCK_BYTES
from mtpipe.neural.vocabulary import UNKNOWN
from mtpipe.system.engine import Forced, Sentence, Translation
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
        found = {}
        for attention in set(wanted):
            lines = [
                b" ".join(s.words).decode() for s, w in zip(sentences, wanted) if w == attention
            ]
            search = Search(attention=attention)
            found[attention] = iter(self._translator.translate(lines, search, self._threads))
        return [next(found[attention])[0] for attention in wanted]

    def completed(self, sentence: Sentence, found: neural.Translation) -> Translation:
        """A word with a character that the network has never seen is copied."""
        forced = {i for start, end, _ in sentence.forced for i in range(start, end)}
        unknown = [i for i, w in enumerate(sentence.words) if self._unknown[w] and i not in forced]
        # The network writes nothing for a symbol, so the words that attend to one must stay.
        symbols = {i for i in unknown if not any(map(str.isalnum, sentence.words[i].decode()))}
        links = [(i, j) for i, j in found.links() if i not in symbols]
        translation = Translation(found.text.encode().split(b" ") if found.text else [], links)
        if not unknown:
            return translation
        copies = sentence._replace(forced=[Forced(i, i + 1, [sentence.words[i]]) for i in unknown])
        tokens = settled(copies, linked_tokens(copies, translation), ())
        words = [t.word if t.item is None else sentence.words[unknown[t.item]] for t in tokens]
        links = [(i, j) for j, token in enumerate(tokens) for i in token.sources]
        return Translation(words, links, unknown)
