"""The word-aligned corpus as a string of numbers, in which any sentence pair can be read alone.

A sentence pair is, in order:
  0, which marks its start
  1 + how many numbers follow the next two, 1 + its source length, and 1 + its target length
  1 + each source word, and then 0
  each target word
  the quantised weight of each source token, and of each target token
  for each target word, 0 if it has no link, or else a number for each link

Nothing between the mark and a source word is 0, so the mark can be found from any such word. A link
holds its distance from the source word of the link before, and whether this word has another.
"""

from typing import NamedTuple

import numpy as np

from mtpipe.jit import compiled, kernel
from mtpipe.phrases.corpus import MAX_LENGTH, Batch, Corpus
from mtpipe.phrases.counting import Tokens
from mtpipe.phrases.extraction import Alignment, batch_alignment
from mtpipe.ragged import Array, Ragged
from mtpipe.tables.compact.numbers import MORE, STEPS, decode, encode, quantise

BARRIER = 0  # as `corpus.by_frequency` numbers it
_HEADER = 3  # numbers after the mark
_WEIGHTS = np.exp(-np.arange(20 * STEPS) / STEPS).astype(np.float32)  # no weight is below 1e-7


class Packed(NamedTuple):
    data: Array
    places: Array  # for each source token but the last barrier, its byte; 0 for a barrier
    largest: int  # the most numbers in a sentence pair


def pack_batch(corpus: Corpus, batch: Batch) -> Packed:
    tokens = Tokens(corpus.source.tokens[batch.source], corpus.target.tokens[batch.target])
    barriers = []
    for side, span in (corpus.source, batch.source), (corpus.target, batch.target):
        first, end = np.searchsorted(side.sentence_starts, (span.start, span.stop))
        barriers.append(side.sentence_starts[first:end] - span.start)
    sources = batch_alignment(corpus, batch).sources
    size = (_HEADER + 2) * len(barriers[0]) + 3 * sum(map(len, tokens)) + len(batch.links)
    numbers, places = np.empty(size, np.uint32), np.zeros(len(tokens.source) - 1, np.int64)
    size, largest = _pack_all(tokens, sources, np.stack(barriers, 1), numbers, places)
    data, starts = encode(numbers[:size])
    return Packed(data, starts[places], largest)


@compiled
def _pack_all(
    tokens: Tokens, sources: Ragged, barriers: Array, out: Array, places: Array
) -> tuple[int, int]:
    at = largest = 0
    for i in range(len(barriers) - 1):
        source, target = barriers[i, 0] + 1, barriers[i, 1] + 1
        source_end, target_end = barriers[i + 1, 0], barriers[i + 1, 1]
        pair = Tokens(tokens.source[source:source_end], tokens.target[target:target_end])
        body = at + 1 + _HEADER
        for position in range(source, source_end):
            places[position] = body + position - source
        end = _pack_words(pair, out, body)
        end = _pack_links(sources.values, sources.starts[target : target_end + 1], source, out, end)
        out[at], out[at + 1] = 0, end - body + 1
        out[at + 2], out[at + 3] = len(pair.source) + 1, len(pair.target) + 1
        at, largest = end, max(largest, end - at)
    return at, largest


@kernel
def _pack_words(pair: Tokens, out: Array, at: int) -> int:
    for token in pair.source:
        at = _put(out, at, token.word + 1)
    at = _put(out, at, 0)
    for token in pair.target:
        at = _put(out, at, token.word)
    for tokens in pair.source, pair.target:
        for token in tokens:
            at = _put(out, at, quantise(token.weight))
    return at


@kernel
def _pack_links(sources: Array, starts: Array, previous: int, out: Array, at: int) -> int:
    for first, end in zip(starts[:-1], starts[1:]):
        if first == end:
            at = _put(out, at, 0)
        for link in range(first, end):
            step, previous = sources[link] - previous, sources[link]
            unsigned = 2 * step if step >= 0 else -2 * step - 1
            at = _put(out, at, 1 + 2 * unsigned + (link + 1 < end))
    return at


@kernel
def _put(out: Array, at: int, number: int) -> int:
    out[at] = number
    return at + 1


class Sentence(NamedTuple):
    """Room for one sentence pair. Positions count from the barriers before it."""

    numbers: Array
    alignment: Alignment


@compiled
def new_sentence(largest: int) -> Sentence:
    sources = Ragged(np.empty(largest, np.int64), np.empty(largest, np.int64))
    targets, barriers = np.empty((2, largest), np.int64), np.empty((2, largest), np.bool_)
    alignment = Alignment(sources, targets[0], targets[1], barriers[0], barriers[1])
    return Sentence(np.empty(largest, np.uint32), alignment)


@kernel
def unpack(data: Array, place: int, sentence: Sentence, tokens: Tokens) -> tuple[int, int, int]:
    """Read the sentence pair that has a source word at this byte, with barriers on both sides.

    Returns that word's position, and those of the closing source and target barriers.
    """
    position = 1 - _HEADER
    while data[np.uint64(place - 1)] != 0:
        place -= 1
        position += data[np.uint64(place)] < MORE
    numbers, alignment = sentence
    place = decode(data, place, numbers[:_HEADER])
    size, source_end, target_end = numbers[0] - 1, int(numbers[1]), int(numbers[2])
    decode(data, place, numbers[:size])
    weights = numbers[source_end + target_end - 1 :]
    _unpack_words(numbers, 1, weights, tokens.source[:source_end], alignment.source_barriers)
    words, weights = numbers[source_end:], weights[source_end - 1 :]
    _unpack_words(words, 0, weights, tokens.target[:target_end], alignment.target_barriers)
    _unpack_links(weights[target_end - 1 :], source_end, target_end, alignment)
    return position, source_end, target_end


@kernel
def _unpack_words(words: Array, added: int, weights: Array, tokens: Array, barriers: Array) -> None:
    barriers[0] = barriers[len(tokens)] = True
    for i, token in enumerate(tokens[1:]):
        token.word, token.links, token.weight = words[i] - added, 0, _WEIGHTS[weights[i]]
        barriers[i + 1] = token.word == BARRIER


@kernel
def _unpack_links(codes: Array, source_end: int, target_end: int, alignment: Alignment) -> None:
    sources, starts = alignment.sources
    alignment.first_target[: source_end + 1] = target_end + 1
    alignment.last_target[: source_end + 1] = -1
    starts[0] = 0
    links = starts[1] = _link(alignment, 0, 0, 0)
    source = target = 1
    for code in codes:
        if target == target_end:
            break
        more = 0
        if code:
            unsigned, more = (code - 1) >> 1, (code - 1) & 1
            source += (unsigned >> 1) ^ -(unsigned & 1)
            links = _link(alignment, links, source, target)
        starts[target + 1] = links
        target += 1 - more
    starts[target_end + 1] = _link(alignment, links, source_end, target_end)


@kernel
def _link(alignment: Alignment, links: int, source: int, target: int) -> int:
    alignment.sources.values[links] = source
    alignment.first_target[source] = min(alignment.first_target[source], target)
    alignment.last_target[source] = target
    return links + 1


@kernel
def mark_links(
    alignment: Alignment, tokens: Tokens, found: np.record, shift: tuple[int, int]
) -> None:
    """Set `links` in an occurrence's tokens, whose positions are the sentence's plus `shift`."""
    sources, starts = alignment.sources
    for target in range(found.target, found.target + found.target_length):
        for source in sources[starts[target] : starts[target + 1]]:
            i, j = source + shift[0], target + shift[1]
            tokens.source[i].links |= 1 << j % MAX_LENGTH
            tokens.target[j].links |= 1 << i % MAX_LENGTH
