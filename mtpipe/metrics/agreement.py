"""How well a metric agrees with human scores, over systems and over sentences."""

import bisect
import itertools
import math
import statistics
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple

from mtpipe.metrics.scores import Scorer

Point = tuple[float, float]  # a human score and the metric's
MIN_POINTS = 3  # any two lie on a line


class HumanScores(NamedTuple):
    """Higher is better. Systems and sentences are numbered from 0."""

    systems: dict[int, float]
    sentences: dict[tuple[int, int], float]  # by system and sentence


class Agreement(NamedTuple):
    """A measure is None where there is too little to measure."""

    metric: str
    level: str
    points: int
    pearson: float | None
    kendall: float | None
    accuracy: float | None


def agreements(scorer: Scorer, human: HumanScores) -> list[Agreement]:
    systems = [(n, scorer.sign * scorer.result(s).score.score) for s, n in human.systems.items()]
    found = [_agreement(scorer.name, "system", [systems])]
    if human.sentences:
        results = {system: scorer.sentence_results(system) for system in human.systems}
        by_sentence = defaultdict(list)
        for (system, line), score in human.sentences.items():
            by_sentence[line].append((score, scorer.sign * results[system][line].score.score))
        found.append(_agreement(scorer.name, "sentence", list(by_sentence.values())))
    return found


def _agreement(metric: str, level: str, groups: list[list[Point]]) -> Agreement:
    """The points of a group are for the same text, and so can be ranked against each other."""
    points = [point for group in groups for point in group]
    correlations: tuple[float | None, float | None] = None, None
    if len(points) >= MIN_POINTS and all(len(set(side)) > 1 for side in zip(*points)):
        correlations = statistics.correlation(*zip(*points)), kendall_tau(points)
    return Agreement(metric, level, len(points), *correlations, pairwise_accuracy(groups))


def pairwise_accuracy(groups: Iterable[Sequence[Point]]) -> float | None:
    """Of the pairs that people rank, the share that the metric ranks alike. A tie earns a half."""
    pairs = (pair for group in groups for pair in itertools.combinations(sorted(group), 2))
    marks = [
        (low[1] < high[1]) + (low[1] == high[1]) / 2 for low, high in pairs if low[0] < high[0]
    ]
    return statistics.fmean(marks) if marks else None


def kendall_tau(points: Sequence[Point]) -> float:
    """Tau-b. Once the points are sorted, the discordant pairs are inversions (Knight 1966)."""
    seen: list[float] = []
    discordant = 0
    for _, value in sorted(points):
        place = bisect.bisect_right(seen, value)
        discordant += len(seen) - place
        seen.insert(place, value)
    pairs = math.comb(len(points), 2)
    first, second = (pairs - _tied_pairs(side) for side in zip(*points))
    untied = first + second - pairs + _tied_pairs(points)
    return (untied - 2 * discordant) / math.sqrt(first * second)


def _tied_pairs(values: Iterable[Hashable]) -> int:
    return sum(math.comb(count, 2) for count in Counter(values).values())
