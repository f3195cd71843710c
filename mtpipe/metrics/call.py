"""`mtpipe.score`."""

from collections.abc import Iterable
from typing import NamedTuple

from mtpipe.errors import UserError, strings
from mtpipe.metrics.scores import scorers_for
from mtpipe.metrics.settings import METRICS, TOKENIZERS, ScoreSettings

_DEFAULTS = ScoreSettings()


class Score(NamedTuple):
    name: str
    score: float  # of the corpus
    signature: str
    sentences: list[float]

    def __repr__(self) -> str:
        return f"{self.name}|{self.signature} = {self.score:.2f}"


def score(
    translations: Iterable[str],
    references: Iterable[str],
    *more_references: Iterable[str],
    metric: str = _DEFAULTS.metrics[0],
    language: str | None = _DEFAULTS.language,
    tokenize: str | None = _DEFAULTS.tokenize,
    lowercase: bool = _DEFAULTS.lowercase,
) -> Score:
    """What mt-score gives. Each list of references has an item for each translation."""
    lines = strings(translations, "translations")
    wanted = [strings(references, "references")]
    wanted += (strings(own, f"more_references[{n}]") for n, own in enumerate(more_references))
    if not lines:
        raise UserError("there are no translations to score")
    for own in wanted:
        if len(own) != len(lines):
            raise UserError(f"{len(lines)} translations but {len(own)} references; give one each")
    if metric.lower() not in METRICS:
        raise UserError(f"{metric} is not a metric; use one of {', '.join(METRICS)}")
    if tokenize and tokenize not in TOKENIZERS:
        raise UserError(f"{tokenize} is not a tokeniser; use one of {', '.join(TOKENIZERS)}")
    settings = ScoreSettings([metric.lower()], language, tokenize, lowercase)
    (scorer,) = scorers_for(settings, [lines], wanted)
    whole, sentences = scorer.result(0), scorer.sentence_results(0)
    return Score(
        scorer.name, whole.score.score, whole.signature, [s.score.score for s in sentences]
    )
