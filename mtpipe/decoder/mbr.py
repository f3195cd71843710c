"""Minimum Bayes risk (Kumar and Byrne 2004): the translation with the best expected BLEU."""

import numpy as np

from mtpipe.decoder.translations import Translations
from mtpipe.metrics.ngrams import pairwise_bleu
from mtpipe.vocabulary import Vocabulary


def least_risk(translations: Translations, size: int, scale: float) -> int:
    """Each candidate takes a turn as the reference, weighted by its probability."""
    texts, scores = translations.texts[:size], np.array(translations.scores[:size])
    candidates = Vocabulary().encode(b"\n".join(texts) + b"\n")
    probabilities = np.exp(scale * (scores - scores.max()))
    return int(np.argmax(pairwise_bleu(candidates) @ probabilities))
