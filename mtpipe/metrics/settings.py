"""How translations are scored, for mt-score, mt-report, a build and `mtpipe.score`."""

from collections.abc import Sequence
from typing import NamedTuple

METRICS = ("bleu", "chrf", "chrf++", "ter")
# sacreBLEU's, but for those that download a model.
TOKENIZERS = ("13a", "none", "intl", "char", "zh", "ja-mecab", "ko-mecab")


class ScoreSettings(NamedTuple):
    metrics: Sequence[str] = ("bleu",)
    language: str | None = None  # of the translations
    tokenize: str | None = None  # None leaves the choice to the language, or else to the script
    lowercase: bool = False


class Resampling(NamedTuple):
    randomise: bool = False  # test by approximate randomisation, and not by the bootstrap
    samples: int | None = None  # None is the usual number for the test
    seed: int = 12345
