"""A trained model and its file.

The file holds words and counts, and nothing that depends on hashing or on the layout of tables.
Weights are estimated from it on loading, and further training adds to it.
"""

from typing import Any, NamedTuple

import numpy as np

from mtpipe.errors import UserError
from mtpipe.files import StrPath
from mtpipe.formats import arrays
from mtpipe.jit.vectors import LANES
from mtpipe.ragged import Array
from mtpipe.vocabulary import Vocabulary
from mtpipe.wordalign.counts import NO_COUNTS, PAIR, SIDES, Counts, WordCounts
from mtpipe.wordalign.settings import Hyperparameters

_KIND, _VERSION = "word-aligner", 1
_MAX_COUNT = 1e18


class Model(NamedTuple):
    vocabularies: tuple[Vocabulary, ...]  # source, target
    counts: Counts
    hyperparameters: Hyperparameters


def untrained_model(hyperparameters: Hyperparameters) -> Model:
    return Model((Vocabulary(), Vocabulary()), NO_COUNTS, hyperparameters)


def save_model(model: Model, path: StrPath) -> None:
    stored = {"pairs": model.counts.pairs, "dictionary": model.counts.dictionary}
    for side, vocabulary, words in zip(SIDES, model.vocabularies, model.counts.words):
        stored[f"{side}.words"] = np.frombuffer(b" ".join(vocabulary.words()), np.uint8)
        stored[f"{side}.frequency"] = words.frequency
        stored[f"{side}.jumps"] = words.jumps
    arrays.save(path, _KIND, _VERSION, stored, model.hyperparameters._asdict())


def load_model(path: StrPath) -> Model:
    stored, hyperparameters = arrays.load(path, _KIND, _VERSION)
    try:
        vocabularies, words = zip(*(_load_side(stored, side) for side in SIDES))
        pairs, dictionary = (_load_pairs(stored[name], words) for name in ("pairs", "dictionary"))
        return Model(vocabularies, Counts(pairs, words, dictionary), _checked(hyperparameters))
    except (ValueError, KeyError, TypeError, OverflowError) as error:
        raise UserError("truncated or damaged; copy or train it again", path) from error


def _load_side(stored: dict[str, Array], side: str) -> tuple[Vocabulary, WordCounts]:
    vocabulary = Vocabulary()
    text = stored[f"{side}.words"].tobytes().decode().encode()
    size = len(vocabulary.encode(text + b"\n").values)
    frequency, jumps = stored[f"{side}.frequency"], stored[f"{side}.jumps"]
    if (len(vocabulary), frequency.shape, jumps.shape) != (size, (size,), (size, LANES)):
        raise ValueError("arrays do not fit together")
    _check_below(_MAX_COUNT, frequency, jumps)
    return vocabulary, WordCounts(frequency.astype(np.float64), jumps.astype(np.float32))


def _load_pairs(pairs: Array, sides: tuple[WordCounts, ...]) -> Array:
    if (pairs.dtype, pairs.ndim) != (PAIR, 1):
        raise ValueError("not a list of pairs")
    _check_below(_MAX_COUNT, pairs["count"], pairs["squares"])
    for side, words in zip(SIDES, sides):
        _check_below(len(words.frequency), pairs[side])
    return pairs


def _checked(stored: Any) -> Hyperparameters:
    given = zip(Hyperparameters(), Hyperparameters(**stored))
    hyperparameters = Hyperparameters._make(type(default)(value) for default, value in given)
    _check_below(1000, np.array(hyperparameters, np.float64))
    _check_below(
        30, np.array([hyperparameters.fertility, hyperparameters.cognate])
    )  # they are exponents
    if (
        min(hyperparameters.backoff_prior, hyperparameters.link_prior, hyperparameters.jump_prior)
        < 1e-6
    ):
        raise ValueError("a prior is zero")
    return hyperparameters


def _check_below(limit: float, *numbers: Array) -> None:
    if not all(((values >= 0) & (values < limit)).all() for values in numbers):
        raise ValueError("a number is out of range")
