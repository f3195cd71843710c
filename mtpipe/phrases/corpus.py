"""Word-aligned text, held as one long sentence pair. A phrase is then a start and a length.

A barrier token, which no phrase may hold, stands before and after each sentence. The barriers of
the two sides are linked, so reordering sees the edge of a sentence as an ordinary neighbour.
"""

import mmap
from collections.abc import Callable, Sequence
from io import BytesIO
from typing import IO, NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from mtpipe.files import TextFile, parallel_blocks
from mtpipe.formats.links import check_range, parse_links
from mtpipe.formats.mixture import Part, by_part
from mtpipe.jit import kernel
from mtpipe.phrases.settings import LENGTHS
from mtpipe.progress import log, progress
from mtpipe.ragged import Array, Ragged, offsets
from mtpipe.vocabulary import Vocabulary

MAX_LENGTH = LENGTHS[-1]  # words in a phrase: the bits of a token's `links`
_SEPARATOR = b"|||"
_MAX_TOKENS = 2**32 - 1
_MAX_WEIGHTED = 2**31 - 1  # tokens times their weights, so that counts fit their fields
_STEP = 1 << 20  # tokens at a time

TOKEN = np.dtype(
    (
        np.record,
        [
            ("word", "i4"),
            ("links", "u4"),  # a bit for each linked position, modulo 32
            ("weight", "f4"),  # its factor in the lexical weight of any phrase pair that holds it
        ],
    )
)


class Side(NamedTuple):
    """One language. Words are numbered in byte order, so phrases sort as a table's lines do."""

    tokens: Array
    spellings: Ragged
    sentence_starts: Array  # the barrier before each sentence, and the last one
    barrier: int  # the word `|||`, which in a table follows every phrase


class Batch(NamedTuple):
    """Consecutive sentence pairs, with the barriers at both ends."""

    source: slice
    target: slice
    links: Array  # (source, target), counted within the batch; sorted by target, then source
    weight: int = 1  # how many times they count


class Corpus(NamedTuple):
    source: Side
    target: Side
    batches: list[Batch]

    @property
    def sentences(self) -> int:
        return len(self.source.sentence_starts) - 1

    @property
    def nbytes(self) -> int:
        links = sum(batch.links.nbytes for batch in self.batches)
        return self.source.tokens.nbytes + self.target.tokens.nbytes + links


@kernel
def links_within(token: np.record, other_start: int) -> int:
    """A bit for each word that the token is linked to, in the other phrase of a consistent pair."""
    links, turn = np.int64(token.links), np.int64(other_start) % MAX_LENGTH
    return (links >> turn | links << (MAX_LENGTH - turn)) & (2**MAX_LENGTH - 1)


def read_corpus(
    source_file: TextFile,
    target_file: TextFile,
    links_file: TextFile,
    new_store: Callable[[], IO[bytes]] = BytesIO,
    mixture: Sequence[Part] = (),
) -> Corpus:
    """Read the three files into memory, or into the files that `new_store` opens.

    The tokens' weights are left for the lexicon to set.
    """
    source, target = _SideReader(source_file, new_store()), _SideReader(target_file, new_store())
    links_store, spans, sizes, weights, linked = new_store(), [], [], [], 0
    blocks = progress(parallel_blocks(source_file, target_file, links_file), "reading", "blocks")
    for part, (source_block, target_block, links_block) in by_part(blocks, mixture):
        source_span, source_lengths = source.add(source_block.data)
        target_span, target_lengths = target.add(target_block.data)
        links = parse_links(links_file, links_block)
        check_range(links_file, links_block, links, source_lengths, target_lengths)
        links_store.write((joined := _join(links, source_lengths, target_lengths)).data)
        spans.append((source_span, target_span))
        sizes.append(len(joined))
        weights.append(mixture[part].weight if mixture else 1)
        linked += len(links.values)
    if not linked:
        raise links_file.error("holds no links, so there are no phrases; align the text first")
    rows = Ragged(_contents(links_store, np.int32).reshape(-1, 2), offsets(sizes))
    batches = _lightened([Batch(*span, rows.row(n), weights[n]) for n, span in enumerate(spans)])
    corpus = Corpus(source.finish(), target.finish(), batches)
    for batch in batches:
        sources, targets = batch.links.T.astype(np.int64)
        _mark_links(corpus.source.tokens[batch.source], sources, targets + batch.target.start)
        _mark_links(corpus.target.tokens[batch.target], targets, sources + batch.source.start)
    return corpus


def _lightened(batches: list[Batch]) -> list[Batch]:
    """Scale the weights down if counts could overflow."""
    total = sum(weight * (f.stop - f.start + e.stop - e.start) for f, e, _, weight in batches)
    scale = min(1, _MAX_WEIGHTED / total)
    return [batch._replace(weight=max(1, int(batch.weight * scale))) for batch in batches]


def by_frequency(side: Side) -> Side:
    """Number the words anew, in place: the barrier is 0, and common words come next."""
    counts = np.zeros(side.spellings.rows, np.int64)
    for part in _word_parts(side.tokens):
        np.add.at(counts, part, 1)
    counts[side.barrier] = len(side.tokens) + 1
    order = np.argsort(-counts, kind="stable")
    renumber(side.tokens, np.argsort(order))
    return side._replace(spellings=side.spellings.take(order), barrier=0)


def renumber(tokens: Array, numbers: Array) -> None:
    for part in _word_parts(tokens):
        part[:] = numbers[part]


def _word_parts(tokens: Array) -> list[Array]:
    return [tokens["word"][at : at + _STEP] for at in range(0, len(tokens), _STEP)]


def _contents(store: IO[bytes], dtype: DTypeLike) -> Array:
    if isinstance(store, BytesIO):
        return np.frombuffer(store.getbuffer(), dtype)
    with store:
        store.flush()
        return np.frombuffer(mmap.mmap(store.fileno(), 0), dtype)


def _join(links: Ragged, source_lengths: Array, target_lengths: Array) -> Array:
    """The links of a batch, and of its barriers, each once."""
    barriers = offsets(target_lengths + 1) << 32 | offsets(source_lengths + 1)
    sources, targets = links.values.T.astype(np.int64) + 1
    keys = np.repeat(barriers[:-1], links.lengths()) + (targets << 32 | sources)
    keys = np.sort(np.concatenate((barriers, keys)))
    keys = keys[np.diff(keys, prepend=-1) > 0]
    return np.stack((keys.astype(np.int32), (keys >> 32).astype(np.int32)), 1)


def _mark_links(tokens: Array, positions: Array, others: Array) -> None:
    # Sums are ors, except for words whose links are too far apart to be in any phrase.
    bits = np.zeros(len(tokens), np.uint32)
    np.add.at(bits, positions, np.uint32(1) << (others & MAX_LENGTH - 1).astype(np.uint32))
    tokens["links"] = bits


class _SideReader:
    def __init__(self, file: TextFile, store: IO[bytes]) -> None:
        self._file, self._store = file, store
        self._vocabulary = Vocabulary([_SEPARATOR])
        self._lengths: list[Array] = []
        self._size = 0

    def add(self, lines: bytes) -> tuple[slice, Array]:
        """The lines' place among the tokens, and their lengths."""
        words, starts = self._vocabulary.encode(lines)
        tokens = np.zeros(len(words) + len(starts) - 1, TOKEN)
        tokens["word"] = np.insert(words, starts[:-1], 0)
        self._store.write(tokens.data)
        self._lengths.append(np.diff(starts))
        start, self._size = self._size, self._size + len(tokens)
        if self._size >= _MAX_TOKENS:
            raise self._file.error("has over 4 billion words; train on a part of it")
        return slice(start, self._size + 1), self._lengths[-1]

    def finish(self) -> Side:
        words = [word + b" " for word in self._vocabulary.words()]
        order = sorted(range(len(words)), key=words.__getitem__)
        numbers = np.argsort(order).astype(np.int32)
        barrier = int(numbers[0])
        # Moses would split a line even in the middle of such a word.
        numbers[[_SEPARATOR in word for word in words]] = barrier
        self._store.write(bytes(TOKEN.itemsize))  # the last barrier
        renumber(tokens := _contents(self._store, TOKEN), numbers)
        barriers = sum(int(np.count_nonzero(part == barrier)) for part in _word_parts(tokens))
        starts = offsets(np.concatenate(self._lengths) + 1)
        if barred := barriers - len(starts):
            log.warning(
                "%s: words that hold ||| are left out of the tables: %d", self._file, barred
            )
        spellings = self._vocabulary.spellings.take(np.array(order))
        return Side(tokens, spellings, starts, barrier)
