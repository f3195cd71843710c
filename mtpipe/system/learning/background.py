"""What a built system knows of single words, as far as its models tell."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from math import log

import numpy as np

from mtpipe.decoder.config import BACKOFF, LM, TABLE
from mtpipe.decoder.decoder import Decoder
from mtpipe.decoder.explanation import DIRECT, MOSES_SCORES
from mtpipe.decoder.factors import UNKNOWN
from mtpipe.decoder.features.backoff import KnownWords
from mtpipe.decoder.lookup import as_phrases
from mtpipe.formats.table_reader import read_entry
from mtpipe.lm.batch import score_sentences
from mtpipe.ragged import Array, Ragged
from mtpipe.system.spelling import decode, encode
from mtpipe.tables.opening import target_tokens
from mtpipe.tables.table import Pairs, Table
from mtpipe.text.filters import Memo
from mtpipe.vocabulary import as_array

# A word is common if it is one in so many. The padding keeps a tiny corpus's nouns from being so.
COMMON, _PADDING = 1000, 50_000
_LEAST = log(0.002)  # the probability of a translation that is worth knowing
_STEM = 5  # letters

stem = Memo[bytes, str](lambda word: decode(word).casefold()[:_STEM]).__getitem__


class Background:
    def __init__(self, decoder: Decoder) -> None:
        config, model = decoder.config, decoder.model
        self._tags = len(config.factors.target) - 1  # the factors after a target word
        self._table: Table = model[config.of_kind(TABLE)[0].name]
        self._known: KnownWords | None = next(
            (model[feature.name] for feature in config.of_kind(BACKOFF)), None
        )
        special = ("factor", "bilingual")
        lms = sorted(config.of_kind(LM), key=lambda lm: "1" in map(lm.settings.get, special))
        self._lm = model[lms[0].name]
        self.size = _PADDING + (sum(self._known.counts.values()) if self._known else 0)  # in words
        self.count = Memo[bytes, int](self._count).__getitem__
        self.translations = Memo[bytes, Mapping[bytes, float]](self._translations).__getitem__
        self.is_common = Memo[bytes, bool](self._is_common).__getitem__
        self.stems = Memo[bytes, set[str]](lambda word: set(map(stem, self.translations(word))))

    def _is_common(self, word: bytes) -> bool:
        """Such a word, or a mark or number, says nothing of what a sentence is about."""
        return self.count(word) > self.size / COMMON or not any(map(str.isalpha, decode(word)))

    def _count(self, word: bytes) -> int:
        """Without a list of source words, the number of translations has to stand for it."""
        if self._known:
            return self._known.counts.get(decode(word), 0)
        return len(self._look_up(word).targets)

    def _look_up(self, word: bytes) -> Pairs:
        return self._table.look_up(as_phrases(word + b"\n"))

    def _translations(self, word: bytes) -> Mapping[bytes, float]:
        """How likely each target word is to be linked to it, or else to its forms or parts."""
        found = self._linked_words(word)
        for reading in self._known.readings(decode(word))[:1] if self._known and not found else ():
            for part in reading.words:
                found.update(self._linked_words(encode(part)))
        return found

    def _linked_words(self, word: bytes) -> Counter[bytes]:
        pairs, found = self._look_up(word), Counter[bytes]()
        moses = pairs.scores.shape[1] == MOSES_SCORES
        scores = np.minimum(pairs.scores[:, DIRECT] if moses else pairs.scores.mean(axis=1), 0)
        rows, entries = np.flatnonzero(scores > _LEAST), Ragged(pairs.entries, pairs.entry_starts)
        for row, probability in zip(rows.tolist(), np.exp(scores[rows]).tolist()):
            tokens, links = read_entry(entries, row)
            for token in [tokens[j] for _, j in links if j < len(tokens)] or tokens:
                found[self._word(token)] += probability
        return found

    def _word(self, token: bytes) -> bytes:
        return token.rsplit(b"|", self._tags)[0]

    def token(self, word: bytes) -> bytes:
        """A target word with its commonest factor, or else that of the words that end like it."""
        if not self._tags:
            return word
        unknown = (b"|" + UNKNOWN) * self._tags
        return self._tokens.get(word) or word + self._factors.get(_ending(word), unknown)

    @cached_property
    def _tokens(self) -> Mapping[bytes, bytes]:
        return {self._word(token): token for token in reversed(target_tokens(self._table))}

    @cached_property
    def _factors(self) -> Mapping[tuple[bool, str], bytes]:
        counts = Counter((_ending(word), own[len(word) :]) for word, own in self._tokens.items())
        return dict(pair for pair, _ in reversed(counts.most_common()))

    def target_words(self) -> list[bytes]:
        """The commonest first; none if the table has no list of them."""
        return list(map(self._word, target_tokens(self._table)))

    def log_probabilities(self, phrases: Iterable[Sequence[bytes]]) -> Array:
        """Of target phrases out of context, in base 10."""
        lines = b"".join([b" ".join(words) + b"\n" for words in phrases])
        return score_sentences(self._lm, as_array(lines), False, False)


def _ending(word: bytes) -> tuple[bool, str]:
    text = decode(word)
    return text[:1].isupper(), text[-3:]
