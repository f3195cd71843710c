"""Finished translations: their phrases, text and feature values."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mtpipe.decoder.features import registry
from mtpipe.decoder.features.registry import Features
from mtpipe.decoder.links import WordLinks
from mtpipe.decoder.options import OptionStore
from mtpipe.decoder.pieces import pieces_of
from mtpipe.formats.fields import write_byte
from mtpipe.jit import compiled, kernel
from mtpipe.ragged import Array, Ragged
from mtpipe.vocabulary import LF


class Wanted(NamedTuple):
    """What is wanted for each sentence."""

    size: int = 1
    distinct: bool = True
    phrases: bool = False
    links: bool = False
    widen: bool = True  # the beam, for a list; if not, it has only what the usual search meets


class Phrase(NamedTuple):
    """Or a piece of a hierarchical rule, with the whole rule's span."""

    start: int  # the source span
    end: int
    words: list[bytes]
    links: list[tuple[int, int]]  # source and target, counted within the phrase
    unknown: bool


class Translations(NamedTuple):
    """Those of one sentence, best first."""

    texts: list[bytes]
    scores: list[float]
    values: Array  # (translation, column), unweighted
    phrases: list[list[Phrase]]  # only if asked for
    links: list[WordLinks]  # likewise
    inputs: Sequence[bytes] = ()  # with the phrases: the words of each one's path in a lattice


def describe(
    features: Features, store: OptionStore, arcs: Array, starts: Array
) -> tuple[Array, Array, Array]:
    """For ragged rows of arcs: a line of text for each, and their feature values and scores."""
    return _describe(features, store, Ragged(arcs, starts), pieces_of(store, arcs, starts))


@compiled
def _describe(
    features: Features, store: OptionStore, paths: Ragged, pieces: Ragged
) -> tuple[Array, Array, Array]:
    rows, size = len(paths.starts) - 1, 0
    for piece in pieces.values:
        size += piece.text_end - piece.text_start
    text, size = np.empty(size + rows, np.uint8), 0
    values, scores = np.zeros((rows, len(store.weights))), np.zeros(rows)
    for row in range(rows):
        path = paths.values[paths.starts[row] : paths.starts[row + 1]]
        own_pieces = pieces.values[pieces.starts[row] : pieces.starts[row + 1]]
        size = _write_line(store, own_pieces, text, size)
        for arc in path:
            for column in range(len(store.weights)):
                values[row, column] += store.values[arc.option, column]
        registry.add_values(features, path, store.options, store.values, values[row])
        registry.add_text_values(features, own_pieces, store.options, values[row])
        for column, weight in enumerate(store.weights):
            scores[row] += weight * values[row, column]
    return text[:size], values, scores


@kernel
def _write_line(store: OptionStore, pieces: Array, text: Array, first: int) -> int:
    at = first
    for piece in pieces:
        for byte in store.text[piece.text_start : piece.text_end]:
            at = write_byte(text, at, byte)
    return write_byte(text, max(first, at - 1), LF)  # in place of the last word's space
