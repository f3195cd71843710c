"""The M-step: from counts to the weights that score links.

Words are seen at several levels, from coarse to fine: a frequency class, stems, the whole word.
What a word is at one level is called a unit. Translation probabilities are smoothed from each
level towards the one before, and are kept as ratios to the emitted word's own frequency, so
that levels compare and an unseen word scores 1.

A rare word would otherwise confirm whatever link it got first, so each pair's count is reduced
by the link that one occurrence typically gave it: an estimate of leaving that sentence out.
"""

from typing import NamedTuple

import numpy as np

from mtpipe.hashing import ABSENT, SEED, find, find_or_add, mix, new_index
from mtpipe.jit import compiled, kernel
from mtpipe.parallel import ordered_map
from mtpipe.ragged import Array
from mtpipe.wordalign.counts import SIDES, Counts, PairSums, WordCounts, add_rows
from mtpipe.wordalign.forms import STEM_LETTERS, Forms
from mtpipe.wordalign.hmm import FAR, MIN_JUMP
from mtpipe.wordalign.settings import Settings
from mtpipe.wordalign.table import insert, new_table
from mtpipe.wordalign.vectors import LANES, popcount

LEVELS = len(STEM_LETTERS) + 2
_CLASSES = 64  # units below this number are frequency classes
_UNSEEN = _CLASSES

WORD = np.dtype(
    (
        np.record,
        [
            ("key", "u8", LEVELS),  # XOR with the other word's gives the pair's key
            ("trust", "f4", LEVELS),  # the weight of a pair's count, when this word is given
            ("backoff", "f4", LEVELS),  # and the weight of the level before
            ("rarity", "f4", LEVELS),  # one over its probability
            ("bigrams", "u8", 2),
            ("letters", "i4"),  # the size of that set
            ("seen", "i4"),
            ("null", "f4"),
            ("fertility", "f4"),
            ("jumps", "f4", LANES),
        ],
    )
)


class Units(NamedTuple):
    """What is known of one language, with a row for each unit."""

    numbers: Array  # from the hash of a stem or word to its unit
    frequency: Array
    linked: Array  # its expected number of links
    kept: Array  # how much of that is in the table
    jumps: Array
    average_jumps: Array
    salt: int  # tells the two languages' keys apart


class Weights(NamedTuple):
    table: Array
    units: tuple[Units, ...]  # source, target
    settings: Settings


def estimate(counts: Counts, forms: tuple[Forms, ...], settings: Settings, threads: int) -> Weights:
    pairs = counts.pairs

    def tally_side(side: int) -> tuple[Units, Array]:
        links = np.bincount(pairs[SIDES[side]], pairs["count"], len(forms[side].keys))
        return _tally(counts.words[side], links, forms[side], side, settings)

    sides, word_units = zip(*ordered_map(tally_side, range(2), threads))

    def count_level(level: int) -> tuple[Array, Array]:
        coarse, sums = pairs.copy(), PairSums()
        for name, units in zip(SIDES, word_units):
            coarse[name] = units[:, level][pairs[name]]
        sums.add(coarse)
        return _leave_out(sums.above(settings.prune), sides, settings.leave_out, settings.prune)

    levels = list(ordered_map(count_level, range(LEVELS - 1, -1, -1), threads))
    table = new_table(sum(len(keys) for keys, _ in levels))
    for keys, kept in levels:
        insert(table, keys, kept)
    return Weights(table, sides, settings)


def _tally(
    words: WordCounts, links: Array, forms: Forms, salt: int, settings: Settings
) -> tuple[Units, Array]:
    """Sum the words' counts by unit. Also returns each word's units."""
    index, units = new_index(forms.keys.size), np.empty((len(links), LEVELS), np.int32)
    size = _number_units(forms.keys, words.frequency, index, units)
    _classify(units, np.bincount(units[:, -1], words.frequency, size), forms.alphabetic)
    frequency, linked = (
        np.bincount(units.ravel(), np.repeat(values, LEVELS), size).astype(np.float64)
        for values in (words.frequency, links)
    )
    jumps = np.zeros((size, LANES), np.float32)
    add_rows(jumps, units[:, -1].copy(), words.jumps)
    average = words.jumps.sum(0, np.float64) + _INITIAL_JUMPS
    return Units(
        index, frequency, linked, np.zeros(size), jumps, average / average.sum(), salt
    ), units


_INITIAL_JUMPS = 10 * np.append((1.0 + abs(np.arange(FAR) + MIN_JUMP - 1)) ** -1.5, 0.5)


@compiled
def _number_units(keys: Array, frequency: Array, index: Array, units: Array) -> int:
    size = _UNSEEN + 1
    for word in range(len(keys)):
        for level in range(1, LEVELS):
            unit = find_or_add(index, keys[word, level - 1], size) if frequency[word] else _UNSEEN
            units[word, level] = unit
            size += unit == size
    return size


def _classify(units: Array, frequency: Array, alphabetic: Array) -> None:
    bands = np.log(np.maximum(frequency[units[:, -1]], 1)) / 1.5
    units[:, 0] = 2 * bands.astype(np.int32) + alphabetic


@kernel
def _unit_key(units: Units, unit: int) -> np.uint64:
    return mix(SEED, 2 * unit + units.salt)


@compiled
def _leave_out(
    pairs: Array, sides: tuple[Units, ...], share: float, prune: float
) -> tuple[Array, Array]:
    """The keys and reduced counts of one level, which are also added to `kept`."""
    keys, counts = np.empty(len(pairs), np.uint64), np.empty(len(pairs), np.float32)
    size = 0
    for pair in pairs:
        count = pair.count - share * pair.squares / pair.count
        if count > prune:
            keys[size] = _unit_key(sides[0], pair.source) ^ _unit_key(sides[1], pair.target)
            counts[size] = count
            sides[0].kept[pair.source] += count
            sides[1].kept[pair.target] += count
            size += 1
    return keys[:size], counts[:size]


def describe(weights: Weights, side: int, forms: Forms) -> Array:
    """A `WORD` for each of any words, seen in training or not."""
    known, words = weights.units[side], np.zeros(len(forms.keys), WORD)
    units = np.empty((len(words), LEVELS), np.int32)
    _find_units(forms.keys, known.numbers, units)
    _classify(units, known.frequency, forms.alphabetic)
    words["bigrams"] = forms.bigrams
    tokens, links = known.frequency[:_CLASSES].sum(), known.linked[:_CLASSES].sum()
    _describe(
        words,
        units,
        known,
        tokens,
        min((links + 1) / (tokens + 2), 0.95),
        weights.settings,
    )
    return words


@compiled
def _find_units(keys: Array, index: Array, units: Array) -> None:
    for word in range(len(keys)):
        for level in range(1, LEVELS):
            unit = find(index, keys[word, level - 1])
            units[word, level] = _UNSEEN if unit == ABSENT else unit


@compiled
def _describe(
    words: Array, units: Array, known: Units, tokens: float, average_rate: float, settings: Settings
) -> None:
    for n, word in enumerate(words):
        rate = average_rate  # links per occurrence
        for level in range(LEVELS):
            unit = units[n, level]
            frequency, linked, kept = known.frequency[unit], known.linked[unit], known.kept[unit]
            prior = settings.prior + settings.discount_prior * max(linked - kept, 0.0)
            word.key[level] = _unit_key(known, unit)
            word.trust[level] = 1 / (kept + prior)
            word.backoff[level] = prior / (kept + prior)
            word.rarity[level] = tokens / max(frequency, 1.0)
            others = max(frequency - 1, 0.0)
            rate = (
                min(linked / max(frequency, 1.0), 1.0) * others + settings.link_prior * rate
            ) / (others + settings.link_prior)
        word.null = (
            settings.null * (max(1 - rate, 1e-3) / (1 - average_rate)) ** settings.null_power
        )
        word.fertility = (max(rate, 1e-3) / average_rate) ** settings.fertility
        word.seen = frequency > 0
        word.letters = popcount(word.bigrams[0]) + popcount(word.bigrams[1])
        mass = settings.jump_prior
        for k in range(LANES):
            mass += known.jumps[unit, k]
        for k in range(LANES):
            word.jumps[k] = (
                known.jumps[unit, k] + settings.jump_prior * known.average_jumps[k]
            ) / mass
