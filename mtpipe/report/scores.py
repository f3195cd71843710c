"""The scores on the page: of each system, by sentence length, and of each sentence."""

import bisect
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from mtpipe.metrics.metric import Lines
from mtpipe.metrics.scores import Result, Scorer
from mtpipe.metrics.settings import Resampling
from mtpipe.metrics.significance import compare
from mtpipe.report.charts import Chart, line_chart

_BANDS, _LONGEST_MEAN_WORD = 6, 15


class Band(NamedTuple):
    label: str
    lines: list[int]


class Scores(NamedTuple):
    """Of one metric. Each list has an item for each system."""

    name: str
    sign: int
    results: list[Result]
    by_length: list[list[float]]
    chart: Chart
    sentences: list[list[float]]


def measured(lines: Lines) -> tuple[str, list[int]]:
    """The unit and the lengths. Words would not do for a list of names, or for Chinese."""
    words, characters = [len(line.split()) for line in lines], list(map(len, lines))
    spaced = sum(words) >= max(2 * len(lines), sum(characters) / _LONGEST_MEAN_WORD)
    return ("Words", words) if spaced else ("Characters", characters)


def length_bands(lengths: Sequence[int]) -> list[Band]:
    """With about as many sentences in each, so that every band has enough for a score."""
    ordered, bands = sorted(lengths), defaultdict(list)
    tops = sorted({ordered[(len(ordered) * n - 1) // _BANDS] for n in range(1, _BANDS + 1)})
    for line, length in enumerate(lengths):
        bands[bisect.bisect_left(tops, length)].append(line)
    bottoms = [ordered[0], *(top + 1 for top in tops)]
    labels = [f"{low}–{top}" if low < top else str(top) for low, top in zip(bottoms, tops)]
    return [Band(label, bands[n]) for n, label in enumerate(labels)]


def scores_of(scorer: Scorer, names: Sequence[str], bands: list[Band], x_title: str) -> Scores:
    by_length = [
        [scorer.total(rows[line] for line in band.lines).score for band in bands]
        for rows in scorer.statistics
    ]
    lines = {name: list(enumerate(own)) for name, own in zip(names, by_length)}
    chart = line_chart(f"{scorer.name} by length", x_title, lines, [band.label for band in bands])
    sentences = [
        [round(result.score.score, 1) for result in scorer.sentence_results(system)]
        for system in range(len(names))
    ]
    results = compare(scorer, Resampling())
    return Scores(scorer.name, scorer.sign, results, by_length, chart, sentences)
