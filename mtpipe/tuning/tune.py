"""The tuning loop: decode the dev set, pool the n-best lists, optimise, and again."""

from typing import NamedTuple

import numpy as np

from mtpipe.decoder.config import UNKNOWN, Config
from mtpipe.decoder.decoder import BLOCK_BYTES
from mtpipe.decoder.run import map_blocks
from mtpipe.decoder.translations import Translations, Wanted
from mtpipe.files import Block, TextFile, parallel_blocks
from mtpipe.metrics.ngrams import corpus_bleu
from mtpipe.progress import log
from mtpipe.ragged import Array
from mtpipe.tuning import mert, mira
from mtpipe.tuning.decoding import Decoder
from mtpipe.tuning.pool import Pool
from mtpipe.tuning.settings import TuneSettings

PATIENCE, MIN_GAIN = 2, 0.1  # stop when this many rounds have added less BLEU than this
MEAN_ALLOWANCE = 0.5  # the best round may owe this much of its BLEU to luck


class Round(NamedTuple):
    bleu: float
    weights: Array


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


def tune(decoder: Decoder, dev: DevSet, settings: TuneSettings) -> tuple[list[Round], Round]:
    """All rounds, and the result: the best round, which may be the first, or the mean of all."""
    pool = Pool(dev.references)
    history = _rounds(decoder, dev, settings, pool)
    bleu, weights = max(history, key=lambda round_: round_.bleu)
    if settings.method == "mira" and len(history) > 1:
        # The mean varies less from seed to seed, and the initial weights in it hold it back.
        scaled = [_normalised(round_.weights, decoder.config) for round_ in history]
        mean = _normalised(np.mean(scaled, axis=0), decoder.config)
        mean_bleu = corpus_bleu(pool.add(_decode(decoder, mean, dev, 1)))
        log.info("mean of the rounds: dev BLEU %.2f", mean_bleu)
        if mean_bleu >= max(bleu - MEAN_ALLOWANCE, history[0].bleu):
            bleu, weights = mean_bleu, mean
    log.info("tuned: dev BLEU %.2f", bleu)
    return history, Round(bleu, weights)


def curve_lines(rounds: list[Round], tuned: Round) -> list[str]:
    rows = [*enumerate(rounds), ("tuned", tuned)]
    return ["round\tdev_bleu", *(f"{name}\t{round_.bleu:.2f}" for name, round_ in rows)]


def _rounds(decoder: Decoder, dev: DevSet, settings: TuneSettings, pool: Pool) -> list[Round]:
    config, threads = decoder.config, decoder.settings.threads
    weights, tunable = np.array(config.weights), config.tunable_columns()
    random = np.random.default_rng(settings.seed)
    history: list[Round] = []
    while True:
        known = len(pool)
        bleu = corpus_bleu(pool.add(_decode(decoder, weights, dev, settings.n_best)))
        log.info("round %d: dev BLEU %.2f, %d translations pooled", len(history), bleu, len(pool))
        history.append(Round(bleu, weights))
        if len(history) > settings.rounds or len(pool) == known or not tunable or _stalled(history):
            return history
        candidates = pool.candidates()
        if settings.method == "mert":
            start = _normalised(max(history, key=lambda round_: round_.bleu).weights, config)
            found = mert.optimise(candidates, start, tunable, settings.restarts, random, threads)
        else:
            found = mira.optimise(candidates, _normalised(weights, config), tunable, random)
        weights = _normalised(found, config)


def _stalled(history: list[Round]) -> bool:
    scores = [bleu for bleu, _ in history]
    return len(scores) > PATIENCE + 1 and max(scores) < max(scores[:-PATIENCE]) + MIN_GAIN


def _decode(decoder: Decoder, weights: Array, dev: DevSet, size: int) -> list[Translations]:
    decoder = decoder.with_weights(weights.tolist())
    blocks = map_blocks(
        lambda block: decoder.translations(block.data, Wanted(size)),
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
