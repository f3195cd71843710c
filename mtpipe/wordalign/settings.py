"""The aligner's constants. A saved model carries its own, so later defaults do not change it."""

from typing import NamedTuple

MAX_WORDS = 1000  # in a sentence
THRESHOLD = 0.5


class Settings(NamedTuple):
    hmm: bool = True  # False stops at Model 2
    agreement: bool = True  # False learns from the forward direction alone
    leave_out: float = 1.0  # how much of a pair's own link to take from its count
    prior: float = 1.0  # the count given to the next coarser level
    discount_prior: float = 1.0  # and the share of the left-out count that joins it
    null: float = 0.1  # the weight of having no link, for an average word
    cognate: float = 8.0  # the log weight of identical spelling
    diagonal: float = 20.0  # how strongly Model 2 prefers the diagonal
    link_prior: float = 3.0  # the count behind a word's tendency to be linked
    jump_prior: float = 30.0  # the count behind its jumps
    fertility: float = 1.0
    null_power: float = 1.0
    floor: float = 0.003  # smaller link probabilities are not counted
    prune: float = 0.01  # smaller counts are not kept
    sim0: float = 0.3
    simc: float = 1.0


METHODS = {
    "model1": Settings(hmm=False, diagonal=0.0),
    "model2": Settings(hmm=False),
    "hmm": Settings(),
}
HEURISTICS = ("intersect", "union", "grow", "grow-diag", "grow-diag-final", "grow-diag-final-and")


class Decoding(NamedTuple):
    """How links are chosen from their probabilities."""

    links: str = "posterior"  # or "forward", "reverse", or a heuristic to join those two
    threshold: float = THRESHOLD
