"""The scores of one or more systems on a test set."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from sacrebleu.metrics.base import Score
from sacrebleu.metrics.bleu import BLEUScore

from mtpipe.files import TextFile, parallel_lines
from mtpipe.metrics.metric import Lines, Metric, Statistics, new_metric
from mtpipe.metrics.settings import ScoreSettings
from mtpipe.metrics.tokenizers import choose_tokenizer

MAX_TER_WORDS = 1000  # such a line takes ten seconds, and memory grows with the square


class Result(NamedTuple):
    score: Score
    signature: str
    mean: float | None = None  # over bootstrap samples
    margin: float | None = None  # half the width of the 95% interval
    p_value: float | None = None  # of the difference from the baseline

    def __str__(self) -> str:
        interval = "" if self.margin is None else f" ± {self.margin:.2f}"
        score = f" = {self.score.score:.2f}"
        return self.score.format(signature=self.signature).replace(score, score + interval, 1)

    def as_dict(self) -> dict[str, Any]:
        score = self.score
        fields = {"name": score.name, "score": round(score.score, 4), "signature": self.signature}
        if isinstance(score, BLEUScore):
            fields |= {
                "matches": score.counts,
                "totals": score.totals,
                "brevity_penalty": round(score.bp, 4),
                "length": score.sys_len,
                "reference_length": score.ref_len,
            }
        estimates = {"mean": self.mean, "margin": self.margin, "p_value": self.p_value}
        return fields | {key: round(n, 6) for key, n in estimates.items() if n is not None}


class Scorer:
    """One metric, with the statistics of each system on one test set."""

    def __init__(
        self, metric: Metric, systems: Sequence[Lines], references: Sequence[Lines]
    ) -> None:
        self._metric, self._references, self.sign = metric, len(references), metric.sign
        # Systems under comparison often agree on a sentence, which is then counted once.
        cases = [list(zip(lines, *references)) for lines in systems]
        distinct = list(dict.fromkeys(case for own in cases for case in own))
        translations, *wanted = zip(*distinct)
        rows = dict(zip(distinct, metric.count(translations, wanted)))
        self.statistics: list[Statistics] = [[rows[case] for case in own] for own in cases]
        self.name = self.total(self.statistics[0][:1]).name

    def score(self, sums: list[float]) -> float:
        return self._metric.score(sums).score

    def total(self, rows: Iterable[list[float]]) -> Score:
        return self._metric.score([*map(sum, zip(*rows))])

    def result(self, system: int, **settings: int) -> Result:
        """`settings` join the signature."""
        signature = self._metric.signature(self._references)
        for key, value in settings.items():
            signature.update(key, value)
        return Result(self.total(self.statistics[system]), str(signature))

    def sentence_results(self, system: int) -> list[Result]:
        signature = str(self._metric.signature(self._references, alone=True))
        scores = (self._metric.score(row, alone=True) for row in self.statistics[system])
        return [Result(score, signature) for score in scores]


def scorers_for(
    settings: ScoreSettings, systems: Sequence[Lines], references: Sequence[Lines]
) -> list[Scorer]:
    """One for each metric."""
    tokenize = choose_tokenizer(settings, references[0])
    metrics = (new_metric(name, tokenize, settings.lowercase) for name in settings.metrics)
    return [Scorer(metric, systems, references) for metric in metrics]


def check_ter_lengths(files: Sequence[TextFile | None], columns: Sequence[Lines]) -> None:
    for file, lines in zip(files, columns):
        for number, line in enumerate(lines, 1):
            if file and len(line.split()) > MAX_TER_WORDS:
                cause = f"line has over {MAX_TER_WORDS:,} words, too many for TER"
                raise file.error(f"{cause}; split it, or use another metric", number)


def read_columns(files: Sequence[TextFile]) -> list[Lines]:
    """The lines of each of these line-parallel files."""
    if not (rows := list(parallel_lines(*files))):
        raise files[0].error("is empty, so there is nothing to score")
    return list(zip(*rows))
