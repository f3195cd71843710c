"""From occurrences to distinct phrase pairs, with all that depends on the target phrase.

A pair keeps its most frequent links. As in Moses, each direction breaks ties in its own way.
"""

import numpy as np

from mtpipe.hashing import EMPTY, SEED, find_or_add, find_slot, mix, new_index
from mtpipe.jit import compiled, kernel, prefetch
from mtpipe.phrases.corpus import Corpus, links_within
from mtpipe.phrases.ordering import AHEAD, sort_phrases
from mtpipe.phrases.reordering import ORIENTATIONS
from mtpipe.ragged import Array

PAIR = np.dtype(
    (
        np.record,
        [
            ("source", "u4"),  # an occurrence with the links chosen for lex(e|f)
            ("target", "u4"),
            ("inverse_source", "u4"),  # and one with those for lex(f|e)
            ("inverse_target", "u4"),
            ("source_length", "u2"),
            ("target_length", "u2"),
            ("count", "u4"),  # c(f,e)
            ("target_count", "u4"),  # c(e)
            ("target_pairs", "u4"),  # distinct pairs with this target phrase
            ("target_sentences", "u4"),  # set only for significance pruning
            ("orientations", "u4", 2 * ORIENTATIONS),
        ],
    )
)


def count_pairs(corpus: Corpus, occurrences: Array) -> Array:
    """The pairs in order of target phrase. Each target phrase must come with all occurrences."""
    order, runs = sort_phrases(corpus.target, occurrences["target"], occurrences["target_length"])
    pairs = np.zeros(len(order), PAIR)
    index = new_index(2 * int(np.diff(runs).max(initial=0)))
    source, target = corpus.source.tokens, corpus.target.tokens
    most = np.zeros(len(order), np.int32)
    return pairs[: _count(source, target, occurrences.take(order), runs, index, most, pairs)]


@compiled
def _count(
    source: Array,
    target: Array,
    occurrences: Array,
    runs: Array,
    room: Array,
    most: Array,
    pairs: Array,
) -> int:
    """`most` holds the count of each pair's most frequent links so far."""
    size = 0
    for run in range(len(runs) - 1):
        first_pair, length = size, runs[run + 1] - runs[run]
        index = room[: _clear_index(room, 2 * length)]
        for i in range(runs[run], runs[run + 1]):
            later = occurrences[min(i + AHEAD, len(occurrences) - 1)]
            prefetch(source, later.source)
            found = occurrences[i]
            pair_key, links_key = _keys(source, found)
            number = find_or_add(index, pair_key, size)
            size += number == size
            links = index[find_slot(index, links_key)]
            links.key = links_key
            links.value += 1
            _add(pairs[number], found)
            if links.value >= most[number]:
                _choose_links(source, target, pairs[number], found, links.value == most[number])
                most[number] = links.value
        for number in range(first_pair, size):
            pairs[number].target_count, pairs[number].target_pairs = length, size - first_pair
    return size


@kernel
def _clear_index(room: Array, capacity: int) -> int:
    """Most runs are short, and an index that is no larger than they need stays in the cache."""
    slots = 4
    while slots <= capacity * 3 // 2:
        slots *= 2
    for slot in range(slots):
        room[slot].key, room[slot].value = EMPTY, 0
    return slots


@kernel
def _keys(source: Array, found: np.record) -> tuple[np.uint64, np.uint64]:
    """Hashes of the source phrase, without and with its links."""
    words, links = SEED, SEED
    for i in range(found.source_length):
        token = source[found.source + i]
        words, links = mix(words, token.word), mix(links, links_within(token, found.target))
    return words, mix(mix(words, 1), links)


@kernel
def _add(pair: np.record, found: np.record) -> None:
    pair.source_length, pair.target_length = found.source_length, found.target_length
    pair.count += 1
    pair.orientations[found.previous] += 1
    pair.orientations[ORIENTATIONS + found.next] += 1


@kernel
def _choose_links(
    source: Array, target: Array, pair: np.record, found: np.record, tied: bool
) -> None:
    if not tied or _is_greater(
        target, pair.target_length, found.target, found.source, pair.target, pair.source
    ):
        pair.source, pair.target = found.source, found.target
    if not tied or _is_greater(
        source,
        pair.source_length,
        found.source,
        found.target,
        pair.inverse_source,
        pair.inverse_target,
    ):
        pair.inverse_source, pair.inverse_target = found.source, found.target


@kernel
def _is_greater(
    tokens: Array, length: int, start: int, other: int, rival_start: int, rival_other: int
) -> bool:
    """Compare two occurrences of a phrase by their lists of each word's sorted links."""
    for i in range(length):
        links = links_within(tokens[start + i], other)
        rival = links_within(tokens[rival_start + i], rival_other)
        if links != rival:
            lowest = (links ^ rival) & -(links ^ rival)
            # The list that has this link is the smaller, unless the other has ended.
            return rival < lowest if links & lowest else links > lowest
    return False
