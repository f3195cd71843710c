"""The best weights for a fixed set of candidates, by the chosen method."""

import numpy as np

from mtpipe.ragged import Array
from mtpipe.tuning import mert, mira, risk
from mtpipe.tuning.objective import Objective
from mtpipe.tuning.pool import Candidates
from mtpipe.tuning.settings import TuneSettings


class Optimiser:
    def __init__(
        self,
        settings: TuneSettings,
        objective: Objective,
        initial: Array,
        tunable: list[int],
        threads: int,
    ) -> None:
        self._settings, self._objective, self._threads = settings, objective, threads
        self._initial, self._tunable = initial, tunable
        self._random = np.random.default_rng(settings.seed)

    def __call__(self, candidates: Candidates, weights: Array) -> Array:
        """Starts from these weights."""
        task, settings = (candidates, self._objective, weights), self._settings
        if settings.method == "mert":
            return mert.optimise(
                *task, self._tunable, settings.restarts, self._random, self._threads
            )
        if settings.method == "mira":
            return mira.optimise(*task, self._tunable, self._random)
        return risk.optimise(*task, self._initial, self._tunable)
