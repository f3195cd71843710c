"""One thread's decoder: its caches and scratch space, and the steps from lines to translations."""

from typing import NamedTuple

import numpy as np

from mtpipe.decoder.beam import choose_beam
from mtpipe.decoder.config import Config
from mtpipe.decoder.constraints import constrain
from mtpipe.decoder.features import distortion, language_model, penalties, reordering
from mtpipe.decoder.menus import Menus
from mtpipe.decoder.model import Model
from mtpipe.decoder.nbest import best_derivations
from mtpipe.decoder.options import Full, PhraseFeatures
from mtpipe.decoder.records import DERIVATION, NONE
from mtpipe.decoder.search import new_sentence, new_workspace, search
from mtpipe.decoder.settings import Settings
from mtpipe.decoder.source import Source
from mtpipe.decoder.stack import new_graph
from mtpipe.decoder.translations import Phrase, Translations, describe, trace, unpack
from mtpipe.formats.xml_input import Markup
from mtpipe.hashing import new_index
from mtpipe.ragged import Array, Ragged, concatenate


class Request(NamedTuple):
    """What is wanted for each sentence."""

    size: int = 1
    distinct: bool = True
    phrases: bool = False


class Worker:
    def __init__(self, model: Model, config: Config, settings: Settings) -> None:
        self._settings, self._beam = settings, choose_beam(settings, config)
        self._distortion = distortion.load(config)
        self._features = PhraseFeatures(
            np.array([*config.weights, 0.0]),
            penalties.load(config),
            reordering.load(config, model.tables),
            language_model.load(config, model.language_models),
        )
        self._menus = Menus(model, config, settings, self._features)
        self._room: tuple[int, ...] = (0, 0, 0)

    def translate(self, source: Source, request: Request) -> list[Translations]:
        menus = self._look_up(source)
        self._make_room(int(menus.lengths().max()), menus.values.shape[1], request.size > 1)
        paths = [self._paths(menus.row(i), line, request) for i, line in enumerate(source.markup)]
        together = concatenate(paths)
        text, values, scores = describe(
            self._features, self._distortion, self._menus.store, *together
        )
        texts, totals, values = text.tobytes().split(b"\n"), scores.tolist(), values[:, :-1]
        results, first = [], 0
        for own in paths:
            rows, first = slice(first, first + own.rows), first + own.rows
            phrases = self._phrases(own) if request.phrases else []
            results.append(Translations(texts[rows], totals[rows], values[rows], phrases))
        return results

    def _look_up(self, source: Source) -> Ragged:
        enlarge = False
        while True:
            try:
                return self._menus.look_up(source.lines, [m.translations for m in source.markup])
            except Full:
                self._menus.clear(enlarge)
                enlarge = True

    def _make_room(self, words: int, longest: int, arcs: int) -> None:
        room = tuple(map(max, self._room, (words + 1, longest, arcs)))
        if room != self._room:
            words, longest, arcs = self._room = room
            limit = constrain(0, self._settings.distortion_limit).limit
            self._work = new_workspace(self._beam, limit, longest)
            self._graph = new_graph(words, self._beam.stack_size, self._beam.pop_limit * arcs)
            models, places, *_ = self._features.language_models
            lms = language_model.with_room(models, places, len(self._graph.hypotheses))
            self._features = self._features._replace(language_models=lms)

    def _paths(self, menus: Array, markup: Markup, request: Request) -> Ragged:
        """The phrases of each of a sentence's translations."""
        goal = self._search(menus, markup, self._settings.distortion_limit)
        if goal == NONE:  # the monotone order always satisfies walls and zones
            goal = self._search(menus, markup, 0)
        if request.size == 1:
            return Ragged(*trace(self._graph.hypotheses, np.array([goal])))
        found, capacity = np.empty(request.size, np.int64), goal + 16 * request.size
        while True:
            derivations, seen = np.empty(capacity, DERIVATION), new_index(capacity)
            try:
                count = best_derivations(
                    self._graph, self._menus.store, goal, derivations, seen, request.distinct, found
                )
                return Ragged(*trace(derivations, found[:count]))
            except Full:
                capacity *= 4

    def _search(self, menus: Array, markup: Markup, limit: int) -> int:
        sentence = new_sentence(menus, constrain(len(menus), limit, markup.walls, markup.zones))
        lms, store = self._features.language_models, self._menus.store
        return search(sentence, store, self._distortion, lms, self._beam, self._work, self._graph)

    def _phrases(self, paths: Ragged) -> list[list[Phrase]]:
        steps = [paths.row(row).tolist() for row in range(paths.rows)]
        phrases = {step: unpack(self._menus.store, *step) for step in set().union(*steps)}
        return [[phrases[step] for step in path] for path in steps]
