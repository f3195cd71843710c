"""Translations that start with given words.

A first search explains the prefix, with a stack for each of its words (Wuebker et al. 2016). Where
no option fits, a word may stand for any source words nearby, or for none. The best explanations
each become a shorter line for the usual search: one word, whose only option is the prefix, and then
the source words that are left.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from heapq import nlargest
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from mtpipe.decoder.config import LM, REORDERING, Config
from mtpipe.decoder.guide import OPENING, Prefix
from mtpipe.decoder.option_cache import OptionCache, Proposals
from mtpipe.decoder.records import NONE
from mtpipe.decoder.source import Source
from mtpipe.formats.xml_input import Markup, split
from mtpipe.ragged import Array, Ragged, offsets
from mtpipe.text.filters import Memo

STACK, CONTINUED = 12, 4  # how many explanations are kept, and how many are given an ending
# In units of `Config.scale`: a word that stands for one source word, for two, and for none,
STANDS_FOR, INSERTED = (-4.5, -8.0), -5.0
JUMP = -0.4  # and each word that is jumped over
_NEARBY = 5


class Step(NamedTuple):
    start: int
    end: int
    score: float  # without the language models, which the usual search adds
    words: tuple[bytes, ...]
    option: int = NONE


class Opening(NamedTuple):
    """An explanation of the prefix's first words."""

    priority: float
    score: float
    covered: int  # a bit for each source word
    end: int
    steps: tuple[Step, ...]


class Remainders(NamedTuple):
    """A line for each opening."""

    openings: list[Opening]
    positions: list[list[int]]  # of the source words that are left
    lists: Ragged
    source: Source


def remainders(
    cache: OptionCache, config: Config, lists: Array, source: Source, prefix: Prefix
) -> Remainders:
    """Of a source of one line."""
    openings = _PrefixSearch(cache, config, lists, prefix).best()
    tokens = [[t for step in own.steps for t in _tokens(cache, step)] for own in openings]
    blank = cache.blank_values(len(tokens)), np.empty((len(tokens), 0), np.float32)
    options = cache.propose(Proposals([b""] * len(tokens), tokens, *blank))
    positions = [[i for i in range(len(lists)) if not own.covered >> i & 1] for own in openings]
    firsts = cache.add_lists(options, [1] * len(tokens))
    lines = [_line(first, left, lists) for first, left in zip(firsts, positions)]
    marked = [_markup(split(source.lines[:-1]), source.markup[0], left) for left in positions]
    text = b"".join(b" ".join(own.words) + b"\n" for own in marked)
    joined = Ragged(np.concatenate(lines), offsets(list(map(len, lines))))
    return Remainders(openings, positions, joined, Source(text, marked))


def _markup(words: list[bytes], whole: Markup, left: list[int]) -> Markup:
    """Rules with gaps are matched afresh, so they must know which words are spoken for."""

    def moved(position: int) -> int:
        return 1 + bisect_left(left, position)

    walls = sorted({1, *map(moved, whole.walls)} - {1 + len(left)})
    given = (own._replace(start=moved(own.start), end=moved(own.end)) for own in whole.translations)
    kept = [own for own in given if own.start < own.end]
    return Markup([OPENING, *(words[i] for i in left)], kept, walls, mode=whole.mode)


def _tokens(cache: OptionCache, step: Step) -> list[bytes]:
    if step.option == NONE:
        return cache.tokens(list(step.words))
    return cache.target(step.option).tokens


def _line(opening: int, left: list[int], lists: Array) -> Array:
    """Only spans whose words are all left keep their options."""
    line, run = np.full((1 + len(left), lists.shape[1]), NONE, lists.dtype), 0
    line[0, 0] = opening
    for n in reversed(range(len(left))):
        run = run + 1 if left[n + 1 : n + 2] == [left[n] + 1] else 1
        line[1 + n, :run] = lists[left[n], :run]
    return line


def opening_links(cache: OptionCache, opening: Opening) -> Iterator[tuple[int, int]]:
    at = 0
    for start, end, _, words, option in opening.steps:
        given = cache.target(option).links if option != NONE else []
        for i, j in given or np.ndindex(end - start, len(words)):
            if i < end - start and j < len(words):
                yield start + i, at + j
        at += len(words)


class _PrefixSearch:
    def __init__(self, cache: OptionCache, config: Config, lists: Array, prefix: Prefix) -> None:
        self._cache, self._lists, self._prefix, self._scale = cache, lists, prefix, config.scale
        self._wanted = list(map(_folded, prefix.words))
        self._weights = cache.store.weights.copy()
        for kind in (LM, REORDERING, "WordPenalty"):
            self._weights[config.columns_of(kind)] = 0
        best = [cache.options_of(own)[0] for own in lists[:, 0].tolist()]
        self._alone = [0.0, *accumulate((cache.store.values[best] @ self._weights).tolist())]
        self._future = [0.0, *accumulate(cache.store.options["estimate"][best].tolist())]

    def best(self) -> list[Opening]:
        size, matches = len(self._wanted), self._matches()
        stacks: list[dict[object, Opening]] = [{} for _ in range(size + 1)]
        stacks[0][0] = Opening(0.0, 0.0, 0, 0, ())
        for at in range(size):
            for old in nlargest(STACK, stacks[at].values()):
                for step in (*matches[at], *self._substitutes(old, at)):
                    if not old.covered & (bits := (1 << step.end) - (1 << step.start)):
                        new, end = self._extended(old, step, bits), at + len(step.words)
                        state = new.covered, new.end, step.words[size - 1 - at :]
                        stack = stacks[min(end, size)]
                        stack[state] = max(stack.get(state, new), new)
        return nlargest(CONTINUED, stacks[size].values())

    def _extended(self, old: Opening, step: Step, bits: int) -> Opening:
        gain = step.score + JUMP * self._scale * abs(step.start - old.end)
        priority = old.priority + gain - (self._future[step.end] - self._future[step.start])
        return Opening(priority, old.score + gain, old.covered | bits, step.end, (*old.steps, step))

    def _matches(self) -> list[list[Step]]:
        """For each word of the prefix, the options that fit from there on."""
        cache, last = self._cache, len(self._wanted) - 1
        places, matches = defaultdict(list), [list[Step]() for _ in self._wanted]
        for at, word in enumerate(self._wanted[:last]):
            places[word].append(at)
        for start, column in np.argwhere(self._lists != NONE).tolist():
            for option in cache.options_of(self._lists[start, column]):
                words = cache.words(option)
                for at in (*places.get(_folded(words[0]), ()), last) if words else ():
                    if self._fits(words, at):
                        score = float(cache.store.values[option] @ self._weights)
                        matches[at].append(Step(start, start + column + 1, score, words, option))
        return matches

    def _fits(self, words: tuple[bytes, ...], at: int) -> bool:
        last = len(self._wanted) - 1
        for place, word in enumerate(map(_folded, words[: last + 1 - at]), at):
            unfinished = place == last and self._prefix.guess
            if not (
                word.startswith(self._wanted[last]) if unfinished else word == self._wanted[place]
            ):
                return False
        return True

    def _substitutes(self, old: Opening, at: int) -> Iterator[Step]:
        last = at == len(self._wanted) - 1
        words = (last and self._prefix.guess or self._prefix.words[at],)
        yield Step(old.end, old.end, INSERTED * self._scale, words)
        is_mark = not any(map(str.isalnum, self._wanted[at]))
        for length, penalty in enumerate(() if is_mark else STANDS_FOR, 1):
            stop = min(old.end + _NEARBY, len(self._lists) + 1 - length)
            for start in range(max(old.end - _NEARBY, 0), stop):
                if not old.covered >> start & 1:
                    score = self._alone[start + length] - self._alone[start]
                    yield Step(start, start + length, score + penalty * self._scale, words)


_folded = Memo[bytes, str](lambda word: word.decode(errors="replace").casefold()).__getitem__
