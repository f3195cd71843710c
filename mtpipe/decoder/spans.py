"""Which options each span of the input has: from the tables, from markup, or for unknown words."""

import itertools
import math
import re
from collections.abc import Iterator

import numpy as np

from mtpipe.decoder.config import BACKOFF, LM, REORDERING, TABLE, Config
from mtpipe.decoder.features.backoff import KnownWords, Reading, values_of
from mtpipe.decoder.model import Model
from mtpipe.decoder.option_cache import OptionCache, Proposal
from mtpipe.decoder.records import NONE, Full
from mtpipe.decoder.settings import Settings
from mtpipe.decoder.source import Source
from mtpipe.files import join_lines
from mtpipe.formats.table_reader import LOG_FLOOR
from mtpipe.formats.xml_input import Given, Markup
from mtpipe.ragged import Array, Ragged

_OPTIONS_PER_PART = {1: 4, 2: 3, 3: 2}  # by the number of parts in a reading


class SpanOptions:
    def __init__(
        self, cache: OptionCache, model: Model, config: Config, settings: Settings
    ) -> None:
        self._cache, self._config, self._settings = cache, config, settings
        self._known: KnownWords | None = next(
            (model[f.name] for f in config.of_kind(BACKOFF)), None
        )
        self._counts = config.columns_of("WordPenalty") + config.columns_of("PhrasePenalty")

    def look_up(self, source: Source) -> Ragged:
        """A row for each line, with the option lists of its spans by start and length - 1."""
        enlarge = False
        while True:
            try:
                return self._look_up(source)
            except Full:
                self._cache.clear(enlarge)
                enlarge = True
            except BaseException:
                self._cache.clear(enlarge=False)  # it may know phrases whose lists are not filled
                raise

    def _look_up(self, source: Source) -> Ragged:
        (lists, starts), words = self._cache.from_tables(source.lines)
        if spans := [item.end - item.start for m in source.markup for item in m.translations]:
            padding = max(0, max(spans) - lists.shape[1])
            lists = np.pad(lists, ((0, 0), (0, padding)), constant_values=NONE)
        for line, markup in enumerate(source.markup):
            if markup.translations:
                self._give(Ragged(lists, starts).row(line), markup)
        positions = np.flatnonzero(lists[:, 0] == NONE)
        unknown = [source.lines[start:end] for start, end in words[positions].tolist()]
        if new := [w for w in dict.fromkeys(unknown) if w not in self._cache.unknown_lists]:
            self._add_unknown(new)
        lists[positions, 0] = [self._cache.unknown_lists[word] for word in unknown]
        return Ragged(lists, starts)

    def _add_unknown(self, words: list[bytes]) -> None:
        """Each may be copied, or read as known words."""
        cache, config, known = self._cache, self._config, self._known
        readings = [known.readings(w.decode(errors="replace")) if known else [] for w in words]
        parts = list({part for own in readings for reading in own for part in reading.words})
        lists = cache.from_tables(join_lines(parts))[0].values[:, 0].tolist() if parts else []
        options = dict(zip(parts, map(cache.options_of, lists)))
        proposals = [
            [self._copy(word), *(p for one in own for p in self._back_off(word, one, options))]
            for word, own in zip(words, readings)
        ]
        numbers = iter(cache.propose([p for own in proposals for p in own], unknown=True))
        for word, own in zip(words, proposals):
            made = list(itertools.islice(numbers, len(own)))
            for number, (_, _, values) in zip(made[1:], own[1:]):
                # The search adds the two reordering scores that apply, so the estimate must not.
                unused = sum(config.weights[c] * values[c] for c in config.columns_of(REORDERING))
                estimates = cache.store.options["estimate"]
                estimates[number] = np.float32(estimates[number]) - unused
            cache.unknown_lists[word] = cache.add_list(made)

    def _copy(self, word: bytes) -> Proposal:
        dropped = self._settings.drop_unknown and not re.search(rb"[0-9]", word)
        tokens = self._cache.tokens([] if dropped else [word])
        return Proposal([word], tokens, self._cache.blank_values())

    def _back_off(
        self, word: bytes, reading: Reading, options: dict[str, list[int]]
    ) -> Iterator[Proposal]:
        """The best translations of the reading's parts, in the same order."""
        cache, config = self._cache, self._config
        parts = [options[part][: _OPTIONS_PER_PART[len(reading.words)]] for part in reading.words]
        for chosen in itertools.product(*parts):
            values = cache.store.values[list(chosen)].sum(axis=0)
            values[config.columns_of(LM) + self._counts] = 0
            values[config.columns_of(REORDERING)] /= len(chosen)
            values[config.columns_of(BACKOFF)] = values_of(word.decode(errors="replace"), reading)
            yield Proposal([word], [t for one in chosen for t in cache.target(one).tokens], values)

    def _give(self, lists: Array, markup: Markup) -> None:
        cache = self._cache
        alternatives: dict[tuple[int, int], list[Given]] = {}
        for item in markup.translations:
            alternatives.setdefault((item.start, item.end), []).append(item)
        if markup.mode != "inclusive":
            for span, items in alternatives.items():
                wanted = [item.words for item in items if markup.mode == "constraint"]
                self._restrict(lists, *span, wanted)
        given = iter(cache.propose([self._given(i) for own in alternatives.values() for i in own]))
        for (start, end), items in alternatives.items():
            options = cache.options_of(lists[start, end - start - 1])
            options += itertools.islice(given, len(items))
            lists[start, end - start - 1] = cache.add_list(options)

    def _given(self, item: Given) -> Proposal:
        """As in Moses, the first table's scores share the probability equally."""
        values = self._cache.blank_values()
        columns = self._config.columns[self._config.of_kind(TABLE)[0].name]
        values[columns] = math.log(max(item.probability, math.exp(LOG_FLOOR))) / len(columns)
        return Proposal(item.source, self._cache.tokens(item.words), values)

    def _restrict(self, lists: Array, first: int, last: int, wanted: list[list[bytes]]) -> None:
        """Remove the options that overlap a marked span, unless they cover it with wanted words."""
        cache = self._cache
        for start in range(max(0, first - cache.longest + 1), last):
            for end in range(max(start, first) + 1, start + cache.longest + 1):
                covers = wanted and start <= first and end >= last
                options = cache.options_of(lists[start, end - start - 1]) if covers else []
                kept = [option for option in options if self._contains(option, wanted)]
                lists[start, end - start - 1] = cache.add_list(kept)

    def _contains(self, option: int, wanted: list[list[bytes]]) -> bool:
        text = b" %s " % b" ".join(self._cache.target(option).words)
        return any(b" %s " % b" ".join(words) in text for words in wanted)
