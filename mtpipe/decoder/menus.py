"""Which options each span of the input has: from the tables, from markup, or a copy of the word."""

import math
import re

import numpy as np

from mtpipe.decoder.config import TABLE, Config, whole_number
from mtpipe.decoder.coverage import WINDOW
from mtpipe.decoder.model import Model
from mtpipe.decoder.options import (
    TABLE_PLACE,
    PhraseFeatures,
    add_menu,
    add_option,
    collect,
    new_options,
)
from mtpipe.decoder.records import NONE
from mtpipe.decoder.settings import Settings
from mtpipe.decoder.translations import unpack
from mtpipe.formats.table_reader import LOG_FLOOR
from mtpipe.formats.xml_input import Given
from mtpipe.ragged import Array, Ragged, frozen
from mtpipe.vocabulary import as_array, split_words

FIRST_CAPACITY = 1 << 20  # options; memory is committed only as they are prepared


class Menus:
    """One thread's options. Any method may raise Full; call `clear` and start the lines again."""

    def __init__(
        self, model: Model, config: Config, settings: Settings, features: PhraseFeatures
    ) -> None:
        self._settings, self._features = settings, features
        tables = config.of_kind(TABLE)
        self._tables = tuple(model.tables[feature.name] for feature in tables)
        self._first_columns = config.columns[tables[0].name]
        self._places = np.empty(len(tables), TABLE_PLACE)
        for i, (feature, table) in enumerate(zip(tables, self._tables)):
            limits = (whole_number(config.ini, feature, "table-limit", 20), len(table.targets) + 1)
            limit = min(n for n in (*limits, settings.max_trans_opt_per_coverage) if n)
            self._places[i] = config.columns[feature.name].start, limit
        longest = max(1, *(int(table.longest[0]) for table in self._tables))
        self._longest = min(longest, settings.max_phrase_length, WINDOW)
        self._capacity = FIRST_CAPACITY
        self.clear(enlarge=False)

    def clear(self, enlarge: bool) -> None:
        self._capacity *= 2 if enlarge else 1
        lms = len(self._features.language_models.models)
        self.store = new_options(self._capacity, len(self._features.weights), lms)
        self._copies: dict[bytes, int] = {}

    def look_up(self, lines: bytes, given: list[list[Given]]) -> Ragged:
        """A row for each line, which holds the menus of its spans by start and length - 1."""
        text = as_array(lines)
        words, starts = split_words(text, lines.count(b"\n"))
        menus = np.full((len(words), self._longest), NONE, np.int32)
        collect(self._tables, self._places, self._features, self.store, text, words, starts, menus)
        if any(given):
            longest = max(item.end - item.start for line in given for item in line)
            padding = max(0, longest - self._longest)
            menus = np.pad(menus, ((0, 0), (0, padding)), constant_values=NONE)
            for line, translations in enumerate(given):
                self._give(Ragged(menus, starts).row(line), translations)
        for position in np.flatnonzero(menus[:, 0] == NONE).tolist():
            menus[position, 0] = self._copy(lines[slice(*words[position])])
        return Ragged(menus, starts)

    def _copy(self, word: bytes) -> int:
        if word not in self._copies:
            dropped = self._settings.drop_unknown and not re.search(rb"[0-9]", word)
            entry = b"\n" if dropped else word + b" \n\0\0"
            self._copies[word] = self._menu([self._option(entry, None)])
        return self._copies[word]

    def _option(self, entry: bytes, logprob: float | None) -> int:
        """As in Moses, the first table's scores share the probability equally."""
        columns = self._first_columns
        shares = [] if logprob is None else [logprob / len(columns)] * len(columns)
        scores = frozen(np.array(shares, np.float32))
        return add_option(self._features, self.store, as_array(entry), columns[0], scores)

    def _menu(self, options: list[int]) -> int:
        return add_menu(self.store, np.array(options)) if options else NONE

    def _options_of(self, menu: int) -> list[int]:
        first, count, _ = (0, 0, 0) if menu == NONE else self.store.menus[menu].item()
        return self.store.choices["item"][first : first + count].tolist()

    def _give(self, menus: Array, translations: list[Given]) -> None:
        """Apply a sentence's markup, as -xml-input says."""
        alternatives: dict[tuple[int, int], list[Given]] = {}
        for item in translations:
            alternatives.setdefault((item.start, item.end), []).append(item)
        if self._settings.xml_input != "inclusive":
            for span, items in alternatives.items():
                self._restrict(menus, *span, [item.words for item in items])
        for (start, end), items in alternatives.items():
            options = self._options_of(menus[start, end - start - 1])
            for item in items:
                logprob = math.log(max(item.probability, math.exp(LOG_FLOOR)))
                options.append(self._option(_spaced(item.words) + b"\n", logprob))
            menus[start, end - start - 1] = self._menu(options)

    def _restrict(self, menus: Array, first: int, last: int, wanted: list[list[bytes]]) -> None:
        """Remove the options that overlap a marked span, unless they meet its constraint."""
        for start in range(max(0, first - self._longest + 1), last):
            for end in range(max(start, first) + 1, start + self._longest + 1):
                options = self._options_of(menus[start, end - start - 1])
                if self._settings.xml_input == "exclusive" or start > first or end < last:
                    options = []
                kept = [option for option in options if self._contains(option, wanted)]
                menus[start, end - start - 1] = self._menu(kept)

    def _contains(self, option: int, wanted: list[list[bytes]]) -> bool:
        text = b" " + _spaced(unpack(self.store, option, 0, 0).words)
        return any(b" " + _spaced(words) in text for words in wanted)


def _spaced(words: list[bytes]) -> bytes:
    return b"".join(word + b" " for word in words)
