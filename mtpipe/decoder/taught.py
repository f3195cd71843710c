"""Options for taught phrases.

A taught phrase would lose to the old corpus on every score, above all if the language models lack
its words. So its score out of context is first raised most of the way to that of the best
translation that the tables have for its span, and then its bonus is added. That needs no weights of
its own, and suits any model.
"""

from collections import defaultdict

import numpy as np

from mtpipe.decoder.config import Config
from mtpipe.decoder.features.reordering import in_columns
from mtpipe.decoder.guide import OPENING, Guide, Taught
from mtpipe.decoder.option_cache import OptionCache, Proposals
from mtpipe.decoder.records import NONE
from mtpipe.ragged import Array

RAISED = 0.8  # how much of the way
UNSEEN = 3.5  # what the tables would take off a pair that they lack, in units of `Config.scale`
_UNKNOWN = -4.0  # the usual score of a rare word, likewise
_SMOOTHING = 0.5  # as in a reordering table


def add_taught(cache: OptionCache, config: Config, lists: Array, guide: Guide) -> None:
    """Change the option lists of one line's spans, and give the search its n-grams."""
    taught = [own for own in guide.taught if own.end - own.start <= cache.longest]
    if not (weight := config.weight(config.bonus_column)) or not taught:
        return
    places = [(own.start, own.end - own.start - 1) for own in taught]
    listed = {place: cache.options_of(lists[place]) for place in dict.fromkeys(places)}
    known = {(at, cache.words(n)): n for at, own in listed.items() for n in reversed(own)}
    old = np.array([known.get((at, own.words), NONE) for at, own in zip(places, taught)])
    new, options = old == NONE, old.copy()
    options[~new] = cache.copy(old[~new])
    if unseen := [own for own, is_new in zip(taught, new) if is_new]:
        options[new] = cache.propose(_proposals(cache, config, unseen, guide))

    estimates = cache.store.options["estimate"][options]
    lowered = estimates - new * UNSEEN * config.scale
    best = _best_estimates(cache, config, lists)[tuple(zip(*places))]
    bonuses = config.scale * np.array([own.bonus for own in taught])
    gains = lowered + RAISED * (best - lowered) + bonuses - estimates
    cache.store.options["estimate"][options] += gains
    cache.store.values[options, config.bonus_column] += gains / weight

    replaced, added = set(), defaultdict(list)
    for at, before, option, gain in zip(places, old.tolist(), options.tolist(), gains.tolist()):
        if before == NONE or gain > 0:
            replaced.add((at, before))
            added[at].append(option)
    merged = [own + [n for n in listed[at] if (at, n) not in replaced] for at, own in added.items()]
    if merged:
        joined = [option for own in merged for option in own]
        lists[tuple(zip(*added))] = cache.add_lists(joined, list(map(len, merged)))
    values = np.fromiter(guide.ngrams.values(), float) * config.scale / weight
    cache.favour(OPENING, list(map(b" ".join, guide.ngrams)), values)


def _proposals(cache: OptionCache, config: Config, taught: list[Taught], guide: Guide) -> Proposals:
    counts = np.array([own.orientations for own in taught]).reshape(-1, 2, 3) + _SMOOTHING
    return Proposals(
        [b""] * len(taught),
        [list(map(guide.token, own.words)) for own in taught],
        cache.blank_values(len(taught)),
        in_columns(config, counts / counts.sum(axis=2, keepdims=True)),
        [own.links for own in taught],
    )


def _best_estimates(cache: OptionCache, config: Config, lists: Array) -> Array:
    """For each span, by start and length - 1: its best score in one phrase or several."""
    store, best = cache.store, np.full(lists.shape, -np.inf)
    firsts = store.ranked["number"][store.lists["first"][lists[lists != NONE]]]
    best[lists != NONE] = store.options["estimate"][firsts]
    best[lists[:, 0] == NONE, 0] = _UNKNOWN * config.scale
    for length in range(2, min(lists.shape) + 1):
        for first in range(1, length):
            parts = best[:-first, first - 1] + best[first:, length - first - 1]
            np.maximum(best[:-first, length - 1], parts, out=best[:-first, length - 1])
    return best
