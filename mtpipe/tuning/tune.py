"""The tuning loop: decode the dev set, pool the n-best lists, optimise, and again.

The lists say nothing of weights far from those that made them, so each round's step is bounded.
Most rounds only bring the weights into the right region, and a sample of the dev set does for that.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mtpipe.progress import log
from mtpipe.ragged import Array
from mtpipe.tuning.decoding import Decoder
from mtpipe.tuning.dev_set import DevSet
from mtpipe.tuning.objective import new_objective
from mtpipe.tuning.optimiser import Optimiser
from mtpipe.tuning.pool import Pool
from mtpipe.tuning.settings import TuneSettings
from mtpipe.tuning.weights import distance, normalised

SAMPLE = 500  # lines
LONGEST_STEP, SETTLED_STEP = 2.0, 0.5  # as `distance` measures them
PATIENCE, MIN_GAIN = 3, 0.1  # if so many rounds add less than this, the best one stands
NEAR_LENGTH = 0.02  # an error in length within this does not count against a round
WHOLE_ROUNDS = 2  # at most so many decode all of a dev set that is larger than the sample


class Round(NamedTuple):
    score: float  # on the sample
    length: float  # over the references'
    weights: Array
    slack: float  # the objective's

    @property
    def length_error(self) -> float:
        return max(max(1 - self.length, self.length - 1 - self.slack) - NEAR_LENGTH, 0)


class Tuner:
    def __init__(self, decoder: Decoder, dev: DevSet, settings: TuneSettings) -> None:
        self._decoder, self._dev, self._settings = decoder, dev, settings
        self._objective = new_objective(dev.references, settings)
        self._pool, self._tunable = Pool(self._objective), decoder.config.tunable_columns()
        self._initial = np.array(decoder.config.weights)
        start, threads = normalised(self._initial, decoder.config), decoder.settings.threads
        self._optimise = Optimiser(settings, self._objective, start, self._tunable, threads)
        self._all = range(len(dev.lines))
        self._sample = sorted(np.random.default_rng(settings.seed).permutation(self._all)[:SAMPLE])
        self.rounds: list[Round] = []

    def tune(self) -> Round:
        """The weights to use. `rounds` then has those that led to them."""
        weights, sampled = self._initial, len(self._all) > SAMPLE
        if sampled:
            log.info("scores are on a sample of %d of the %d lines", SAMPLE, len(self._all))
        weights = self._settle(weights, self._sample, self._settings.rounds - sampled)
        if sampled:
            rounds = min(WHOLE_ROUNDS, self._settings.rounds - len(self.rounds))
            weights = self._settle(weights, self._all, rounds)
        tuned = self._round(weights, self._sample, 1)
        if tuned.score < self.rounds[0].score and self._score(weights) < self._score(self._initial):
            log.warning("found no better weights than the initial ones, so those are kept")
            tuned = self.rounds[0]
        self._log("tuned", tuned)
        return tuned

    def _settle(self, weights: Array, sentences: Sequence[int], rounds: int) -> Array:
        for _ in range(rounds):
            self.rounds.append(self._round(weights, sentences, self._settings.n_best))
            self._log(f"round {len(self.rounds) - 1}", self.rounds[-1])
            weights, wanted_step = self._step(weights)
            if wanted_step < SETTLED_STEP:
                break
            if sentences is self._sample and self._stalled():
                later = self.rounds[1:]
                better = [own for own in later if own.score >= self.rounds[0].score] or later
                return min(better, key=lambda own: (own.length_error, -own.score)).weights
        return weights

    def _step(self, weights: Array) -> tuple[Array, float]:
        """The next weights, and how far the optimiser would have gone."""
        if not self._tunable:
            return weights, 0.0
        config, candidates = self._decoder.config, self._pool.candidates()
        old = normalised(weights, config)
        new = normalised(self._optimise(candidates, old), config)
        wanted = distance(candidates, old, new, self._tunable)
        part = LONGEST_STEP / max(wanted, LONGEST_STEP)
        return normalised(old + part * (new - old), config), wanted

    def _stalled(self) -> bool:
        scores = [round_.score for round_ in self.rounds]
        errors = [round_.length_error for round_ in self.rounds]
        # After a step that did harm, the pool needs some rounds to learn why.
        recovering = bool((np.diff(scores[-PATIENCE:]) > MIN_GAIN).all())
        return (
            len(scores) > PATIENCE
            and max(scores) < max(scores[:-PATIENCE]) + MIN_GAIN
            and not recovering
            and errors[-1] >= min(errors[:-1])  # or the length is still on its way
        )

    def _round(self, weights: Array, sentences: Sequence[int], size: int) -> Round:
        best = self._decode(weights, sentences, size)
        sums = np.sum([best[sentence] for sentence in self._sample], axis=0)
        written, wanted = self._objective.lengths(sums)
        score = float(self._objective.reported(sums))
        return Round(score, written / max(wanted, 1), weights, self._objective.slack)

    def _score(self, weights: Array) -> float:
        """On the whole dev set."""
        best = self._decode(weights, self._all, 1)
        return float(self._objective.reported(np.sum(list(best.values()), axis=0)))

    def _decode(self, weights: Array, sentences: Sequence[int], size: int) -> dict[int, Array]:
        """Pools the lists, and returns the statistics of each sentence's best translation."""
        lists = self._dev.translate(self._decoder.with_weights(weights.tolist()), sentences, size)
        return {n: self._pool.add(n, own.texts, own.values) for n, own in zip(sentences, lists)}

    def _log(self, title: str, round_: Round) -> None:
        name = self._objective.name
        log.info("%s: dev %s %.2f, length ratio %.3f", title, name, round_.score, round_.length)


def curve_lines(rounds: list[Round], tuned: Round, metric: str) -> list[str]:
    rows = [*enumerate(rounds), ("tuned", tuned)]
    return [f"round\tdev_{metric}", *(f"{name}\t{round_.score:.2f}" for name, round_ in rows)]
