"""The translations of the dev set from all rounds so far, with what is needed to rank them."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mtpipe.ragged import Array, offsets
from mtpipe.tuning.objective import Objective


class Candidates(NamedTuple):
    """Sentence s has the candidates from `starts[s]` to `starts[s + 1]`."""

    values: Array  # (column, candidate), less those of the sentence's first, to suit float32
    statistics: Array  # (candidate, statistic)
    starts: Array

    def scores(self, weights: Array) -> Array:
        return np.einsum("c,cn->n", weights.astype(np.float32), self.values)

    def best(self, weights: Array) -> Array:
        """The statistics of each sentence's best candidate."""
        scores = self.scores(weights)
        tops = np.flatnonzero(scores == self.by_sentence(np.maximum, scores))
        return self.statistics[tops[np.searchsorted(tops, self.starts[:-1])]]

    def by_sentence(self, operation: np.ufunc, numbers: Array) -> Array:
        """For each candidate, the sum or maximum of its sentence's numbers, in the last axis."""
        reduced = operation.reduceat(numbers, self.starts[:-1], axis=-1)
        return np.repeat(reduced, np.diff(self.starts), axis=-1)

    def covariance(self, columns: list[int]) -> Array:
        """Of the values, among the candidates of one sentence."""
        values = self.values[columns]
        sizes = self.by_sentence(np.add, np.ones(len(self.statistics), np.float32))
        values -= self.by_sentence(np.add, values) / sizes
        return (values @ values.T).astype(np.float64) / len(sizes)


class Pool:
    def __init__(self, objective: Objective) -> None:
        self._objective = objective
        self._seen: dict[int, set[tuple[bytes, float]]] = defaultdict(set)
        self._values: dict[int, list[Array]] = defaultdict(list)
        self._statistics: dict[int, list[Array]] = defaultdict(list)

    def __len__(self) -> int:
        return sum(map(len, self._seen.values()))

    def add(self, sentence: int, texts: Sequence[bytes], values: Array) -> Array:
        """Returns the statistics of the first text."""
        statistics = self._objective.statistics(sentence, texts)
        # One text may come with other values, from another segmentation.
        keys = list(zip(texts, values.sum(axis=1).round(3).tolist()))
        new = [row for row, key in enumerate(keys) if key not in self._seen[sentence]]
        self._seen[sentence].update(keys)
        self._values[sentence].append(values[new].astype(np.float32))
        self._statistics[sentence].append(statistics[new])
        return statistics[0]

    def candidates(self) -> Candidates:
        values = [np.concatenate(parts) - parts[0][0] for parts in self._values.values()]
        return Candidates(
            np.concatenate(values).T.copy(),
            np.concatenate([part for parts in self._statistics.values() for part in parts]),
            offsets([len(rows) for rows in values]),
        )
