"""The phrase search as Python sees it: one thread's beam and scratch space."""

from mtpipe.decoder.config import Config
from mtpipe.decoder.coverage import WINDOW
from mtpipe.decoder.graph import Graph
from mtpipe.decoder.option_cache import OptionCache
from mtpipe.decoder.phrase.beam import choose_beam
from mtpipe.decoder.phrase.constraints import Constraints, constrain
from mtpipe.decoder.phrase.edges import new_sentence
from mtpipe.decoder.phrase.search import new_workspace, search
from mtpipe.decoder.records import NONE
from mtpipe.decoder.settings import Settings
from mtpipe.decoder.translations import Wanted
from mtpipe.formats.xml_input import Markup
from mtpipe.ragged import Array


class PhraseSearch:
    def __init__(
        self, cache: OptionCache, config: Config, settings: Settings, wanted: Wanted
    ) -> None:
        self._cache, self._all_arcs = cache, wanted.size > 1
        self._beam = choose_beam(settings, config, wanted.size if wanted.widen else 1)
        limit = settings.distortion_limit
        self._limit = WINDOW if limit < 0 else min(limit, WINDOW)
        self._words = self._longest = -1

    def run(self, lists: Array, markup: Markup) -> tuple[Graph, int]:
        self._make_room(*lists.shape)
        constraints = self._unconstrained
        if markup.walls or markup.zones:
            constraints = constrain(len(lists), self._limit, markup.walls, markup.zones)
        goal = self._search(lists, constraints)
        if goal == NONE:  # the monotone order always satisfies walls and zones
            goal = self._search(lists, constrain(len(lists), 0))
        return self._work.stacks.graph, goal

    def _make_room(self, words: int, longest: int) -> None:
        """For a sentence of that many words, whose longest phrase has that many."""
        if words > self._words or longest > self._longest:
            self._words = words = max(self._words, words + words // 4, 100)
            self._longest = longest = max(self._longest, longest)
            self._work = new_workspace(self._beam, self._limit, words, longest, self._all_arcs)
            self._unconstrained = constrain(words, self._limit)
            self._cache.reserve(len(self._work.stacks.hypotheses))

    def _search(self, lists: Array, constraints: Constraints) -> int:
        sentence, cache = new_sentence(lists, constraints), self._cache
        return search(sentence, cache.store, cache.features, self._beam, self._work)
