"""The translations of the dev set from all rounds so far, with what is needed to rank them."""

from typing import NamedTuple

import numpy as np

from mtpipe.decoder.translations import Translations
from mtpipe.metrics.ngrams import STATISTICS, bleu_statistics
from mtpipe.ragged import Array, Ragged, offsets
from mtpipe.vocabulary import Vocabulary


class Candidates(NamedTuple):
    """Sentence s has the candidates from `starts[s]` to `starts[s + 1]`."""

    values: Array  # (column, candidate), less those of the sentence's first, to suit float32
    statistics: Array  # (candidate, BLEU statistic)
    starts: Array

    def scores(self, weights: Array) -> Array:
        return np.einsum("c,cn->n", weights.astype(np.float32), self.values)

    def best(self, weights: Array) -> Array:
        """Each sentence's best candidate."""
        parts = np.split(self.scores(weights), self.starts[1:-1])
        return self.starts[:-1] + [part.argmax() for part in parts]


class Pool:
    def __init__(self, references: list[list[bytes]]) -> None:
        self._vocabulary = Vocabulary()
        self._references = [self._encode(lines) for lines in references]
        self._seen: list[set[tuple[bytes, float]]] = [set() for _ in references]
        self._values: list[list[Array]] = [[] for _ in references]
        self._statistics: list[list[Array]] = [[] for _ in references]

    def __len__(self) -> int:
        return sum(map(len, self._seen))

    def add(self, sentences: list[Translations]) -> Array:
        """Returns the summed BLEU statistics of the best translations."""
        total = np.zeros(STATISTICS, np.int64)
        for number, found in enumerate(sentences):
            statistics = bleu_statistics(self._encode(found.texts), self._references[number])
            total += statistics[0]
            # One text may come with other values, from another segmentation.
            keys = list(zip(found.texts, found.values.sum(axis=1).round(3).tolist()))
            new = [row for row, key in enumerate(keys) if key not in self._seen[number]]
            self._seen[number].update(keys)
            self._values[number].append(found.values[new].astype(np.float32))
            self._statistics[number].append(statistics[new])
        return total

    def candidates(self) -> Candidates:
        values = [np.concatenate(parts) - parts[0][0] for parts in self._values]
        return Candidates(
            np.concatenate(values).T.copy(),
            np.concatenate([part for parts in self._statistics for part in parts]),
            offsets([len(rows) for rows in values]),
        )

    def _encode(self, lines: list[bytes]) -> Ragged:
        return self._vocabulary.encode(b"\n".join(lines) + b"\n")
