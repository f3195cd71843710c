"""A loaded model that translates blocks of lines, from any number of threads."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from mtpipe.decoder.chart.config import check_search
from mtpipe.decoder.config import Config
from mtpipe.decoder.explanation import Explained, explain
from mtpipe.decoder.guide import Prefix
from mtpipe.decoder.inputs import Inputs
from mtpipe.decoder.lattice.worker import LatticeWorker
from mtpipe.decoder.model import Model, load_model
from mtpipe.decoder.output import Output, Writer
from mtpipe.decoder.search_graph import graph_text
from mtpipe.decoder.settings import Settings, read_ini
from mtpipe.decoder.source import Source
from mtpipe.decoder.translations import Translations, Wanted
from mtpipe.decoder.worker import Completed, Worker
from mtpipe.files import StrPath

BLOCK_BYTES = 16384  # small enough to share out, and long enough for caches to stay warm


class Decoder:
    def __init__(
        self, model: Model, config: Config, settings: Settings, encoding: str = "utf-8"
    ) -> None:
        """The encoding is that of the references, if translations are forced."""
        check_search(model, config, settings)
        self.model, self.config, self.settings = model, config, settings
        self.inputs = Inputs(config, settings, encoding)
        self._writer = Writer(config, settings)
        self._idle: list[Worker] = []

    @classmethod
    def load(cls, path: StrPath, **overrides: Any) -> "Decoder":
        """Open a moses.ini. Overrides are named as the fields of `Settings` are."""
        config, settings = read_ini(path, overrides)
        return cls(load_model(config, settings.threads), config, settings)

    def with_weights(self, weights: list[float]) -> "Decoder":
        """Another decoder, which shares this one's models."""
        return Decoder(self.model, replace(self.config, weights=weights), self.settings)

    def translate(self, lines: bytes) -> bytes:
        """A line of output for each LF-terminated line of tokenised text."""
        return self.decode(lines).best

    def decode(self, lines: bytes, first_index: int = 0) -> Output:
        """All the output that the settings ask for; n-best lists count from `first_index`."""
        source, wanted = self.inputs.read(lines, first_index), self._writer.wanted
        output = self._writer.write(self.translations(source, wanted), source.markup, first_index)
        if not (self.settings.output_search_graph and source.markup):
            return output
        with self._worker() as worker:
            graphs = worker.graphs(source, Wanted(max(wanted.size, 2), widen=wanted.size > 1))
            first = first_index + self.settings.start_translation_id
            return output._replace(graph=graph_text(worker.cache, graphs, first))

    def translations(self, lines: bytes | Source, wanted: Wanted) -> list[Translations]:
        source = self._source(lines)
        with self._worker() as worker:
            return worker.translate(source, wanted) if source.markup else []

    def explain(self, lines: bytes | Source, runners_up: int) -> list[Explained]:
        """The best translations, just as `translations` finds them, with what lost to them."""
        source = self._source(lines)
        with self._worker() as worker:
            return explain(worker, self.config, source, runners_up) if source.markup else []

    def complete(self, source: Source, prefix: Prefix) -> Completed:
        with self._worker() as worker:
            return worker.complete(source, prefix)

    def _source(self, lines: bytes | Source) -> Source:
        return lines if isinstance(lines, Source) else self.inputs.read(lines)

    @contextmanager
    def _worker(self) -> Iterator[Worker]:
        """Workers belong to no thread, so their caches outlive a caller's pool."""
        try:
            worker = self._idle.pop()
        except IndexError:
            kind = LatticeWorker if self.settings.needs_lattices else Worker
            worker = kind(self.model, self.config, self.settings)
        try:
            yield worker
        finally:
            self._idle.append(worker)
