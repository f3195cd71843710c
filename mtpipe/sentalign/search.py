"""Dynamic programming over a band, which leaves the few beads that are worth a closer look.

The lexical evidence here is cheap: one direction, and no word order.
"""

import numpy as np

from mtpipe.jit import compiled, kernel
from mtpipe.ragged import Array, Ragged
from mtpipe.sentalign.band import Band
from mtpipe.sentalign.lexicon import MAX_STEMS, Lexicon
from mtpipe.sentalign.model import LONGEST, SHAPES, STATES, Model, bead_score, state_after

BEAM = 10.0  # nats below the best path
BEADS_PER_SENTENCE = 40  # the beam narrows to keep within this
_ROUNDING = 0.01

# A bead ends in cell (i, j), which has the number `end`. Its score leaves out the lexicon.
CANDIDATE = np.dtype(
    (np.record, [(name, "i4") for name in ("i", "j", "kind", "start", "end")] + [("score", "f4")])
)


def candidates(
    model: Model,
    band: Band,
    corner: tuple[int, int],
    stems: Ragged,
    lexicon: Lexicon,
    weight: float,
) -> Array:
    """Beads in order of their ends. `corner` holds the documents' first sentences."""
    words = np.zeros((band.starts[-1], LONGEST), np.float32)
    if weight:
        _weigh_words(band, corner, stems, lexicon, weight, words)
    forward = np.full((len(words), STATES), -np.inf)
    _forward(model, band, corner, words, forward)
    widths = np.diff(band.starts)
    sentences = len(widths) + band.low[-1] + widths[-1]
    found, size, beam = np.empty(BEADS_PER_SENTENCE * sentences, CANDIDATE), -1, BEAM
    while size < 0:
        backward = np.full(((LONGEST + 1) * widths.max(), STATES), -np.inf)
        size = _backward(model, band, corner, words, forward, backward, beam, found)
        if beam > _ROUNDING:
            beam /= 4
        elif size < 0:  # countless ties, as when one line is repeated
            found = np.empty(2 * len(found), CANDIDATE)
    return found[:size][::-1].copy()


@compiled
def _weigh_words(
    band: Band, corner: tuple[int, int], stems: Ragged, lexicon: Lexicon, weight: float, out: Array
) -> None:
    """`out[cell, a]`: the evidence of the target sentence before the cell, given a + 1 sources."""
    lifts = np.zeros((len(lexicon.target_slack), LONGEST), np.float32)  # by row % LONGEST
    shares = np.empty(LONGEST, np.float64)
    for row in range(1, len(band.low)):
        i = corner[0] + row
        if row > LONGEST:
            _spread(stems, i - 1 - LONGEST, lexicon, lifts[:, row % LONGEST], 0)
        _spread(stems, i - 1, lexicon, lifts[:, row % LONGEST], 1)
        for a in range(LONGEST):
            shares[a] = 1 / max(1, stems.starts[i] - stems.starts[max(0, i - 1 - a)])
        for cell in range(band.starts[row], band.starts[row + 1]):
            j = corner[1] + band.low[row] + cell - band.starts[row]
            target = stems.values[stems.starts[j - 1] : stems.starts[j]][:MAX_STEMS]
            for at in range(0, len(target), 32):  # so many ratios cannot overflow
                ratios = _ratios(target[at : at + 32], lexicon.target_slack, lifts, row, shares)
                for a in range(LONGEST):
                    out[cell, a] += weight * np.log(ratios[a])


@kernel
def _spread(stems: Ragged, sentence: int, lexicon: Lexicon, lifts: Array, keep: int) -> None:
    """Add a sentence's lifts for each target stem, or clear them."""
    for stem in stems.values[stems.starts[sentence] : stems.starts[sentence + 1]]:
        for pair in range(lexicon.targets.starts[stem], lexicon.targets.starts[stem + 1]):
            other = lexicon.targets.values[pair]
            lifts[other] = keep * (lifts[other] + lexicon.lifts[pair])


@kernel
def _ratios(
    target: Array, slack: Array, lifts: Array, row: int, shares: Array
) -> tuple[float, float, float, float]:
    one = two = three = four = 1.0
    for stem in target:
        lift = lifts[stem, row % LONGEST]
        one *= slack[stem] + lift * shares[0]
        lift += lifts[stem, (row - 1) % LONGEST]
        two *= slack[stem] + lift * shares[1]
        lift += lifts[stem, (row - 2) % LONGEST]
        three *= slack[stem] + lift * shares[2]
        lift += lifts[stem, (row - 3) % LONGEST]
        four *= slack[stem] + lift * shares[3]
    return one, two, three, four


@kernel
def _start_cell(band: Band, row: int, column: int, shape: int) -> int:
    """Where a bead that ends here starts, or -1 if that is outside the band."""
    row, column = row - SHAPES[shape, 0], column - SHAPES[shape, 1]
    if row < 0 or not 0 <= column - band.low[row] < band.starts[row + 1] - band.starts[row]:
        return -1
    return band.starts[row] + column - band.low[row]


@kernel
def _word_score(words: Array, cell: int, first_cell: int, shape: int) -> float:
    total = 0.0
    if SHAPES[shape, 0]:
        for before in range(max(first_cell, cell + 1 - SHAPES[shape, 1]), cell + 1):
            total += words[before, SHAPES[shape, 0] - 1]
    return total


@compiled
def _forward(model: Model, band: Band, corner: tuple[int, int], words: Array, best: Array) -> None:
    best[0, 0] = 0
    for row in range(len(band.low)):
        for cell in range(band.starts[row], band.starts[row + 1]):
            column = band.low[row] + cell - band.starts[row]
            for shape in range(len(SHAPES)):
                start = _start_cell(band, row, column, shape)
                if start < 0:
                    continue
                state = state_after(shape)
                score = bead_score(model, corner[0] + row, corner[1] + column, shape)
                score += _word_score(words, cell, band.starts[row], shape)
                score += _best_entry(model, best, start, state)
                best[cell, state] = max(best[cell, state], score)


@kernel
def _best_entry(model: Model, forward: Array, cell: int, state: int) -> float:
    best = -np.inf
    for before in range(STATES):
        best = max(best, forward[cell, before] + model.transitions[before, state])
    return best


@compiled
def _backward(
    model: Model,
    band: Band,
    corner: tuple[int, int],
    words: Array,
    forward: Array,
    backward: Array,
    beam: float,
    found: Array,
) -> int:
    """List the beads of paths within the beam. Returns how many, or -1 if they do not fit.

    `backward` is a ring that holds the last few rows.
    """
    backward[(len(forward) - 1) % len(backward)] = 0
    floor, size = max(forward[-1, 0], forward[-1, 1], forward[-1, 2]) - beam, 0
    for row in range(len(band.low) - 1, -1, -1):
        for cell in range(band.starts[row + 1] - 1, band.starts[row] - 1, -1):
            column = band.low[row] + cell - band.starts[row]
            onward = backward[cell % len(backward)]
            for shape in range(len(SHAPES)):
                state = state_after(shape)
                if forward[cell, state] + onward[state] < floor:
                    continue
                start = _start_cell(band, row, column, shape)
                if start < 0:
                    continue
                score = bead_score(model, corner[0] + row, corner[1] + column, shape)
                rest = score + _word_score(words, cell, band.starts[row], shape)
                rest += onward[state]
                if _best_entry(model, forward, start, state) + rest < floor:
                    continue
                if size == len(found):
                    return -1
                bead, size = found[size], size + 1
                bead.i, bead.j, bead.kind = corner[0] + row, corner[1] + column, shape
                bead.start, bead.end, bead.score = start, cell, score
                earlier = backward[start % len(backward)]
                for before in range(STATES):
                    earlier[before] = max(earlier[before], rest + model.transitions[before, state])
            onward[:] = -np.inf
    return size
