"""BLEU, chrF and TER, as sacreBLEU computes and signs them."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from sacrebleu.metrics.base import Metric, Score
from sacrebleu.metrics.bleu import BLEU, BLEUScore
from sacrebleu.metrics.chrf import CHRF
from sacrebleu.metrics.ter import TER

from mtpipe.files import TextFile, parallel_lines


class Result(NamedTuple):
    score: Score
    signature: str

    def __str__(self) -> str:
        return self.score.format(signature=self.signature)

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
        return fields


def new_metric(name: str, tokenize: str, lowercase: bool, for_sentences: bool) -> Metric:
    if name == "bleu":
        # force: tokenised text is the user's choice, and the signature shows it.
        return BLEU(lowercase, force=True, tokenize=tokenize, effective_order=for_sentences)
    if name == "ter":
        return TER()
    return CHRF(word_order=name.count("+"), lowercase=lowercase)


def read_segments(translation: TextFile, references: Sequence[TextFile]) -> list[tuple[str, ...]]:
    """Each line of the translation, followed by its references."""
    segments = list(parallel_lines(translation, *references))
    if not segments:
        raise translation.error("is empty, so there is nothing to score")
    return segments


def corpus_result(metric: Metric, segments: Sequence[tuple[str, ...]]) -> Result:
    translations, *references = zip(*segments)
    return Result(metric.corpus_score(translations, references), str(metric.get_signature()))


def sentence_results(metric: Metric, segments: Sequence[tuple[str, ...]]) -> Iterator[Result]:
    for translation, *references in segments:
        yield Result(metric.sentence_score(translation, references), str(metric.get_signature()))
