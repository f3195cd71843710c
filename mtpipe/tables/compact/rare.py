"""The pairs of a rare source phrase, extracted from the sentences that hold it."""

from typing import NamedTuple

import numpy as np

from mtpipe.hashing import SLOT
from mtpipe.jit import compiled, kernel, prefetch
from mtpipe.phrases.corpus import TOKEN
from mtpipe.phrases.counting import PAIR, Tally, Tokens, count_group
from mtpipe.phrases.extraction import OCCURRENCE, Alignment, extract_from
from mtpipe.phrases.reordering import orient, score_orientations
from mtpipe.phrases.scoring import PHRASE_SCORES, score_group
from mtpipe.phrases.smoothing import Smoothing
from mtpipe.ragged import Array, frozen
from mtpipe.tables.compact.sentences import Sentence, mark_links, new_sentence, unpack
from mtpipe.tables.compact.suffixes import Suffixes, place_of
from mtpipe.tables.compact.targets import TargetCounts, counts_of
from mtpipe.tables.compact.words import phrase_key

UNWEIGHTED = frozen(np.zeros((0, 2), np.int64))


class Method(NamedTuple):
    max_length: int
    hierarchical: bool
    scores: int  # for each pair, with those for reordering
    rare: int  # a source phrase that occurs more often is frequent
    largest: int  # the most numbers in a sentence pair


class IndexedCorpus(NamedTuple):
    sentences: Array
    suffixes: Suffixes
    targets: TargetCounts
    smoothing: Smoothing
    method: Method
    weights: Array = UNWEIGHTED  # rows of a byte in `sentences`, and the weight from there on


class Workspace(NamedTuple):
    """Room for one source phrase. Its sentences lie end to end in `tokens`."""

    words: Array  # its own
    sentence: Sentence
    tokens: Tokens
    extracted: Array  # the occurrences of all the pairs from one target word
    occurrences: Array  # those with the source phrase
    rivals: Array  # (target token, length - 1): how many pairs have the target phrase there
    tally: Tally
    scores: Array


@compiled
def new_workspace(method: Method) -> Workspace:
    """Memory is committed only where it is used."""
    tokens, pairs = method.rare * method.largest // 2, method.rare * method.max_length**2
    return Workspace(
        np.empty(method.max_length, np.int64),
        new_sentence(method.largest),
        Tokens(np.empty(tokens, TOKEN), np.empty(tokens, TOKEN)),
        np.empty(method.max_length**3, OCCURRENCE),
        np.empty(pairs, OCCURRENCE),
        np.empty((tokens, method.max_length), np.uint16),
        Tally(np.empty(pairs, PAIR), np.empty(pairs, np.int32), np.empty(6 * pairs + 4, SLOT)),
        np.empty((pairs, method.scores)),
    )


@kernel
def extract_pairs(
    corpus: IndexedCorpus, hashes: Array, suffixes: tuple[int, int], length: int, room: Workspace
) -> int:
    """Put the phrase's pairs in `room.tally` and their scores in `room.scores`. Returns how many.

    `hashes` are those of the target words.
    """
    count = _find_occurrences(corpus, suffixes, length, room)
    for row, pair in enumerate(room.tally.pairs[:count]):
        pair.count = room.tally.votes[row] = 0
        pair.orientations[:] = 0
    size = count_group(room.tokens, room.occurrences[:count], count, False, room.tally, 0)
    for row, pair in enumerate(room.tally.pairs[:size]):
        key = phrase_key(hashes, room.tokens.target[pair.target : pair.target + pair.target_length])
        here = int(room.rivals[pair.target, pair.target_length - 1])
        pair.target_count, pair.target_pairs = counts_of(corpus.targets, key, here)
        score_orientations(pair, room.scores[row, PHRASE_SCORES:])
    score_group(room.tokens, room.tally.pairs[:size], size, corpus.smoothing, room.scores)
    return size


@kernel
def _find_occurrences(
    corpus: IndexedCorpus, suffixes: tuple[int, int], length: int, room: Workspace
) -> int:
    for suffix in range(*suffixes):
        for offset in range(-64, 192, 64):  # where most of its sentence pair lies
            prefetch(corpus.sentences, place_of(corpus.suffixes, suffix) + offset)
    count, shift = 0, (0, 0)
    for suffix in range(*suffixes):
        tokens = Tokens(room.tokens.source[shift[0] :], room.tokens.target[shift[1] :])
        place = place_of(corpus.suffixes, suffix)
        source, source_end, target_end = unpack(corpus.sentences, place, room.sentence, tokens)
        first, last = _target_starts(room.sentence.alignment, source, length, corpus.method)
        span, before = (source, source + length), count
        for target in range(first, last + 1):
            count = _add_occurrences(corpus.method, span, target, shift, room, count)
        weight = _weight_at(corpus.weights, place)
        for found in room.occurrences[before:count]:
            found.weight = weight
        shift = shift[0] + source_end, shift[1] + target_end
    return count


@kernel
def _weight_at(weights: Array, place: int) -> int:
    for row in range(len(weights) - 1, -1, -1):
        if weights[row, 0] <= place:
            return weights[row, 1]
    return 1


@kernel
def _target_starts(
    alignment: Alignment, source: int, length: int, method: Method
) -> tuple[int, int]:
    """A translation starts at the first linked word, or among the unlinked ones before that."""
    last, linked = alignment.first_target[source], False
    for i in range(source, source + length):
        last, linked = min(last, alignment.first_target[i]), linked or alignment.last_target[i] >= 0
    if not linked:
        return 1, 0
    first, starts = last, alignment.sources.starts
    while last - first + 1 < method.max_length and starts[first - 1] == starts[first]:
        first -= 1
    return first, last


@kernel
def _add_occurrences(
    method: Method,
    source: tuple[int, int],
    target: int,
    shift: tuple[int, int],
    room: Workspace,
    count: int,
) -> int:
    """Of the pairs from a target word, keep those with this source span."""
    alignment, rivals = room.sentence.alignment, room.rivals[target + shift[1]]
    rivals[:] = 0
    size = extract_from(alignment, method.max_length, target, source, room.extracted)
    for found in room.extracted[:size]:
        rivals[found.target_length - 1] += 1
        if found.source == source[0] and found.source + found.source_length == source[1]:
            orient(alignment, found, method.hierarchical)
            mark_links(alignment, room.tokens, found, shift)
            found.source += shift[0]
            found.target += shift[1]
            room.occurrences[count] = found
            count += 1
    return count
