"""Whether the sides of a pair translate each other, and in full.

A word aligner describes each pair. Pairs of the corpus are then damaged on purpose, and a
classifier learns each kind of damage, so the evidence is weighed anew for every corpus.
"""

from typing import NamedTuple

import numpy as np

from mtpipe.cleaning.classifier import Classifier, cut_off, fit
from mtpipe.cleaning.words import DIGITS, MARK, Words, sums
from mtpipe.files import Block
from mtpipe.ragged import Array, Ragged, offsets
from mtpipe.wordalign.aligner import WordAligner
from mtpipe.wordalign.corpus import Corpus
from mtpipe.wordalign.model import untrained_model
from mtpipe.wordalign.posteriors import Batch, Scorer, posteriors
from mtpipe.wordalign.settings import Hyperparameters
from mtpipe.wordalign.training import Pass, train

FEWEST_PAIRS = 100  # to learn from
_BLOCK_PAIRS = 1000
# Rough links are enough here, so only the last pass sees all the pairs.
_SCHEDULE = (
    Pass(False, 150_000),
    Pass(False, 150_000),
    Pass(True, 200_000),
    Pass(True, 400_000),
    Pass(True),
)
_LINKED = 0.8  # the sum of a link's two probabilities
_DISTANCES = np.array([1, -2, 3, -1, 2])  # nearby lines share names, as a misaligned pair's do
_CUT = (0.2, 0.7)  # the share of its words that a truncated line keeps
_FEWEST_TO_CUT = 5  # words
_TRUNCATED = -2.0  # the highest cut-off: many a free translation looks a little truncated


class Test(NamedTuple):
    classifier: Classifier
    cut_off: float

    def margins(self, features: Array) -> Array:
        return self.classifier(features) - self.cut_off


class Translations(NamedTuple):
    aligner: WordAligner
    misaligned: Test
    truncated: tuple[Test, ...]  # in the source and in the target, if that can be learned
    shuffled: Array  # the aligner's scores for pairs that are not translations


class Judgement(NamedTuple):
    """For each pair. The last two are margins, which are below zero for a bad one."""

    alignment: Array  # the aligner's own score
    translation: Array
    whole: Array


def train_aligner(words: Words, threads: int) -> WordAligner:
    start = untrained_model(Hyperparameters())
    parts = np.array_split(np.arange(words.pairs), 1 + words.pairs // _BLOCK_PAIRS)
    blocks = (tuple(Block(text, 0) for text in words.lines(rows)) for rows in parts)
    corpus = Corpus(blocks, start.vocabularies, threads)
    return WordAligner(train(start, corpus, threads, schedule=_SCHEDULE), threads)


def learn_translations(aligner: WordAligner, words: Words) -> Translations:
    scorer, random = _scorer(aligner, words), np.random.default_rng(0)
    source, target = words.batch

    def features(*sides: Ragged) -> Array:
        return _features(scorer, words._replace(batch=Batch(*sides)))

    rows = np.arange(words.pairs)
    others = (rows + _DISTANCES[rows % len(_DISTANCES)]) % words.pairs
    real, shuffled = features(source, target), features(source, target.take(others))
    # Where lines have slipped, a neighbour is the true partner.
    typical = max(np.median(real[:, 0]), np.median(shuffled[:, 0]))
    misaligned = _test(real, shuffled[shuffled[:, 0] <= typical])
    long = np.minimum(source.lengths(), target.lengths()) >= _FEWEST_TO_CUT
    rows = rows[long & (misaligned.margins(real) >= 0)]
    source, target = words.batch.take(rows)
    cut = (_truncated(source, words, random), target), (source, _truncated(target, words, random))
    truncated = (
        _test(real, features(*sides), _TRUNCATED) for sides in cut if len(rows) >= FEWEST_PAIRS
    )
    return Translations(aligner, misaligned, tuple(truncated), shuffled[:, 0])


def judge_translations(known: Translations, words: Words, strictness: float | None) -> Judgement:
    """With a `strictness`, a translation is what aligns that many deviations above the shuffled."""
    features = _features(_scorer(known.aligner, words), words)
    alignment, whole = features[:, 0], np.full(words.pairs, np.nan)
    for test in known.truncated:
        whole = np.fmin(whole, test.margins(features))
    if strictness is None:
        return Judgement(alignment, known.misaligned.margins(features), whole)
    # Not a high percentile: in repetitive text, some shuffled pairs are true translations.
    middle, one_up = np.percentile(known.shuffled, [50, 84])
    return Judgement(alignment, alignment - middle - strictness * (one_up - middle), whole)


def _test(real: Array, damaged: Array, highest: float = np.inf) -> Test:
    classifier = fit(real, damaged)
    return Test(classifier, cut_off(classifier(real), classifier(damaged), highest))


def _scorer(aligner: WordAligner, words: Words) -> Scorer:
    return aligner.scorer((words.vocabulary,) * 2)._replace(fertility_penalty=0.0)


def _truncated(side: Ragged, words: Words, random: np.random.Generator) -> Ragged:
    """Some keep their final mark, as when a sentence was split in the wrong place."""
    lengths = (side.lengths() * random.uniform(*_CUT, side.rows)).round().astype(np.int64)
    starts, last = offsets(lengths), side.values[side.starts[1:] - 1]
    values = side.values[np.arange(starts[-1]) + np.repeat(side.starts[:-1] - starts[:-1], lengths)]
    marked = (words.types.kind[last] == MARK) & (random.random(side.rows) < 0.4) & (lengths > 1)
    values[starts[1:][marked] - 1] = last[marked]
    return Ragged(values, starts)


def _features(scorer: Scorer, words: Words) -> Array:
    """A row for each pair, which begins with the aligner's score."""
    batch, types = words.batch, words.types
    found = posteriors(scorer, batch, _LINKED)
    size, likelihood = np.maximum(batch.words(), 1), np.nan_to_num(found.likelihood, neginf=0)
    source, target = (sums(side, types.length[side.values]) + 3 for side in batch)
    columns = [likelihood / size, np.arcsinh(likelihood / 8), np.log(size), np.log(source / target)]
    links, unmatched = found.candidates, np.zeros(words.pairs)
    for name, side, copied in zip(Batch._fields, batch, words.copied()):
        linked = np.zeros(len(side.values), bool)
        linked[np.repeat(side.starts[:-1], links.lengths()) + links.values[name]] = True
        columns += _side_features(side, linked, words)
        unmatched += sums(side, (types.kind == DIGITS)[side.values] & ~copied)
    return np.column_stack([*columns, np.minimum(unmatched, 2)])


def _side_features(side: Ragged, linked: Array, words: Words) -> list[Array]:
    """How much of a line is linked, how much of its end, and whether it closes with a mark."""
    lengths, weights = side.lengths(), words.types.length[side.values]
    position = np.arange(len(linked)) - np.repeat(side.starts[:-1], lengths)
    place = position / np.repeat(lengths, lengths)
    shares = [sums(side, w * linked) / (sums(side, w) + 1) for w in (weights, weights * place**2)]
    closed = np.zeros(side.rows)
    closed[lengths > 0] = words.types.kind[side.values[side.starts[1:][lengths > 0] - 1]] == MARK
    return [*shares, closed]
