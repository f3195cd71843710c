"""Training one model on corpora of different weights, within the memory of an ordinary one.

The model interpolates that of the whole text with one for the corpora of each higher weight.
Corpora that are alike thus lose nothing by being split, and equal weights give the ordinary model.
Every n-gram of a component is one of the whole text, so each partition can be mixed by itself.
"""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from mtpipe.files import Block
from mtpipe.formats.mixture import Part, by_part
from mtpipe.lm import kneser_ney
from mtpipe.lm.counts import NONE, Counts, count_orders, make_windows
from mtpipe.lm.kneser_ney import count_of_counts, interpolate
from mtpipe.lm.linear import normalising_backoffs
from mtpipe.lm.train import Estimates, Trainer, as_records, as_table
from mtpipe.ragged import Array, grown


class MixingTrainer(Trainer):
    """Tokens and windows have their corpus's weight in a first column."""

    LABELS = 1

    def __init__(
        self, parts: Sequence[Part], thresholds: list[int], memory: int, threads: int
    ) -> None:
        super().__init__(thresholds, memory, threads)
        self._parts = parts
        self._lightest, *self._heavier = sorted({part.weight for part in parts if part.lines})
        self._raw = {weight: np.zeros(0, np.int64) for weight in self._heavier}

    def tokens(self, blocks: Iterable[bytes]) -> Iterator[Array]:
        for number, (block,) in by_part(([Block(data, 1)] for data in blocks), self._parts):
            (tokens,), weight = super().tokens([block.data]), self._parts[number].weight
            if weight in self._raw:
                self._raw[weight] = grown(self._raw[weight], len(self.vocabulary))
                np.add.at(self._raw[weight], tokens.ravel(), 1)
            yield np.hstack((np.full_like(tokens, weight), tokens))

    def windows_of(self, tokens: Array) -> Array:
        return np.hstack((tokens[:, :1], make_windows(tokens[:, 1].copy(), self.order)))

    def count(self) -> None:
        """Also find each component's share, discounts and unigram probabilities."""
        super().count()
        raw = np.stack([grown(own, self.words)[: self.words] for own in self._raw.values()])
        masses = (np.array(self._heavier) - self._lightest) * raw.sum(axis=1)
        masses = np.append(self._lightest * self.raw.sum(), masses)
        self._shares = masses / masses.sum()
        having = np.zeros((len(raw), self.order, kneser_ney.COUNT_CLASSES), np.int64)
        adjusted = raw
        if self.order > 1:
            adjusted = np.zeros_like(raw)
            for components in self.each_partition(self._count_components, "counting"):
                for number, (second_words, part) in enumerate(components):
                    np.add.at(adjusted[number], second_words, 1)
                    having[number, 1:] += part
        having[:, 0] = [*map(count_of_counts, adjusted)]
        self._discounts = [self.discounts, *(kneser_ney.discounts(own, False) for own in having)]
        self._unigrams = [self.unigrams] + [
            kneser_ney.unigram_probabilities(own, self.kept, discounts[0])
            for own, discounts in zip(adjusted, self._discounts[1:])
        ]
        self.unigrams = self._mixed(self._unigrams)

    def _count_components(self, partition: int) -> list[tuple[Array, Array]]:
        """For each, its bigrams' second words and its counts of counts."""
        rows = as_table(self.windows.take(partition))
        self.windows.append(partition, as_records(rows))
        orders = list(count_orders(self.words_of(rows), self.words))
        components = (_adjusted(orders, rows[:, 0] == weight) for weight in self._heavier)
        return [
            (orders[0].suffix[own[0] > 0], np.array([*map(count_of_counts, own)]))
            for own in components
        ]

    def estimates(self, rows: Array) -> Iterator[Estimates]:
        orders = list(count_orders(self.words_of(rows), self.words))
        components = [[counts.adjusted for counts in orders]]
        components += [_adjusted(orders, rows[:, 0] == weight) for weight in self._heavier]
        each, shorter = list(self._unigrams), self.unigrams
        for n, counts in enumerate(orders, 2):
            threshold = self.thresholds[n - 1]
            for number, (adjusted, discounts) in enumerate(zip(components, self._discounts)):
                own = counts._replace(adjusted=adjusted[n - 2])
                each[number], _, occurrences = interpolate(
                    own, discounts[n - 1], threshold, each[number]
                )
            mixed, listed, contexts = self._mixed(each), counts.raw > threshold, len(occurrences)
            context = np.repeat(np.arange(contexts), np.diff(counts.contexts))
            backoffs = normalising_backoffs(
                context[listed], mixed[listed], shorter[counts.suffix[listed]], contexts
            )
            yield counts, mixed, backoffs, occurrences
            shorter = mixed

    def _mixed(self, probabilities: list[Array]) -> Array:
        return np.sum([share * own for share, own in zip(self._shares, probabilities)], axis=0)


def _adjusted(orders: list[Counts], windows: Array) -> list[Array]:
    """Each order's adjusted counts, in just the windows that are marked."""
    raw = []
    for counts in orders:
        ngrams = counts.in_window[windows]
        raw.append(np.bincount(ngrams[ngrams != NONE], minlength=len(counts.raw)))
    adjusted = []
    for own, longer, longer_raw in zip(raw, orders[1:], raw[1:]):
        before = np.bincount(longer.suffix[longer_raw > 0], minlength=len(own))
        adjusted.append(np.where(before, before, own))
    return [own.astype(np.int32) for own in (*adjusted, raw[-1])]
