import random

import numpy as np
import pytest
from sacrebleu import BLEU, CHRF

from mtpipe.metrics.ngrams import (
    bleu_statistics,
    chrf_statistics,
    corpus_bleu,
    corpus_chrf,
    pairwise_bleu,
)
from mtpipe.vocabulary import Vocabulary


def sentences(rng, count, least=0):
    return [" ".join(rng.choices("abc", k=rng.randint(least, 9))) for _ in range(count)]


def encode(lines):
    return Vocabulary([b"a", b"b", b"c"]).encode("".join(f"{line}\n" for line in lines).encode())


@pytest.mark.parametrize("seed", range(20))
def test_corpus_bleu_is_sacrebleus(seed):
    rng = random.Random(seed)
    hypotheses = sentences(rng, 3)
    references = [sentences(rng, 1 + seed % 3, least=1) for _ in hypotheses]
    rows = [bleu_statistics(encode([h]), encode(r))[0] for h, r in zip(hypotheses, references)]
    expected = BLEU(tokenize="none").corpus_score(hypotheses, list(zip(*references)))
    assert corpus_bleu(np.sum(rows, axis=0)) == pytest.approx(expected.score)


@pytest.mark.parametrize("seed", range(20))
def test_corpus_chrf_is_sacrebleus(seed):
    rng = random.Random(seed)
    hypotheses = sentences(rng, 3)
    references = [sentences(rng, 1 + seed % 3) for _ in hypotheses]
    rows = [chrf_statistics(encode([h]), encode(r))[0] for h, r in zip(hypotheses, references)]
    expected = CHRF().corpus_score(hypotheses, list(zip(*references)))
    assert corpus_chrf(np.sum(rows, axis=0)) == pytest.approx(expected.score)


def test_pairwise_bleu_is_sacrebleus():
    lines = sentences(random.Random(1), 12, least=1)
    bleu = BLEU(tokenize="none", smooth_method="add-k", effective_order=True)
    expected = [[bleu.sentence_score(h, [r]).score / 100 for r in lines] for h in lines]
    assert pairwise_bleu(encode(lines)) == pytest.approx(np.array(expected))
