"""Building a compact table: the passes of `phrases.build`, with fewer pairs and another ending."""

from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

import numpy as np

from mtpipe.formats import arrays
from mtpipe.jit import compiled
from mtpipe.parallel import ordered_map
from mtpipe.phrases.build import Builder, Counts, Index, Take
from mtpipe.phrases.corpus import Corpus
from mtpipe.phrases.pruning import best_rows
from mtpipe.phrases.scoring import PHRASE_SCORES, Rows
from mtpipe.phrases.settings import COMPACT_TABLE, COMPACT_TOP, PhraseSettings
from mtpipe.phrases.smoothing import Smoothing
from mtpipe.ragged import Array, offsets
from mtpipe.tables.compact import table
from mtpipe.tables.compact.look_up import PHRASE
from mtpipe.tables.compact.numbers import encode
from mtpipe.tables.compact.rare import UNWEIGHTED, IndexedCorpus, Method
from mtpipe.tables.compact.rows import pack_rows
from mtpipe.tables.compact.sentences import pack_batch
from mtpipe.tables.compact.suffixes import Suffixes, frequent_lengths, pack_suffixes
from mtpipe.tables.compact.targets import index_targets, repeated_targets
from mtpipe.tables.compact.words import phrase_key, read_words, spaced

_PART = "compact-table-part", 1

Part = tuple[Array, Array]  # some source phrases, and the bytes of their rows


def rare_count(tokens: int) -> int:
    """The most occurrences of a phrase that is not stored: 12 for a million source words.

    More make the table smaller and look-up slower. Size matters more as the corpus grows.
    """
    return min(max(round(tokens**0.5 / 80), 10), 64)


class CompactBuilder(Builder):
    def __init__(self, index: Index, settings: PhraseSettings) -> None:
        super().__init__(index, settings)
        self._concordance = index.concordances[0]
        # The significance of a pair takes the whole corpus to judge, so all such pairs are stored.
        self._rare = 0 if settings.significance else rare_count(len(self.corpus.source.tokens))
        self._sources = read_words(spaced(self.corpus.source.spellings))
        self._targets = read_words(spaced(self.corpus.target.spellings))
        self._stored = 0

    @cached_property
    def _frequent_lengths(self) -> Array:
        return frequent_lengths(self._concordance, self.settings.max_length, self._rare)

    def select(self, pairs: Array) -> tuple[Array, Array]:
        if not self._rare:
            return super().select(pairs)
        frequent = pairs["source_length"] <= self._frequent_lengths[pairs["source"]]
        targets = repeated_targets(self.corpus.target.tokens, self._targets.hashes, pairs)
        return pairs.take(np.flatnonzero(frequent)), targets

    def prune(self, rows: Rows) -> Rows:
        rows = super().prune(rows)
        return rows.take(best_rows(rows.sources, rows.scores, self.settings.top or COMPACT_TOP))

    def write(self, pairs: Take, numbers: range, counts: Counts, folder: Path) -> int:
        smoothing = self.estimate(counts)
        self._save(self._pack(pairs, numbers, smoothing), counts, smoothing, folder)
        return self._stored

    def write_part(self, pairs: Take, numbers: range, counts: Counts, folder: Path) -> None:
        phrases, rows = self._pack(pairs, numbers, self.estimate(counts))
        arrays.save(folder / "part", *_PART, {"phrases": phrases, "rows": rows})

    def join(self, parts: list[Path], counts: Counts, folder: Path) -> None:
        files = [arrays.load(part / "part", *_PART)[0] for part in parts]
        whole = _joined((file["phrases"], file["rows"]) for file in files)
        self._save(whole, counts, self.estimate(counts), folder)

    def _pack(self, pairs: Take, numbers: range, smoothing: Smoothing) -> Part:
        ranges = list(self.score(pairs, numbers, smoothing, self._pack_range))
        self._stored = sum(size for size, _ in ranges)
        return _joined(part for _, part in ranges)

    def _pack_range(self, corpus: Corpus, rows: Rows, orientations: Array) -> tuple[int, Part]:
        scores = np.hstack((rows.scores, orientations))
        numbers, row_starts = pack_rows(corpus.target.tokens, rows.pairs, scores)
        data, number_starts = encode(numbers)
        firsts = np.flatnonzero(np.diff(rows.sources, prepend=-1))
        phrases = np.empty(len(firsts), PHRASE)
        phrases["key"] = _keys(corpus.source.tokens, self._sources.hashes, rows.pairs[firsts])
        phrases["start"] = number_starts[row_starts[firsts]]
        phrases["numbers"] = np.diff(row_starts[firsts], append=len(numbers))
        return len(rows.pairs), (phrases, data)

    def _save(self, whole: Part, counts: Counts, smoothing: Smoothing, folder: Path) -> None:
        settings, (phrases, rows) = self.settings, whole
        sentences, suffixes, largest, weights = self._pack_corpus()
        scores = PHRASE_SCORES + self.reordering_scores
        hierarchical = settings.reordering == "hier"
        method = Method(settings.max_length, hierarchical, scores, self._rare, largest)
        corpus = IndexedCorpus(
            sentences, suffixes, index_targets(counts.targets), smoothing, method, weights
        )
        stored = {
            "phrases": phrases[np.argsort(phrases["key"], kind="stable")],
            "rows": rows,
            "source_words": self._sources.spellings.values,
            "target_words": self._targets.spellings.values,
        }
        table.save(folder / COMPACT_TABLE, stored, corpus, settings.top)

    def _pack_corpus(self) -> tuple[Array, Suffixes, int, Array]:
        """The sentences, their index, the most numbers in a sentence pair, and their weights."""
        if not self._rare:
            return np.zeros(0, np.uint8), Suffixes(np.zeros(0, np.uint8), 0, 0), 0, UNWEIGHTED
        batches, places = (
            self.corpus.batches,
            np.empty(len(self.corpus.source.tokens) - 1, np.int64),
        )
        pieces, size, largest = [], 0, 0
        packed = ordered_map(lambda batch: pack_batch(self.corpus, batch), batches, self.threads)
        for batch, piece in zip(batches, packed):
            places[batch.source.start : batch.source.stop - 1] = piece.places + size
            pieces.append(piece.data)
            size, largest = size + len(piece.data), max(largest, piece.largest)
        weights = np.stack((offsets([*map(len, pieces)])[:-1], [b.weight for b in batches]), 1)
        changes = weights[np.diff(weights[:, 1], prepend=1) != 0]
        return np.concatenate(pieces), pack_suffixes(self._concordance, places), largest, changes


def _joined(parts: Iterable[Part]) -> Part:
    phrases, rows = zip((np.zeros(0, PHRASE), np.zeros(0, np.uint8)), *parts)
    whole = np.concatenate(phrases).view(PHRASE)
    whole["start"] += np.repeat(offsets([*map(len, rows)])[:-1], [*map(len, phrases)])
    return whole, np.concatenate(rows)


@compiled
def _keys(source: Array, hashes: Array, pairs: Array) -> Array:
    keys = np.empty(len(pairs), np.uint64)
    for i, pair in enumerate(pairs):
        keys[i] = phrase_key(hashes, source[pair.source : pair.source + pair.source_length])
    return keys
