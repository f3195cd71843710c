"""One thread's prepared options and their lists, as Python sees them."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from mtpipe.decoder.config import NO_LIMIT, TABLE, Config, backoff_options, table_limit
from mtpipe.decoder.coverage import WINDOW
from mtpipe.decoder.expansion import Expander
from mtpipe.decoder.factors import source_view
from mtpipe.decoder.features import junctions, registry
from mtpipe.decoder.features.hooks import NewPairs, Room
from mtpipe.decoder.lookup import as_phrases, find_lists, line_keys, split_lines
from mtpipe.decoder.mapping import Path
from mtpipe.decoder.model import Model
from mtpipe.decoder.options import Origin, add_options, fill_lists, finish_options, new_store
from mtpipe.decoder.records import NONE, RANKINGS, Full
from mtpipe.decoder.settings import Settings
from mtpipe.decoder.tokens import Tokens
from mtpipe.decoder.views import phrases_in
from mtpipe.formats.table_reader import split_entry
from mtpipe.ragged import Array, Ragged, offsets
from mtpipe.tables.table import Pairs, Phrases, Table
from mtpipe.vocabulary import as_array

FIRST_CAPACITY = 1 << 20  # options; memory is committed only as they are prepared
_TO_ALL = b"".join(bytes((0, target)) for target in range(256))  # links from the first word

Found = tuple[Array, Array]  # the source phrase and the number of each option


class Proposals(NamedTuple):
    """Options that no table has, a row each."""

    sources: list[bytes]  # the input's tokens, between spaces
    targets: list[list[bytes]]  # tokens, with all their factors
    values: Array
    reordering: Array  # as in `tables.table.Pairs`
    links: Sequence[bytes] = ()  # likewise, if they are known


class Target(NamedTuple):
    words: list[bytes]  # as they are output
    links: list[tuple[int, int]]  # source and target, counted within the phrase
    unknown: bool
    tokens: list[bytes]  # with their factors


class OptionCache:
    """Any method that adds to it may raise Full; call `clear` and start the lines again."""

    def __init__(self, model: Model, config: Config, settings: Settings) -> None:
        self._model, self._config = model, config
        self.spelling = Tokens(config, settings)
        self._most = settings.max_trans_opt_per_coverage or NO_LIMIT
        self._expander = Expander(model, config, settings.max_partial_trans_opt or NO_LIMIT)
        self.tables: list[tuple[Table, Origin]] = []
        for number, feature in enumerate(config.of_kind(TABLE)):
            limit = min(table_limit(config, feature), self._most)
            origin = Origin(number, config.columns[feature.name].start, limit)
            self.tables.append((model[feature.name], origin))
        longest = max(1, *(table.longest for table, _ in self.tables))
        self.longest = min(longest, settings.max_phrase_length, WINDOW)
        self.features = registry.load(config, model)
        self._capacity, self._hypotheses = FIRST_CAPACITY, 0
        self.clear(enlarge=False)

    def clear(self, enlarge: bool) -> None:
        self._capacity *= 2 if enlarge else 1
        weights = np.array([*self._config.weights, 0.0])
        self.store = new_store(self._capacity, weights, self.spelling.shown)
        self.unknown_lists: dict[bytes, int] = {}
        self._origins = self.store.options[["text_start", "entry_start", "entry_end", "unknown"]]
        self._targets: dict[int, Target] = {}
        self._words: dict[int, tuple[bytes, ...]] = {}
        self._make_room()

    def reserve(self, hypotheses: int) -> None:
        """Give the features room for a search with that many."""
        if hypotheses > self._hypotheses:
            self._hypotheses = hypotheses
            self._make_room()

    def _make_room(self) -> None:
        room = Room(self._hypotheses, self.store.word_capacity)
        self.features = registry.with_room(self.features, room)

    def from_tables(self, lines: bytes) -> tuple[Ragged, Array]:
        """For each line, the lists of its spans by start and length - 1; each word's bounds."""
        text, words, starts = split_lines(lines)
        lists, first_list = np.full((len(words), self.longest), NONE, np.int32), self.size("lists")
        self._check_room("lists", lists.size)
        phrases = Phrases(text, words, find_lists(self.store, text, words, starts, lists))
        if len(phrases.spans):
            self._list(first_list, self._from_paths(phrases))
        lists[self.store.lists["options"][lists] == 0] = NONE
        return Ragged(lists, starts), words

    def _from_paths(self, phrases: Phrases) -> list[Found]:
        lengths = phrases.spans["length"]
        found, counts = list[Found](), np.zeros(len(lengths), np.int64)
        for path in self._config.factors.paths:
            lacking = counts < backoff_options(self._config, path.steps[0].feature)
            chosen = np.flatnonzero(lacking & (lengths <= path.backoff) | (not path.backoff))
            some = phrases._replace(spans=phrases.spans[chosen])
            for owners, options in self._from_path(path, some):
                found.append((chosen[owners], options))
                counts[chosen] += np.bincount(owners, minlength=len(chosen))
        return found

    def _from_path(self, path: Path, phrases: Phrases) -> Iterator[Found]:
        step = path.steps[0]
        table, origin = self.tables[self._config.of_kind(TABLE).index(step.feature)]
        if self._config.factors.is_direct(path):
            asked = phrases_in(source_view(self._config, step.reads), phrases)
            yield self._add(phrases, table.look_up(asked), origin)
            return
        for some, first, pairs in self._expander.pairs(path, phrases):
            owners, options = self._add(some, pairs, Origin(origin.table, 0, self._most))
            yield first + owners, options

    def fill(self, phrases: Phrases, first_list: int, tables: list[tuple[Table, Origin]]) -> None:
        """Fill the phrases' new lists from these tables, which are asked by the phrases' keys."""
        self._list(first_list, [self._add(phrases, t.look_up(phrases), at) for t, at in tables])

    def _list(self, first_list: int, found: list[Found]) -> None:
        """The phrases' lists follow one another."""
        if not found:
            return
        owners, options = map(np.concatenate, zip(*found))
        order = np.argsort(owners, kind="stable")
        self._fill_lists(first_list + owners[order], options[order])

    def size(self, name: str) -> int:
        return int(self.store.sizes[name][0])

    def _check_room(self, name: str, rows: int) -> None:
        if self.size(name) + rows > len(getattr(self.store, name)):
            raise Full

    def _fill_lists(self, lists: Array, options: Array) -> None:
        self._check_room("ranked", RANKINGS * len(options))
        fill_lists(self.store, lists, options)

    def _add(self, phrases: Phrases, pairs: Pairs, origin: Origin) -> Found:
        """Returns those that are to be listed."""
        first, seen = self.size("options"), self.spelling.bilingual(phrases)
        if origin.table == NONE:  # no model has seen these links
            seen = seen._replace(spans=np.zeros_like(seen.spans))
        if not (added := add_options(self.features, self.store, seen, pairs, origin)):
            raise Full
        owners, rows, listed = added
        sources, targets = self.spelling.reordering_keys(phrases, pairs, rows)
        new = NewPairs(
            sources[owners], targets, rows - pairs.starts[owners], pairs.reordering[rows]
        )
        values = self.store.values[first : first + len(rows)]
        for hooks in registry.FEATURES:
            hooks.score_pairs(self._config, self._model, new, values)
        finish_options(self.features, self.store, first)
        return owners[listed], first + np.flatnonzero(listed)

    def blank_values(self, rows: int) -> Array:
        return np.zeros((rows, len(self.store.weights)), np.float32)

    def tokens(self, words: list[bytes]) -> list[bytes]:
        """Target words that no table gave, with the other factors that options have."""
        return list(map(self.spelling.of_word, words))

    def propose(self, proposals: Proposals, unknown: bool = False) -> Array:
        """Make an option of each. An unknown word is linked to all of its tokens."""
        sources = as_phrases(b"\n".join([*proposals.sources, b""]))
        lines = [b" ".join([*tokens, b"\n"]) for tokens in proposals.targets]
        links = proposals.links or [_TO_ALL[: 2 * len(own) * unknown] for own in proposals.targets]
        entries = list(map(bytes.__add__, lines, links))
        pairs = Pairs(
            np.arange(len(lines) + 1),
            line_keys(*split_lines(b"".join(lines))),
            proposals.values,
            proposals.reordering,
            as_array(b"".join(entries)).copy(),
            offsets(list(map(len, entries))),
        )
        return self._add(sources, pairs, Origin(NONE, 0, NO_LIMIT, unknown))[1]

    def copy(self, options: Array) -> Array:
        """New options, whose scores may be changed without a trace in the cache."""
        self._check_room("options", len(options))
        copies = self.size("options") + np.arange(len(options))
        self.store.sizes["options"] += len(options)
        self.store.options[copies] = self.store.options[options]
        self.store.values[copies] = self.store.values[options]
        return copies

    def favour(self, opening: bytes, ngrams: list[bytes], bonuses: Array) -> None:
        """Until `favour_none`, reward these n-grams where they join two phrases."""
        keys = line_keys(*split_lines(b"\n".join([opening, *ngrams, b""])))
        *others, own = self.features
        self.features = (*others, junctions.with_ngrams(own, keys[:1], keys[1:], bonuses))

    def favour_none(self) -> None:
        *others, own = self.features
        self.features = (*others, own._replace(ngrams=junctions.NO_NGRAMS))

    def add_lists(self, options: Sequence[int] | Array, sizes: Sequence[int]) -> list[int]:
        """Lists that take so many of the options in turn. An empty one is NONE."""
        first = self.size("lists")
        self._check_room("lists", len(sizes))
        self.store.sizes["lists"] += len(sizes)
        numbers = np.arange(first, first + len(sizes))
        self._fill_lists(np.repeat(numbers, sizes), np.array(options, np.int64))
        return np.where(sizes, numbers, NONE).tolist()

    def options_of(self, option_list: int) -> list[int]:
        """Best first, in the first ranking."""
        first, count = (0, 0) if option_list == NONE else self.store.lists[option_list].item()
        return self.store.ranked["number"][first : first + count].tolist()

    def words(self, option: int) -> tuple[bytes, ...]:
        """As they are output."""
        if option not in self._words:
            start, end = self._origins[option].item()[:2]
            self._words[option] = tuple(self.store.text[start:end].tobytes().split(b" ")[:-1])
        return self._words[option]

    def target(self, option: int) -> Target:
        if option not in self._targets:
            _, middle, end, unknown = self._origins[option].item()
            tokens, links = split_entry(self.store.text[middle:end].tobytes())
            self._targets[option] = Target(list(self.words(option)), links, unknown, tokens)
        return self._targets[option]
