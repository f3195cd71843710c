"""One thread's decoder: its options and searches, and the steps from lines to translations."""

import itertools
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from mtpipe.decoder.chart.config import within_span_limit
from mtpipe.decoder.chart.matching import Rules
from mtpipe.decoder.chart.searcher import ChartSearch
from mtpipe.decoder.config import Config
from mtpipe.decoder.graph import ARC, Graph
from mtpipe.decoder.guide import Prefix
from mtpipe.decoder.links import source_positions, word_links
from mtpipe.decoder.model import Model
from mtpipe.decoder.nbest import n_best
from mtpipe.decoder.option_cache import OptionCache
from mtpipe.decoder.phrase.searcher import PhraseSearch
from mtpipe.decoder.pieces import pieces_of
from mtpipe.decoder.prefix import Remainders, opening_links, remainders
from mtpipe.decoder.settings import Settings
from mtpipe.decoder.source import Source
from mtpipe.decoder.spans import SpanOptions
from mtpipe.decoder.translations import Phrase, Translations, Wanted, describe
from mtpipe.formats.xml_input import Markup
from mtpipe.ragged import Ragged, offsets


class Decoded(NamedTuple):
    """A block of lines. Its options and lists hold until the worker is given more."""

    translations: list[Translations]
    lists: Ragged  # for each line: the options of its spans, by start and length - 1
    paths: Ragged  # the arcs of every translation
    best: list[int]  # each line's first path
    rules: Rules | None = None  # those with gaps, if the model is hierarchical


class Completed(NamedTuple):
    words: list[bytes]
    links: list[tuple[int, int]]
    unknown: list[int]


class Worker:
    def __init__(self, model: Model, config: Config, settings: Settings) -> None:
        self._config, self._settings = config, settings
        self.cache = OptionCache(model, config, within_span_limit(config, settings))
        self._spans = SpanOptions(self.cache, model, config, settings)
        self._search: tuple[Wanted, PhraseSearch] | None = None
        chart = config.hierarchical
        self._chart = ChartSearch(self.cache, model, config, settings) if chart else None

    def decode(self, source: Source, wanted: Wanted) -> Decoded:
        lists, rules = self._spans.retrying(lambda: self._look_up(source))
        paths, sizes = self._paths(lists, source.markup, wanted, rules)
        found = self._describe(paths, sizes, wanted)
        return Decoded(found, lists, paths, offsets(sizes)[:-1].tolist(), rules)

    def translate(self, source: Source, wanted: Wanted) -> list[Translations]:
        return self.decode(source, wanted).translations

    def graphs(self, source: Source, wanted: Wanted) -> Iterator[tuple[Graph, int]]:
        """Each line's graph, which holds until the next is asked for, and its last node."""
        lists, search = self._spans.look_up(source), self._search_for(wanted)
        return (search.graph(lists.row(line), own) for line, own in enumerate(source.markup))

    def _describe(self, paths: Ragged, sizes: list[int], wanted: Wanted) -> list[Translations]:
        text, values, scores = describe(self.cache.features, self.cache.store, *paths)
        texts, totals, values = text.tobytes().split(b"\n"), scores.tolist(), values[:, :-1]
        phrases = self.phrases(paths) if wanted.phrases else []
        links = word_links(self.cache.store, paths) if wanted.links else []
        rows = [slice(*bounds) for bounds in itertools.pairwise(offsets(sizes).tolist())]
        return [Translations(texts[r], totals[r], values[r], phrases[r], links[r]) for r in rows]

    def complete(self, source: Source, prefix: Prefix) -> Completed:
        """The best translation of one line that starts with the prefix."""

        def prepare() -> tuple[Remainders, Rules | None]:
            lists = self._spans.find(source).values
            rest = remainders(self.cache, self._config, lists, source, prefix)
            return rest, self._chart.rules(rest.source) if self._chart else None

        (rest, rules), store = self._spans.retrying(prepare), self.cache.store
        paths, _ = self._paths(rest.lists, rest.source.markup, Wanted(links=True), rules)
        text, _, scores = describe(self.cache.features, store, *paths)
        best = int(np.argmax(scores + [opening.score for opening in rest.openings]))
        (pairs, unknown), left = word_links(store, paths)[best], rest.positions[best]
        links = [*opening_links(self.cache, rest.openings[best])]
        links += [(left[i - 1], j) for i, j in pairs if i]
        words = text.tobytes().split(b"\n")[best].split(b" ")
        return Completed(words, links, [left[i - 1] for i in unknown])

    def _look_up(self, source: Source) -> tuple[Ragged, Rules | None]:
        rules = self._chart.rules(source) if self._chart else None
        return self._spans.find(source), rules

    def _search_for(self, wanted: Wanted) -> PhraseSearch:
        """Only the latest is kept, since a wide search holds much memory."""
        if not self._search or self._search[0] != wanted:
            self._search = wanted, PhraseSearch(self.cache, self._config, self._settings, wanted)
        return self._search[1]

    def _paths(
        self, lists: Ragged, markup: list[Markup], wanted: Wanted, rules: Rules | None = None
    ) -> tuple[Ragged, list[int]]:
        """The arcs of every translation, and how many translations each line has."""
        if self._chart:
            return self._n_best(self._chart.graphs(lists, rules, wanted), wanted)
        search = self._search_for(wanted)
        if wanted.size == 1:
            return search.best_paths(lists, markup), [1] * len(markup)
        graphs = (search.graph(lists.row(line), own) for line, own in enumerate(markup))
        return self._n_best(graphs, wanted)

    def _n_best(
        self, graphs: Iterable[tuple[Graph, int]], wanted: Wanted
    ) -> tuple[Ragged, list[int]]:
        found = [n_best(*own, self.cache.store, wanted.size, wanted.distinct) for own in graphs]
        # Joined as bytes, since NumPy is slow to concatenate records.
        arcs = np.frombuffer(bytearray().join(own.values.tobytes() for own in found), ARC)
        starts = offsets(np.concatenate([own.lengths() for own in found]))
        return Ragged(arcs, starts), [own.rows for own in found]

    def phrases(self, paths: Ragged) -> list[list[Phrase]]:
        """In target order, and so one for each arc of the phrase search."""
        pieces = pieces_of(self.cache.store, *paths)
        rows = pieces.values[["option", "first", "stop", "start", "end"]].tolist()
        gaps = map(tuple, pieces.values["gaps"].reshape(-1, 4).tolist())
        keys = list(zip(rows, gaps))
        known = {key: self._phrase(key[1], *key[0]) for key in set(keys)}
        phrases = list(map(known.__getitem__, keys))
        return [phrases[start:end] for start, end in itertools.pairwise(pieces.starts.tolist())]

    def _phrase(
        self, gaps: tuple[int, ...], option: int, first: int, stop: int, start: int, end: int
    ) -> Phrase:
        words, links, unknown, _ = self.cache.target(option)
        if any(gaps):
            sources = source_positions(start, end, [gaps[:2], gaps[2:]])
            own = [(i, j) for i, j in links if i < len(sources) and first <= j < stop]
            words, links = words[first:stop], [(sources[i] - start, j - first) for i, j in own]
        return Phrase(start, end, words, links, unknown)
