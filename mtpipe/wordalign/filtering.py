"""Dropping the pairs that score no better than sentences paired at random."""

import itertools
import tempfile
from collections.abc import Iterator
from functools import partial
from typing import IO

import numpy as np

from mtpipe.errors import UserError
from mtpipe.files import Block, StrPath
from mtpipe.parallel import ordered_map
from mtpipe.progress import log
from mtpipe.text.clean import KEPT, Cleaner
from mtpipe.text.unspaced import cut_pairs
from mtpipe.wordalign.aligner import WordAligner
from mtpipe.wordalign.corpus import Corpus, joined
from mtpipe.wordalign.decoding import scores
from mtpipe.wordalign.model import untrained_model
from mtpipe.wordalign.posteriors import Batch, Scorer
from mtpipe.wordalign.settings import Hyperparameters
from mtpipe.wordalign.training import train

_MIN_PAIRS = 100
_SHUFFLED_PAIRS = 20_000
# Nearby sentences share a topic, as those of a misaligned pair do. The very next one might be
# the true partner of such a pair, so distances vary.
_DISTANCES = np.arange(2, 42)

Texts = Iterator[tuple[bytes, bytes]]


def drop_low_scores(
    texts: Texts, model: StrPath | None, strictness: float, cleaner: Cleaner, threads: int
) -> Texts:
    """Filter the output of `cleaner`, at `strictness` deviations above the shuffled pairs."""
    aligner = WordAligner.load(model, threads) if model else None
    with tempfile.TemporaryFile() as sources, tempfile.TemporaryFile() as targets:
        start = untrained_model(Hyperparameters())
        corpus = Corpus(cut_pairs(_copied(texts, sources, targets)), start.vocabularies, threads)
        if corpus.pairs < _MIN_PAIRS:
            raise UserError(
                f"{corpus.pairs} pairs are too few to derive a cut-off; give at least {_MIN_PAIRS}"
            )
        aligner = aligner or WordAligner(train(start, corpus, threads), threads)
        scorer = aligner.scorer(corpus.vocabularies, threads)
        cut_off = _cut_off(scorer, corpus, strictness, threads)
        log.info("the lowest score to keep is %.4f", cut_off)
        sources.seek(0)
        targets.seek(0)
        for found in ordered_map(partial(scores, scorer), corpus, threads):
            verdicts = [KEPT if good else "low score" for good in (found >= cut_off).tolist()]
            yield cleaner.review(_lines(sources, len(found)), _lines(targets, len(found)), verdicts)


def _copied(texts: Texts, sources: IO[bytes], targets: IO[bytes]) -> Iterator[tuple[Block, ...]]:
    for source, target in texts:
        sources.write(source)
        targets.write(target)
        yield Block(source, 0), Block(target, 0)


def _lines(file: IO[bytes], count: int) -> list[bytes]:
    return [line[:-1] for line in itertools.islice(file, count)]


def _cut_off(scorer: Scorer, corpus: Corpus, strictness: float, threads: int) -> float:
    sample = joined(list(corpus.sample(_SHUFFLED_PAIRS)))
    rows = np.arange(sample.source.rows)
    others = (rows + _DISTANCES[rows % len(_DISTANCES)]) % len(rows)
    shuffled = Batch(sample.source, sample.target.take(others))
    parts = map(shuffled.take, np.array_split(rows, 32))
    found = np.concatenate(list(ordered_map(partial(scores, scorer), parts, threads)))
    # Not a high percentile: in repetitive text, some shuffled pairs are true translations.
    middle, one_deviation_up = np.percentile(found, [50, 84])
    return float(middle + strictness * (one_deviation_up - middle))
