"""BLEU, chrF and TER, as sacreBLEU computes and signs them.

Each is a function of statistics that add up over sentences. Those are counted once, and then serve
for the corpus, for single sentences and for resampling.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from sacrebleu.metrics import base
from sacrebleu.metrics.bleu import BLEU, MAX_NGRAM_ORDER
from sacrebleu.metrics.chrf import CHRF, CHRFScore
from sacrebleu.metrics.ter import TER, TERScore

from mtpipe.metrics.tokenizers import word_splitter

Lines = Sequence[str]
Statistics = list[list[float]]  # a row for each sentence


class Metric(ABC):
    """`alone` is for the score of one sentence, where that differs from a corpus's."""

    sign = 1  # that makes a higher score the better

    @abstractmethod
    def count(self, translations: Lines, references: Sequence[Lines]) -> Statistics: ...

    @abstractmethod
    def score(self, sums: list[float], alone: bool = False) -> base.Score: ...

    @abstractmethod
    def _signer(self, alone: bool) -> base.Metric:
        """sacreBLEU's metric with the same settings."""

    def signature(self, references: int, alone: bool = False) -> base.Signature:
        signer = self._signer(alone)
        signer.corpus_score([""], [[""]] * references)  # from which it learns their number
        return signer.get_signature()


class Bleu(Metric):
    def __init__(self, tokenize: str, lowercase: bool) -> None:
        self._tokenize, self._lowercase = tokenize, lowercase

    def count(self, translations: Lines, references: Sequence[Lines]) -> Statistics:
        split, bleu = word_splitter(self._tokenize), BLEU(tokenize="none", force=True)
        rows: Statistics = []
        for lines in zip(translations, *references):
            cased = map(str.lower, lines) if self._lowercase else lines
            own, *others = ([split(line.rstrip())] for line in cased)
            found = bleu.corpus_score(own, others)
            rows.append([found.sys_len, found.ref_len, *found.counts, *found.totals])
        return rows

    def score(self, sums: list[float], alone: bool = False) -> base.Score:
        length, wanted, *counts = map(int, sums)
        matches, totals = counts[:MAX_NGRAM_ORDER], counts[MAX_NGRAM_ORDER:]
        return BLEU.compute_bleu(matches, totals, length, wanted, "exp", effective_order=alone)

    def _signer(self, alone: bool) -> base.Metric:
        return BLEU(self._lowercase, tokenize=self._tokenize, effective_order=alone)


class Chrf(Metric):
    def __init__(self, word_order: int, lowercase: bool) -> None:
        from mtpipe.metrics import chrf  # BLEU alone starts without NumPy

        self._chrf, self._word_order, self._lowercase = chrf, word_order, lowercase

    def count(self, translations: Lines, references: Sequence[Lines]) -> Statistics:
        if self._lowercase:
            translations, *references = ([*map(str.lower, t)] for t in (translations, *references))
        return self._chrf.statistics(translations, references, self._word_order)

    def score(self, sums: list[float], alone: bool = False) -> base.Score:
        return CHRFScore(self._chrf.f_score(sums), CHRF.CHAR_ORDER, self._word_order, CHRF.BETA)

    def _signer(self, alone: bool) -> base.Metric:
        return CHRF(word_order=self._word_order, lowercase=self._lowercase)


class Ter(Metric):
    sign = -1

    def count(self, translations: Lines, references: Sequence[Lines]) -> Statistics:
        scores = map(TER().sentence_score, translations, zip(*references))
        return [[score.num_edits, score.ref_length] for score in scores]

    def score(self, sums: list[float], alone: bool = False) -> base.Score:
        edits, length = sums
        return TERScore(100 * (edits / length if length else min(edits, 1)), edits, length)

    def _signer(self, alone: bool) -> base.Metric:
        return TER()


def new_metric(name: str, tokenize: str, lowercase: bool) -> Metric:
    if name == "bleu":
        return Bleu(tokenize, lowercase)
    return Ter() if name == "ter" else Chrf(name.count("+"), lowercase)
