"""The option of leaving out a word that the corpus mostly gives no translation of its own."""

import math

import numpy as np

from mtpipe.decoder.config import LEXICON, Config
from mtpipe.decoder.features.lexicon import DROPPED, UNLINKED, Lexicon, table_scores
from mtpipe.decoder.model import Model
from mtpipe.decoder.option_cache import OptionCache, Proposals
from mtpipe.decoder.records import NONE
from mtpipe.decoder.unknown_words import UnknownWords
from mtpipe.ragged import Array, Ragged
from mtpipe.text.filters import Memo

_REVERSE = 0.1  # stands for p(source | nothing)


class SpareWords:
    def __init__(
        self, cache: OptionCache, model: Model, config: Config, unknown: UnknownWords
    ) -> None:
        self._cache, self._config, self._unknown = cache, config, unknown
        lexicon: Lexicon = model[config.of_kind(LEXICON)[0].name]
        # It must not refer to `self`: the cycle would keep the cache of every round of tuning.
        self._unlinked = Memo[bytes, float](
            lambda word: lexicon.unlinked(cache.spelling.word(word).decode(errors="replace"))
        )

    def add(self, lines: Ragged, text: bytes, bounds: Array) -> None:
        """Lengthen the lists of single words. A line needs another word, or it could vanish."""
        words = [text[start:end] for start, end in bounds.tolist()]
        places: dict[tuple[bytes, int], list[int]] = {}
        for first, end in zip(lines.starts.tolist(), lines.starts[1:].tolist()):
            spare = [at for at in range(first, end) if self._unlinked[words[at]]]
            kept = (word for word in words[first:end] if not self._unlinked[word])
            if spare and any(word.decode(errors="replace")[0].isalnum() for word in kept):
                for at in spare:
                    places.setdefault((words[at], int(lines.values[at, 0])), []).append(at)
        for (word, old), positions in places.items():
            lines.values[positions, 0] = self._longer_list(word, old)

    def _longer_list(self, word: bytes, old: int) -> int:
        """The tables may have the word only within phrases. Then it is an unknown word."""
        cache, column, unlinked = self._cache, self._config.column(LEXICON), self._unlinked[word]
        options = cache.options_of(self._unknown.lists([word])[0] if old == NONE else old)
        values = cache.blank_values(1)
        table_scores(self._config, values[0], unlinked, _REVERSE)
        values[0, [column + DROPPED, column + UNLINKED]] = 1, math.log(unlinked)
        nothing = Proposals([word], [[]], values, np.empty((1, 0), np.float32))
        options += cache.propose(nothing, unknown=old == NONE).tolist()
        return cache.add_lists(options, [len(options)])[0]
