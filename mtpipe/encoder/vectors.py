"""Sentences as vectors, one for each piece of a word."""

import os
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from mtpipe.encoder.conversion import TOKENIZER, converted
from mtpipe.errors import UserError
from mtpipe.extra import require
from mtpipe.files import StrPath
from mtpipe.hub import fetch
from mtpipe.parallel import ordered_map
from mtpipe.progress import progress
from mtpipe.ragged import Array

_BATCH_PIECES = 512  # enough to keep the matrix products busy, and few enough to stay in the cache


class Pieces(NamedTuple):
    """One sentence. A word may have no piece, as when it is a control character."""

    vectors: Array  # (piece, dimension), of length 1, in half precision
    words: Array  # the number of each piece's word


class Encoder:
    """A model, by its folder or its name on the Hugging Face Hub."""

    def __init__(self, name: StrPath, threads: int = 1) -> None:
        require("ctranslate2", "tokenizers")
        import ctranslate2
        from tokenizers import Tokenizer

        folder, self._threads = converted(fetch(os.fspath(name))), threads
        try:
            self._tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
            self._network = ctranslate2.Encoder(str(folder), inter_threads=threads, intra_threads=1)
        except Exception as error:  # tokenizers raises nothing narrower
            raise UserError("is damaged; delete it, and it will be made again", folder) from error

    def encode(self, sentences: Sequence[Sequence[str]]) -> list[Pieces]:
        """Each sentence is a list of words. One that is too long is encoded in several windows."""
        cut = [self._tokenizer.encode(words, is_pretokenized=True) for words in sentences]
        windows = [[first, *first.overflowing] for first in cut]
        distinct = {tuple(window.ids) for sentence in windows for window in sentence}
        batches = list(_batches(sorted(distinct, key=lambda ids: (len(ids), ids))))
        vectors: dict[tuple[int, ...], Array] = {}
        for found in progress(
            ordered_map(self._run, batches, self._threads), "encoding", "batches"
        ):
            vectors.update(found)
        return [_pieces(sentence, vectors) for sentence in windows]

    def _run(self, batch: list[tuple[int, ...]]) -> dict[tuple[int, ...], Array]:
        output = self._network.forward_batch(list(map(list, batch)))
        states = unit_length(np.array(output.last_hidden_state))
        return {ids: rows[: len(ids)].astype(np.float16) for ids, rows in zip(batch, states)}


def _batches(windows: list[tuple[int, ...]]) -> Iterator[list[tuple[int, ...]]]:
    """The windows come shortest first, so a batch needs little padding."""
    batch: list[tuple[int, ...]] = []
    for window in windows:
        if batch and (len(batch) + 1) * len(window) > _BATCH_PIECES:
            yield batch
            batch = []
        batch.append(window)
    if batch:
        yield batch


def _pieces(windows: list[Any], vectors: dict[tuple[int, ...], Array]) -> Pieces:
    """Without the marks that open and close each window."""
    words = np.array([-1 if n is None else n for w in windows for n in w.word_ids], np.int64)
    rows = np.concatenate([vectors[tuple(window.ids)] for window in windows])
    return Pieces(rows[words >= 0], words[words >= 0])


def unit_length(vectors: Array) -> Array:
    return vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-9)
