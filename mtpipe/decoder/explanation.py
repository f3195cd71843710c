"""The best translation, with what lost to it.

A request for a list usually widens the beam, and may so find another best translation. This one
does not: its runners-up are those that the usual search met.
"""

import functools
import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from mtpipe.decoder.chart.trees import Tree, glued
from mtpipe.decoder.config import TABLE, Config
from mtpipe.decoder.option_cache import OptionCache
from mtpipe.decoder.records import NONE
from mtpipe.decoder.source import Source
from mtpipe.decoder.translations import Translations, Wanted, describe
from mtpipe.decoder.worker import Decoded, Worker
from mtpipe.formats.rule_reader import FIRST_GAP
from mtpipe.ragged import Array

MOSES_SCORES, DIRECT = 4, 2  # in such a table, the column of p(target | source)
_FIELDS = ("text_start", "entry_start", "estimate", "table", "gaps")


class Option(NamedTuple):
    text: bytes  # a rule has [1] and [2] for the first and second gap of its source side
    score: float  # weighted, and out of context
    probability: float | None  # given the source phrase; None if it is not from a table


class Choice(NamedTuple):
    """How one phrase or rule of the best translation was picked."""

    source: tuple[int, int]  # a rule's spans include its gaps
    target: tuple[int, int]
    parent: int  # the choice whose gap it fills, or NONE
    gain: float  # what it added to the score where it stands
    chosen: Option
    rivals: list[Option]  # the others for the same span, best first
    swaps: Array  # (rival, column): what each that scores higher alone would change in its place


class Explained(NamedTuple):
    translations: Translations
    choices: list[Choice]  # in the order of the translation, each before those in its gaps


def explain(worker: Worker, config: Config, source: Source, runners_up: int) -> list[Explained]:
    decoded, cache = (
        worker.decode(source, Wanted(1 + runners_up, links=True, widen=False)),
        worker.cache,
    )
    tables = enumerate(config.columns[table.name] for table in config.of_kind(TABLE))
    direct = {n: span[DIRECT] for n, span in tables if len(span) == MOSES_SCORES}
    ranked = functools.cache(functools.partial(_ranked, cache, direct))
    explained = []
    for line, found in enumerate(decoded.translations):
        choices, path = [], decoded.paths.row(decoded.best[line])
        trees = glued(path) if config.hierarchical else _as_trees(path)
        for tree, target, parent in _placed(cache, trees):
            numbers, options = ranked(_list_of(decoded, line, tree))
            rank = numbers.index(tree.option)
            chosen, rivals = options[rank], options[:rank] + options[rank + 1 :]
            swaps = _swaps(cache, path, tree.place, numbers[:rank])
            choices.append(Choice(tree[:2], target, parent, tree.gain, chosen, rivals, swaps))
        explained.append(Explained(found, choices))
    return explained


def _as_trees(path: Array) -> list[Tree]:
    arcs = enumerate(path[["start", "end", "option", "gain"]].tolist())
    return [Tree(start, end, option, gain, [], place) for place, (start, end, option, gain) in arcs]


def _placed(cache: OptionCache, trees: list[Tree]) -> Iterator[tuple[Tree, tuple[int, int], int]]:
    """Every node, with its target span and the number of its parent."""
    nodes, spans, parents = list[Tree](), list[tuple[int, int]](), list[int]()

    def visit(tree: Tree, start: int, parent: int) -> int:
        number, filled = len(nodes), 0
        nodes.append(tree)
        parents.append(parent)
        spans.append((start, start))
        for gap, before in _gaps(cache, tree.option, len(tree.children)):
            filled += visit(tree.children[gap], start + before + filled, number)
        size = len(cache.words(tree.option)) + filled
        spans[number] = start, start + size
        return size

    position = 0
    for tree in trees:
        position += visit(tree, position, NONE)
    return zip(nodes, spans, parents)


def _gaps(cache: OptionCache, option: int, count: int) -> list[tuple[int, int]]:
    """In target order: each gap's number in the source, and how many words stand before it."""
    marks = cache.target(option).links[:count] if count else []
    return [(mark - FIRST_GAP, before) for mark, before in marks]


def _list_of(decoded: Decoded, line: int, tree: Tree) -> int:
    word, length = decoded.lists.starts[line] + tree.start, tree.end - tree.start
    if decoded.rules and tree.children:
        gaps = [(child.start - tree.start, child.end - child.start) for child in tree.children]
        return decoded.rules.options(word, length, gaps)
    return int(decoded.lists.values[word, length - 1])


def _ranked(
    cache: OptionCache, direct: dict[int, int], option_list: int
) -> tuple[list[int], list[Option]]:
    """A list's options and their numbers, best first. `direct` has a column for each table."""
    store, numbers = cache.store, np.array(cache.options_of(option_list))
    numbers = numbers[np.argsort(-store.options["estimate"][numbers], kind="stable")]
    fields = (store.options[name][numbers].tolist() for name in _FIELDS)
    options, text = [], store.text.data
    for number, start, end, score, table, gaps in zip(numbers.tolist(), *fields):
        probability = math.exp(store.values[number, direct[table]]) if table in direct else None
        spelt = _with_gaps(cache, number, gaps) if gaps else bytes(text[start:end])[:-1]
        options.append(Option(spelt, score, probability))
    return numbers.tolist(), options


def _with_gaps(cache: OptionCache, option: int, count: int) -> bytes:
    words = list(cache.words(option))
    for gap, before in reversed(_gaps(cache, option, count)):
        words.insert(before, b"[%d]" % (gap + 1))
    return b" ".join(words)


def _swaps(cache: OptionCache, path: Array, place: int, rivals: list[int]) -> Array:
    """How the path's feature values change with each rival at that place, and all else kept."""
    if not rivals:
        return np.empty((0, len(cache.store.weights) - 1))
    arcs = np.tile(path, 1 + len(rivals))
    arcs["option"][len(path) + place :: len(path)] = rivals
    starts = np.arange(0, len(arcs) + 1, len(path))
    values = describe(cache.features, cache.store, arcs, starts)[1][:, :-1]
    return values[1:] - values[0]
