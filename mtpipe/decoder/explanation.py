"""The best translation, with what lost to it.

A request for a list usually widens the beam, and may so find another best translation. This one
does not: its runners-up are those that the usual search met.
"""

import functools
import math
from typing import NamedTuple

import numpy as np

from mtpipe.decoder.config import TABLE, Config
from mtpipe.decoder.option_cache import OptionCache
from mtpipe.decoder.source import Source
from mtpipe.decoder.translations import Translations, Wanted, describe
from mtpipe.decoder.worker import Worker
from mtpipe.ragged import Array

MOSES_SCORES, DIRECT = 4, 2  # in such a table, the column of p(target | source)
_FIELDS = ("text_start", "entry_start", "estimate", "table")


class Option(NamedTuple):
    text: bytes
    score: float  # weighted, and out of context
    probability: float | None  # given the source phrase; None if it is not from a table


class Choice(NamedTuple):
    """How one phrase of the best translation was picked."""

    gain: float  # what it added to the score where it stands
    chosen: Option
    rivals: list[Option]  # the others for the same span, best first
    swaps: Array  # (rival, column): what each that scores higher alone would change in its place


class Explained(NamedTuple):
    translations: Translations  # with phrases for the best only
    choices: list[Choice]


def explain(worker: Worker, config: Config, source: Source, runners_up: int) -> list[Explained]:
    decoded, cache = (
        worker.decode(source, Wanted(1 + runners_up, links=True, widen=False)),
        worker.cache,
    )
    tables = enumerate(config.columns[table.name] for table in config.of_kind(TABLE))
    direct = {n: span[DIRECT] for n, span in tables if len(span) == MOSES_SCORES}
    ranked = functools.cache(functools.partial(_ranked, cache, direct))
    explained, paths = [], decoded.paths.take(np.array(decoded.best))
    for line, phrases in enumerate(worker.phrases(paths)):
        choices, path, lists = [], paths.row(line), decoded.lists.row(line)
        for place, (gain, _, chosen, start, end, *_) in enumerate(path.tolist()):
            numbers, options = ranked(int(lists[start, end - start - 1]))
            rank = numbers.index(chosen)
            swaps = _swaps(cache, path, place, numbers[:rank])
            choices.append(Choice(gain, options[rank], options[:rank] + options[rank + 1 :], swaps))
        explained.append(Explained(decoded.translations[line]._replace(phrases=[phrases]), choices))
    return explained


def _ranked(
    cache: OptionCache, direct: dict[int, int], option_list: int
) -> tuple[list[int], list[Option]]:
    """A list's options and their numbers, best first. `direct` has a column for each table."""
    store, numbers = cache.store, np.array(cache.options_of(option_list))
    numbers = numbers[np.argsort(-store.options["estimate"][numbers], kind="stable")]
    fields = (store.options[name][numbers].tolist() for name in _FIELDS)
    options, text = [], store.text.data
    for number, start, end, score, table in zip(numbers.tolist(), *fields):
        probability = math.exp(store.values[number, direct[table]]) if table in direct else None
        options.append(Option(bytes(text[start:end])[:-1], score, probability))
    return numbers.tolist(), options


def _swaps(cache: OptionCache, path: Array, place: int, rivals: list[int]) -> Array:
    """How the path's feature values change with each rival at that place, and all else kept."""
    if not rivals:
        return np.empty((0, len(cache.store.weights) - 1))
    arcs = np.tile(path, 1 + len(rivals))
    arcs["option"][len(path) + place :: len(path)] = rivals
    starts = np.arange(0, len(arcs) + 1, len(path))
    values = describe(cache.features, cache.store, arcs, starts)[1][:, :-1]
    return values[1:] - values[0]
