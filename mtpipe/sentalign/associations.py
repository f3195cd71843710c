"""Stems that occur together more often than by chance (Dunning 1993): a lexicon's candidates."""

import numpy as np

from mtpipe.jit import compiled, kernel
from mtpipe.ragged import Array, Ragged, offsets

CANDIDATES = 8  # for each source stem
SIGNIFICANCE = 6.0  # the least G²


def distinct(rows: Ragged, size: int) -> Ragged:
    """Each row's different values, in order. All are below `size`."""
    keys = np.sort(row_numbers(rows) * size + rows.values)
    keys = keys[np.diff(keys, prepend=-1) > 0]
    starts = np.searchsorted(keys, np.arange(rows.rows + 1) * size)
    return Ragged((keys % size).astype(np.int32), starts)


def row_numbers(rows: Ragged) -> Array:
    return np.repeat(np.arange(rows.rows), rows.lengths())


def inverted(rows: Ragged, size: int) -> Ragged:
    """For each value, the rows that hold it, in order."""
    keys = np.sort(rows.values.astype(np.int64) << 32 | row_numbers(rows))
    return Ragged(keys.astype(np.int32), offsets(np.bincount(rows.values, minlength=size)))


def associated_pairs(source: Ragged, target: Ragged, size: int) -> tuple[Array, Array]:
    """(source, target) stems that share parallel rows, and a first guess at their links."""
    source, target = distinct(source, size), distinct(target, size)
    rows, frequency = inverted(source, size), np.bincount(target.values, minlength=size)
    best = np.zeros((size, CANDIDATES), _CANDIDATE)
    _choose(rows, target, frequency, best)
    stems, ranks = np.nonzero(best["score"] > SIGNIFICANCE)
    chosen = best[stems, ranks]
    dice = 2 * chosen["shared"] / (rows.lengths()[stems] + frequency[chosen["stem"]])
    return np.stack([stems, chosen["stem"]], 1), (chosen["shared"] - 1) * dice


_CANDIDATE = np.dtype((np.record, [("stem", "i4"), ("shared", "i4"), ("score", "f4")]))


@compiled
def _choose(rows: Ragged, target: Ragged, frequency: Array, best: Array) -> None:
    shared = np.zeros(len(frequency), np.int32)
    met = np.empty(len(frequency) + 1, np.int32)
    total = len(target.starts) - 1
    for stem in range(len(best)):
        own = rows.values[rows.starts[stem] : rows.starts[stem + 1]]
        for other in met[: _count_values(target, own, shared, met)]:
            both, shared[other] = shared[other], 0
            if both > 1 and both * total > len(own) * frequency[other]:
                score = _g_squared(both, len(own), frequency[other], total)
                worst = best[stem, 0]
                for candidate in best[stem]:
                    if candidate.score < worst.score:
                        worst = candidate
                if score > worst.score:
                    worst.stem, worst.shared, worst.score = other, both, score


@kernel
def _count_values(table: Ragged, rows: Array, counts: Array, met: Array) -> int:
    """Count the values in these rows, and list in `met` the different ones."""
    size = 0
    for row in rows:
        for value in table.values[table.starts[row] : table.starts[row + 1]]:
            met[size] = value
            size += counts[value] == 0
            counts[value] += 1
    return size


@kernel
def _g_squared(both: int, left: int, right: int, total: int) -> float:
    cells = _x_log_x(both) + _x_log_x(left - both) + _x_log_x(right - both)
    cells += _x_log_x(total - left - right + both) + _x_log_x(total)
    margins = _x_log_x(left) + _x_log_x(total - left) + _x_log_x(right) + _x_log_x(total - right)
    return 2 * (cells - margins)


@kernel
def _x_log_x(x: int) -> float:
    return x * np.log(max(x, 1))
