"""What training knows of a target piece besides its number: its word's factors, and its links."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from mtpipe.neural.corpus import Corpus, Text
from mtpipe.neural.factors import NONE, Factors
from mtpipe.neural.vocabulary import Vocabulary
from mtpipe.ragged import Array, Ragged
from mtpipe.text.subwords import word_numbers
from mtpipe.wordalign.settings import WordAlignSettings

ANYWHERE = 0, np.iinfo(np.int32).max  # the span of a piece with no link


class Hinted(NamedTuple):
    """Targets travel through the loop with a row for each piece. These are its columns."""

    pieces: Ragged
    factors: Array  # (factor, piece)
    spans: Array  # (2, piece): where the linked source pieces start and end; empty if not guided

    @classmethod
    def of(cls, targets: Ragged, factors: int) -> "Hinted":
        columns = targets.values.reshape(len(targets.values), -1).T
        pieces = targets._replace(values=columns[0])
        return cls(pieces, columns[1 : 1 + factors], columns[1 + factors :])


def with_hints(
    corpus: Corpus, text: Text, vocabulary: Vocabulary, factors: Factors, guided: bool, threads: int
) -> Corpus:
    """`text` is that of the corpus, with the factors of both sides."""
    plain, columns = text.without(len(vocabulary.factors), len(factors)), [corpus.targets.values]
    if factors:
        columns.append(_factors(plain, text, vocabulary, factors))
    if guided:
        columns.append(_spans(plain, vocabulary, threads))
    return corpus._replace(targets=corpus.targets._replace(values=np.column_stack(columns)))


def _factors(plain: Text, text: Text, vocabulary: Vocabulary, factors: Factors) -> Array:
    """(piece, factor)"""
    rows = []
    for words, line in zip(plain.targets, text.targets):
        numbers = np.array([*factors.numbers(line), [NONE] * len(factors)], np.int32)
        rows.append(numbers[[*word_numbers(vocabulary.split(words)), -1]])
    return np.concatenate(rows)


def _spans(plain: Text, vocabulary: Vocabulary, threads: int) -> Array:
    """(piece, 2): from the first to the last source word that the piece's word is linked to."""
    rows = []
    for pair, links in zip(zip(*plain), word_links(plain, threads)):
        source, target = (word_numbers(vocabulary.split(line)) for line in pair)
        starts = np.searchsorted(source, np.arange(source[-1] + 2)).tolist()
        spans: dict[int, tuple[int, int]] = {}
        for i, j in sorted(links):
            spans[j] = spans[j][0] if j in spans else starts[i], starts[i + 1]
        rows.append(np.array([*(spans.get(j, ANYWHERE) for j in target), ANYWHERE], np.int32))
    return np.concatenate(rows)


def word_links(
    text: Text, threads: int, threshold: float = WordAlignSettings().threshold
) -> Iterator[list[tuple[int, int]]]:
    from mtpipe.wordalign.aligner import WordAligner  # which loads Numba

    # The aligner would take a stray CR for a space, and count one word too many.
    pairs = [(one.replace("\r", "\v"), other.replace("\r", "\v")) for one, other in zip(*text)]
    aligner = WordAligner.train(pairs, segment=False, threads=threads)
    return (found.links for found in aligner.align_all(pairs, threshold=threshold, segment=False))
