"""The source phrases of a block of input, by their keys."""

import numpy as np

from mtpipe.decoder.options import OptionStore, new_list
from mtpipe.hashing import ABSENT, SEED, find, find_or_add, hash_bytes, mix
from mtpipe.jit import compiled
from mtpipe.ragged import Array
from mtpipe.tables.table import SPAN, Phrases
from mtpipe.vocabulary import as_array, split_words


def split_lines(lines: bytes) -> tuple[Array, Array, Array]:
    """The text, the bounds of its words, and each line's first word."""
    text = as_array(lines)
    return text, *split_words(text, lines.count(b"\n"))


def as_phrases(lines: bytes) -> Phrases:
    """Each line as one phrase."""
    text, words, starts = split_lines(lines)
    spans = np.empty(len(starts) - 1, SPAN)
    spans["key"] = line_keys(text, words, starts)
    spans["start"], spans["length"] = starts[:-1], np.diff(starts)
    return Phrases(text, words, spans)


@compiled
def find_lists(
    store: OptionStore, text: Array, words: Array, line_starts: Array, lists: Array
) -> Array:
    """Set `lists[word, length - 1]` for each span. Returns the phrases that were not yet known.

    Those get new lists, in the same order. A list that stays empty saves asking the tables again.
    """
    spans, count = np.empty(lists.size, SPAN), 0
    hashes = [hash_bytes(text, words[i, 0], words[i, 1]) for i in range(len(words))]
    for line in range(len(line_starts) - 1):
        for start in range(line_starts[line], line_starts[line + 1]):
            key = SEED
            for last in range(min(lists.shape[1], line_starts[line + 1] - start)):
                key = mix(key, hashes[start + last])
                lists[start, last] = find(store.known, key)
                if lists[start, last] == ABSENT:
                    lists[start, last] = find_or_add(store.known, key, new_list(store))
                    spans[count].key, spans[count].start, spans[count].length = key, start, last + 1
                    count += 1
    return spans[:count]


@compiled
def line_keys(text: Array, words: Array, line_starts: Array) -> Array:
    """The key of each line, taken as one phrase."""
    keys = np.full(len(line_starts) - 1, SEED)
    for line in range(len(keys)):
        for word in range(line_starts[line], line_starts[line + 1]):
            keys[line] = mix(keys[line], hash_bytes(text, words[word, 0], words[word, 1]))
    return keys
