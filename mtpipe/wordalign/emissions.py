"""How well each word of a sentence explains each word of its translation."""

import numpy as np

from mtpipe.jit import kernel, popcount
from mtpipe.ragged import Array
from mtpipe.wordalign.hmm import FIRST
from mtpipe.wordalign.table import expect, look_up
from mtpipe.wordalign.units import LEVELS

_LIKENESS_STEPS = 32
_CHANCE_LIKENESS = 0.3


def cognate_weights(strength: float) -> Array:
    """For each degree of likeness in spelling, the weight that the coarsest level backs off to."""
    likeness = np.linspace(0, 1, _LIKENESS_STEPS + 1)
    return np.exp(np.interp(likeness, [_CHANCE_LIKENESS, 1], [0, strength])).astype(np.float32)


@kernel(fastmath={"contract"})
def fill_emissions(
    table: Array,
    cognate: Array,
    words: tuple[Array, Array],
    pair: tuple[Array, Array],
    emissions: tuple[Array, Array],
) -> None:
    """Each tuple holds the source side, then the target."""
    source, target = pair
    for i in range(len(source)):
        e, coming = words[0][source[i]], words[0][source[min(i + 1, len(source) - 1)]]
        for j in range(len(target)):
            f = words[1][np.uint32(target[j])]
            f_given_e = e_given_f = cognate[_likeness(e, f)]
            for level in range(LEVELS):
                if level:  # frequency classes are few, and stay in the cache
                    expect(table, coming.key[level] ^ f.key[level])
                count = look_up(table, e.key[level] ^ f.key[level])
                f_given_e = (
                    count * e.count_weight[level] * f.inverse_unigram[level]
                    + e.backoff[level] * f_given_e
                )
                e_given_f = (
                    count * f.count_weight[level] * e.inverse_unigram[level]
                    + f.backoff[level] * e_given_f
                )
            emissions[0][i, FIRST + j] = e_given_f * f.fertility
            emissions[1][j, FIRST + i] = f_given_e * e.fertility


@kernel
def apply_hints(hints: Array, sources: int, targets: int, emissions: tuple[Array, Array]) -> None:
    """Multiply a pair's emissions by a flattened (side, source, target) array."""
    for i in range(sources):
        for j in range(targets):
            emissions[0][i, FIRST + j] *= hints[i * targets + j]
            emissions[1][j, FIRST + i] *= hints[(sources + i) * targets + j]


@kernel
def _likeness(e: np.record, f: np.record) -> np.uint32:
    """The Dice coefficient of two words' letter pairs, in steps; less for short, unequal words."""
    shared = popcount(e.bigrams[0] & f.bigrams[0]) + popcount(e.bigrams[1] & f.bigrams[1])
    both = e.bigram_count + f.bigram_count
    both += 2 * (2 * shared < both)
    return np.uint32(np.float32(2 * _LIKENESS_STEPS * shared) / np.float32(both))


@kernel
def favour_diagonal(emission: Array, emitted: int, given: int, strength: float) -> None:
    """Turn Model 1's even choice of position into Model 2's."""
    for j in range(emitted):
        mass = 0.0
        for i in range(given):
            weight = 1 / (1 + strength * ((i + 0.5) / given - (j + 0.5) / emitted) ** 2)
            emission[j, FIRST + i] *= weight
            mass += weight
        for i in range(given):
            emission[j, FIRST + i] *= given / mass
