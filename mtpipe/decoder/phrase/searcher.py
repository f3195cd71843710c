"""The phrase search as Python sees it: one thread's beam and scratch space."""

from collections.abc import Sequence

import numpy as np

from mtpipe.decoder.config import Config
from mtpipe.decoder.coverage import WINDOW
from mtpipe.decoder.graph import Graph
from mtpipe.decoder.option_cache import OptionCache
from mtpipe.decoder.phrase.beam import choose_beam
from mtpipe.decoder.phrase.constraints import Constraints, constrain
from mtpipe.decoder.phrase.search import new_workspace, search
from mtpipe.decoder.records import NONE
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
        limit = settings.distortion_limit
        self._limit = WINDOW if limit < 0 else min(limit, WINDOW)
        self._words = self._longest = -1

    def best_paths(self, lines: Ragged, markup: Sequence[Markup]) -> list[Array]:
        """Lines with no walls or zones are searched in one call, since a call is not cheap."""
        self._make_room(int(lines.lengths().max()), lines.values.shape[1])
        free = [line for line, own in enumerate(markup) if not (own.walls or own.zones)]
        found = self._search(lines.take(np.array(free, np.int64)), self._unconstrained)
        paths = dict(zip(free, map(found.row, range(found.rows))))
        return [
            paths[line] if line in paths else self._best_path(lines.row(line), own)
            for line, own in enumerate(markup)
        ]

    def graph(self, lists: Array, markup: Markup) -> tuple[Graph, int]:
        self._make_room(*lists.shape)
        self._best_path(lists, markup)
        return self._work.stacks.graph, int(self._work.stacks.starts[len(lists)])

    def _best_path(self, lists: Array, markup: Markup) -> Array:
        line = Ragged(lists, np.array([0, len(lists)]))
        constraints = constrain(len(lists), self._limit, markup.walls, markup.zones)
        path = self._search(line, constraints).values
        # After a dead end: the monotone order always satisfies walls and zones.
        return path if len(path) else self._search(line, constrain(len(lists), 0)).values

    def _make_room(self, words: int, longest: int) -> None:
        """For a sentence of that many words, whose longest phrase has that many."""
        if words > self._words or longest > self._longest:
            self._words = words = max(self._words, words + words // 4, 100)
            self._longest = longest = max(self._longest, longest)
            self._work = new_workspace(self._beam, self._limit, words, longest, self._with_graph)
            self._unconstrained = constrain(words, self._limit)
            self._cache.reserve(len(self._work.stacks.hypotheses))

    def _search(self, lines: Ragged, constraints: Constraints) -> Ragged:
        cache = self._cache
        return search(lines, constraints, cache.store, cache.features, self._beam, self._work)
