"""One thread's prepared options and menus, as Python sees them."""

from collections.abc import Sequence

import numpy as np

from mtpipe.decoder.config import TABLE, Config, whole_number
from mtpipe.decoder.coverage import WINDOW
from mtpipe.decoder.factors import NO_FACTOR
from mtpipe.decoder.lookup import TABLE_PLACE, collect
from mtpipe.decoder.model import Model
from mtpipe.decoder.options import (
    PhraseFeatures,
    add_menu,
    add_option,
    new_options,
)
from mtpipe.decoder.records import NONE
from mtpipe.decoder.settings import Settings
from mtpipe.formats.table_reader import read_entry
from mtpipe.ragged import Array, Ragged, frozen
from mtpipe.vocabulary import as_array, split_words

FIRST_CAPACITY = 1 << 20  # options; memory is committed only as they are prepared
_NO_LIMIT = 1 << 22  # options for one phrase


class OptionCache:
    """Any method that adds to it may raise Full; call `clear` and start the lines again."""

    def __init__(
        self, model: Model, config: Config, settings: Settings, features: PhraseFeatures
    ) -> None:
        self._features, self._suffix = features, NO_FACTOR if config.factored else b""
        tables = config.of_kind(TABLE)
        self._tables = tuple(model.tables[feature.name] for feature in tables)
        self._places = np.empty(len(tables), TABLE_PLACE)
        for i, feature in enumerate(tables):
            limits = (whole_number(config.ini, feature, "table-limit", 20), _NO_LIMIT)
            limit = min(n for n in (*limits, settings.max_trans_opt_per_coverage) if n)
            self._places[i] = i, config.columns[feature.name].start, limit
        longest = max(1, *(table.longest for table in self._tables))
        self.longest = min(longest, settings.max_phrase_length, WINDOW)
        self._capacity = FIRST_CAPACITY
        self.clear(enlarge=False)

    def clear(self, enlarge: bool) -> None:
        self._capacity *= 2 if enlarge else 1
        lms = len(self._features.language_models.models)
        self.store = new_options(self._capacity, len(self._features.weights), lms)
        self.unknown_menus: dict[bytes, int] = {}

    def from_tables(self, lines: bytes) -> tuple[Ragged, Array]:
        """For each line, the menus of its spans by start and length - 1; each word's bounds."""
        text = as_array(lines)
        words, starts = split_words(text, lines.count(b"\n"))
        menus = np.full((len(words), self.longest), NONE, np.int32)
        self._pairs = tuple(table.whole for table in self._tables)
        collect(self._pairs, self._places, self._features, self.store, text, words, starts, menus)
        return Ragged(menus, starts), words

    def blank_values(self) -> Array:
        return np.zeros(len(self._features.weights), np.float32)

    def tokens(self, words: list[bytes]) -> bytes:
        """Words from the input, as the tables would spell them."""
        return b"".join(word + self._suffix + b" " for word in words)

    def tokens_of(self, option: int) -> bytes:
        """A table option's words, with their factors."""
        found = self.store.options[option]
        table = self._pairs[found["table"]]
        words, _ = read_entry(Ragged(table.entries, table.entry_starts), found["row"])
        return b"".join(word + b" " for word in words)

    def add_option(
        self, source: list[bytes], tokens: bytes, values: Array, unknown: bool = False
    ) -> int:
        """An unknown word is linked to all of its tokens."""
        links = (bytes((0, j)) for j in range(min(tokens.count(b" "), 256) * unknown))
        entry = as_array(b"".join((tokens, b"\n", *links)))
        line = as_array(b" ".join(source) + b"\n")
        return add_option(self._features, self.store, line, entry, frozen(values), unknown)

    def add_menu(self, options: Sequence[int]) -> int:
        return add_menu(self.store, np.array(options)) if options else NONE

    def options_of(self, menu: int) -> list[int]:
        """Best first, for monotone order."""
        first, count, _ = (0, 0, 0) if menu == NONE else self.store.menus[menu].item()
        return self.store.choices["item"][first : first + count].tolist()
