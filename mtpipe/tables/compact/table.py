"""A compact table's file, and the table as a search sees it."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from mtpipe.errors import UserError
from mtpipe.formats import arrays
from mtpipe.phrases.pruning import best_rows
from mtpipe.phrases.scoring import PHRASE_SCORES
from mtpipe.phrases.smoothing import Smoothing
from mtpipe.ragged import Array, Ragged, offsets
from mtpipe.tables.compact.look_up import Contents, look_up
from mtpipe.tables.compact.rare import UNWEIGHTED, IndexedCorpus, Method
from mtpipe.tables.compact.rows import row_size
from mtpipe.tables.compact.suffixes import Suffixes
from mtpipe.tables.compact.targets import TargetCounts
from mtpipe.tables.compact.words import index_of, read_words
from mtpipe.tables.table import Pairs, Phrases

KIND, VERSION = "compact-table", 1


class CompactTable(NamedTuple):
    contents: Contents
    top: int | None  # the most rows for a source phrase
    gives_reordering: bool

    @property
    def longest(self) -> int:
        return self.contents.corpus.method.max_length

    def look_up(self, phrases: Phrases) -> Pairs:
        pairs = look_up(self.contents, phrases)
        if not self.gives_reordering:
            pairs = pairs._replace(reordering=np.empty((len(pairs.targets), 0), np.float32))
        return _best_pairs(pairs, self.top) if self.top else pairs

    def sample(self) -> list[list[bytes]]:
        words = self.contents.target_words.spellings
        spelt = (words.row(row).tobytes() for row in range(1, words.rows, 1 + words.rows // 20))
        return [[word[:-1]] for word in spelt if b"|||" not in word]


def _best_pairs(pairs: Pairs, top: int) -> Pairs:
    sizes = np.diff(pairs.starts)
    if not (sizes > top).any():
        return pairs
    rows = best_rows(np.repeat(np.arange(len(sizes)), sizes), pairs.scores, top)
    entries, entry_starts = Ragged(pairs.entries, pairs.entry_starts).take(rows)
    targets, scores, reordering = pairs.targets[rows], pairs.scores[rows], pairs.reordering[rows]
    return Pairs(
        offsets(np.minimum(sizes, top)), targets, scores, reordering, entries, entry_starts
    )


def save(path: Path, stored: dict[str, Array], corpus: IndexedCorpus, top: int | None) -> None:
    """`stored` has the phrases and their rows, and the source and target words."""
    columns = stored | {
        "sentences": corpus.sentences,
        "suffixes": corpus.suffixes.places,
        "target_buckets": corpus.targets.buckets,
        "target_cells": corpus.targets.cells,
        "kept": corpus.smoothing.kept,
        "discounts": corpus.smoothing.discounts,
    }
    if len(corpus.weights):
        columns["weights"] = corpus.weights
    settings = {
        "method": corpus.method._asdict(),
        "top": top,
        "pairs": corpus.smoothing.pairs,
        "suffixes": corpus.suffixes.size,
        "suffix_bits": corpus.suffixes.bits,
        "target_bits": corpus.targets.bits,
    }
    arrays.save(path, KIND, VERSION, columns, settings)


def load(path: Path, with_reordering: bool) -> CompactTable:
    """The checksum covers every byte, so look-up need not check what it reads."""
    columns, settings = arrays.load(path, KIND, VERSION)
    corpus = IndexedCorpus(
        columns["sentences"],
        Suffixes(columns["suffixes"], settings["suffix_bits"], settings["suffixes"]),
        TargetCounts(columns["target_buckets"], columns["target_cells"], settings["target_bits"]),
        Smoothing(columns["kept"], columns["discounts"], settings["pairs"]),
        Method(**settings["method"]),
        columns.get("weights", UNWEIGHTED),
    )
    if with_reordering and corpus.method.scores == PHRASE_SCORES:
        raise UserError("has no reordering scores; remove that feature from moses.ini", path)
    sources, targets = read_words(columns["source_words"]), read_words(columns["target_words"])
    phrases, method = columns["phrases"], corpus.method
    extracted = method.rare * method.max_length**2 * row_size(method.max_length, method.scores)
    most = max(extracted, int(phrases["numbers"].max(initial=0)))
    contents = Contents(phrases, columns["rows"], corpus, index_of(sources.hashes), targets, most)
    return CompactTable(contents, settings["top"], with_reordering)
