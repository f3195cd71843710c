"""From occurrences to distinct phrase pairs, with all that depends on the target phrase.

A pair keeps its most frequent links. As in Moses, each direction breaks ties in its own way.
"""

from typing import NamedTuple

import numpy as np

from mtpipe.hashing import EMPTY, SEED, find_or_add, find_slot, mix
from mtpipe.jit import compiled, kernel, lowest_bit, prefetch
from mtpipe.phrases.corpus import Corpus, links_within
from mtpipe.phrases.ordering import AHEAD, sort_phrases
from mtpipe.phrases.reordering import ORIENTATIONS, REORDERING_SCORES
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
            ("count", "u4"),  # occurrences
            ("weight", "u4"),  # c(f,e): their sum of weights, as is c(e)
            ("target_count", "u4"),  # c(e)
            ("target_pairs", "u4"),  # distinct pairs with this target phrase
            ("target_sentences", "u4"),  # set only for significance pruning
            ("orientations", "u4", REORDERING_SCORES),
        ],
    )
)


class Tokens(NamedTuple):
    source: Array
    target: Array


class Tally(NamedTuple):
    """The pairs that have been counted, and room to work in."""

    pairs: Array
    votes: Array  # for each pair, the weight of its most frequent links so far
    slots: Array  # an index, within a group: from a pair to its row, and its links to their weight


def count_pairs(corpus: Corpus, occurrences: Array, pair: np.dtype = PAIR) -> Array:
    """The pairs in order of target phrase. Each target phrase must come with all occurrences.

    `pair` may have other types than `PAIR` for its weights, such as fractions.
    """
    order, groups = sort_phrases(corpus.target, occurrences["target"], occurrences["target_length"])
    largest = int(np.diff(groups).max(initial=0))
    slots = np.empty(6 * largest + 4, (np.record, [("key", "u8"), ("value", pair["weight"])]))
    tally = Tally(np.zeros(len(order), pair), np.zeros(len(order), pair["weight"]), slots)
    tokens = Tokens(corpus.source.tokens, corpus.target.tokens)
    return tally.pairs[: _count_by_target(tokens, occurrences.take(order), groups, tally)]


@compiled
def _count_by_target(tokens: Tokens, occurrences: Array, groups: Array, tally: Tally) -> int:
    """Each group of occurrences shares a target phrase. Returns the number of pairs."""
    size = 0
    for first, end in zip(groups[:-1], groups[1:]):
        first_pair = size
        size = count_group(tokens, occurrences[first:], end - first, True, tally, size)
        weight = 0
        for pair in tally.pairs[first_pair:size]:
            weight += pair.weight
        for pair in tally.pairs[first_pair:size]:
            pair.target_count, pair.target_pairs = weight, size - first_pair
    return size


@kernel
def count_group(
    tokens: Tokens, occurrences: Array, count: int, same_target: bool, tally: Tally, size: int
) -> int:
    """Tally the first `count` occurrences, which share their target or else their source phrase.

    Their pairs go in the blank rows from `size` on. Returns the new size.
    """
    index = tally.slots[: clear_index(tally.slots, 2 * count)]
    for i, found in enumerate(occurrences[:count]):
        prefetch(tokens.source, occurrences[min(i + AHEAD, len(occurrences) - 1)].source)
        if same_target:
            keys = _keys(tokens.source, found.source, found.source_length, found.target)
        else:
            keys = _keys(tokens.target, found.target, found.target_length, found.source)
        row = int(find_or_add(index, keys[0], size))
        size += row == size
        _add_occurrence(tally.pairs[row], found)
        votes = _vote(index, keys[1], found.weight)
        if votes > tally.votes[row]:
            _take_links(tally.pairs[row], found)
            tally.votes[row] = votes
        elif votes == tally.votes[row]:
            _break_tie(tokens, tally.pairs[row], found)
    return size


@kernel
def clear_index(room: Array, capacity: int) -> int:
    """Most groups are small, and an index that is no larger than they need stays in the cache."""
    slots = 4
    while slots <= capacity * 3 // 2:
        slots *= 2
    for slot in range(slots):
        room[slot].key, room[slot].value = EMPTY, 0
    return slots


@kernel
def _keys(tokens: Array, start: int, length: int, other_start: int) -> tuple[np.uint64, np.uint64]:
    """Hashes of one phrase of a pair: of its words, and of those with their links."""
    words, links = SEED, SEED
    for i in range(length):
        token = tokens[start + i]
        words, links = mix(words, token.word), mix(links, links_within(token, other_start))
    return words, mix(mix(words, 1), links)


@kernel
def _add_occurrence(pair: np.record, found: np.record) -> None:
    pair.source_length, pair.target_length = found.source_length, found.target_length
    pair.weight = found.weight + (pair.weight if pair.count else 0)
    pair.count += 1
    pair.orientations[found.previous] += 1
    pair.orientations[ORIENTATIONS + found.next] += 1


@kernel
def _vote(index: Array, links_key: np.uint64, weight: float) -> float:
    """Count one more occurrence of a pair with these links, and return the weight of them all."""
    slot = index[find_slot(index, links_key)]
    slot.key = links_key
    slot.value += weight
    return slot.value


@kernel
def _take_links(pair: np.record, found: np.record) -> None:
    pair.source, pair.target = found.source, found.target
    pair.inverse_source, pair.inverse_target = found.source, found.target


@kernel
def _break_tie(tokens: Tokens, pair: np.record, found: np.record) -> None:
    """Moses keeps the greater links: by target word for lex(e|f), by source word for lex(f|e)."""
    ours = tokens.target[found.target : found.target + found.target_length]
    if _has_greater_links(ours, found.source, tokens.target[pair.target :], pair.source):
        pair.source, pair.target = found.source, found.target
    ours = tokens.source[found.source : found.source + found.source_length]
    rival = tokens.source[pair.inverse_source :]
    if _has_greater_links(ours, found.target, rival, pair.inverse_target):
        pair.inverse_source, pair.inverse_target = found.source, found.target


@kernel
def _has_greater_links(ours: Array, our_other: int, rival: Array, rival_other: int) -> bool:
    """Compare two occurrences of a phrase word by word, each word by its sorted list of links.

    Each comes as its tokens, and the start of the phrase that they are linked to.
    """
    for i in range(len(ours)):
        links, rivals = links_within(ours[i], our_other), links_within(rival[i], rival_other)
        if links != rivals:
            # The list with the first link that the other lacks is less, unless the other ends.
            first = lowest_bit(links ^ rivals)
            if links >> first & 1:
                return rivals >> first == 0
            return links >> first != 0
    return False
