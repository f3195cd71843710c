"""The best translation, with what lost to it.

A request for a list usually widens the beam, and may so find another best translation. This one
does not: its runners-up are those that the usual search met.
"""

import functools
import math
from typing import NamedTuple

import numpy as np

from mtpipe.decoder.config import TABLE, Config
from mtpipe.decoder.records import NONE
from mtpipe.decoder.source import Source
from mtpipe.decoder.translations import Translations, Wanted
from mtpipe.decoder.worker import Worker

RIVALS = 4  # options listed beside the chosen one
_MOSES_SCORES, _DIRECT = 4, 2  # in such a table, the column of p(target | source)


class Option(NamedTuple):
    text: bytes
    score: float  # weighted, and out of context
    probability: float | None  # given the source phrase; None if it is not from a table


class Choice(NamedTuple):
    """How one phrase of the best translation was picked."""

    gain: float  # what it added to the score where it stands
    chosen: Option
    rivals: list[Option]  # the best of the others for the same span
    options: int  # how many there were


class Explained(NamedTuple):
    translations: Translations  # with phrases for the best only
    choices: list[Choice]


def explain(worker: Worker, config: Config, source: Source, runners_up: int) -> list[Explained]:
    decoded, cache = (
        worker.decode(source, Wanted(1 + runners_up, links=True, widen=False)),
        worker.cache,
    )
    tables = enumerate(config.columns[table.name] for table in config.of_kind(TABLE))
    direct = {n: span[_DIRECT] for n, span in tables if len(span) == _MOSES_SCORES}
    estimates, origins = cache.store.options["estimate"], cache.store.options["table"]

    @functools.cache
    def option(number: int) -> Option:
        column = direct.get(int(origins[number]), NONE)
        probability = None if column == NONE else math.exp(cache.store.values[number, column])
        return Option(b" ".join(cache.target(number).words), float(estimates[number]), probability)

    @functools.cache
    def ranked(option_list: int) -> list[int]:
        return sorted(cache.options_of(option_list), key=estimates.__getitem__, reverse=True)

    explained, paths = [], decoded.paths.take(np.array(decoded.best))
    for line, phrases in enumerate(worker.phrases(paths)):
        choices, lists = [], decoded.lists.row(line)
        for gain, _, chosen, start, end in paths.row(line).tolist():
            numbers = ranked(int(lists[start, end - start - 1]))
            rivals = [option(number) for number in numbers[: RIVALS + 1] if number != chosen]
            choices.append(Choice(gain, option(chosen), rivals[:RIVALS], len(numbers)))
        explained.append(Explained(decoded.translations[line]._replace(phrases=[phrases]), choices))
    return explained
