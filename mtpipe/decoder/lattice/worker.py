"""One thread's decoder, for lattices and forced translations."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from mtpipe.decoder.config import INPUT
from mtpipe.decoder.features.distortion import with_distances
from mtpipe.decoder.features.inputs import arc_values
from mtpipe.decoder.graph import Graph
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
BUDGET, BUDGETED_NODES = 256, 256  # of `find_phrases`; a lattice with more nodes shares as much
OPTIONS_PER_BUDGET = 4  # at each node
MARGIN = 2  # in widths of the beam: options that look worse than this are dropped beforehand
_MOST_EDGES = 1 << 22


class _Searched(NamedTuple):
    graph: Graph
    last: int  # its node; NONE if no translation is a reference
    best: Array  # the arcs of that translation
    nodes: Array  # as in `Words`
    inputs: dict[int, bytes]  # the source words of each option


class LatticeWorker(Worker):
    def translate(self, source: Source, wanted: Wanted) -> list[Translations]:
        if not source.lattices:
            return super().translate(source, wanted)
        return [self._translate(source, index, wanted) for index in range(len(source.lattices))]

    def graphs(self, source: Source, wanted: Wanted) -> Iterator[tuple[Graph, int]]:
        for index in range(len(source.lattices)):
            with self._searched(source, index, wanted) as found:
                arcs = found.graph.arcs[: found.graph.nodes["first_arc"][found.last + 1]]
                arcs["start"], arcs["end"] = found.nodes[arcs["start"]], found.nodes[arcs["end"]]
            yield found.graph, found.last

    def _translate(self, source: Source, index: int, wanted: Wanted) -> Translations:
        with self._searched(source, index, wanted) as (graph, last, best, nodes, inputs):
            if last == NONE:
                return Translations([], [], np.empty((0, len(self._config.weights))), [], [])
            paths = Ragged(best, np.array([0, len(best)]))
            if wanted.size > 1:
                paths = n_best(graph, last, self.cache.store, wanted.size, wanted.distinct)
            [found] = self._describe(paths, [paths.rows], wanted)
        numbers, steps = nodes.tolist(), paths.values[["start", "option"]].tolist()
        for phrases in found.phrases:
            phrases[:] = [p._replace(start=numbers[p.start], end=numbers[p.end]) for p in phrases]
        bounds = zip(paths.starts, paths.starts[1:]) if wanted.phrases else []
        texts = [b" ".join(inputs[option] for _, option in sorted(steps[a:b])) for a, b in bounds]
        return found._replace(inputs=texts)

    @contextmanager
    def _searched(self, source: Source, index: int, wanted: Wanted) -> Iterator[_Searched]:
        """Meanwhile, distortion is measured in this lattice."""
        lattice, cache, settings = source.lattices[index], self.cache, self._settings
        references = References(source.references[index]) if source.references else None
        if references:
            effort = max(settings.effort, FORCED_EFFORT)
            settings = replace(settings, effort=effort, beam_threshold=0)
        beam = choose_beam(settings, self._config, wanted.size if wanted.widen else 1)
        weights = cache.store.weights[self._config.columns_of(INPUT)]
        words = prepare(lattice, arc_values(self._config, lattice), weights)
        try:
            task, inputs = self._spans.retrying(lambda: self._task(words, references, beam))
        except BadLine as error:
            raise BadLine(str(error), lattice.line) from None
        edges = min(beam.stack_size * len(task.spans), _MOST_EDGES)
        work = new_workspace(beam, edges, words.goal, wanted.size > 1)
        cache.reserve(len(work.stacks.hypotheses))
        cache.features = with_distances(cache.features, words.distances)
        try:
            last, best = search(task, cache.store, cache.features, beam, work)
            if last == NONE:  # a shortcut may have let all jump too far to return
                last, best = search(task._replace(limit=0), cache.store, cache.features, beam, work)
            yield _Searched(work.stacks.graph, last, best, words.nodes, inputs)
        finally:
            cache.features = with_distances(cache.features)

    def _task(
        self, words: Words, references: References | None, beam: Beam
    ) -> tuple[Task, dict[int, bytes]]:
        budget = (
            max(BUDGET, beam.pop_limit // 2) * BUDGETED_NODES // max(words.goal, BUDGETED_NODES)
        )
        phrases = find_phrases(self.cache, self._spans, words, budget)
        if references:
            choices, complete = fitting(self.cache, phrases, references), references.complete
        else:
            margin, most = MARGIN * beam.pop_width, OPTIONS_PER_BUDGET * budget
            choices = promising(self.cache, phrases, words.goal, margin, most)
            complete = np.ones(1, bool)
        spans, texts = make_spans(self.cache, phrases, choices, self._config.columns_of(INPUT))
        lengths, limit = np.unique(spans["end"] - spans["start"]), jump_limit(self._settings)
        task = Task(
            spans, spans["key"].copy(), lengths.astype(int), words.distances, complete, limit
        )
        return task, {option: phrases.texts[text] for option, text in texts.items()}
