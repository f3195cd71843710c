"""BLEU, chrF and TER, as sacreBLEU computes and signs them.

Each is a function of statistics that add up over sentences. Those are counted once, and then serve
for the corpus, for single sentences and for resampling.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any, NamedTuple

from sacrebleu.metrics.base import Metric, Score
from sacrebleu.metrics.bleu import BLEU, BLEUScore
from sacrebleu.metrics.chrf import CHRF
from sacrebleu.metrics.ter import TER

from mtpipe.files import TextFile, parallel_lines

MAX_TER_WORDS = 1000  # such a line takes ten seconds, and memory grows with the square

Lines = Sequence[str]
Statistics = list[list[float]]  # a row for each sentence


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
        self,
        name: str,
        systems: Sequence[Lines],
        references: Sequence[Lines],
        tokenize: str = "13a",
        lowercase: bool = False,
    ) -> None:
        self._corpus = _new_metric(name, tokenize, lowercase, for_sentences=False)
        self._sentence = _new_metric(name, tokenize, lowercase, for_sentences=True)
        self._corpus.num_refs = self._sentence.num_refs = len(references)
        rows = map(self._count, zip(*systems), zip(*references))
        self.statistics: list[Statistics] = [list(own) for own in zip(*rows)]  # by system
        self.name = self.total(self.statistics[0][:1]).name
        self.sign = -1 if name == "ter" else 1  # that makes a higher score the better

    def _count(self, translations: Lines, references: Lines) -> Statistics:
        """Of one sentence. Systems under comparison often agree, and then are counted once."""
        known = self._corpus._extract_reference_info([*map(self.prepared, references)])
        count = self._corpus._compute_segment_statistics
        rows = {text: count(self.prepared(text), known) for text in set(translations)}
        return [rows[text] for text in translations]

    def prepared(self, line: str) -> str:
        """The line as the metric sees it."""
        return self._corpus._preprocess_segment(line)

    def score(self, sums: list[float]) -> float:
        return self._corpus._compute_score_from_stats(sums).score

    def total(self, rows: Iterable[list[float]]) -> Score:
        return self._corpus._compute_score_from_stats([*map(sum, zip(*rows))])

    def result(self, system: int, **settings: int) -> Result:
        """`settings` join the signature."""
        signature = self._corpus.get_signature()
        signature.info |= settings
        return Result(self.total(self.statistics[system]), str(signature))

    def sentence_results(self, system: int) -> list[Result]:
        score, signature = self._sentence._compute_score_from_stats, self._sentence.get_signature()
        signed = str(signature)
        return [Result(score(row), signed) for row in self.statistics[system]]


def _new_metric(name: str, tokenize: str, lowercase: bool, for_sentences: bool) -> Metric:
    if name == "bleu":
        bleu = BLEU(lowercase, tokenize=tokenize, effective_order=for_sentences)
        bleu.tokenizer = word_splitter(tokenize)
        return bleu
    if name == "ter":
        return TER()
    return CHRF(word_order=name.count("+"), lowercase=lowercase)


def word_splitter(tokenize: str) -> Callable[[str], str]:
    """Puts spaces between BLEU's tokens."""
    tokenizer = BLEU(tokenize=tokenize).tokenizer
    return partial(_word_by_word, tokenizer) if tokenize == "13a" else tokenizer


def _word_by_word(tokenize: Callable[[str], str], line: str) -> str:
    """No rule of 13a looks past a space, and most words need none; sacreBLEU remembers the rest."""
    words = [word if word.isalnum() else tokenize(word) for word in line.split(" ")]
    return " ".join(filter(None, words))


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
