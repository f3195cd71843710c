"""One thread's decoder, for lattices and forced translations."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from mtpipe.decoder.features.distortion import with_distances
from mtpipe.decoder.features.inputs import InputScores
from mtpipe.decoder.graph import Graph
from mtpipe.decoder.lattice.batch import batches, together
from mtpipe.decoder.lattice.phrases import find_phrases
from mtpipe.decoder.lattice.references import References
from mtpipe.decoder.lattice.search import Task, search
from mtpipe.decoder.lattice.spans import fitting, make_spans, promising
from mtpipe.decoder.lattice.words import Words, prepare
from mtpipe.decoder.nbest import n_best
from mtpipe.decoder.phrase.beam import Beam, choose_beam, jump_limit
from mtpipe.decoder.phrase.search import new_workspace
from mtpipe.decoder.records import NONE
from mtpipe.decoder.source import Source
from mtpipe.decoder.translations import Translations, Wanted
from mtpipe.decoder.worker import Worker
from mtpipe.errors import BadLine
from mtpipe.ragged import Array, Ragged

FORCED_EFFORT = 16  # most hypotheses fit no reference, so a wide beam is seldom full
BUDGET = 256  # for the paths from a node, at an effort of 1 or less
MARGIN = 2  # in widths of the beam: options that look worse than this are dropped beforehand
_MOST_EDGES = 1 << 22


class _Searched(NamedTuple):
    graph: Graph
    last: int  # its node; NONE if no translation is a reference
    best: Array  # the arcs of that translation
    nodes: Array  # as in `Words`
    source_of: Callable[[int], bytes]  # an option


class LatticeWorker(Worker):
    def translate(self, source: Source, wanted: Wanted) -> list[Translations]:
        if not source.lattices:
            return super().translate(source, wanted)
        return [self._translations(found, wanted) for found in self._searches(source, wanted)]

    def graphs(self, source: Source, wanted: Wanted) -> Iterator[tuple[Graph, int]]:
        for graph, last, _, nodes, _ in self._searches(source, wanted):
            arcs = graph.arcs[: graph.nodes["first_arc"][last + 1]]
            arcs["start"], arcs["end"] = nodes[arcs["start"]], nodes[arcs["end"]]
            yield graph, last

    def _translations(self, searched: _Searched, wanted: Wanted) -> Translations:
        graph, last, best, nodes, source_of = searched
        if last == NONE:
            return Translations([], [], np.empty((0, len(self._config.weights))), [], [])
        paths = Ragged(best, np.array([0, len(best)]))
        if wanted.size > 1:
            paths = n_best(graph, last, self.cache.store, wanted.size, wanted.distinct)
        [found] = self._describe(paths, [paths.rows], wanted)
        numbers, inputs = nodes.tolist(), []
        for row, phrases in enumerate(found.phrases):
            phrases[:] = [p._replace(start=numbers[p.start], end=numbers[p.end]) for p in phrases]
            steps = sorted(paths.row(row)[["start", "option"]].tolist())
            inputs.append(b" ".join(source_of(option) for _, option in steps))
        return found._replace(inputs=inputs)

    def _searches(self, source: Source, wanted: Wanted) -> Iterator[_Searched]:
        """Until the next is asked for, distortion is measured in the lattice of the last."""
        config, settings, first = self._config, self._settings, 0
        if source.references:
            effort = max(settings.effort, FORCED_EFFORT)
            settings = replace(settings, effort=effort, beam_threshold=0)
        beam = choose_beam(settings, config, wanted.size if wanted.widen else 1)
        scores = InputScores(config)
        prepared = (prepare(own, scores.of_arcs(own), scores.weights) for own in source.lattices)
        for lattices in batches(prepared):
            references = list(map(References, source.references[first : first + len(lattices)]))
            try:
                find = partial(self._find_spans, lattices, references, beam, scores)
                spans, source_of = self._spans.retrying(find)
            except BadLine as error:
                raise BadLine(str(error), source.lattices[first + error.index].line) from None
            for index, words in enumerate(lattices):
                complete = references[index].complete if references else np.ones(1, bool)
                self.cache.features = with_distances(self.cache.features, words.distances)
                try:
                    found = self._search_one(words, spans.row(index), complete, beam, wanted)
                    yield _Searched(*found, words.nodes, source_of)
                finally:
                    self.cache.features = with_distances(self.cache.features)
            first += len(lattices)

    def _find_spans(
        self, lattices: list[Words], references: list[References], beam: Beam, scores: InputScores
    ) -> tuple[Ragged, Callable[[int], bytes]]:
        batch = together(lattices, max(BUDGET, beam.pop_limit // 2))
        phrases = find_phrases(self.cache, self._spans, batch, scores)
        if references:
            choices = fitting(self.cache, batch, phrases, references)
        else:
            choices = promising(self.cache, batch, phrases, MARGIN * beam.pop_width)
        return make_spans(self.cache, batch, phrases, choices, scores.columns)

    def _search_one(
        self, words: Words, spans: Array, complete: Array, beam: Beam, wanted: Wanted
    ) -> tuple[Graph, int, Array]:
        cache, keys = self.cache, spans["key"].copy()
        lengths = np.flatnonzero(np.bincount(spans["end"] - spans["start"]))
        edges = min(beam.stack_size * len(spans), _MOST_EDGES)
        work = new_workspace(beam, edges, words.goal, wanted.size > 1)
        cache.reserve(len(work.stacks.hypotheses))
        # By a shortcut, all may have jumped too far to return. The monotone order never fails so.
        for limit in jump_limit(self._settings), 0:
            task = Task(spans, keys, lengths, words.distances, complete, limit)
            last, best = search(task, cache.store, cache.features, beam, work)
            if last != NONE:
                break
        return work.stacks.graph, last, best
