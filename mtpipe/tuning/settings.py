"""How weights are tuned, for mt-tune and a build."""

from typing import NamedTuple

METHODS = ("risk", "mira", "mert")
METRICS = {"bleu": "BLEU", "chrf": "chrF", "both": "mean of BLEU and chrF"}
EFFORT = 0.15  # of the search; a wider one takes longer and hardly changes dev BLEU


class TuneSettings(NamedTuple):
    method: str = "risk"
    rounds: int = 25
    n_best: int = 50
    restarts: int = 10  # of MERT
    seed: int = 1
    language: str | None = None  # the target's, which picks the tokeniser for BLEU
    metric: str = "bleu"  # one of METRICS
