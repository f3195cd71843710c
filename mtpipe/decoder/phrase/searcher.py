"""The phrase search as Python sees it: one thread's beam and scratch space."""

from collections.abc import Sequence

import numpy as np

from mtpipe.decoder.config import Config
from mtpipe.decoder.graph import Graph
from mtpipe.decoder.option_cache import OptionCache
from mtpipe.decoder.phrase.beam import choose_beam, jump_limit
from mtpipe.decoder.phrase.constraints import constrain
from mtpipe.decoder.phrase.search import new_workspace, search
from mtpipe.decoder.settings import Settings
from mtpipe.decoder.translations import Wanted
from mtpipe.formats.xml_input import Markup
from mtpipe.ragged import Array, Ragged


class PhraseSearch:
    def __init__(
        self, cache: OptionCache, config: Config, settings: Settings, wanted: Wanted
    ) -> None:
        self._cache, self._with_graph = cache, wanted.size > 1
        self._beam = choose_beam(settings, config, wanted.size if wanted.widen else 1)
        self._limit = jump_limit(settings)
        self._words = self._longest = -1

    def best_paths(self, lines: Ragged, markup: Sequence[Markup]) -> Ragged:
        self._make_room(int(lines.lengths().max()), lines.values.shape[1])
        cache, constraints = self._cache, constrain(lines.starts, self._limit, markup)
        return search(lines, constraints, cache.store, cache.features, self._beam, self._work)

    def graph(self, lists: Array, markup: Markup) -> tuple[Graph, int]:
        self.best_paths(Ragged(lists, np.array([0, len(lists)])), [markup])
        return self._work.stacks.graph, int(self._work.stacks.starts[len(lists)])

    def _make_room(self, words: int, longest: int) -> None:
        """For a sentence of that many words, whose longest phrase has that many."""
        if words > self._words or longest > self._longest:
            self._words = words = max(self._words, words + words // 4, 100)
            self._longest = longest = max(self._longest, longest)
            edges = self._beam.stack_size * (self._limit + 1) * longest
            self._work = new_workspace(self._beam, edges, words, self._with_graph)
            self._cache.reserve(len(self._work.stacks.hypotheses))
