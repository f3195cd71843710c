"""Finding a source phrase's rows: among the stored ones, or else in the corpus."""

from typing import NamedTuple

import numpy as np

from mtpipe.hashing import find, hash_bytes
from mtpipe.jit import compiled, kernel
from mtpipe.ragged import Array, Ragged
from mtpipe.tables.compact.numbers import decode
from mtpipe.tables.compact.rare import IndexedCorpus, Workspace, extract_pairs, new_workspace
from mtpipe.tables.compact.rows import pack_row, unpack_rows
from mtpipe.tables.compact.sentences import BARRIER
from mtpipe.tables.compact.suffixes import find_occurrences
from mtpipe.tables.compact.words import Words
from mtpipe.tables.table import Pairs, Phrases

# A frequent source phrase: the byte at which its rows start, and how many numbers they are.
PHRASE = np.dtype((np.record, [("key", "u8"), ("start", "i8"), ("numbers", "u4")]))
_UNSEEN = -1


class Contents(NamedTuple):
    phrases: Array  # in order of key
    rows: Array
    corpus: IndexedCorpus
    source_words: Array  # an index from a word's hash to its number
    target_words: Words
    most_numbers: int  # in the rows of one source phrase


@compiled
def look_up(table: Contents, phrases: Phrases) -> Pairs:
    method = table.corpus.method
    room, numbers = new_workspace(method), np.empty(2 * table.most_numbers, np.uint32)
    starts = np.zeros(len(phrases.spans) + 1, np.int64)
    unseen_start, unseen_length = -1, 0  # no longer span from there can be in the corpus
    for i, span in enumerate(phrases.spans):
        starts[i + 1] = starts[i]
        if span.start == unseen_start and span.length > unseen_length:
            continue
        if starts[i] + table.most_numbers > len(numbers):
            numbers = _doubled(numbers)
        size = _add_rows(table, phrases, span, room, numbers[starts[i] :])
        if size == _UNSEEN:
            unseen_start, unseen_length = span.start, span.length
        else:
            starts[i + 1] += size
    return unpack_rows(Ragged(numbers, starts), table.target_words, method.scores)


@compiled
def _doubled(numbers: Array) -> Array:
    larger = np.empty(2 * len(numbers), np.uint32)
    for i, number in enumerate(numbers):
        larger[i] = number
    return larger


@kernel
def _add_rows(
    table: Contents, phrases: Phrases, span: np.record, room: Workspace, out: Array
) -> int:
    """Returns how many numbers the span's rows are."""
    stored = _find_stored(table.phrases, span.key)
    if stored >= 0:
        phrase = table.phrases[stored]
        decode(table.rows, phrase.start, out[: phrase.numbers])
        return phrase.numbers
    if not table.corpus.method.rare:  # there is no corpus
        return 0
    first, end = _find_in_corpus(table, phrases, span, room.words)
    if first == end:
        return _UNSEEN
    if end - first > table.corpus.method.rare:  # frequent, but never extracted
        return 0
    size = extract_pairs(table.corpus, table.target_words.hashes, (first, end), span.length, room)
    at = 0
    for row in range(size):
        at = pack_row(room.tokens.target, room.tally.pairs[row], room.scores[row], out, at)
    return at


@kernel
def _find_stored(phrases: Array, key: np.uint64) -> int:
    low, high = 0, len(phrases)
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if phrases[middle].key < key else (low, middle)
    return low if low < len(phrases) and phrases[low].key == key else -1


@kernel
def _find_in_corpus(
    table: Contents, phrases: Phrases, span: np.record, words: Array
) -> tuple[int, int]:
    """The span's suffixes. For a frequent phrase, just enough of them to show that it is."""
    corpus = table.corpus
    if span.length > corpus.method.max_length:
        return 0, 0
    for i in range(span.length):
        start, end = phrases.words[span.start + i, 0], phrases.words[span.start + i, 1]
        words[i] = find(table.source_words, hash_bytes(phrases.text, start, end))
        if words[i] <= BARRIER:
            return 0, 0
    most = corpus.method.rare + 1
    return find_occurrences(corpus.suffixes, corpus.sentences, words[: span.length], most)
