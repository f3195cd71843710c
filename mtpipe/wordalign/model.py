"""A trained model and its file.

The file holds words and counts, and nothing that depends on hashing or on the layout of tables.
Weights are estimated from it on loading, and further training adds to it.
"""

from typing import Any, NamedTuple

import numpy as np

from mtpipe.errors import UserError
from mtpipe.files import StrPath
from mtpipe.formats import arrays
from mtpipe.ragged import Array
from mtpipe.vocabulary import Vocabulary
from mtpipe.wordalign.counts import NO_COUNTS, PAIR, SIDES, Counts, WordCounts
from mtpipe.wordalign.settings import Settings
from mtpipe.wordalign.vectors import LANES

_KIND, _VERSION = "word-aligner", 1


class Model(NamedTuple):
    vocabularies: tuple[Vocabulary, ...]  # source, target
    counts: Counts
    settings: Settings


def untrained_model(settings: Settings) -> Model:
    return Model((Vocabulary(), Vocabulary()), NO_COUNTS, settings)


def save_model(model: Model, path: StrPath) -> None:
    stored = {"pairs": model.counts.pairs}
    for side, vocabulary, words in zip(SIDES, model.vocabularies, model.counts.words):
        stored[f"{side}.words"] = np.frombuffer(b" ".join(vocabulary.words()), np.uint8)
        stored[f"{side}.frequency"] = words.frequency
        stored[f"{side}.jumps"] = words.jumps
    arrays.save(path, _KIND, _VERSION, stored, model.settings._asdict())


def load_model(path: StrPath) -> Model:
    stored, settings = arrays.load(path, _KIND, _VERSION)
    try:
        vocabularies, words = zip(*(_load_side(stored, side) for side in SIDES))
        return Model(vocabularies, Counts(stored["pairs"].copy(), words), _checked(settings))
    except (ValueError, KeyError, TypeError) as error:
        raise UserError("truncated or damaged; copy or train it again", path) from error


def _load_side(stored: dict[str, Array], side: str) -> tuple[Vocabulary, WordCounts]:
    vocabulary = Vocabulary()
    text = stored[f"{side}.words"].tobytes().decode().encode()
    size = len(vocabulary.encode(text + b"\n").values)
    pairs, frequency, jumps = stored["pairs"], stored[f"{side}.frequency"], stored[f"{side}.jumps"]
    if not (
        (pairs.dtype, pairs.ndim) == (PAIR, 1)
        and (len(vocabulary), frequency.shape, jumps.shape) == (size, (size,), (size, LANES))
        and _within(pairs[side], size)
        and all(_within(values, 1e18) for values in (frequency, jumps, pairs["count"]))
        and _within(pairs["squares"], 1e18)
    ):
        raise ValueError("arrays do not fit together")
    return vocabulary, WordCounts(frequency.astype(np.float64), jumps.astype(np.float32))


def _within(values: Array, limit: float) -> bool:
    return not values.size or bool(values.min() >= 0 and values.max() < limit)


def _checked(stored: Any) -> Settings:
    settings = Settings(**stored)
    if not all(0 <= value < 1000 for value in settings):
        raise ValueError("impossible settings")
    return settings
