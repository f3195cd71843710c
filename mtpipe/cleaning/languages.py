"""What the two languages of a corpus look like, learned from the corpus alone.

There are three models of spelling: the source language, the target language, and all others. They
are found by hard EM, in which "others" starts from the lines that are least like their side. Words
that both sides of a pair share are mostly names, so they count for no language.
"""

import functools
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mtpipe.cleaning.words import LETTERS, Types, Words, sums
from mtpipe.hashing import SEED, mix
from mtpipe.jit import compiled, kernel
from mtpipe.ragged import Array, Ragged
from mtpipe.vocabulary import LF

OTHERS, MODELS = 2, 3
_ORDER = 4  # characters
_TABLE_BITS = 18
_PRIOR = 5.0  # the count given to the next shorter context
_UNSEEN = 1e-3  # the probability that the shortest context backs off to
_ROUNDS = 6
_FIRST_SUSPECTS = 0.1  # the share of the lines that "others" starts from
_CAUTION = 22  # characters that are added to a line's length, since short lines say little
_WORST = 2.0  # the most, for each character, that one word counts against a language
_NAME = 0.4  # the weight of a word with a capital
_SURE = 0.15  # by how much a line must prefer another model to train it, in later rounds
_USUAL_SCRIPT = 0.35  # the share of a side's lines that have it
_SCRIPTS = {"KATAKANA": "HIRAGANA"}  # few Japanese lines have both

_NGRAM = np.dtype(
    (np.record, [("count", "f4", MODELS), ("after", "f4", MODELS), ("kinds", "f4", MODELS)])
)


class Languages(NamedTuple):
    ngrams: Array  # by hash: how often it occurs, and how many and how varied its successors are
    scripts: list[set[str]]  # of each side


class Fit(NamedTuple):
    """For each line of one side."""

    script: Array  # the share of its letters that are in the side's scripts
    # How much better its own language fits than the other side's, or than others, in nats for
    # each character.
    over_opposite: Array
    over_others: Array


def learn_languages(words: Words) -> Languages:
    weights, scripts = _weights(words), _scripts(words.types)
    usual = [_usual_scripts(*side, scripts) for side in zip(words.batch, weights)]
    foreign = [
        _script_share(*side, words, scripts) < 0.5 for side in zip(words.batch, weights, usual)
    ]
    labels = [np.where(foreign[side], OTHERS, side) for side in range(2)]
    for number in range(_ROUNDS):
        ngrams = _train(words, weights, labels)
        likelihoods = _likelihoods(words.types.spellings, ngrams)
        for side, lines in enumerate(words.batch):
            if number == 0:
                own = _per_character(lines, weights[side], words.types, likelihoods[side], 1)
                labels[side][own <= np.quantile(own, _FIRST_SUSPECTS)] = OTHERS
                continue
            fits = _fits(lines, weights[side], words.types, likelihoods)
            fits[side] += _SURE * (number > 2)
            labels[side] = np.where(foreign[side], OTHERS, fits.argmax(0))
    return Languages(_train(words, weights, labels), usual)


def language_fits(languages: Languages, words: Words) -> list[Fit]:
    likelihoods = _likelihoods(words.types.spellings, languages.ngrams)
    scripts, found = _scripts(words.types), []
    for side, (lines, weights) in enumerate(zip(words.batch, _weights(words))):
        share = _script_share(lines, weights, languages.scripts[side], words, scripts)
        fits = _fits(lines, weights, words.types, likelihoods)
        found.append(Fit(share, fits[side] - fits[1 - side], fits[side] - fits[OTHERS]))
    return found


def _weights(words: Words) -> list[Array]:
    """How much each word of each side says about its line's language."""
    weight = (words.types.kind == LETTERS) * np.where(words.types.capital, _NAME, 1)
    return [weight[side.values] * ~copied for side, copied in zip(words.batch, words.copied())]


def _fits(lines: Ragged, weights: Array, types: Types, likelihoods: Array) -> Array:
    """(model, line)"""
    behind = np.maximum(likelihoods - likelihoods.max(0), -_WORST * types.spellings.lengths())
    return np.array([_per_character(lines, weights, types, row, _CAUTION) for row in behind])


def _per_character(lines: Ragged, weights: Array, types: Types, values: Array, added: int) -> Array:
    characters = sums(lines, weights * types.spellings.lengths()[lines.values])
    return sums(lines, weights * values[lines.values]) / (characters + added)


def _scripts(types: Types) -> dict[str, Array]:
    """For each script, which words begin in it."""
    initials = types.spellings.values[types.spellings.starts[:-1]] * (types.kind == LETTERS)
    different, numbers = np.unique(initials, return_inverse=True)
    names = np.array(list(map(_script, different.tolist())), str)
    return {name: (names == name)[numbers] for name in set(names.tolist()) - {""}}


@functools.cache
def _script(character: int) -> str:
    """Unicode names a letter after its script."""
    name = unicodedata.name(unicodedata.normalize("NFKC", chr(character))[0], "").partition(" ")[0]
    return _SCRIPTS.get(name, name)


def _usual_scripts(lines: Ragged, weights: Array, scripts: dict[str, Array]) -> set[str]:
    shares = {
        name: np.mean(sums(lines, weights * has[lines.values]) > 0) for name, has in scripts.items()
    }
    return {name for name, share in shares.items() if share >= _USUAL_SCRIPT * max(shares.values())}


def _script_share(
    lines: Ragged, weights: Array, usual: set[str], words: Words, scripts: dict[str, Array]
) -> Array:
    unusual = np.zeros(len(words.types.kind), bool)
    for name in scripts.keys() - usual:
        unusual |= scripts[name]
    return 1 - sums(lines, weights * unusual[lines.values]) / (sums(lines, weights) + 0.5)


def _train(words: Words, weights: Sequence[Array], labels: Sequence[Array]) -> Array:
    size = len(words.types.kind)
    counts = np.zeros(size * MODELS)
    for lines, weight, label in zip(words.batch, weights, labels):
        cells = lines.values * MODELS + np.repeat(label, lines.lengths())
        counts += np.bincount(cells, weight > 0, len(counts))
    ngrams = np.zeros(1 << _TABLE_BITS, _NGRAM)
    _count(words.types.spellings, counts.reshape(size, MODELS), ngrams)
    return ngrams


@kernel
def _begin(rows: Array, keys: Array) -> None:
    """`rows[0, n]` is the place in the table of the last n characters, and `keys` their hash."""
    for n in range(_ORDER + 1):
        keys[n] = mix(keys[n - 1], LF) if n else SEED
        rows[0, n] = keys[n] >> np.uint64(64 - _TABLE_BITS)


@kernel
def _advance(rows: Array, keys: Array, character: int) -> None:
    """`rows[1]` becomes what `rows[0]` was: the contexts of the new character."""
    for n in range(_ORDER, 0, -1):
        rows[1, n - 1], keys[n] = rows[0, n - 1], mix(keys[n - 1], character)
        rows[0, n] = keys[n] >> np.uint64(64 - _TABLE_BITS)


@compiled
def _count(spellings: Ragged, counts: Array, ngrams: Array) -> None:
    rows, keys = np.empty((2, _ORDER + 1), np.uint64), np.empty(_ORDER + 1, np.uint64)
    for word in range(len(counts)):
        for model in range(MODELS):
            if not counts[word, model]:
                continue
            _begin(rows, keys)
            for character in spellings.values[spellings.starts[word] : spellings.starts[word + 1]]:
                _advance(rows, keys, character)
                for n in range(_ORDER):
                    context, ngram = ngrams[rows[1, n]], ngrams[rows[0, n + 1]]
                    context.kinds[model] += ngram.count[model] == 0
                    context.after[model] += counts[word, model]
                    ngram.count[model] += counts[word, model]


@compiled
def _likelihoods(spellings: Ragged, ngrams: Array) -> Array:
    """(model, word), in nats. Counts are discounted by one, so that no line vouches for itself."""
    rows, keys = np.empty((2, _ORDER + 1), np.uint64), np.empty(_ORDER + 1, np.uint64)
    likelihoods = np.zeros((MODELS, len(spellings.starts) - 1))
    for word in range(len(spellings.starts) - 1):
        _begin(rows, keys)
        for character in spellings.values[spellings.starts[word] : spellings.starts[word + 1]]:
            _advance(rows, keys, character)
            for model in range(MODELS):
                probability = _UNSEEN
                for n in range(_ORDER):
                    context, ngram = ngrams[rows[1, n]], ngrams[rows[0, n + 1]]
                    own = min(max(ngram.count[model] - 1, 0), context.after[model])
                    shorter = (context.kinds[model] + _PRIOR) * probability
                    probability = (own + shorter) / (context.after[model] + _PRIOR)
                likelihoods[model, word] += np.log(probability)
    return likelihoods
