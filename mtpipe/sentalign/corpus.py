"""Pairs of documents as the arrays that every round of alignment reads."""

from collections.abc import Sequence
from typing import NamedTuple

from mtpipe.ragged import Ragged, offsets
from mtpipe.sentalign.learning import Stems, prepare
from mtpipe.sentalign.matches import Matches
from mtpipe.sentalign.sentences import Document, Sentences, describe
from mtpipe.sentalign.stems import Words

STEM_LETTERS = (4, 6)  # short stems recur sooner, and long ones say more


class Corpus(NamedTuple):
    pairs: list[tuple[range, range]]  # the numbers of each pair's sentences
    sentences: Sentences
    views: list[Stems]  # one for each length of stem
    matches: Matches | None = None  # an encoder's


def build_corpus(
    pairs: Sequence[tuple[Document, Document]], dictionary: Sequence[tuple[str, str]]
) -> Corpus:
    documents = [pair[side].sentences for side in (0, 1) for pair in pairs]
    starts = offsets([len(document) for document in documents]).tolist()
    ranges = list(map(range, starts, starts[1:]))
    words = Words([text for texts in (*documents, *dictionary) for text in texts])
    sentences = describe(pairs, words.lengths()[: starts[-1]])
    views = [_view(words, letters, sentences.sources, starts[-1]) for letters in STEM_LETTERS]
    return Corpus(list(zip(ranges, ranges[len(pairs) :])), sentences, views)


def _view(words: Words, letters: int, sources: int, sentences: int) -> Stems:
    """The lines after the sentences are the dictionary's, source and target in turn."""
    stems, size = words.stems(letters)
    entries = stems.starts[sentences:-1].reshape(-1, 2)
    single = (stems.lengths()[sentences:].reshape(-1, 2) == 1).all(1)
    return prepare(part(stems, range(sentences)), size, sources, stems.values[entries[single]])


def part(stems: Ragged, rows: range) -> Ragged:
    starts = stems.starts[rows.start : rows.stop + 1]
    return Ragged(stems.values[starts[0] : starts[-1]], starts - starts[0])
