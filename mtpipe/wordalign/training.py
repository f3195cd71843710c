"""EM, with the two directions trained by agreement (Liang, Taskar and Klein 2006).

A link counts as the product of its two probabilities, so one table serves both directions. The
early passes, whose links are still vague, see only a sample of a large corpus.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from mtpipe.jit import compiled
from mtpipe.parallel import ordered_map
from mtpipe.progress import progress
from mtpipe.ragged import Array, Ragged
from mtpipe.wordalign.corpus import Corpus
from mtpipe.wordalign.counts import PAIR, Counts, PairSums, add_rows
from mtpipe.wordalign.estimate import estimate
from mtpipe.wordalign.forms import word_forms
from mtpipe.wordalign.model import Model
from mtpipe.wordalign.posteriors import NO_HINTS, Batch, Scorer, new_scorer, posteriors
from mtpipe.wordalign.similarities import Comparer, emission_weights

_FLOOR = 0.003  # smaller links are not counted


class Pass(NamedTuple):
    hmm: bool
    words: float = math.inf  # the size of its sample, over both languages


class Expected(NamedTuple):
    """The counts of one batch."""

    batch: Batch
    pairs: Array
    jumps: tuple[Array, Array]  # for each word of each side


SCHEDULE = (
    Pass(False, 600_000),
    Pass(False, 600_000),
    Pass(True, 600_000),
    Pass(True),
    Pass(True),
)


def train(
    start: Model,
    corpus: Corpus,
    threads: int,
    sample: int | None = None,
    schedule: Sequence[Pass] = SCHEDULE,
    comparer: Comparer | None = None,
    hints: Callable[[Batch], Ragged] | None = None,
) -> Model:
    """Add the counts of the corpus, or of `sample` of its pairs, to a model with its vocabulary.

    Without a comparer, `hints` may give the weights of emissions that `posteriors` takes.
    """
    hints = hints or partial(_hints, comparer, corpus=corpus)
    hyperparameters = start.hyperparameters
    forms = [word_forms(vocabulary.spellings) for vocabulary in corpus.vocabularies]
    counts = _add_up(start, [])
    for number, step in enumerate(schedule, 1):
        weights = estimate(counts, forms, hyperparameters, threads)
        scorer = new_scorer(weights, forms, threads)._replace(
            hmm=step.hmm and hyperparameters.hmm, fertility_penalty=0.0
        )
        share = min(step.words / max(corpus.words, 1), 1)
        batches = corpus.sample(min(math.ceil(share * corpus.pairs), sample or corpus.pairs))
        hinted = ((batch, hints(batch)) for batch in batches)
        expected = ordered_map(
            partial(_expect, scorer, hyperparameters.agreement, number == 1), hinted, threads
        )
        label = f"pass {number} of {len(schedule)}"
        counts = _add_up(start, progress(expected, label, "batches"))
    return start._replace(counts=counts)


def _hints(comparer: Comparer | None, batch: Batch, corpus: Corpus) -> Ragged:
    if not comparer:
        return NO_HINTS
    return emission_weights(comparer.cosines(batch, corpus.vocabularies, keep=True))


def _expect(scorer: Scorer, agreement: bool, first: bool, job: tuple[Batch, Ragged]) -> Expected:
    batch, hints = job
    # Knowing nothing, the directions agree only by chance; a root restores a link's size.
    root = first or not agreement
    found = posteriors(scorer, batch, _FLOOR if root else 2 * _FLOOR**0.5, scorer.hmm, hints)
    return Expected(batch, _count_links(batch, found.candidates, agreement, root), found.jumps)


@compiled
def _count_links(batch: Batch, candidates: Ragged, agreement: bool, root: bool) -> Array:
    pairs, size = np.empty(len(candidates.values), PAIR), 0
    for row in range(len(candidates.starts) - 1):
        for link in candidates.values[candidates.starts[row] : candidates.starts[row + 1]]:
            count = link.forward * (link.reverse if agreement else link.forward)
            if root:
                count = math.sqrt(count)
            pair = pairs[size]
            pair.source = batch.source.values[batch.source.starts[row] + link.source]
            pair.target = batch.target.values[batch.target.starts[row] + link.target]
            pair.count, pair.squares = count, count * count
            size += count >= _FLOOR
    return pairs[:size]


def _add_up(start: Model, batches: Iterable[Expected]) -> Counts:
    sums = PairSums()
    sums.add(start.counts.pairs)
    sides = tuple(
        words.padded(len(vocabulary))
        for words, vocabulary in zip(start.counts.words, start.vocabularies)
    )
    for expected in batches:
        sums.add(expected.pairs)
        for words, sentences, jumps in zip(sides, expected.batch, expected.jumps):
            np.add.at(words.frequency, sentences.values, 1.0)
            add_rows(words.jumps, sentences.values[: len(jumps)], jumps)
    return Counts(sums.pairs(), sides, start.counts.dictionary)
