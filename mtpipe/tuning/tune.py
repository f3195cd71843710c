"""The tuning loop: decode the dev set, pool the n-best lists, optimise, and again."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from mtpipe.decoder.config import UNKNOWN, Config
from mtpipe.decoder.decoder import BLOCK_BYTES, Decoder
from mtpipe.decoder.run import map_blocks
from mtpipe.decoder.translations import Translations
from mtpipe.decoder.worker import Request
from mtpipe.files import Block, TextFile, parallel_blocks
from mtpipe.metrics.ngrams import corpus_bleu
from mtpipe.progress import log
from mtpipe.ragged import Array
from mtpipe.tuning import mert, mira
from mtpipe.tuning.pool import Pool

PATIENCE, MIN_GAIN = 2, 0.1  # stop when this many rounds have added less BLEU than this


class Schedule(NamedTuple):
    method: str
    rounds: int
    n_best: int
    restarts: int
    seed: int


class DevSet(NamedTuple):
    file: TextFile
    blocks: list[Block]
    references: list[list[bytes]]  # by sentence


def read_dev_set(source: TextFile, references: list[TextFile]) -> DevSet:
    dev = DevSet(source, [], [])
    for block, *others in parallel_blocks(source, *references, size=BLOCK_BYTES):
        dev.blocks.append(block)
        dev.references.extend(map(list, zip(*(other.data.split(b"\n")[:-1] for other in others))))
    if not any(block.data.strip() for block in dev.blocks):
        raise source.error("is empty; tuning needs a dev set of some hundred sentences")
    return dev


def tune(decoder: Decoder, dev: DevSet, schedule: Schedule) -> list[float]:
    """The weights of the round with the best dev BLEU, which may be the initial ones."""
    config, threads = decoder.config, decoder.settings.threads
    pool, random = Pool(dev.references), np.random.default_rng(schedule.seed)
    weights, tunable = np.array(config.weights), config.tunable_columns()
    history: list[tuple[float, Array]] = []
    while True:
        known = len(pool)
        bleu = corpus_bleu(pool.add(_decode(decoder, weights, dev, schedule.n_best)))
        log.info("round %d: dev BLEU %.2f, %d translations pooled", len(history), bleu, len(pool))
        history.append((bleu, weights))
        best_bleu, best = max(history, key=lambda round_: round_[0])
        if len(history) > schedule.rounds or len(pool) == known or not tunable or _stalled(history):
            log.info("best dev BLEU %.2f", best_bleu)
            return best.tolist()
        if schedule.method == "mert":
            start = _normalised(best, config)
            found = mert.optimise(
                pool.candidates(), start, tunable, schedule.restarts, random, threads
            )
        else:
            found = mira.optimise(pool.candidates(), _normalised(weights, config), tunable, random)
        weights = _normalised(found, config)


def _stalled(history: list[tuple[float, Array]]) -> bool:
    scores = [bleu for bleu, _ in history]
    return len(scores) > PATIENCE + 1 and max(scores) < max(scores[:-PATIENCE]) + MIN_GAIN


def _decode(decoder: Decoder, weights: Array, dev: DevSet, size: int) -> list[Translations]:
    decoder = Decoder(
        decoder.model, replace(decoder.config, weights=weights.tolist()), decoder.settings
    )
    blocks = map_blocks(
        lambda block: decoder.translations(block.data, Request(size)),
        dev.file,
        dev.blocks,
        decoder.settings.threads,
    )
    return [sentence for block in blocks for sentence in block]


def _normalised(weights: Array, config: Config) -> Array:
    """Rounded as in moses.ini, and summing to 1 unless a fixed feature sets the scale."""
    weights, tunable = weights.copy(), config.tunable_columns()
    if len(config.tunable()) + len(config.of_kind(UNKNOWN)) >= len(config.features):
        weights[tunable] /= np.abs(weights[tunable]).sum() or 1.0
    return np.array([float(f"{weight:.6g}") for weight in weights])
