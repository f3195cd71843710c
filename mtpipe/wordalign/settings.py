"""The aligner's constants and choices."""

from typing import NamedTuple

MAX_WORDS = 1000  # in a sentence
THRESHOLD = 0.45
HEURISTICS = ("intersect", "union", "grow", "grow-diag", "grow-diag-final", "grow-diag-final-and")
LINK_CHOICES = ("posterior", "forward", "reverse", *HEURISTICS)


class Hyperparameters(NamedTuple):
    """A saved model carries its own, so that later defaults do not change it."""

    hmm: bool = True  # False stops at Model 2
    diagonal: float = 60.0  # how strongly Model 2 prefers the diagonal
    agreement: bool = True  # False learns from the forward direction alone
    leave_out: float = 1.2  # how many typical links to take from each pair's count
    backoff_prior: float = 8.0  # the count given to the next coarser level
    backoff_share: float = 3.0  # and how much more for each count that was left out
    link_prior: float = 10.0  # the count behind a word's tendency to be linked
    jump_prior: float = 30.0  # the count behind its jumps
    null: float = 0.08  # the weight of having no link, for an average word
    fertility: float = 1.5  # the power of a word's tendency to be linked
    cognate: float = 10.0  # the log weight of identical spelling
    crowding: float = 3.0  # the fertility penalty, under the name that saved models give it


METHODS = {
    "model1": Hyperparameters(hmm=False, diagonal=0.0),
    "model2": Hyperparameters(hmm=False),
    "hmm": Hyperparameters(),
}


class WordAlignSettings(NamedTuple):
    """The choices that a user makes."""

    method: str = "hmm"  # one of METHODS
    sample: int | None = None  # how many pairs to train on, if not all
    links: str = "posterior"  # how links are chosen from their probabilities: one of LINK_CHOICES
    threshold: float = THRESHOLD  # the probability that a link must exceed
    segment: bool = True  # whether text without spaces is cut into words

    def fault(self) -> str | None:
        if self.method not in METHODS:
            return f"method must be one of {', '.join(METHODS)}"
        if self.sample is not None and self.sample < 1:
            return "sample must be at least 1"
        if self.links not in LINK_CHOICES:
            return f"links must be one of {', '.join(LINK_CHOICES)}"
        if not 0 < self.threshold <= 1:
            return "threshold must be above 0, and at most 1"
        return None
