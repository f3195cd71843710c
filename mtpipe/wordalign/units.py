"""Words at several levels, from coarse to fine: a frequency class, stems, the whole word.

What a word is at one level is called a unit. Each language numbers its units of all levels in
one series.
"""

from typing import NamedTuple

import numpy as np

from mtpipe.hashing import ABSENT, SEED, find, find_or_add, mix, new_index
from mtpipe.jit import compiled, kernel
from mtpipe.jit.vectors import LANES
from mtpipe.ragged import Array
from mtpipe.wordalign.counts import SIDES, Counts, add_rows
from mtpipe.wordalign.forms import STEM_LETTERS, Forms
from mtpipe.wordalign.hmm import FAR, MIN_JUMP

LEVELS = len(STEM_LETTERS) + 2
_CLASSES = 64  # units below this number are frequency classes
UNSEEN = _CLASSES
_CLASS_WIDTH = 1.5  # in log frequency
# Counts to start from, falling away from a step of one word forwards.
_INITIAL_JUMPS = 10 * np.append((1.0 + abs(np.arange(FAR) + MIN_JUMP - 1)) ** -1.5, 0.5)


class Units(NamedTuple):
    """What is known of one language, with a row for each unit."""

    side: int
    numbers: Array  # an index from the hash of a stem or word to its unit
    frequency: Array
    linked: Array  # its expected number of links
    kept: Array  # how much of that is in the table
    jumps: Array  # for whole words
    average_jumps: Array
    tokens: float
    link_rate: float  # links per token


def tally_units(counts: Counts, side: int, forms: Forms) -> tuple[Units, Array]:
    """Sum the words' counts by unit. Also returns each word's units."""
    words, name = counts.words[side], SIDES[side]
    links = np.bincount(counts.pairs[name], counts.pairs["count"], len(forms.keys))
    seen = words.frequency > 0
    seen[counts.dictionary[name]] = True
    numbers, units = new_index(forms.keys.size), np.empty((len(links), LEVELS), np.int32)
    size = _number_units(forms.keys, seen, numbers, units)
    _classify(units, np.bincount(units[:, -1], words.frequency, size), forms)
    frequency, linked = (
        np.bincount(units.ravel(), np.repeat(values, LEVELS), size).astype(np.float64)
        for values in (words.frequency, links)
    )
    jumps = np.zeros((size, LANES), np.float32)
    add_rows(jumps, units[:, -1].copy(), words.jumps)
    average = words.jumps.sum(0, np.float64) + _INITIAL_JUMPS
    average = (average / average.sum()).astype(np.float32)
    tokens = frequency[:_CLASSES].sum()
    rate = min((linked[:_CLASSES].sum() + 1) / (tokens + 2), 0.95)
    return Units(
        side, numbers, frequency, linked, np.zeros(size), jumps, average, tokens, rate
    ), units


@compiled
def _number_units(keys: Array, seen: Array, numbers: Array, units: Array) -> int:
    size = UNSEEN + 1
    for word in range(len(keys)):
        for level in range(1, LEVELS):
            unit = find_or_add(numbers, keys[word, level - 1], size) if seen[word] else UNSEEN
            units[word, level] = unit
            size += unit == size
    return size


def find_units(known: Units, forms: Forms) -> Array:
    """The units of any words, seen in training or not."""
    units = np.empty((len(forms.keys), LEVELS), np.int32)
    _find_units(forms.keys, known.numbers, units)
    _classify(units, known.frequency, forms)
    return units


@compiled
def _find_units(keys: Array, numbers: Array, units: Array) -> None:
    for word in range(len(keys)):
        for level in range(1, LEVELS):
            unit = find(numbers, keys[word, level - 1])
            units[word, level] = UNSEEN if unit == ABSENT else unit


def _classify(units: Array, frequency: Array, forms: Forms) -> None:
    bands = np.log(np.maximum(frequency[units[:, -1]], 1)) / _CLASS_WIDTH
    units[:, 0] = 2 * np.minimum(bands, _CLASSES // 2 - 1).astype(np.int32) + forms.alphabetic


@kernel
def unit_key(known: Units, unit: int) -> np.uint64:
    """XOR with the key of a unit of the other language gives the pair's key in the table."""
    return mix(SEED, 2 * unit + known.side)
