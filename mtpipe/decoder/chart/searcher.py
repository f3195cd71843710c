"""The chart search as Python sees it: one thread's rules, glue and scratch space."""

from collections.abc import Iterator

import numpy as np

from mtpipe.decoder.chart.beam import choose_beam
from mtpipe.decoder.chart.config import span_limit
from mtpipe.decoder.chart.forest import Forest, Sentence, parse
from mtpipe.decoder.chart.matching import MATCH, Matcher, Rules
from mtpipe.decoder.chart.search import Workspace, new_workspace, search
from mtpipe.decoder.config import GLUE, Config
from mtpipe.decoder.features.glue import BEGIN, END
from mtpipe.decoder.graph import Graph
from mtpipe.decoder.model import Model
from mtpipe.decoder.option_cache import OptionCache, Proposals
from mtpipe.decoder.phrase.beam import Beam
from mtpipe.decoder.records import NONE
from mtpipe.decoder.settings import Settings
from mtpipe.decoder.source import Source
from mtpipe.decoder.translations import Wanted
from mtpipe.errors import BadLine
from mtpipe.ragged import Array, Ragged

MAX_WORDS = 2000  # the hypotheses of a whole line stay in memory
_FIRST_STATES, _FIRST_EDGES = 1 << 16, 1 << 12


class ChartSearch:
    def __init__(
        self, cache: OptionCache, model: Model, config: Config, settings: Settings
    ) -> None:
        self._cache, self._config, self._settings = cache, config, settings
        self._matcher = Matcher(cache, span_limit(config, settings))
        self._glue_scores = model[config.of_kind(GLUE)[0].name]
        self._glued: object = None  # the store that has the glue rules
        self._states, self._edges = _FIRST_STATES, _FIRST_EDGES
        self._work: tuple[object, Workspace] | None = None

    def rules(self, source: Source) -> Rules:
        """Those with gaps. This adds to the cache, and so may raise Full."""
        for index, line in enumerate(source.lines.split(b"\n")):
            if len(line) > MAX_WORDS and len(line.split()) > MAX_WORDS:
                message = f"a line has over {MAX_WORDS:,} words; put one sentence on each line"
                raise BadLine(message, index)
        if self._glued is not self._cache.store:
            self._glue, self._glued = self._glue_lists(), self._cache.store
        return self._matcher.match(source)

    def graphs(
        self, lists: Ragged, rules: Rules | None, wanted: Wanted
    ) -> Iterator[tuple[Graph, int]]:
        """Each line's graph, which holds until the next, and its last node."""
        beam = choose_beam(self._settings, self._config, wanted.size if wanted.widen else 1)
        rules = rules or Rules(np.empty(0, MATCH), np.zeros((len(lists.values), 1), np.int64))
        bounds = Ragged(rules.cells, lists.starts)
        for line in range(lists.rows):
            sentence = Sentence(lists.row(line), rules.matches, bounds.row(line), self._glue)
            yield self._search(parse(sentence, self._cache.store), beam, wanted.size > 1)

    def _search(self, forest: Forest, beam: Beam, with_losers: bool) -> tuple[Graph, int]:
        cache = self._cache
        self._edges = max(self._edges, int(np.diff(forest.cells["first_edge"]).max()))
        while True:
            shape = beam, self._states, self._edges, with_losers
            if not self._work or self._work[0] != shape:
                self._work = shape, new_workspace(*shape)
                cache.reserve(self._states)
            work = self._work[1]
            if (goal := search(forest, cache.store, cache.features, beam, work)) != NONE:
                return work.graph, goal
            self._states *= 2

    def _glue_lists(self) -> Array:
        """As in Moses, the word penalty counts <s> and </s>."""
        cache, config, count = self._cache, self._config, len(self._glue_scores)
        values = cache.blank_values(count)
        values[:, config.columns_of(GLUE)] = self._glue_scores
        none = np.empty((count, 0), np.float32)
        options = cache.propose(Proposals([b""] * count, [[]] * count, values, none))
        marks, penalty = options[[BEGIN, END]], config.column("WordPenalty")
        cache.store.values[marks, penalty] -= 1
        cache.store.options["estimate"][marks] -= config.weight(penalty)
        return np.array(cache.add_lists(options, [1] * count))
