"""EM, with the two directions trained by agreement (Liang, Taskar and Klein 2006).

A link counts as the product of its two probabilities, so one table serves both directions. The
early passes, whose links are still vague, see only a sample of a large corpus.
"""

from typing import NamedTuple

import numpy as np

from mtpipe.jit import compiled
from mtpipe.parallel import ordered_map
from mtpipe.progress import progress
from mtpipe.ragged import Array, Ragged
from mtpipe.wordalign.corpus import Corpus
from mtpipe.wordalign.counts import PAIR, Counts, PairSums, WordCounts, add_rows
from mtpipe.wordalign.estimate import Weights, describe, estimate
from mtpipe.wordalign.forms import Forms, word_forms
from mtpipe.wordalign.model import Model
from mtpipe.wordalign.posteriors import Batch, Posteriors, Scorer, new_scorer, posteriors


class Pass(NamedTuple):
    hmm: bool
    words: float  # the size of its sample, over both languages


SCHEDULE = (
    *[Pass(False, 300_000)] * 3,
    *[Pass(True, 600_000)] * 2,
    Pass(True, 2_000_000),
    *[Pass(True, np.inf)] * 2,
)


def train(
    start: Model,
    corpus: Corpus,
    threads: int,
    sample: int | None = None,
    schedule: tuple[Pass, ...] = SCHEDULE,
) -> Model:
    """Add the counts of the corpus, or of `sample` of its pairs, to a model with its vocabulary."""
    prior, settings = start.counts, start.settings
    forms = tuple(word_forms(vocabulary.spellings) for vocabulary in corpus.vocabularies)
    counts = Counts(prior.pairs, _padded(prior, forms))
    for number, step in enumerate(schedule):
        hmm = step.hmm and settings.hmm
        share = min(step.words / max(corpus.words, 1), 1)
        size = min(int(np.ceil(share * corpus.pairs)), sample or corpus.pairs)
        scorer = vocabulary_scorer(estimate(counts, forms, settings, threads), forms, hmm, threads)
        # Knowing nothing, the directions agree only by chance; the root restores a link's size.
        root = number == 0

        def expect(
            batch: Batch, scorer: Scorer = scorer, root: bool = root
        ) -> tuple[Batch, Posteriors, Array]:
            found = posteriors(
                scorer,
                batch,
                settings.floor * 2 if root else 2 * settings.floor**0.5 / 2,
                scorer.hmm,
            )
            return (
                batch,
                found,
                _count_links(batch, found.candidates, settings.agreement, root, settings.floor),
            )

        sums, words = PairSums(), _padded(prior, forms)
        sums.add(prior.pairs)
        results = ordered_map(expect, corpus.sample(size), threads)
        label = f"pass {number + 1} of {len(schedule)}"
        for batch, found, pairs in progress(results, label, "batches", len(corpus)):
            sums.add(pairs)
            for side, tally, jumps in zip(batch, words, (found.source_jumps, found.target_jumps)):
                np.add.at(tally.frequency, side.values, 1.0)
                add_rows(tally.jumps, side.values[: len(jumps)], jumps)
        counts = Counts(sums.above(settings.floor), words)
    return start._replace(counts=counts)


def _padded(prior: Counts, forms: tuple[Forms, ...]) -> tuple[WordCounts, ...]:
    return tuple(words.padded(len(side.keys)) for words, side in zip(prior.words, forms))


def vocabulary_scorer(
    weights: Weights, forms: tuple[Forms, ...], hmm: bool, threads: int
) -> Scorer:
    source, target = ordered_map(
        lambda side: describe(weights, side, forms[side]), range(2), threads
    )
    return new_scorer(weights, source, target, hmm)


@compiled
def _count_links(
    batch: Batch, candidates: Ragged, agreement: bool, root: bool, floor: float
) -> Array:
    pairs, size = np.empty(len(candidates.values), PAIR), 0
    for row in range(len(candidates.starts) - 1):
        for link in candidates.values[candidates.starts[row] : candidates.starts[row + 1]]:
            count = link.forward * (link.reverse if agreement else link.forward)
            if root or not agreement:
                count = np.sqrt(count)
            pair = pairs[size]
            pair.source = batch.source.values[batch.source.starts[row] + link.source]
            pair.target = batch.target.values[batch.target.starts[row] + link.target]
            pair.count, pair.squares = count, count * count
            size += count >= floor
    return pairs[:size]
