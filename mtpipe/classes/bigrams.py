"""All that class induction needs of a text: how often each word stands next to each other."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from mtpipe.errors import UserError
from mtpipe.files import TextFile
from mtpipe.progress import progress
from mtpipe.ragged import Array, Ragged, offsets
from mtpipe.vocabulary import Vocabulary

BOUNDARY = 0  # the word that stands between sentences
BEFORE, AFTER = range(2)
_MAX_BIGRAMS = 2**31 - 1
_BLOCK_BYTES = 4 << 20


class Bigrams(NamedTuple):
    neighbours: Ragged  # row 2w + side has the other words on that side of word w
    counts: Array  # for each of the neighbours
    repeats: Array  # how often each word follows itself
    frequencies: Array


def count_bigrams(files: Iterable[TextFile]) -> tuple[list[bytes], Bigrams]:
    """The words by number, and their bigrams."""
    vocabulary = Vocabulary([b"\n"])
    parts, total = [], 0
    for file in files:
        for block in progress(file.blocks(_BLOCK_BYTES), "reading", "blocks"):
            words, starts = vocabulary.encode(block.data)
            text = np.insert(words, starts, BOUNDARY).astype(np.int64)
            keys = text[:-1] << 32 | text[1:]
            keys = keys[keys > 0]  # not the two boundaries of an empty line
            if (total := total + len(keys)) > _MAX_BIGRAMS:
                raise file.error("brings the text to over 2 billion words; learn from a part")
            parts.append(np.unique(keys, return_counts=True))
            # Merging whenever the size has doubled bounds memory by the distinct bigrams.
            if sum(len(keys) for keys, _ in parts) > 2 * len(parts[0][0]):
                parts = [_merge(parts)]
    if not total:
        raise UserError("the text holds no words; give tokenised text, a sentence on each line")
    return vocabulary.words(), _by_word(*_merge(parts), len(vocabulary))


def _merge(parts: list[tuple[Array, Array]]) -> tuple[Array, Array]:
    keys, counts = map(np.concatenate, zip(*parts))
    order = np.argsort(keys, kind="stable")  # merges the sorted runs
    keys = keys[order]
    firsts = np.flatnonzero(np.diff(keys, prepend=-1))
    return keys[firsts], np.add.reduceat(counts[order], firsts)


def _by_word(keys: Array, counts: Array, size: int) -> Bigrams:
    first, second = (keys >> 32).astype(np.int32), keys.astype(np.int32)
    counts, same = counts.astype(np.int32), first == second
    frequencies = np.bincount(first, counts, size).astype(np.int32)
    repeats = np.bincount(first[same], counts[same], size).astype(np.int32)
    first, second, counts = first[~same], second[~same], counts[~same]
    rows = np.concatenate((2 * second + BEFORE, 2 * first + AFTER))
    order = np.argsort(rows, kind="stable")
    starts = offsets(np.bincount(rows, minlength=2 * size))
    neighbours = Ragged(np.concatenate((first, second))[order], starts)
    return Bigrams(neighbours, np.tile(counts, 2)[order], repeats, frequencies)
