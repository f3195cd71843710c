"""Sentences of like length, grouped so that each batch has about the same number of pieces."""

import numpy as np

from mtpipe.neural.vocabulary import PAD, START
from mtpipe.ragged import Array, Ragged


def cut(order: Array, lengths: Array, tokens: int) -> list[Array]:
    """Split `order` into runs that hold at most `tokens` pieces, padding included."""
    ends, rows, longest = [], 0, 0
    for place, length in enumerate(lengths[order].tolist()):
        if rows and (rows + 1) * max(longest, length) > tokens:
            ends.append(place)
            rows = longest = 0
        rows, longest = rows + 1, max(longest, length)
    return np.split(order, ends) if len(order) else []


def by_length(lengths: Array, tokens: int) -> list[Array]:
    return cut(lengths.argsort(kind="stable"), lengths, tokens)


def shuffled(sources: Ragged, targets: Ragged, tokens: int, seed: list[int]) -> list[Array]:
    """An epoch's batches. Every epoch has as many, since only ties are shuffled."""
    random = np.random.default_rng(seed)
    source, target = sources.lengths(), targets.lengths()
    # Source lengths go up and down in turn, so that a batch never spans a jump between extremes.
    band = target // 2
    order = np.lexsort((random.random(len(source)), np.where(band % 2, -source, source), band))
    batches = cut(order, np.maximum(source, target), tokens)
    return [batches[number] for number in random.permutation(len(batches))]


def padded(sentences: Ragged, pad: int = PAD) -> Array:
    lengths = sentences.lengths()
    matrix = np.full((len(lengths), lengths.max()), pad)
    matrix[np.arange(lengths.max()) < lengths[:, None]] = sentences.values
    return matrix


def shifted(targets: Array, start: int = START) -> Array:
    """What the decoder reads while it predicts `targets`."""
    return np.column_stack([np.full(len(targets), start), targets[:, :-1]])
