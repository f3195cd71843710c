"""Near-duplicates and templates, found on disk, so that memory does not grow with the corpus."""

from contextlib import ExitStack

import numpy as np

from mtpipe.cleaning.words import LETTERS, Words, sums
from mtpipe.hashing import SEED, mix
from mtpipe.jit import compiled
from mtpipe.ragged import Array, Ragged
from mtpipe.spill import Partitions

KEYS = np.dtype([("batch", "i4"), ("row", "i4"), ("wording", "u8"), ("frame", "u8")])
_RANKS = np.dtype([("row", "i4"), ("wording", "i4"), ("frame", "i4")])
_PARTITION = 1 << 19  # pairs
_MEMORY = 4 << 20
# A frame of fewer words, or of a smaller share of them, as in a headline, says too little.
_FEWEST_WORDS, _LEAST_SHARE = 4, 0.4


def pair_keys(words: Words) -> Array:
    """A pair's wording is its words without case, digits or marks. Its frame also lacks names."""
    keys, types = np.zeros(words.pairs, KEYS), words.types
    wording, frame = np.full((2, words.pairs), SEED)
    size, frame_size = np.zeros((2, words.pairs))
    for side, copied in zip(words.batch, words.copied()):
        letters, name = (types.kind == LETTERS)[side.values], types.capital[side.values]
        name[side.starts[:-1][side.lengths() > 0]] = False
        in_frame = letters & ~name & ~copied
        _extend(wording, side, types.key, letters)
        _extend(frame, side, types.key, in_frame)
        size, frame_size = size + sums(side, letters), frame_size + sums(side, in_frame)
    framed = frame_size >= np.maximum(_FEWEST_WORDS, _LEAST_SHARE * size)
    keys["row"], keys["wording"] = np.arange(words.pairs), wording
    keys["frame"] = np.where(framed, frame, wording)
    return keys


@compiled
def _extend(hashes: Array, side: Ragged, keys: Array, chosen: Array) -> None:
    for row in range(len(hashes)):
        for at in range(side.starts[row], side.starts[row + 1]):
            if chosen[at]:
                hashes[row] = mix(hashes[row], keys[side.values[at]])
        hashes[row] = mix(hashes[row], 0)


def ranks(keys: Array) -> Array:
    """How often each key has come before."""
    order = np.argsort(keys, kind="stable")
    found = np.empty(len(keys), np.int64)
    found[order] = np.arange(len(keys)) - np.searchsorted(keys[order], keys[order])
    return found


class Repeats(ExitStack):
    """`add` the keys of each batch in turn, `compare` them, and then `take` each batch's ranks."""

    def __init__(self, pairs: int, batches: int) -> None:
        super().__init__()
        self._by_wording, self._by_frame = (
            self.enter_context(Partitions(1 + pairs // _PARTITION, KEYS, _MEMORY)) for _ in range(2)
        )
        self._found = self.enter_context(Partitions(batches, _RANKS, _MEMORY))

    def add(self, batch: int, keys: Array) -> None:
        keys["batch"] = batch
        _deal(keys, "wording", self._by_wording)

    def compare(self) -> None:
        for partition in range(len(self._by_wording)):
            first = self._note(self._by_wording.take(partition), "wording")
            _deal(first, "frame", self._by_frame)
        for partition in range(len(self._by_frame)):
            keys = self._by_frame.take(partition)
            self._note(keys[np.lexsort((keys["row"], keys["batch"]))], "frame")

    def take(self, batch: int, pairs: int) -> tuple[Array, Array]:
        """For each pair, how many earlier ones have its wording, and else how many its frame."""
        found, counts = self._found.take(batch), np.zeros((2, pairs))
        counts[:, found["row"]] = found["wording"], found["frame"]
        return counts[0], counts[1]

    def _note(self, keys: Array, field: str) -> Array:
        """Record the repeats, and return the rest."""
        found = np.zeros(len(keys), _RANKS)
        found["row"], found[field] = keys["row"], ranks(keys[field])
        repeated = found[field] > 0
        self._found.scatter(found[repeated], keys["batch"][repeated])
        return keys[~repeated]


def _deal(keys: Array, field: str, partitions: Partitions) -> None:
    partitions.scatter(keys, (keys[field] % len(partitions)).astype(np.int64))
