"""A loaded model that translates blocks of lines, from any number of threads."""

import threading
from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar

from mtpipe.decoder.config import REORDERING, TABLE, Config
from mtpipe.decoder.model import Model, load_model
from mtpipe.decoder.output import Output, Writer
from mtpipe.decoder.phrase.explanation import Explained, ExplainingWorker
from mtpipe.decoder.phrase.worker import Worker
from mtpipe.decoder.settings import Settings, read_ini
from mtpipe.decoder.source import Source, read_source
from mtpipe.decoder.translations import Translations, Wanted
from mtpipe.files import StrPath
from mtpipe.formats.xml_input import Markup
from mtpipe.tables.columns import DamagedTable

T = TypeVar("T")
W = TypeVar("W", bound=Worker)

BLOCK_BYTES = 4096  # small enough to share out evenly, large enough to hide Python's overhead


class Decoder:
    def __init__(self, model: Model, config: Config, settings: Settings) -> None:
        self.model, self.config, self.settings = model, config, settings
        self._writer = Writer(config, settings)
        self._local = threading.local()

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
        translations, markup = self._translations(lines, self._writer.request)
        return self._writer.write(translations, markup, first_index)

    def translations(self, lines: bytes | Source, request: Wanted) -> list[Translations]:
        return self._translations(lines, request)[0]

    def explain(self, lines: bytes | Source, runners_up: int) -> list[Explained]:
        """The best translations, just as `translations` finds them, with what lost to them."""
        return self._run(self._worker(ExplainingWorker, runners_up).explain, lines)[0]

    def _translations(
        self, lines: bytes | Source, request: Wanted
    ) -> tuple[list[Translations], list[Markup]]:
        return self._run(self._worker(Worker, request).translate, lines)

    def _worker(self, kind: type[W], request: Any) -> W:
        workers = vars(self._local).setdefault("workers", {})
        if (kind, request) not in workers:
            workers[kind, request] = kind(self.model, self.config, self.settings, request)
        return workers[kind, request]

    def _run(
        self, work: Callable[[Source], list[T]], lines: bytes | Source
    ) -> tuple[list[T], list[Markup]]:
        source = lines if isinstance(lines, Source) else read_source(lines, self.settings)
        try:
            return work(source) if source.markup else [], source.markup
        except DamagedTable:
            tables = [*self.config.of_kind(TABLE), *self.config.of_kind(REORDERING)]
            names = " or ".join(feature.settings["path"] for feature in tables)
            raise self.config.ini.error(f"{names} is damaged; run mt-compile again") from None
