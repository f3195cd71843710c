"""The search for the best translation, keeping what lost in it.

An n-best request widens the beam, and may so find another best translation. This one does not:
its runners-up are those that the usual search met.
"""

import math
from typing import NamedTuple

from mtpipe.decoder.config import TABLE, Config
from mtpipe.decoder.model import Model
from mtpipe.decoder.phrase.beam import choose_beam
from mtpipe.decoder.phrase.worker import Worker
from mtpipe.decoder.records import NONE
from mtpipe.decoder.settings import Settings
from mtpipe.decoder.source import Source
from mtpipe.decoder.translations import Phrase, Translations, Wanted, unpack
from mtpipe.formats.xml_input import Markup
from mtpipe.ragged import Array, Ragged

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


class ExplainingWorker(Worker):
    def __init__(self, model: Model, config: Config, settings: Settings, runners_up: int) -> None:
        super().__init__(model, config, settings, Wanted(1 + runners_up, phrases=True))
        self._beam = choose_beam(settings, config, n_best=1)
        tables = enumerate(config.columns[table.name] for table in config.of_kind(TABLE))
        self._direct = {n: span[_DIRECT] for n, span in tables if len(span) == _MOSES_SCORES}

    def explain(self, source: Source) -> list[Explained]:
        self._choices: list[list[Choice]] = []
        self._ranked: dict[int, list[int]] = {}  # only for one block: the cache may be cleared
        self._options: dict[int, Option] = {}
        return list(map(Explained, self.translate(source), self._choices))

    def _paths(self, menus: Array, markup: Markup) -> Ragged:
        paths = super()._paths(menus, markup)
        hypotheses = self._graph.hypotheses
        scores, previous = hypotheses["score"], hypotheses["previous"]
        step, choices = self._graph.stacks[len(menus)], []
        for option, start, end, *_ in reversed(paths.row(0).tolist()):
            gain, step = float(scores[step] - scores[previous[step]]), previous[step]
            choices.append(self._choice(int(menus[start, end - start - 1]), option, gain))
        self._choices.append(choices[::-1])
        return paths

    def _phrases(self, paths: Ragged) -> list[list[Phrase]]:
        return super()._phrases(Ragged(paths.values, paths.starts[:2]))

    def _choice(self, menu: int, chosen: int, gain: float) -> Choice:
        if menu not in self._ranked:
            numbers = self._cache.options_of(menu)
            estimates = dict(zip(numbers, self._cache.store.options["estimate"][numbers].tolist()))
            self._ranked[menu] = sorted(numbers, key=estimates.__getitem__, reverse=True)
        ranked = self._ranked[menu]
        rivals = [self._option(number) for number in ranked[: RIVALS + 1] if number != chosen]
        return Choice(gain, self._option(chosen), rivals[:RIVALS], len(ranked))

    def _option(self, number: int) -> Option:
        if number not in self._options:
            store = self._cache.store
            found, text = store.options[number], b" ".join(unpack(store, number, 0, 0).words)
            column = self._direct.get(int(found["table"]), NONE)
            probability = None if column == NONE else math.exp(store.values[number, column])
            self._options[number] = Option(text, float(found["estimate"]), probability)
        return self._options[number]
