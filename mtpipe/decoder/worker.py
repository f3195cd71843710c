"""One thread's decoder: its options and searches, and the steps from lines to translations."""

from typing import NamedTuple

import numpy as np

from mtpipe.decoder.config import Config
from mtpipe.decoder.graph import ARC, Search
from mtpipe.decoder.model import Model
from mtpipe.decoder.nbest import best_path, n_best
from mtpipe.decoder.option_cache import OptionCache
from mtpipe.decoder.phrase.searcher import PhraseSearch
from mtpipe.decoder.settings import Settings
from mtpipe.decoder.source import Source
from mtpipe.decoder.spans import SpanOptions
from mtpipe.decoder.translations import Phrase, Translations, Wanted, describe
from mtpipe.formats.xml_input import Markup
from mtpipe.ragged import Array, Ragged, offsets


class Decoded(NamedTuple):
    """A sentence. Its options and lists hold until the worker is given more lines."""

    translations: Translations
    lists: Array  # of the options of each span, by start and length - 1
    paths: Ragged  # the arcs of each translation


class Worker:
    def __init__(self, model: Model, config: Config, settings: Settings) -> None:
        self._config, self._settings = config, settings
        self.cache = OptionCache(model, config, settings)
        self._spans = SpanOptions(self.cache, model, config, settings)
        self._search: tuple[Wanted, Search] | None = None

    def decode(self, source: Source, wanted: Wanted) -> list[Decoded]:
        if not source.markup:
            return []
        lists, search = self._spans.look_up(source), self._search_for(wanted)
        rows = list(map(lists.row, range(lists.rows)))
        paths = [self._paths(search, *own, wanted) for own in zip(rows, source.markup)]
        # Joined as bytes, since NumPy is slow to concatenate records.
        arcs = np.frombuffer(b"".join(own.values.tobytes() for own in paths), ARC)
        starts = offsets(np.concatenate([own.starts[1:] - own.starts[:-1] for own in paths]))
        text, values, scores = describe(self.cache.features, self.cache.store, arcs, starts)
        texts, totals, values = text.tobytes().split(b"\n"), scores.tolist(), values[:, :-1]
        results, first = [], 0
        for row, own in zip(rows, paths):
            part, first = slice(first, first + own.rows), first + own.rows
            phrases = [self.phrases(own.row(n)) for n in range(own.rows * wanted.phrases)]
            found = Translations(texts[part], totals[part], values[part], phrases)
            results.append(Decoded(found, row, own))
        return results

    def _search_for(self, wanted: Wanted) -> Search:
        """Only the latest is kept, since a wide search holds much memory."""
        if not self._search or self._search[0] != wanted:
            self._search = wanted, PhraseSearch(self.cache, self._config, self._settings, wanted)
        return self._search[1]

    def _paths(self, search: Search, lists: Array, markup: Markup, wanted: Wanted) -> Ragged:
        graph, goal = search.run(lists, markup)
        if wanted.size > 1:
            return n_best(graph, self.cache.store, goal, wanted.size, wanted.distinct)
        path = best_path(graph, goal)
        return Ragged(path, np.array([0, len(path)]))

    def phrases(self, path: Array) -> list[Phrase]:
        phrases = []
        for _, _, option, start, end in path.tolist():
            words, _, links, unknown = self.cache.target(option)
            phrases.append(Phrase(start, end, words, links, unknown))
        return phrases
