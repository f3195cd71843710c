"""Which rules with gaps fit which spans of a block of lines.

Rules without gaps are phrases, and `spans.SpanOptions` finds them.
"""

from typing import NamedTuple

import numpy as np

from mtpipe.decoder.chart.limits import Limits, limits_of, permits
from mtpipe.decoder.lookup import split_lines
from mtpipe.decoder.option_cache import OptionCache
from mtpipe.decoder.options import OptionStore, new_list
from mtpipe.decoder.records import Full, record
from mtpipe.decoder.source import Source
from mtpipe.formats.rule_reader import GAP, MAX_GAPS
from mtpipe.hashing import ABSENT, SEED, find, find_or_add, hash_bytes, mix
from mtpipe.jit import compiled, kernel
from mtpipe.ragged import Array
from mtpipe.tables.rules import RuleTable
from mtpipe.tables.sides import BEGINS, WHOLE, joined, may_be
from mtpipe.tables.table import SPAN, Phrases

MAX_SPAN = 255

# The gaps are in source order, and their starts are counted from the span's.
_GAPS = ("gaps", "u1"), ("starts", "u1", MAX_GAPS), ("lengths", "u1", MAX_GAPS)
MATCH = record(("options", "i4"), *_GAPS)  # a list, which is never empty
# A source side, or the beginning of one, laid over `length` words.
_FIT = record(("key", "u8"), ("start", "i4"), ("length", "u1"), *_GAPS)


class Rules(NamedTuple):
    matches: Array
    cells: Array  # those of a span are from `cells[word, length - 1]` to `cells[word, length]`

    def options(self, word: int, length: int, gaps: list[tuple[int, int]]) -> int:
        """The list of the source side that fits a span with these gaps: (start in it, length)."""
        matches = self.matches[self.cells[word, length - 1] : self.cells[word, length]]
        [found] = (
            options
            for options, count, starts, lengths in matches.tolist()
            if [*zip(starts[:count], lengths)] == gaps
        )
        return int(found)


class Matcher:
    """For one thread. Like all that adds to the cache, it may raise Full."""

    def __init__(self, cache: OptionCache, span_limit: int) -> None:
        self._cache, self._limit, self._fits = cache, min(span_limit, MAX_SPAN), np.empty(0, _FIT)
        self._tables = [own for own in cache.tables if isinstance(own[0], RuleTable)]
        filters = [own[0].sides for own in cache.tables if isinstance(own[0], RuleTable)]
        self._sides = joined(filters or [np.zeros(1, np.uint64)])

    def match(self, source: Source) -> Rules:
        text, words, starts = split_lines(source.lines)
        limits = limits_of(starts, self._limit, source.markup)
        fitting = self._sides, *self._cache.spelling.words(text, words), starts, self._limit
        if (count := _fit(*fitting, self._fits)) > len(self._fits):
            self._fits = np.empty(2 * count, _FIT)
            _fit(*fitting, self._fits)
        fits = self._fits[:count]
        lists = self._lists(text, words, fits)
        return Rules(*_by_cell(self._cache.store, fits, lists, limits))

    def _lists(self, text: Array, words: Array, fits: Array) -> Array:
        """The option list of each. The tables are asked for those that the cache lacks."""
        first = self._cache.size("lists")
        if not (numbered := _number(self._cache.store, fits)):
            raise Full
        lists, new = numbered
        if len(new):
            self._cache.fill(Phrases(text, *_words_of(words, fits, new)), first, self._tables)
        return lists


@compiled
def _fit(
    sides: Array, text: Array, words: Array, line_starts: Array, limit: int, fits: Array
) -> int:
    """Lay every source side that may exist over the lines. Counts even those with no room."""
    hashes = np.empty(len(words), np.uint64)
    for i in range(len(words)):
        hashes[i] = hash_bytes(text, words[i, 0], words[i, 1])
    stack, count = np.zeros((MAX_GAPS + 1) * (limit + 1), _FIT), 0
    for line in range(len(line_starts) - 1):
        for start in range(line_starts[line], line_starts[line + 1]):
            stack[0].key, stack[0].start, stack[0].length, stack[0].gaps = SEED, start, 0, 0
            ahead = hashes[start : min(start + limit, line_starts[line + 1])]
            size = _extend(sides, ahead, stack, 0)
            while size:
                top = stack[size - 1]
                if top.gaps and may_be(sides, top.key, WHOLE):
                    if count < len(fits):
                        fits[count] = top
                    count += 1
                going = top.length < len(ahead) and may_be(sides, top.key, BEGINS)
                size = _extend(sides, ahead, stack, size - 1) if going else size - 1
    return count


@kernel
def _extend(sides: Array, ahead: Array, stack: Array, top: int) -> int:
    """Give the top the next word, and push a copy with each gap instead. Returns the size."""
    old, size = stack[top], top + 1
    key = mix(old.key, GAP)
    if old.gaps < MAX_GAPS and (may_be(sides, key, BEGINS) or may_be(sides, key, WHOLE)):
        for length in range(1, len(ahead) - old.length + 1):
            stack[size] = old
            new, size = stack[size], size + 1
            new.starts[old.gaps], new.lengths[old.gaps] = old.length, length
            new.key, new.length, new.gaps = key, old.length + length, old.gaps + 1
    old.key, old.length = mix(old.key, ahead[old.length]), old.length + 1
    return size


@compiled
def _number(store: OptionStore, fits: Array) -> tuple[Array, Array] | None:
    """The list of each, and the fits that got new lists, in order. None if the store is full."""
    lists, new, count = np.empty(len(fits), np.int32), np.empty(len(fits), np.int32), 0
    for i, fit in enumerate(fits):
        lists[i] = lists[i - 1] if i and fit.key == fits[i - 1].key else find(store.known, fit.key)
        if lists[i] == ABSENT:
            if store.sizes[0].lists == len(store.lists):
                return None
            lists[i] = find_or_add(store.known, fit.key, new_list(store))
            new[count], count = i, count + 1
    return lists, new[:count]


@compiled
def _words_of(words: Array, fits: Array, chosen: Array) -> tuple[Array, Array]:
    """The chosen source sides as phrases of their words alone."""
    most = 0
    for number in chosen:
        most += fits[number].length
    bounds, spans, size = np.empty((most, 2), np.int64), np.empty(len(chosen), SPAN), 0
    for i, number in enumerate(chosen):
        fit, span = fits[number], spans[i]
        span.key, span.start = fit.key, size
        for place in range(fit.length):
            if not _in_gap(fit, place):
                word = words[fit.start + place]
                bounds[size, 0], bounds[size, 1], size = word[0], word[1], size + 1
        span.length = size - span.start
    return bounds[:size], spans


@kernel
def _in_gap(fit: np.record, place: int) -> bool:
    inside = False
    for gap in range(fit.gaps):
        inside |= fit.starts[gap] <= place < fit.starts[gap] + fit.lengths[gap]
    return inside


@compiled
def _by_cell(store: OptionStore, fits: Array, lists: Array, limits: Limits) -> tuple[Array, Array]:
    """Sort the fits that have options, and that the markup permits, by start and length."""
    words, limit = limits.banned.shape
    cells, kept = np.zeros((words, limit + 1), np.int64), np.empty(len(fits), np.bool_)
    for i, fit in enumerate(fits):
        kept[i] = store.lists[lists[i]].options > 0 and (not limits.any or _permitted(limits, fit))
        cells[fit.start, fit.length - 1] += kept[i]
    total = 0
    for word in range(words):
        for place in range(limit + 1):
            total += cells[word, place]
            cells[word, place] = total
    matches = np.zeros(total, MATCH)
    for i, fit in enumerate(fits):
        if kept[i]:
            cells[fit.start, fit.length - 1] -= 1
            match = matches[cells[fit.start, fit.length - 1]]
            match.options, match.gaps = lists[i], fit.gaps
            for gap in range(fit.gaps):
                match.starts[gap], match.lengths[gap] = fit.starts[gap], fit.lengths[gap]
    return matches, cells


@kernel
def _permitted(limits: Limits, fit: np.record) -> bool:
    permitted = permits(limits, fit.start, fit.length)
    for gap in range(fit.gaps):
        permitted &= permits(limits, fit.start + fit.starts[gap], fit.lengths[gap])
    for place in range(fit.length):
        permitted &= _in_gap(fit, place) or fit.length <= limits.room[fit.start + place]
    return permitted
