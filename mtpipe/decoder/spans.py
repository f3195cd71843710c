"""Which options each span of the input has: from the tables, from markup, or for unknown words."""

import itertools
import math
import re

import numpy as np

from mtpipe.decoder.config import BACKOFF, LM, REORDERING, TABLE, Config
from mtpipe.decoder.features.backoff import KnownWords, values_of
from mtpipe.decoder.option_cache import OptionCache
from mtpipe.decoder.records import NONE
from mtpipe.decoder.settings import Settings
from mtpipe.decoder.source import Source
from mtpipe.decoder.translations import unpack
from mtpipe.files import join_lines
from mtpipe.formats.table_reader import LOG_FLOOR
from mtpipe.formats.xml_input import Given, Markup
from mtpipe.ragged import Array, Ragged

_OPTIONS_PER_PART = {1: 4, 2: 3, 3: 2}  # by the number of parts in a reading


class Menus:
    def __init__(
        self, cache: OptionCache, known: KnownWords | None, config: Config, settings: Settings
    ) -> None:
        self._cache, self._known, self._config, self._settings = cache, known, config, settings

    def look_up(self, source: Source) -> Ragged:
        """A row for each line, which holds the menus of its spans by start and length - 1."""
        (menus, starts), words = self._cache.from_tables(source.lines)
        if spans := [item.end - item.start for m in source.markup for item in m.translations]:
            padding = max(0, max(spans) - menus.shape[1])
            menus = np.pad(menus, ((0, 0), (0, padding)), constant_values=NONE)
        for line, markup in enumerate(source.markup if spans else ()):
            self._give(Ragged(menus, starts).row(line), markup)
        for position in np.flatnonzero(menus[:, 0] == NONE).tolist():
            word = source.lines[slice(*words[position])]
            if word not in self._cache.unknown_menus:
                options = [self._copy(word), *self._back_off(word)]
                self._cache.unknown_menus[word] = self._cache.add_menu(options)
            menus[position, 0] = self._cache.unknown_menus[word]
        return Ragged(menus, starts)

    def _copy(self, word: bytes) -> int:
        dropped = self._settings.drop_unknown and not re.search(rb"[0-9]", word)
        tokens = self._cache.tokens([] if dropped else [word])
        return self._cache.add_option([word], tokens, self._cache.blank_values(), unknown=True)

    def _back_off(self, word: bytes) -> list[int]:
        """For each reading, the best translations of its parts, in the same order."""
        cache, config, options = self._cache, self._config, []
        text = word.decode(errors="replace")
        for reading in self._known.readings(text) if self._known else ():
            menus = cache.from_tables(join_lines(reading.words))[0].values[:, 0]
            parts = [
                cache.options_of(menu)[: _OPTIONS_PER_PART[len(reading.words)]] for menu in menus
            ]
            for chosen in itertools.product(*parts):
                values = cache.store.values[list(chosen)].sum(axis=0)
                values[config.columns_of(LM)] = 0
                values[config.columns_of(REORDERING)] /= len(chosen)
                values[config.columns_of(BACKOFF)] = values_of(text, reading)
                tokens = b"".join(map(cache.tokens_of, chosen))
                options.append(cache.add_option([word], tokens, values, unknown=True))
                # The search adds the two reordering scores that apply, so the estimate must not.
                unused = sum(config.weights[c] * values[c] for c in config.columns_of(REORDERING))
                cache.store.options["estimate"][options[-1]] -= unused
        return options

    def _give(self, menus: Array, markup: Markup) -> None:
        alternatives: dict[tuple[int, int], list[Given]] = {}
        for item in markup.translations:
            alternatives.setdefault((item.start, item.end), []).append(item)
        if markup.mode != "inclusive":
            for span, items in alternatives.items():
                wanted = [item.words for item in items if markup.mode == "constraint"]
                self._restrict(menus, *span, wanted)
        for (start, end), items in alternatives.items():
            options = self._cache.options_of(menus[start, end - start - 1])
            menus[start, end - start - 1] = self._cache.add_menu(
                [*options, *map(self._given, items)]
            )

    def _given(self, item: Given) -> int:
        """As in Moses, the first table's scores share the probability equally."""
        values = self._cache.blank_values()
        columns = self._config.columns[self._config.of_kind(TABLE)[0].name]
        values[columns] = math.log(max(item.probability, math.exp(LOG_FLOOR))) / len(columns)
        return self._cache.add_option(item.source, self._cache.tokens(item.words), values)

    def _restrict(self, menus: Array, first: int, last: int, wanted: list[list[bytes]]) -> None:
        """Remove the options that overlap a marked span, unless they meet its constraint."""
        cache = self._cache
        for start in range(max(0, first - cache.longest + 1), last):
            for end in range(max(start, first) + 1, start + cache.longest + 1):
                options = cache.options_of(menus[start, end - start - 1])
                if not wanted or start > first or end < last:
                    options = []
                kept = [option for option in options if self._contains(option, wanted)]
                menus[start, end - start - 1] = cache.add_menu(kept)

    def _contains(self, option: int, wanted: list[list[bytes]]) -> bool:
        text = b" %s " % b" ".join(unpack(self._cache.store, option, 0, 0).words)
        return any(b" %s " % b" ".join(words) in text for words in wanted)
