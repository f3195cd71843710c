"""Scored pairs as numbers, whether they were stored or have just been extracted.

A row is the length of its target phrase; each word, and a bit for each source word that it is
linked to; and the quantised phrase and reordering scores.
"""

import numpy as np

from mtpipe.formats.fields import write_byte, write_row
from mtpipe.hashing import SEED, mix
from mtpipe.jit import compiled, kernel, lowest_bit, popcount
from mtpipe.phrases.corpus import links_within
from mtpipe.phrases.scoring import PHRASE_SCORES
from mtpipe.ragged import Array, Ragged
from mtpipe.tables.compact.numbers import log_of, quantise
from mtpipe.tables.compact.words import Words
from mtpipe.tables.table import Pairs
from mtpipe.vocabulary import LF


@kernel
def row_size(target_length: int, scores: int) -> int:
    return 1 + 2 * target_length + scores


@kernel
def pack_row(target: Array, pair: np.record, scores: Array, out: Array, at: int) -> int:
    out[at] = pair.target_length
    at += 1
    for token in target[pair.target : pair.target + pair.target_length]:
        out[at], out[at + 1] = token.word, links_within(token, pair.source)
        at += 2
    for i, score in enumerate(scores):
        out[at + i] = quantise(score)
    return at + len(scores)


@compiled
def pack_rows(target: Array, pairs: Array, scores: Array) -> Ragged:
    starts = np.zeros(len(pairs) + 1, np.int64)
    for row, pair in enumerate(pairs):
        starts[row + 1] = starts[row] + row_size(pair.target_length, scores.shape[1])
    numbers = np.empty(starts[-1], np.uint32)
    for row, pair in enumerate(pairs):
        pack_row(target, pair, scores[row], numbers, starts[row])
    return Ragged(numbers, starts)


@compiled
def unpack_rows(phrases: Ragged, words: Words, scores: int) -> Pairs:
    """`phrases` holds the numbers of each source phrase's rows."""
    numbers, starts = phrases.values, np.zeros(len(phrases.starts), np.int64)
    at = rows = entry_bytes = 0
    for phrase in range(1, len(starts)):
        while at < phrases.starts[phrase]:
            entry_bytes += _entry_bytes(numbers[at:], words.spellings.starts)
            at, rows = at + row_size(numbers[at], scores), rows + 1
        starts[phrase] = rows
    pairs = Pairs(
        starts,
        np.empty(rows, np.uint64),
        np.empty((rows, PHRASE_SCORES), np.float32),
        np.empty((rows, scores - PHRASE_SCORES), np.float32),
        np.empty(entry_bytes, np.uint8),
        np.zeros(rows + 1, np.int64),
    )
    at = 0
    for row in range(rows):
        _unpack_row(numbers[at:], words, pairs, row)
        at += row_size(numbers[at], scores)
    return pairs


@kernel
def _entry_bytes(numbers: Array, word_starts: Array) -> int:
    size = 1
    for j in range(numbers[0]):
        word, links = numbers[1 + 2 * j], numbers[2 + 2 * j]
        size += word_starts[word + 1] - word_starts[word] + 2 * popcount(links)
    return size


@kernel
def _unpack_row(numbers: Array, words: Words, pairs: Pairs, row: int) -> None:
    length, key, at = np.int64(numbers[0]), SEED, pairs.entry_starts[row]
    for j in range(length):
        key = mix(key, words.hashes[numbers[1 + 2 * j]])
        at = write_row(pairs.entries, at, words.spellings, numbers[1 + 2 * j])
    at = write_byte(pairs.entries, at, LF)
    for j in range(length):
        links = np.int64(numbers[2 + 2 * j])
        while links:
            at = write_byte(pairs.entries, write_byte(pairs.entries, at, lowest_bit(links)), j)
            links &= links - 1
    pairs.targets[row], pairs.entry_starts[row + 1] = key, at
    codes = numbers[1 + 2 * length :]
    for i in range(PHRASE_SCORES):
        pairs.scores[row, i] = log_of(codes[i])
    for i in range(pairs.reordering.shape[1]):
        pairs.reordering[row, i] = log_of(codes[PHRASE_SCORES + i])
