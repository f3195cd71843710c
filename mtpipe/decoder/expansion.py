"""The phrase pairs of a path with several steps (Koehn and Hoang 2007).

The first step translates some factors of a phrase. Each later one adds factors: from another
translation of the same phrase with as many words, or by generating them word by word. Where a step
gives a factor that is already there, the two must agree.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from mtpipe.decoder.config import LEXICON, LM, Config, table_limit
from mtpipe.decoder.factors import source_view, view_of
from mtpipe.decoder.features import registry
from mtpipe.decoder.features.hooks import Room
from mtpipe.decoder.groups import fan_out, ranks
from mtpipe.decoder.mapping import BAR, Path, Step, factors_of
from mtpipe.decoder.model import Model
from mtpipe.decoder.options import estimates, new_store
from mtpipe.decoder.views import EVERY_WORD, entries_in, keys_in, merged, phrases_in, word_counts
from mtpipe.formats.table_reader import MAX_PHRASE_WORDS
from mtpipe.ragged import Array, Ragged, concatenate, offsets
from mtpipe.tables.table import SPAN, Pairs, Phrases

_TOGETHER = 256  # phrases, each of which may have thousands of pairs
_BY_GROUP = np.uint64(0x9E3779B97F4A7C15)


class Rows(NamedTuple):
    """Target phrases, in which a factor that no step has made yet is UNK."""

    owners: Array  # the source phrase of each, in rising order
    entries: Ragged
    scores: Array  # (row, column of the model)
    reordering: Array

    def take(self, rows: Array) -> "Rows":
        own = self.owners[rows], self.entries.take(rows), self.scores[rows]
        return Rows(*own, self.reordering[rows])


class Expander:
    """For one thread."""

    def __init__(self, model: Model, config: Config, most: int) -> None:
        """A phrase keeps at `most` so many rows from one step to the next."""
        self._model, self._config, self._most = model, config, most
        self._target, self._weights = config.factors.target, np.array([*config.weights, 0.0])
        self._whole = view_of(self._target, self._target)
        self._store = new_store(MAX_PHRASE_WORDS, self._weights, self._whole)
        self._features: dict[frozenset[int], registry.Features] = {}

    def pairs(self, path: Path, phrases: Phrases) -> Iterator[tuple[Phrases, int, Pairs]]:
        """Some phrases at a time, the first one's place, and pairs with a score in each column."""
        seen = phrases_in(source_view(self._config, self._config.bilingual), phrases)
        for first in range(0, len(phrases.spans), _TOGETHER):
            own = slice(first, first + _TOGETHER)
            some, some_seen = (one._replace(spans=one.spans[own]) for one in (phrases, seen))
            yield some, first, self._pairs(path, some, some_seen)

    def _pairs(self, path: Path, phrases: Phrases, seen: Phrases) -> Pairs:
        rows = self._translations(path.steps[0], phrases, seen)
        made = frozenset(path.steps[0].writes)
        for step in path.steps[1:]:
            lengths = word_counts(rows.entries)
            if step.generates:
                for position in range(lengths.max(initial=0)):
                    rows = self._generated(step, rows, made, position, seen)
            else:
                new = self._translations(step, phrases, seen)
                rows = self._extended(step, rows, made, rows.owners, new, EVERY_WORD, seen)
            made = made.union(step.writes)
        keys = keys_in(self._whole, rows.entries, EVERY_WORD)
        return _as_pairs(rows, len(phrases.spans))._replace(targets=keys)

    def _translations(self, step: Step, phrases: Phrases, seen: Phrases) -> Rows:
        asked = phrases_in(source_view(self._config, step.reads), phrases)
        rows = self._looked_up(step, asked, self._config.factors.delimiter)
        limit = min(table_limit(self._config, step.feature), self._most)
        if _exceeds(rows.owners, limit):
            scores = self._estimates(rows, frozenset(step.writes), seen)
            return rows.take(_best(rows.owners, scores, limit))
        return rows

    def _looked_up(self, step: Step, phrases: Phrases, delimiter: bytes) -> Rows:
        pairs = self._model[step.feature.name].look_up(phrases)
        owners = np.repeat(np.arange(len(phrases.spans)), np.diff(pairs.starts))
        view = view_of(step.writes, self._target, delimiter, BAR)
        entries = entries_in(view, Ragged(pairs.entries, pairs.entry_starts))
        scores = np.zeros((len(owners), len(self._weights)), np.float32)
        scores[:, self._config.columns[step.feature.name]] = pairs.scores
        return Rows(owners, entries, scores, pairs.reordering)

    def _generated(
        self, step: Step, rows: Rows, made: frozenset[int], position: int, seen: Phrases
    ) -> Rows:
        keys = keys_in(view_of(self._target, step.reads), rows.entries, position)
        distinct, groups = np.unique(keys, return_inverse=True)
        spans = np.zeros(len(distinct), SPAN)
        spans["key"] = distinct  # which is all that a generation table reads
        new = self._looked_up(step, seen._replace(spans=spans), BAR)
        return self._extended(step, rows, made, groups, new, position, seen)

    def _extended(
        self,
        step: Step,
        old: Rows,
        made: frozenset[int],
        groups: Array,
        new: Rows,
        position: int,
        seen: Phrases,
    ) -> Rows:
        """Each old row with each new one that its group owns, and that agrees with it."""
        shared = view_of(self._target, tuple(made.intersection(step.writes)))
        wanted = keys_in(shared, old.entries, position) + groups.astype(np.uint64) * _BY_GROUP
        offered = keys_in(shared, new.entries, EVERY_WORD)
        offered += new.owners.astype(np.uint64) * _BY_GROUP
        # A row with no word to change goes with a row that changes nothing.
        passing = word_counts(old.entries) <= max(position, 0)
        left, right = _matches(wanted, offered, passing)
        new = _with_blank(new)
        if _exceeds(old.owners[left], self._most):
            scores = self._estimates(old, made, seen)[left] + (new.scores @ self._weights)[right]
            kept = _best(old.owners[left], scores, self._most)
            left, right = left[kept], right[kept]
        old, new = old.take(left), new.take(right)
        taken = np.array([factor in step.writes for factor in self._target])
        entries = merged(old.entries, new.entries, self._whole.parts, taken, position)
        reordering = new.reordering if new.reordering.shape[1] else old.reordering
        return Rows(old.owners, entries, old.scores + new.scores, reordering)

    def _estimates(self, rows: Rows, made: frozenset[int], seen: Phrases) -> Array:
        """The scores out of context, as far as these factors decide them."""
        if made not in self._features:
            config, weights = self._config, self._weights[:-1].copy()
            for feature in config.of_kind(LM) + config.of_kind(LEXICON):
                weights[config.columns[feature.name]] *= factors_of(feature, "factor")[0] in made
            features = registry.load(replace(config, weights=weights.tolist()), self._model)
            self._features[made] = registry.with_room(features, Room(0, MAX_PHRASE_WORDS))
        return estimates(self._features[made], self._store, seen, _as_pairs(rows, len(seen.spans)))


def _as_pairs(rows: Rows, phrases: int) -> Pairs:
    starts = offsets(np.bincount(rows.owners, minlength=phrases))
    no_keys = np.zeros(len(rows.owners), np.uint64)
    return Pairs(starts, no_keys, rows.scores, rows.reordering, *rows.entries)


def _with_blank(rows: Rows) -> Rows:
    """With a last row that has no words and no scores."""
    blank = Ragged(np.frombuffer(b"\n", np.uint8), offsets([1]))
    scores, reordering = (np.pad(own, ((0, 1), (0, 0))) for own in (rows.scores, rows.reordering))
    return Rows(np.append(rows.owners, 0), concatenate([rows.entries, blank]), scores, reordering)


def _matches(wanted: Array, offered: Array, passing: Array) -> tuple[Array, Array]:
    """The places of all pairs of equal keys. A `passing` one gets just the place after the last."""
    order = np.argsort(offered, kind="stable")
    firsts, ends = (np.searchsorted(offered[order], wanted, side) for side in ("left", "right"))
    firsts[passing], ends[passing] = len(order), len(order) + 1
    left, places = fan_out(firsts, ends - firsts)
    return left, np.append(order, len(order))[places]


def _exceeds(owners: Array, limit: int) -> bool:
    return bool((owners[limit:] == owners[:-limit]).any())


def _best(owners: Array, scores: Array, limit: int) -> Array:
    """The rows with each owner's best scores, in their old order."""
    order = np.lexsort((-scores, owners))
    return np.sort(order[ranks(owners) < limit])
