"""Dynamic programming over a band, which leaves the few beads that are worth a closer look.

A forward pass finds the best score of a path into each cell. A backward pass then knows the best
whole path through each bead, and keeps the bead if that path is within a beam of the very best.
The lexical scores here are cheap: IBM model 1 in one direction, with no word order.
"""

from typing import NamedTuple

import numpy as np

from mtpipe.jit import compiled, kernel
from mtpipe.ragged import Array, Ragged
from mtpipe.sentalign.band import Band
from mtpipe.sentalign.lexicon import MAX_STEMS, STEMS_PER_LOG, Lexicon
from mtpipe.sentalign.model import LONGEST, SHAPES, STATES, Model, bead_score, state_after

BEAM = 10.0  # nats below the best path
BEADS_PER_SENTENCE = 40  # the beam narrows to keep within this
_NARROWEST_BEAM = 0.01  # any less, and rounding could lose the best path itself

# A bead ends in cell (i, j), which has the number `end`. Its score leaves out the lexicon.
CANDIDATE = np.dtype(
    (np.record, [(name, "i4") for name in ("i", "j", "kind", "start", "end")] + [("score", "f4")])
)


class Grid(NamedTuple):
    """The cells of one pair of documents. Rows and columns count from its first sentences."""

    band: Band
    first_source: int  # those sentences' numbers in the corpus
    first_target: int
    # [cell, n]: the score of the target sentence before the cell, given the n + 1 sources before it
    lexical: Array
    forward: Array  # [cell, state]: the score of the best path that arrives there


def candidates(
    model: Model,
    band: Band,
    corner: tuple[int, int],
    stems: Ragged,
    lexicon: Lexicon,
    weight: float,
) -> Array:
    """Beads in order of their ends. `corner` holds the documents' first sentences."""
    cells, widths = band.starts[-1], np.diff(band.starts)
    lexical, forward = np.zeros((cells, LONGEST), np.float32), np.full((cells, STATES), -np.inf)
    grid = Grid(band, *corner, lexical, forward)
    if weight:
        _fill_lexical(grid, stems, lexicon, weight)
    _fill_forward(model, grid)
    sentences = len(widths) + band.low[-1] + widths[-1]
    found, beam = np.empty(BEADS_PER_SENTENCE * sentences, CANDIDATE), BEAM
    while True:
        backward = np.full(((LONGEST + 1) * widths.max(), STATES), -np.inf)
        if (size := _list_beads(model, grid, backward, beam, found)) >= 0:
            return found[:size][::-1].copy()
        if beam > _NARROWEST_BEAM:
            beam /= 4
        else:  # countless ties, as when one line is repeated
            found = np.empty(2 * len(found), CANDIDATE)


@compiled
def _fill_lexical(grid: Grid, stems: Ragged, lexicon: Lexicon, weight: float) -> None:
    # [target stem, row % LONGEST]: the stem's ratios with the words of that row's source
    # sentence, summed. It is a ring, since a bead reaches back over only so many sentences.
    sums = np.zeros((len(lexicon.target_null), LONGEST), np.float32)
    per_word = np.empty(LONGEST, np.float64)  # [n]: one over the length of the last n + 1 sources
    products = np.empty(LONGEST, np.float64)
    for row in range(1, len(grid.band.low)):
        i = grid.first_source + row
        if row > LONGEST:
            _clear_ratios(stems, i - 1 - LONGEST, lexicon, sums[:, row % LONGEST])
        _add_ratios(stems, i - 1, lexicon, sums[:, row % LONGEST])
        for n in range(LONGEST):
            per_word[n] = 1 / max(1, stems.starts[i] - stems.starts[max(0, i - 1 - n)])
        for cell in range(grid.band.starts[row], grid.band.starts[row + 1]):
            j = grid.first_target + _column(grid.band, row, cell)
            target = stems.values[stems.starts[j - 1] : stems.starts[j]][:MAX_STEMS]
            for at in range(0, len(target), STEMS_PER_LOG):
                part = target[at : at + STEMS_PER_LOG]
                _multiply_ratios(part, lexicon.target_null, sums, row, per_word, products)
                for n in range(LONGEST):
                    grid.lexical[cell, n] += weight * np.log(products[n])


@kernel
def _add_ratios(stems: Ragged, sentence: int, lexicon: Lexicon, sums: Array) -> None:
    for stem in stems.values[stems.starts[sentence] : stems.starts[sentence + 1]]:
        for pair in range(lexicon.targets.starts[stem], lexicon.targets.starts[stem + 1]):
            sums[lexicon.targets.values[pair]] += lexicon.ratios[pair]


@kernel
def _clear_ratios(stems: Ragged, sentence: int, lexicon: Lexicon, sums: Array) -> None:
    """Touches only what `_add_ratios` did, which is far less than the whole vocabulary."""
    for stem in stems.values[stems.starts[sentence] : stems.starts[sentence + 1]]:
        for pair in range(lexicon.targets.starts[stem], lexicon.targets.starts[stem + 1]):
            sums[lexicon.targets.values[pair]] = 0


@kernel
def _multiply_ratios(
    target: Array, null: Array, sums: Array, row: int, per_word: Array, products: Array
) -> None:
    """`products[n]`: how much likelier these stems are, given the last n + 1 source sentences."""
    for n in range(LONGEST):
        products[n] = 1
    for stem in target:
        total = np.float32(0)
        for n in range(LONGEST):
            total += sums[stem, (row - n) % LONGEST]
            products[n] *= null[stem] + total * per_word[n]


@compiled
def _fill_forward(model: Model, grid: Grid) -> None:
    grid.forward[0, 0] = 0
    for row in range(len(grid.band.low)):
        for cell in range(grid.band.starts[row], grid.band.starts[row + 1]):
            column = _column(grid.band, row, cell)
            i, j = grid.first_source + row, grid.first_target + column
            for shape in range(len(SHAPES)):
                start = _start_cell(grid.band, row, column, shape)
                if start < 0:
                    continue
                state = state_after(shape)
                score = bead_score(model, i, j, shape) + _lexical_score(grid, row, cell, shape)
                score += _best_entry(model, grid, start, state)
                grid.forward[cell, state] = max(grid.forward[cell, state], score)


@compiled
def _list_beads(model: Model, grid: Grid, backward: Array, beam: float, found: Array) -> int:
    """List the beads of paths within the beam, last first. Returns how many, or -1 if too many.

    `backward[cell, state]` is the best score from there to the end, in a ring of a few rows.
    """
    forward, size = grid.forward, 0
    backward[(len(forward) - 1) % len(backward)] = 0
    floor = max(forward[-1, 0], forward[-1, 1], forward[-1, 2]) - beam
    for row in range(len(grid.band.low) - 1, -1, -1):
        for cell in range(grid.band.starts[row + 1] - 1, grid.band.starts[row] - 1, -1):
            column = _column(grid.band, row, cell)
            i, j = grid.first_source + row, grid.first_target + column
            onward = backward[cell % len(backward)]
            for shape in range(len(SHAPES)):
                state = state_after(shape)
                if forward[cell, state] + onward[state] < floor:
                    continue
                start = _start_cell(grid.band, row, column, shape)
                if start < 0:
                    continue
                score = bead_score(model, i, j, shape)
                to_end = score + _lexical_score(grid, row, cell, shape) + onward[state]
                if _best_entry(model, grid, start, state) + to_end < floor:
                    continue
                if size == len(found):
                    return -1
                bead, size = found[size], size + 1
                bead.i, bead.j, bead.kind = i, j, shape
                bead.start, bead.end, bead.score = start, cell, score
                _raise_exits(model, backward[start % len(backward)], state, to_end)
            onward[:] = -np.inf  # for the cell that takes this place in the ring
    return size


@kernel
def _column(band: Band, row: int, cell: int) -> int:
    return band.low[row] + cell - band.starts[row]


@kernel
def _start_cell(band: Band, row: int, column: int, shape: int) -> int:
    """Where a bead that ends here starts, or -1 if that is outside the band."""
    row, column = row - SHAPES[shape, 0], column - SHAPES[shape, 1]
    if row < 0 or not 0 <= column - band.low[row] < band.starts[row + 1] - band.starts[row]:
        return -1
    return band.starts[row] + column - band.low[row]


@kernel
def _lexical_score(grid: Grid, row: int, cell: int, shape: int) -> float:
    """The sum over the target sentences of the bead that ends in this cell."""
    sources, targets = SHAPES[shape, 0], SHAPES[shape, 1]
    total = 0.0
    if sources:
        for before in range(max(grid.band.starts[row], cell + 1 - targets), cell + 1):
            total += grid.lexical[before, sources - 1]
    return total


@kernel
def _best_entry(model: Model, grid: Grid, cell: int, state: int) -> float:
    """The best score of a path to the cell that then moves into the state."""
    best = -np.inf
    for before in range(STATES):
        best = max(best, grid.forward[cell, before] + model.transitions[before, state])
    return best


@kernel
def _raise_exits(model: Model, exits: Array, state: int, to_end: float) -> None:
    """Note that a path may leave a cell by moving into the state, and score `to_end` from there."""
    for before in range(STATES):
        exits[before] = max(exits[before], to_end + model.transitions[before, state])
