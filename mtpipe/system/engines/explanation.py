"""Why a sentence came out as it did, in the terms that the page and the terminal both show.

Words are tokens as the model saw them, unescaped. An engine fills in only what it knows.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

Span = tuple[int, int]  # stops just before its end
Shown = Callable[[bytes], str]  # from tokens as the model sees them to tokens as they are shown


class Option(NamedTuple):
    text: str
    score: float  # out of context
    probability: float | None


class Loss(NamedTuple):
    """Why an option lost, though it scores higher out of context."""

    margin: float  # how the sentence's score would change with it in place
    feature: str  # the one that would lose most


class Phrase(NamedTuple):
    """Or a rule, whose spans hold those of its children. Its options call them [1] and [2]."""

    source: Span
    target: Span
    gain: float  # what it added to the sentence's score
    chosen: Option
    rivals: list[Option]  # all the others, best first
    losses: list[Loss]  # of the first rivals, which outscore the chosen option
    parent: int = -1  # the number of the rule whose gap it fills, if any


class Share(NamedTuple):
    feature: str
    score: float  # weighted
    part: float | None  # of all the scores' sizes; None for a fixed penalty


class RunnerUp(NamedTuple):
    words: list[str]
    margin: float  # its score less the winner's
    reasons: list[tuple[str, float]]  # the features that make most of that, worst first


class Attention(NamedTuple):
    """Its tokens are the network's own, such as subwords."""

    source: list[str]
    target: list[str]
    weights: Sequence[Sequence[float]]  # [target][source], from 0 to 1

    @classmethod
    def rounded(cls, source: list[str], target: list[str], matrix: Any) -> "Attention":
        """From a NumPy array. More digits would only swell the report."""
        return cls(source, target, matrix.astype(float).round(2).tolist())


class Explanation(NamedTuple):
    source: list[str]
    target: list[str]
    links: Sequence[tuple[int, int]] = ()  # source and target positions
    unknown: Sequence[int] = ()  # source positions
    phrases: Sequence[Phrase] = ()  # in the order of the translation; a rule before its children
    shares: Sequence[Share] = ()  # they sum to the model's score
    runners_up: Sequence[RunnerUp] = ()
    attention: Attention | None = None
