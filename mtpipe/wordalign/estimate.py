"""The M-step: from counts to the weights that score links.

Translation probabilities are smoothed from each level towards the coarser one. They are kept as
ratios to the emitted word's own probability, so that levels compare and an unseen word scores 1.

A rare word would confirm whatever link it got first, so each pair's count is reduced by the link
that one occurrence typically gave it: an estimate of leaving that sentence out.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mtpipe.jit import compiled, kernel
from mtpipe.jit.vectors import LANES, load, splat, store, total
from mtpipe.parallel import ordered_map
from mtpipe.ragged import Array
from mtpipe.wordalign.counts import SIDES, Counts, PairSums
from mtpipe.wordalign.forms import Forms
from mtpipe.wordalign.settings import Hyperparameters
from mtpipe.wordalign.table import insert, new_table
from mtpipe.wordalign.units import LEVELS, UNSEEN, Units, find_units, tally_units, unit_key

_SMALLEST_COUNT = 0.01  # that the table keeps
_SMALLEST_RATE = 0.001

WORD = np.dtype(
    (
        np.record,
        [
            ("key", "u8", LEVELS),
            ("count_weight", "f4", LEVELS),  # the weight of a pair's count, when this word is given
            ("backoff", "f4", LEVELS),  # and the weight of the level before
            ("inverse_unigram", "f4", LEVELS),  # one over its probability
            ("bigrams", "u8", 2),
            ("bigram_count", "i4"),
            ("seen", "i4"),
            ("null", "f4"),
            ("fertility", "f4"),
            ("jumps", "f4", LANES),
        ],
    )
)


class Weights(NamedTuple):
    table: Array
    units: tuple[Units, ...]  # source, target
    hyperparameters: Hyperparameters


def estimate(
    counts: Counts, forms: Sequence[Forms], hyperparameters: Hyperparameters, threads: int
) -> Weights:
    def tally_side(side: int) -> tuple[Units, Array]:
        return tally_units(counts, side, forms[side])

    sides, word_units = zip(*ordered_map(tally_side, range(2), threads))

    def count_level(level: int) -> tuple[Array, Array]:
        sums, numbers = PairSums(), [units[:, level] for units in word_units]
        sums.add(counts.pairs, numbers)
        if level:  # not for frequency classes
            sums.add(counts.dictionary, numbers)
            # A dictionary is never complete, so it must not count against other translations.
            for name, known, units in zip(SIDES, sides, numbers):
                np.subtract.at(
                    known.kept, units[counts.dictionary[name]], counts.dictionary["count"]
                )
        return _leave_out(sums.pairs(), sides, hyperparameters.leave_out)

    levels = list(ordered_map(count_level, reversed(range(LEVELS)), threads))
    table = new_table(sum(len(keys) for keys, _ in levels))
    for keys, kept in levels:
        insert(table, keys, kept)
    return Weights(table, sides, hyperparameters)


@compiled
def _leave_out(pairs: Array, sides: tuple[Units, ...], links: float) -> tuple[Array, Array]:
    """The keys and reduced counts of one level, which are also added to `kept`."""
    keys, counts = np.empty(len(pairs), np.uint64), np.empty(len(pairs), np.float32)
    size = 0
    for pair in pairs:
        count = pair.count - links * pair.squares / pair.count
        if count > _SMALLEST_COUNT:
            keys[size] = unit_key(sides[0], pair.source) ^ unit_key(sides[1], pair.target)
            counts[size] = count
            sides[0].kept[pair.source] += count
            sides[1].kept[pair.target] += count
            size += 1
    return keys[:size], counts[:size]


def describe(weights: Weights, side: int, forms: Forms) -> Array:
    """A `WORD` for each of any words, seen in training or not."""
    known, words = weights.units[side], np.zeros(len(forms.keys), WORD)
    words["bigrams"] = forms.bigrams
    words["bigram_count"] = np.add(*np.bitwise_count(forms.bigrams).T)
    _describe(words, find_units(known, forms), known, weights.hyperparameters)
    return words


@compiled
def _describe(words: Array, units: Array, known: Units, hyperparameters: Hyperparameters) -> None:
    for n, word in enumerate(words):
        for level in range(LEVELS):
            unit = units[n, level]
            kept = max(known.kept[unit], 0.0)
            left_out = max(known.linked[unit] - kept, 0.0)
            prior = hyperparameters.backoff_prior + hyperparameters.backoff_share * left_out
            word.key[level] = unit_key(known, unit)
            word.count_weight[level] = 1 / (kept + prior)
            word.backoff[level] = prior / (kept + prior)
            word.inverse_unigram[level] = known.tokens / max(known.frequency[unit], 1.0)
        rate = _link_rate(units[n], known, hyperparameters.link_prior)
        word.null = hyperparameters.null * (1 - rate) / (1 - known.link_rate)
        word.fertility = (rate / known.link_rate) ** hyperparameters.fertility
        word.seen = unit != UNSEEN
        prior_jumps = splat(hyperparameters.jump_prior) * load(known.average_jumps, 0)
        jumps = load(known.jumps[unit], 0) + prior_jumps
        store(word.jumps, 0, jumps / splat(total(jumps)))


@kernel
def _link_rate(units: Array, known: Units, prior: float) -> float:
    """How often a word is linked, leaving one occurrence out, smoothed through the levels."""
    rate = known.link_rate
    for unit in units:
        others = max(known.frequency[unit] - 1, 0.0)
        rate = (known.linked[unit] * others / (others + 1) + prior * rate) / (others + prior)
    return min(max(rate, _SMALLEST_RATE), 1 - _SMALLEST_RATE)
