"""Rules as places in the corpus, and their spelling as ordinary phrase pairs.

One side of a rule is a pattern, which is a 64-bit number: where it starts among the tokens, a bit
for each word at which a symbol starts, and a bit for each of those symbols that is a gap. A range
of rules is spelt out as a small corpus whose words include the labels. The code for phrase pairs
then counts, scores and writes them.
"""

from bisect import bisect_left
from typing import NamedTuple

import numpy as np

from mtpipe.jit import compiled, kernel, lowest_bit, popcount, prefetch
from mtpipe.phrases.corpus import MAX_LENGTH, TOKEN, Side, links_within, renumber
from mtpipe.phrases.ordering import AHEAD
from mtpipe.phrases.settings import SPANS
from mtpipe.progress import log
from mtpipe.ragged import Array, Ragged, concatenate, from_rows, offsets

GAP, HEAD = b"[X][X]", b"[X]"  # the head is a rule's left-hand side, which is written last
_BITS = SPANS[-1]
_MASK = (1 << _BITS) - 1


class Labels(NamedTuple):
    """Their numbers among the words of one side."""

    gap: int
    head: int


def with_labels(side: Side) -> Side:
    """Add the labels to the words, in byte order, and bar the words that would pass for one."""
    words = _sort_keys(side)
    barred = np.array([word.startswith(b"[") and word.endswith(b"] ") for word in words])
    if count := np.count_nonzero(barred):
        log.warning("words in [brackets] would be read as gaps, and are left out: %d", count)
    words += [GAP + b" ", HEAD + b" "]
    order = np.array(sorted(range(len(words)), key=words.__getitem__))
    numbers = np.argsort(order)
    barrier = int(numbers[side.barrier])
    numbers[np.flatnonzero(barred)] = barrier
    renumber(side.tokens, numbers)
    spellings = concatenate([side.spellings, from_rows([GAP, HEAD], np.uint8)])
    return side._replace(spellings=spellings.take(order), barrier=barrier)


def labels_of(side: Side) -> Labels:
    words = _sort_keys(side)
    return Labels(bisect_left(words, GAP + b" "), bisect_left(words, HEAD + b" "))


def _sort_keys(side: Side) -> list[bytes]:
    text, starts = side.spellings.values.tobytes(), side.spellings.starts.tolist()
    return [text[start:end] + b" " for start, end in zip(starts, starts[1:])]


@kernel
def whole_pattern(start: int, length: int) -> int:
    return start << 2 * _BITS | ((1 << length) - 1) << _BITS


@kernel
def with_gap(pattern: int, start: int, length: int) -> int:
    """The pattern with a gap in place of some of its words. `start` counts among the tokens."""
    first = 1 << start - _parts(pattern)[0]
    return pattern & ~((first << length) - 2 * first << _BITS) | first


@kernel
def _parts(pattern: int) -> tuple[int, int, int]:
    """The start, the symbols and the gaps."""
    return pattern >> 2 * _BITS & 0xFFFFFFFF, pattern >> _BITS & _MASK, pattern & _MASK


def has_gaps(patterns: Array) -> Array:
    return patterns & _MASK != 0


@kernel
def without_widths(pattern: int) -> tuple[int, int]:
    """What stays the same when the gaps at its ends grow: its words' places, and its gaps'."""
    start, symbols, gaps = _parts(pattern)
    first = lowest_bit(symbols & ~gaps)
    return start + first << _BITS | (symbols & ~gaps) >> first, _by_symbol(gaps, symbols)


@kernel
def _by_symbol(words: int, symbols: int) -> int:
    """From a bit for each of some words to a bit for each of their symbols."""
    bits = 0
    while words:
        bits |= 1 << popcount(symbols & (words & -words) - 1)
        words &= words - 1
    return bits


def leading_symbols(side: Side, labels: Labels, patterns: Array) -> Array:
    """Keys that sort as the patterns' first symbols do."""
    word_bits = side.spellings.rows.bit_length()
    return _leading_symbols(side, labels, np.ascontiguousarray(patterns), word_bits)


@compiled
def _leading_symbols(side: Side, labels: Labels, patterns: Array, word_bits: int) -> Array:
    keys = np.zeros(len(patterns), np.int64)
    for row, pattern in enumerate(patterns):
        prefetch(side.tokens, _parts(patterns[min(row + AHEAD, len(patterns) - 1)])[0])
        start, symbols, gaps = _parts(pattern)
        for _ in range(63 // word_bits):
            word = labels.head
            if symbols:
                i = lowest_bit(symbols)
                word = labels.gap if gaps >> i & 1 else side.tokens[start + i].word
            keys[row] = keys[row] << word_bits | word
            symbols &= symbols - 1
    return keys


def _starts_of(patterns: Array) -> Array:
    """Where each pattern starts when they are spelt end to end, each with its head."""
    return offsets(np.bitwise_count(patterns & _MASK << _BITS) + 1)


def spell(
    side: Side, labels: Labels, patterns: Array, others: Array, swapped: Array
) -> tuple[Side, Array]:
    """One side of some rules, and where each starts. `others` are their other side."""
    starts = _starts_of(patterns)
    out = Ragged(np.empty(starts[-1] + 1, TOKEN), starts)  # sorting reads a token further
    _spell(side.tokens, labels, patterns, others, _starts_of(others), swapped, out)
    return side._replace(tokens=out.values), starts


@compiled
def _spell(
    tokens: Array,
    labels: Labels,
    patterns: Array,
    others: Array,
    other_starts: Array,
    swapped: Array,
    out: Ragged,
) -> None:
    for row, pattern in enumerate(patterns):
        later = _parts(patterns[min(row + AHEAD, len(patterns) - 1)])[0]
        prefetch(tokens, later)
        prefetch(tokens, later + 5)
        start, symbols, gaps = _parts(pattern)
        other_start, other_symbols, other_gaps = _parts(others[row])
        partner = other_gaps & (other_gaps - 1 if swapped[row] else -other_gaps)
        at = out.starts[row]
        while symbols:
            i, symbol = lowest_bit(symbols), out.values[at]
            if gaps >> i & 1:
                symbol.word, symbol.weight = labels.gap, 1
                links, partner = partner, other_gaps ^ partner
            else:
                token = tokens[start + i]
                symbol.word, symbol.weight = token.word, token.weight
                links = links_within(token, other_start)
            links = _by_symbol(links, other_symbols) << other_starts[row] % MAX_LENGTH
            symbol.links = links | links >> MAX_LENGTH
            symbols, at = symbols & symbols - 1, at + 1
        out.values[at].word, out.values[at].links, out.values[at].weight = labels.head, 0, 1
