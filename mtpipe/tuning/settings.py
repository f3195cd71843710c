"""How weights are tuned, for mt-tune and a build."""

from typing import NamedTuple

METHODS = ("mira", "mert")


class TuneSettings(NamedTuple):
    method: str = "mira"
    rounds: int = 25
    n_best: int = 100
    restarts: int = 10  # of MERT
    seed: int = 1
