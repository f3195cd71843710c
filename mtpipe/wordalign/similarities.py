"""What a pretrained encoder adds: the cosine of every source word with every target word.

A softmax each way turns cosines into probabilities (Dou and Neubig 2021). These weigh the HMM's
emissions, in training too, and are then combined with its posteriors.
"""

from collections.abc import Sequence

import numpy as np

from mtpipe.encoder.vectors import Encoder, Pieces, unit_length
from mtpipe.files import StrPath
from mtpipe.ragged import Array, Ragged, offsets
from mtpipe.text.escapes import unescape
from mtpipe.vocabulary import Vocabulary
from mtpipe.wordalign.posteriors import CANDIDATE, Batch

TEMPERATURE = 0.1
_POWER = 3.0  # of the encoder's emissions, beside the model's own
_HMM_SHARE = 0.3  # of a first guess at each link
# A logistic regression, fitted to the gold links of dev sets in seven language pairs.
_BIAS, _LOG_ENCODER, _HMM, _NEIGHBOURS, _RIVALS = 2.2, 1.3, 2.0, 1.2, -1.7

Cosines = Sequence[Array]  # a (source, target) matrix for each pair; empty if it is skipped
_Pair = tuple[str, str]


class Comparer:
    """Keeps the cosines of the pairs that are trained on, since every pass needs them."""

    def __init__(self, encoder: StrPath, threads: int) -> None:
        self._encoder = Encoder(encoder, threads)
        self._kept: dict[_Pair, Array] = {}

    def cosines(
        self, batch: Batch, vocabularies: Sequence[Vocabulary], keep: bool = False
    ) -> Cosines:
        pairs = list(zip(*map(_lines, batch, vocabularies)))
        usable = batch.alignable().tolist()
        new = [pair for pair, wanted in zip(pairs, usable) if wanted and pair not in self._kept]
        sentences = [list(map(unescape, line.split(" "))) for pair in new for line in pair]
        words = map(_word_vectors, self._encoder.encode(sentences), map(len, sentences))
        found = {pair: (next(words) @ next(words).T).astype(np.float16) for pair in new}
        if keep:
            self._kept.update(found)
        return [found.get(pair, self._kept.get(pair, np.zeros((0, 0)))) for pair in pairs]


def _lines(side: Ragged, vocabulary: Vocabulary) -> list[str]:
    spellings = vocabulary.spellings
    rows = (side.row(row).tolist() for row in range(side.rows))
    return [b" ".join(spellings.row(word).tobytes() for word in row).decode() for row in rows]


def _word_vectors(pieces: Pieces, words: int) -> Array:
    """The direction of each word's pieces together, or zero if it has none."""
    membership = pieces.words == np.arange(words)[:, None]
    return unit_length(membership.astype(np.float32) @ pieces.vectors)


def _choices(cosines: Array) -> Array:
    """(side, source, target): the probability that this side's word chooses the other."""
    weights = np.exp(cosines.astype(np.float32) / TEMPERATURE)
    return np.stack([weights / weights.sum(axis, keepdims=True) for axis in (1, 0)])


def emission_weights(cosines: Cosines) -> Ragged:
    """For each pair, its two sides' choices as ratios to an even choice."""
    rows = [(_choices(c) * np.reshape(c.shape[::-1], (2, 1, 1))).ravel() ** _POWER for c in cosines]
    return Ragged(np.concatenate(rows, dtype=np.float32), offsets([len(row) for row in rows]))


def combined(candidates: Ragged, cosines: Cosines, floor: float) -> Ragged:
    """The links above the floor, each with one probability for both directions."""
    rows = []
    for row, matrix in enumerate(cosines):
        links, hmm = candidates.row(row), np.zeros(matrix.shape)
        hmm[links["source"], links["target"]] = (links["forward"] + links["reverse"]) / 2
        probabilities = _probabilities(np.sqrt(_choices(matrix).prod(0)), hmm)
        targets, sources = np.nonzero(probabilities.T > floor)
        chosen = probabilities[sources, targets]
        rows.append(np.rec.fromarrays([sources, targets, chosen, chosen], dtype=CANDIDATE))
    return Ragged(np.concatenate(rows), offsets([len(row) for row in rows]))


def _probabilities(encoder: Array, hmm: Array) -> Array:
    """Other links of the same two words count against a link, but less if they are next to it."""
    guess = (1 - _HMM_SHARE) * encoder + _HMM_SHARE * hmm
    padded = np.pad(guess, 1)
    neighbours = padded[:-2, 1:-1] + padded[2:, 1:-1] + padded[1:-1, :-2] + padded[1:-1, 2:]
    rivals = guess.sum(0) + guess.sum(1, keepdims=True) - 2 * guess
    odds = encoder**_LOG_ENCODER * np.exp(
        _BIAS + _HMM * hmm + _NEIGHBOURS * neighbours + _RIVALS * rivals
    )
    return odds / (1 + odds)
