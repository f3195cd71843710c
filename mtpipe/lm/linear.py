"""Linear interpolation: fitting its weights to held-out text, and putting it in back-off form."""

from collections.abc import Iterable

import numpy as np

from mtpipe.formats.lm.layout import UNKNOWN_WORD
from mtpipe.lm.batch import score_tokens
from mtpipe.lm.model import Model
from mtpipe.lm.symbols import plain_words
from mtpipe.ragged import Array
from mtpipe.vocabulary import as_array

_MOST_ROUNDS, _TOLERANCE = 1000, 1e-5
_LEAST_MASS = 1e-12


def token_probabilities(model: Model, blocks: Iterable[bytes]) -> Array:
    """Of each word and each sentence's end.

    An unknown word gets 0. The probability of <unk> would favour the model with the fewest words.
    """
    pieces = [np.zeros(0)]
    for block in blocks:
        tokens, starts = score_tokens(model, as_array(plain_words(block)), True, True)
        tokens = np.delete(tokens, starts[:-1])
        known = tokens["word"] != UNKNOWN_WORD
        pieces.append(known * 10 ** tokens["probability"].astype(np.float64))
    return np.concatenate(pieces)


def fit_weights(probabilities: Array) -> Array:
    """The weights that make the tokens likeliest, by EM (Jelinek and Mercer 1980).

    `probabilities` is [model, token]. Tokens that no model knows are left out.
    """
    probabilities = probabilities[:, probabilities.any(axis=0)]
    weights = np.full(len(probabilities), 1 / len(probabilities))
    for _ in range(_MOST_ROUNDS if probabilities.size else 0):
        before = weights
        weights = weights * (probabilities @ (1 / (weights @ probabilities)))
        weights /= weights.sum()
        if abs(weights - before).max() < _TOLERANCE:
            break
    return weights


def normalising_backoffs(context: Array, listed: Array, shorter: Array, contexts: int) -> Array:
    """For each context, the back-off that makes the probabilities after it sum to 1.

    Each n-gram comes with its context's number, its probability, and that of its suffix.
    """
    left, left_below = (1 - np.bincount(context, p, contexts) for p in (listed, shorter))
    return np.maximum(left, _LEAST_MASS) / np.maximum(left_below, _LEAST_MASS)
