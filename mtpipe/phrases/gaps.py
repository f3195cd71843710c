"""Rules: phrase pairs in which one or two smaller pairs have become gaps (Chiang 2007).

A rule keeps a linked word, and its gaps are not neighbours in the source. Each phrase pair shares
its count equally among its rules. Pairs that differ only within the gaps at their ends give the
same rule from the same words, and that is one occurrence, with the sum of their shares.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from mtpipe.hashing import SEED, find_or_add, mix, new_index
from mtpipe.jit import compiled, kernel
from mtpipe.phrases.corpus import Batch, Corpus, Side
from mtpipe.phrases.counting import clear_index
from mtpipe.phrases.extraction import OCCURRENCE, batch_alignment, extract
from mtpipe.phrases.ordering import Ranges, first_keys
from mtpipe.phrases.patterns import (
    labels_of,
    leading_symbols,
    whole_pattern,
    with_gap,
    without_widths,
)
from mtpipe.phrases.settings import PhraseSettings
from mtpipe.ragged import Array, Ragged

RULE = np.dtype(
    (
        np.record,
        [
            ("source", "i8"),  # patterns
            ("target", "i8"),
            ("weight", "f4"),
            ("swapped", "?"),  # its two gaps change places
        ],
    )
)
_BUFFER = 1 << 20  # rules at a time, unless a sentence has more
_RULES_PER_PAIR = 16  # to make room for at first
_SAMPLED_BATCHES, _SAMPLED_SENTENCES = 8, 25  # how many of those, and one in how many of these
_NONE = -1


class Limits(NamedTuple):
    max_symbols: int
    min_gap: int
    gaps_only: bool


class _Text(NamedTuple):
    """The phrase pairs of a batch, in order of their first target word, sentence by sentence."""

    pairs: Ragged
    links_before: Array  # each target word
    source_start: int  # of the batch
    target_start: int
    weight: int


class _Room(NamedTuple):
    """For the rules of one sentence."""

    inner: Array  # the pairs within one pair that may be its gaps
    choices: Array  # for each of that pair's rules, the pairs that are its gaps, in target order
    slots: Array  # an index from a rule and its place to its row


def rule_ranges(corpus: Corpus, settings: PhraseSettings) -> tuple[Ranges, Ranges]:
    """So many rules start with a gap that it takes a sample of them to cut even ranges."""
    batches = corpus.batches[:: -(-len(corpus.batches) // _SAMPLED_BATCHES)]
    found = [r for b in batches for r in extract_rules(corpus, b, settings, _SAMPLED_SENTENCES)]
    count = int(len(corpus.target.tokens) ** 0.5 / 2) + 1

    def ranges_of(side: Side, name: str) -> Ranges:
        patterns = np.concatenate([rules[name] for rules in found])
        return Ranges(side, first_keys(leading_symbols(side, labels_of(side), patterns), count))

    return ranges_of(corpus.source, "source"), ranges_of(corpus.target, "target")


def extract_rules(
    corpus: Corpus, batch: Batch, settings: PhraseSettings, step: int = 1
) -> Iterator[Array]:
    """Every occurrence of a rule, a bufferful at a time, in every `step`th sentence."""
    text = _phrase_pairs(corpus, batch, settings.max_span)
    limits = Limits(settings.max_symbols, settings.min_gap, settings.gaps_only)
    sentence = 0
    while sentence < text.pairs.rows:
        capacity, size = _BUFFER, 0
        while not size and sentence < text.pairs.rows:
            rules = np.empty(capacity, RULE)
            inner = np.empty(text.pairs.lengths().max(), np.int32)
            room = _Room(inner, np.empty((capacity, 2), np.int32), new_index(capacity))
            sentence, size = _extract(text, limits, sentence, step, room, rules)
            capacity *= 2
        yield rules[:size]


def _phrase_pairs(corpus: Corpus, batch: Batch, max_span: int) -> _Text:
    alignment = batch_alignment(corpus, batch)
    pairs = np.concatenate([found.view(np.uint8) for found in extract(alignment, max_span)])
    pairs = pairs.view(OCCURRENCE)
    starts = np.searchsorted(pairs["target"], np.flatnonzero(alignment.target_barriers))
    places = batch.source.start, batch.target.start
    return _Text(Ragged(pairs, starts), alignment.sources.starts, *places, batch.weight)


@compiled
def _extract(
    text: _Text, limits: Limits, sentence: int, step: int, room: _Room, out: Array
) -> tuple[int, int]:
    """Go on from a sentence until `out` is full. Returns the next sentence and the size."""
    size, (pairs, starts) = 0, text.pairs
    while sentence < len(starts) - 1:
        own = pairs[starts[sentence] : starts[sentence + 1]]
        found, most = _NONE, _RULES_PER_PAIR * len(own)
        while found == _NONE:  # an index that is no larger than need be stays in the cache
            most = min(most, len(out) - size)
            found = _sentence_rules(text, own, limits, room, out[size : size + most])
            if found == _NONE and size + most == len(out):
                return sentence, size
            most *= 4
        sentence, size = sentence + step, size + found
    return sentence, size


@kernel
def _sentence_rules(text: _Text, pairs: Array, limits: Limits, room: _Room, out: Array) -> int:
    """Returns how many there are, or `_NONE` if they may not fit."""
    index = room.slots[: clear_index(room.slots, len(out))]
    size = first = 0
    for pair in pairs:
        while pairs[first].target < pair.target:
            first += 1
        count = _choose_gaps(text, pair, pairs[first:], limits, room)
        if size + count > len(out):
            return _NONE
        for choice in range(count):
            if limits.gaps_only and room.choices[choice, 0] == _NONE:
                continue
            rule = out[size]
            _cut(text, pair, pairs[first:], room.choices[choice], rule)
            row = find_or_add(index, _key(rule), size)
            out[row].weight += text.weight / count
            size += row == size
    return size


@kernel
def _choose_gaps(text: _Text, pair: np.record, later: Array, limits: Limits, room: _Room) -> int:
    """Fill in `room.choices`, as far as it goes. Returns how many rules the pair has."""
    inner = room.inner[: _find_inner(text, pair, later, limits.min_gap, room.inner)]
    excess, links = np.int64(pair.source_length) - limits.max_symbols, _links(text, pair)
    count = _add_choice(room.choices, 0, _NONE, _NONE) if excess <= 0 else 0
    for i, one in enumerate(inner):
        a = later[one]
        excess_left, links_left = excess - (np.int64(a.source_length) - 1), links - _links(text, a)
        if excess_left <= 0:
            count = _add_choice(room.choices, count, one, _NONE)
        for other in inner[i + 1 :]:
            b = later[other]
            if excess_left < b.source_length and _apart(a, b) and _links(text, b) < links_left:
                count = _add_choice(room.choices, count, one, other)
    return count


@kernel
def _find_inner(text: _Text, pair: np.record, later: Array, min_gap: int, out: Array) -> int:
    size, links = 0, _links(text, pair)
    source_end, target_end = _ends(pair)
    for row, inner in enumerate(later):
        if inner.target >= target_end:
            break
        ends = _ends(inner)
        within = (inner.source >= pair.source) & (ends[0] <= source_end) & (ends[1] <= target_end)
        if within & (inner.source_length >= min_gap) & (_links(text, inner) < links):
            out[size] = row
            size += 1
    return size


@kernel
def _ends(pair: np.record) -> tuple[int, int]:
    return np.int64(pair.source) + pair.source_length, np.int64(pair.target) + pair.target_length


@kernel
def _links(text: _Text, pair: np.record) -> int:
    return text.links_before[np.uint64(_ends(pair)[1])] - text.links_before[pair.target]


@kernel
def _apart(a: np.record, b: np.record) -> bool:
    """Whether b follows a in the target, and a source word stands between the two."""
    source_end, target_end = _ends(a)
    return (b.target >= target_end) & ((b.source > source_end) | (a.source > _ends(b)[0]))


@kernel
def _add_choice(choices: Array, count: int, one: int, other: int) -> int:
    if count < len(choices):
        choices[count, 0], choices[count, 1] = one, other
    return count + 1


@kernel
def _cut(text: _Text, pair: np.record, later: Array, gaps: Array, rule: np.record) -> None:
    source = whole_pattern(text.source_start + pair.source, pair.source_length)
    target = whole_pattern(text.target_start + pair.target, pair.target_length)
    for row in gaps:
        if row != _NONE:
            gap = later[row]
            source = with_gap(source, text.source_start + gap.source, gap.source_length)
            target = with_gap(target, text.target_start + gap.target, gap.target_length)
    rule.source, rule.target, rule.weight = source, target, 0
    rule.swapped = gaps[1] != _NONE and later[gaps[1]].source < later[gaps[0]].source


@kernel
def _key(rule: np.record) -> np.uint64:
    source_words, source_gaps = without_widths(rule.source)
    target_words, target_gaps = without_widths(rule.target)
    gaps = source_gaps << 32 | target_gaps << 1 | rule.swapped
    return mix(mix(mix(SEED, source_words), target_words), gaps)
