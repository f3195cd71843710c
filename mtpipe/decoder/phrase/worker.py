"""One thread's decoder: its caches and scratch space, and the steps from lines to translations."""

import numpy as np

from mtpipe.decoder.config import Config
from mtpipe.decoder.coverage import WINDOW
from mtpipe.decoder.factors import WHOLE, WORD
from mtpipe.decoder.features import distortion, language_model, penalties, reordering
from mtpipe.decoder.model import Model
from mtpipe.decoder.nbest import n_best
from mtpipe.decoder.option_cache import OptionCache
from mtpipe.decoder.options import Full, PhraseFeatures
from mtpipe.decoder.phrase.beam import choose_beam
from mtpipe.decoder.phrase.constraints import Constraints, constrain
from mtpipe.decoder.phrase.edges import StepFeatures, new_sentence
from mtpipe.decoder.phrase.search import new_workspace, search
from mtpipe.decoder.phrase.stack import new_graph
from mtpipe.decoder.records import NONE, PHRASE
from mtpipe.decoder.settings import Settings
from mtpipe.decoder.source import Source
from mtpipe.decoder.spans import Menus
from mtpipe.decoder.translations import Phrase, Translations, Wanted, describe, trace, unpack
from mtpipe.formats.xml_input import Markup
from mtpipe.ragged import Array, Ragged, offsets


class Worker:
    def __init__(self, model: Model, config: Config, settings: Settings, request: Wanted) -> None:
        self._request, self._beam = request, choose_beam(settings, config, request.size)
        limit = settings.distortion_limit
        self._limit = WINDOW if limit < 0 else min(limit, WINDOW)
        self._distortion = distortion.load(config)
        self._features = PhraseFeatures(
            np.array([*config.weights, 0.0]),
            WORD if config.factored else WHOLE,
            penalties.load(config),
            reordering.load(config, model.tables),
            language_model.load(config, model.language_models),
        )
        self._cache = OptionCache(model, config, settings, self._features)
        self._menus = Menus(self._cache, model.known_words, config, settings)
        self._words = self._longest = -1

    def translate(self, source: Source) -> list[Translations]:
        menus = self._look_up(source)
        self._make_room(int(menus.lengths().max()), menus.values.shape[1])
        paths = [self._paths(menus.row(i), markup) for i, markup in enumerate(source.markup)]
        # Joined as bytes, since NumPy is slow to concatenate records.
        phrases = np.frombuffer(b"".join(own.values.tobytes() for own in paths), PHRASE)
        starts = offsets(np.concatenate([own.starts[1:] - own.starts[:-1] for own in paths]))
        store = self._cache.store
        text, values, scores = describe(self._features, self._distortion, store, phrases, starts)
        texts, totals, values = text.tobytes().split(b"\n"), scores.tolist(), values[:, :-1]
        results, first = [], 0
        for own in paths:
            rows, first = slice(first, first + own.rows), first + own.rows
            details = self._phrases(own) if self._request.phrases else []
            results.append(Translations(texts[rows], totals[rows], values[rows], details))
        return results

    def _look_up(self, source: Source) -> Ragged:
        enlarge = False
        while True:
            try:
                return self._menus.look_up(source)
            except Full:
                self._cache.clear(enlarge)
                enlarge = True

    def _make_room(self, words: int, longest: int) -> None:
        """For a sentence of that many words, whose longest phrase has that many."""
        beam = self._beam
        if longest > self._longest:
            self._longest = longest
            self._work = new_workspace(beam, self._limit, longest)
        if words > self._words:
            self._words = words = max(words + 1, 100)
            self._unconstrained = constrain(words, self._limit)
            self._graph = new_graph(
                words, beam.stack_size, beam.pop_limit * (self._request.size > 1)
            )
            models, places, *_ = self._features.language_models
            lms = language_model.with_room(models, places, len(self._graph.hypotheses))
            self._features = self._features._replace(language_models=lms)

    def _paths(self, menus: Array, markup: Markup) -> Ragged:
        """The phrases of each of a sentence's translations."""
        constraints = self._unconstrained
        if markup.walls or markup.zones:
            constraints = constrain(len(menus), self._limit, markup.walls, markup.zones)
        goal = self._search(menus, constraints)
        if goal == NONE:  # the monotone order always satisfies walls and zones
            goal = self._search(menus, constrain(len(menus), 0))
        if self._request.size == 1:
            return Ragged(*trace(self._graph.hypotheses, np.array([goal])))
        return Ragged(*trace(*n_best(self._graph, self._cache.store, goal, *self._request[:2])))

    def _search(self, menus: Array, constraints: Constraints) -> int:
        sentence = new_sentence(menus, constraints)
        features = StepFeatures(
            self._distortion, self._features.reordering.hierarchical, self._features.language_models
        )
        return search(sentence, self._cache.store, features, self._beam, self._work, self._graph)

    def _phrases(self, paths: Ragged) -> list[list[Phrase]]:
        steps = [paths.row(row).tolist() for row in range(paths.rows)]
        phrases = {step: unpack(self._cache.store, *step[:3]) for step in set().union(*steps)}
        return [[phrases[step] for step in path] for path in steps]
