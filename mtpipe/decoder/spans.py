"""Which options each span of the input has: from the tables, from markup, or for unknown words."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np

from mtpipe.decoder.config import LEXICON, Config
from mtpipe.decoder.given import add_given
from mtpipe.decoder.model import Model
from mtpipe.decoder.option_cache import OptionCache
from mtpipe.decoder.records import NONE, Full
from mtpipe.decoder.settings import Settings
from mtpipe.decoder.source import Source
from mtpipe.decoder.spare_words import SpareWords
from mtpipe.decoder.taught import add_taught
from mtpipe.decoder.unknown_words import UnknownWords
from mtpipe.ragged import Ragged

R = TypeVar("R")


class SpanOptions:
    def __init__(
        self, cache: OptionCache, model: Model, config: Config, settings: Settings
    ) -> None:
        self._cache, self._config = cache, config
        self._unknown = UnknownWords(cache, model, config, settings)
        lexicon = config.of_kind(LEXICON)
        self._spare = SpareWords(cache, model, config, self._unknown) if lexicon else None

    def look_up(self, source: Source) -> Ragged:
        """A row for each line, with the option lists of its spans by start and length - 1."""
        return self.retrying(lambda: self.find(source))

    def retrying(self, work: Callable[[], R]) -> R:
        """Do work that adds to the cache, from the start again if that becomes full."""
        enlarge = False
        while True:
            try:
                return work()
            except Full:
                self._cache.clear(enlarge)
                enlarge = True
            except BaseException:
                self._cache.clear(enlarge=False)  # it may know phrases whose lists are not filled
                raise

    def find(self, source: Source) -> Ragged:
        """As `look_up`, for a caller that is `retrying` already."""
        self._cache.spelling.check(source.lines)
        (lists, starts), words = self._cache.from_tables(source.lines)
        self._cache.favour_none()
        if source.guide:
            add_taught(self._cache, self._config, lists, source.guide)
        if self._spare:
            self._spare.add(Ragged(lists, starts), source.lines, words)
        if spans := [item.end - item.start for m in source.markup for item in m.translations]:
            padding = max(0, max(spans) - lists.shape[1])
            lists = np.pad(lists, ((0, 0), (0, padding)), constant_values=NONE)
            add_given(self._cache, self._config, Ragged(lists, starts), source.markup)
        positions = np.flatnonzero(lists[:, 0] == NONE)
        unknown = [source.lines[start:end] for start, end in words[positions].tolist()]
        lists[positions, 0] = self._unknown.lists(unknown)
        return Ragged(lists, starts)
