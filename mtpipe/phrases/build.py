"""Building the tables: two sorts, each a range of phrases at a time.

Occurrences are sorted by target phrase and counted, which gives the distinct pairs and c(e). The
pairs are sorted by source phrase, which gives c(f) and the order of the lines.
"""

from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from io import BytesIO
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np

from mtpipe.compression import GzipWriter
from mtpipe.files import atomic_path
from mtpipe.parallel import ordered_map
from mtpipe.phrases import reordering, smoothing
from mtpipe.phrases.concordance import Concordance, concordance
from mtpipe.phrases.corpus import Batch, Corpus
from mtpipe.phrases.counting import PAIR, count_pairs
from mtpipe.phrases.extraction import OCCURRENCE, batch_alignment, extract
from mtpipe.phrases.lexicon import set_weights
from mtpipe.phrases.ordering import Ranges
from mtpipe.phrases.pruning import best_rows
from mtpipe.phrases.scoring import Rows, score_pairs
from mtpipe.phrases.settings import PhraseSettings
from mtpipe.phrases.significance import Significance
from mtpipe.phrases.writer import table_lines
from mtpipe.progress import progress
from mtpipe.ragged import Array, frozen
from mtpipe.spill import Partitions

T = TypeVar("T")
R = TypeVar("R")
Take = Callable[[int], Array]  # the records of a range

TABLES = ("phrase-table.gz", "reordering-table.gz")
_PYTHON_BYTES = 200 << 20  # with Numba and the vocabularies
_BYTES_PER_TOKEN = 4000  # what a thread needs, and has waiting, for each word in a range


class Summary(NamedTuple):
    pairs: int
    written: int  # after pruning
    spilled: int  # bytes


class Index(NamedTuple):
    """The corpus, with all that has to be worked out from the whole of it."""

    corpus: Corpus
    sources: Ranges
    targets: Ranges
    concordances: list[Concordance]  # of both sides, for significance pruning


def index_corpus(corpus: Corpus, settings: PhraseSettings) -> Index:
    settings.check()
    set_weights(corpus)
    corpus = frozen(corpus)
    sides = [corpus.source, corpus.target] if settings.significance else []
    concordances = [frozen(concordance(side, settings.max_length)) for side in sides]
    return Index(corpus, Ranges(corpus.source), Ranges(corpus.target), concordances)


def build_tables(corpus: Corpus, folder: Path, settings: PhraseSettings) -> Summary:
    folder.mkdir(parents=True, exist_ok=True)
    builder = Builder(index_corpus(corpus, settings), settings)
    with Partitions(len(builder.sources), PAIR, builder.room * 2 // 3) as pairs:
        with Partitions(len(builder.targets), OCCURRENCE, builder.room // 3) as occurrences:
            builder.extract(corpus.batches, occurrences)
            having = builder.count(occurrences.take, range(len(occurrences)), pairs)
        written = builder.write(pairs.take, range(len(pairs)), having, folder)
    return Summary(int(having.sum()), written, occurrences.spilled + pairs.spilled)


class Builder:
    """The three passes. Each can be run on any part of its input."""

    def __init__(self, index: Index, settings: PhraseSettings) -> None:
        corpus, self.sources, self.targets, concordances = index
        self.corpus, self.settings = corpus, settings
        self.orient = reordering.MODELS.get(settings.reordering)
        # Threads get up to half of the memory, but two always run if they are asked for.
        per_thread = _BYTES_PER_TOKEN * len(corpus.target.tokens) // len(self.targets)
        self.threads = min(settings.threads, max(2, settings.memory // 2 // per_thread))
        nbytes = _PYTHON_BYTES + corpus.nbytes + self.threads * per_thread
        self.significance = None
        if settings.significance:
            self.significance = Significance(
                concordances[0], concordances[1], settings.significance
            )
            nbytes += self.significance.nbytes
        # Spilling costs little, so leave a margin for heavy ranges and for the allocator.
        self.room = max(0, settings.memory - nbytes) * 2 // 3

    def extract(self, batches: list[Batch], occurrences: Partitions) -> None:
        """Deal the occurrences by target phrase. Their order within a range does not matter."""

        def extract_batch(batch: Batch) -> None:
            alignment = batch_alignment(self.corpus, batch)
            for found in extract(alignment, self.settings.max_length):
                if self.orient:
                    self.orient(alignment, found)
                found["source"] += batch.source.start
                found["target"] += batch.target.start
                occurrences.scatter(
                    found, self.targets.find(found["target"], found["target_length"])
                )

        for _ in self._map(extract_batch, batches, "extracting"):
            pass

    def count(self, occurrences: Take, numbers: range, pairs: Partitions) -> Array:
        """Deal the pairs by source phrase, in order of target. Returns the counts of counts."""

        def count_range(number: int) -> tuple[Array, Array]:
            found = count_pairs(self.corpus, occurrences(number))
            if self.significance:
                self.significance.count_targets(found)
            return found, self.sources.find(found["source"], found["source_length"])

        having = smoothing.counts_of_counts(np.zeros(0, np.uint32))
        for found, ranges in self._map(count_range, numbers, "counting"):
            pairs.scatter(found, ranges)
            having += smoothing.counts_of_counts(found["count"])
        return having

    def write(self, pairs: Take, numbers: range, having: Array, folder: Path) -> int:
        """Score, prune and write the pairs. Returns the number of lines."""
        smooth = smoothing.METHODS[self.settings.smoothing](having)

        def write_range(number: int) -> tuple[int, list[bytes]]:
            rows = self._prune(score_pairs(self.corpus, pairs(number), smooth))
            return len(rows.pairs), self._compress(rows)

        lines = 0
        with ExitStack() as stack:
            names = TABLES if self.orient else TABLES[:1]
            paths = [stack.enter_context(atomic_path(folder / name)) for name in names]
            files = [stack.enter_context(open(path, "wb")) for path in paths]
            for count, members in self._map(write_range, numbers, "writing"):
                lines += count
                for file, member in zip(files, members):
                    file.write(member)
        return lines

    def _prune(self, rows: Rows) -> Rows:
        if self.settings.top:
            rows = rows.take(best_rows(rows.sources, rows.scores, self.settings.top))
        if self.significance:
            rows = rows.take(self.significance.significant_rows(rows))
        return rows

    def _compress(self, rows: Rows) -> list[bytes]:
        """A gzip member for each table."""
        scores = np.empty((len(rows.pairs), 0))
        if self.orient:
            scores = reordering.probabilities(rows.pairs["orientations"])
        members = BytesIO(), BytesIO()
        with GzipWriter(members[0]) as phrases, GzipWriter(members[1]) as orders:
            for phrase_lines, order_lines in table_lines(self.corpus, rows, scores):
                phrases.write(phrase_lines)
                orders.write(order_lines)
        return [member.getvalue() for member in members]

    def _map(self, function: Callable[[T], R], items: Sequence[T], label: str) -> Iterable[R]:
        results = ordered_map(function, items, self.threads)
        return progress(results, label, "parts", len(items))
