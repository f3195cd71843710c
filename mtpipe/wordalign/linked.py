"""A corpus with its links, made by any aligner."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from mtpipe.files import Block, TextFile, parallel_blocks
from mtpipe.formats.links import check_range, parse_links
from mtpipe.ragged import Array, Ragged
from mtpipe.text.unspaced import WordCutter
from mtpipe.vocabulary import Vocabulary


class Linked(NamedTuple):
    source: Ragged
    target: Ragged
    links: Ragged
    first_line: int


class LinkedCorpus:
    def __init__(
        self, source: TextFile, target: TextFile, links: TextFile, segment: bool = False
    ) -> None:
        """With `segment`, words are counted as the aligner counts them in text without spaces."""
        self._segment = segment
        self.files = source, target, links
        self.vocabularies = Vocabulary(), Vocabulary()

    def __iter__(self) -> Iterator[Linked]:
        cutters = WordCutter(), WordCutter()
        for *texts, block in parallel_blocks(*self.files):
            if self._segment:
                texts = list(map(WordCutter.block, cutters, texts))
            source, target = map(_encode, self.vocabularies, texts)
            links = parse_links(self.files[2], block)
            check_range(self.files[2], block, links, source.lengths(), target.lengths())
            yield Linked(source, target, links, block.first_line)


def _encode(vocabulary: Vocabulary, block: Block) -> Ragged:
    return vocabulary.encode(block.data)


def link_rows(links: Ragged) -> Array:
    return np.repeat(np.arange(links.rows), links.lengths())
