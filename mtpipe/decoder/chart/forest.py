"""A sentence's parse forest: the cells of the chart, and the rules that build each from others.

With rules scored out of context, the inside-outside algorithm says cheaply how far each cell's best
parse falls short of the best of all. The search spends little on cells that fall far short.
"""

from typing import NamedTuple

import numpy as np

from mtpipe.decoder.features.glue import BEGIN, END, JOIN
from mtpipe.decoder.options import OptionStore
from mtpipe.decoder.records import NONE, record
from mtpipe.jit import compiled, kernel
from mtpipe.ragged import Array

TREE = -1  # as a cell's `glue`

# Cell 0 is an absent tail. Every other comes after those that it is built from.
CELL = record(
    ("inside", "f8"),
    ("outside", "f8"),
    ("first_edge", "i4"),  # its edges end where the next cell's start
    ("start", "i4"),
    ("end", "i4"),
    ("glue", "i4"),  # the glue rule that builds it
    ("first_node", "i4"),  # its hypotheses, best first, once the search has been there
    ("stop_node", "i4"),
)
# A source side in its place: a list of options, and the cells in its gaps.
EDGE = record(("inside", "f8"), ("options", "i4"), ("tails", "i4", 2))
SIZES = record(("cells", "i8"), ("edges", "i8"))


class Forest(NamedTuple):
    cells: Array  # the last but one is the goal, and the last only ends its edges
    edges: Array


class Sentence(NamedTuple):
    lists: Array  # (start, length - 1): the span's options without gaps
    matches: Array  # these two are as in `matching.Rules`
    bounds: Array
    glue: Array  # the option list of each glue rule


@compiled
def parse(sentence: Sentence, store: OptionStore) -> Forest:
    size, width = len(sentence.lists), max(sentence.lists.shape[1], sentence.bounds.shape[1] - 1)
    matches = sentence.bounds[size - 1, -1] - sentence.bounds[0, 0] if size else 0
    forest = Forest(
        np.zeros(size * (width + 1) + 4, CELL), np.empty(matches + 2 * size * width + 2, EDGE)
    )
    trees, prefixes = np.zeros((size, width), np.int32), np.zeros(size + 1, np.int32)
    sizes = np.zeros(1, SIZES)
    count = _build(sentence, store, forest, sizes[0], trees, prefixes)
    _pass_outside(forest, sizes[0].cells - 1)
    return Forest(forest.cells[: count + 1], forest.edges)


@kernel
def _build(
    sentence: Sentence,
    store: OptionStore,
    forest: Forest,
    sizes: np.record,
    trees: Array,
    prefixes: Array,
) -> int:
    """`trees` and `prefixes` take the cells of each span, and of all the words before a place."""
    sizes.cells, (size, width) = 1, trees.shape
    _add_edge(store, forest, sizes, sentence.glue[BEGIN], 0, 0)
    prefixes[0] = _add_cell(forest, sizes, 0, 0, BEGIN)
    for end in range(1, size + 1):
        for length in range(1, min(end, width) + 1):
            _add_rules(sentence, store, forest, sizes, trees, end - length, length)
            trees[end - length, length - 1] = _add_cell(forest, sizes, end - length, end, TREE)
        for length in range(1, min(end, width) + 1):
            prefix, tree = int(prefixes[end - length]), int(trees[end - length, length - 1])
            if prefix and tree:
                _add_edge(store, forest, sizes, sentence.glue[JOIN], prefix, tree)
        prefixes[end] = _add_cell(forest, sizes, 0, end, JOIN)
    _add_edge(store, forest, sizes, sentence.glue[END], int(prefixes[size]), 0)
    return _add_cell(forest, sizes, 0, size, END) + 1


@kernel
def _add_rules(
    sentence: Sentence,
    store: OptionStore,
    forest: Forest,
    sizes: np.record,
    trees: Array,
    start: int,
    length: int,
) -> None:
    lists, bounds = sentence.lists[start], sentence.bounds[start]
    if length <= len(lists) and lists[length - 1] != NONE:
        _add_edge(store, forest, sizes, lists[length - 1], 0, 0)
    if length < len(bounds):
        for match in sentence.matches[bounds[length - 1] : bounds[length]]:
            first = trees[start + match.starts[0], match.lengths[0] - 1]
            second = trees[start + match.starts[1], match.lengths[1] - 1] if match.gaps > 1 else 0
            if first and (second or match.gaps == 1):
                _add_edge(store, forest, sizes, match.options, first, second)


@kernel
def _add_edge(
    store: OptionStore, forest: Forest, sizes: np.record, options: int, first: int, second: int
) -> None:
    edge, best = forest.edges[sizes.edges], store.ranked[store.lists[options].first]
    edge.options, edge.tails[0], edge.tails[1] = options, first, second
    edge.inside = best.score + forest.cells[first].inside + forest.cells[second].inside
    sizes.edges += 1


@kernel
def _add_cell(forest: Forest, sizes: np.record, start: int, end: int, glue: int) -> int:
    """Make a cell of the edges added since the last. Returns its number, or 0 if it has none."""
    cell = forest.cells[sizes.cells]
    if cell.first_edge == sizes.edges:
        return 0
    cell.start, cell.end, cell.glue = start, end, glue
    cell.inside = cell.outside = -np.inf
    for edge in forest.edges[cell.first_edge : sizes.edges]:
        cell.inside = max(cell.inside, edge.inside)
    sizes.cells += 1
    forest.cells[sizes.cells].first_edge = sizes.edges
    return sizes.cells - 1


@kernel
def _pass_outside(forest: Forest, goal: int) -> None:
    cells = forest.cells
    cells[goal].outside = 0
    for number in range(goal, 0, -1):
        for edge in forest.edges[cells[number].first_edge : cells[number + 1].first_edge]:
            for side in range(2):
                tail = cells[edge.tails[side]]
                tail.outside = max(tail.outside, cells[number].outside + edge.inside - tail.inside)
