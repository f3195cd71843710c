"""Building the tables: two sorts, each a range of phrases at a time.

Occurrences are sorted by target phrase and counted, which gives the distinct pairs and c(e). The
pairs are sorted by source phrase, which gives c(f) and the order of the lines.
"""

import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from io import BytesIO
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np

from mtpipe.compression import GzipWriter
from mtpipe.files import atomic_path
from mtpipe.memory import default_budget
from mtpipe.parallel import ordered_map
from mtpipe.phrases import reordering, smoothing
from mtpipe.phrases.concordance import Concordance, concordance
from mtpipe.phrases.corpus import Batch, Corpus, by_frequency
from mtpipe.phrases.counting import PAIR, count_pairs
from mtpipe.phrases.extraction import OCCURRENCE, batch_alignment, extract
from mtpipe.phrases.gaps import rule_ranges
from mtpipe.phrases.lexicon import set_weights
from mtpipe.phrases.ordering import Ranges
from mtpipe.phrases.patterns import with_labels
from mtpipe.phrases.pruning import best_rows
from mtpipe.phrases.reordering import REORDERING_SCORES
from mtpipe.phrases.scoring import Rows, score_pairs
from mtpipe.phrases.settings import TEXT_TABLES, PhraseSettings
from mtpipe.phrases.significance import Significance
from mtpipe.phrases.smoothing import Smoothing
from mtpipe.phrases.writer import table_lines
from mtpipe.progress import progress
from mtpipe.ragged import Array, frozen
from mtpipe.spill import Partitions

T = TypeVar("T")
R = TypeVar("R")
Take = Callable[[int], Array]  # the records of a range
Encode = Callable[[Corpus, Rows, Array], R]  # the array has the reordering scores

_PYTHON_BYTES = 200 << 20  # with Numba and the vocabularies
_NO_TARGETS = np.zeros(0, np.uint64)


class Summary(NamedTuple):
    pairs: int
    written: int  # after pruning
    spilled: int  # bytes


class Index(NamedTuple):
    """The corpus, with all that has to be worked out from the whole of it."""

    corpus: Corpus
    sources: Ranges
    targets: Ranges
    concordances: list[Concordance]  # of the source, and of the target, as far as they are needed


def index_corpus(corpus: Corpus, settings: PhraseSettings) -> Index:
    settings.check()
    if settings.hierarchical or settings.compact:
        renumbered = with_labels if settings.hierarchical else by_frequency
        corpus = Corpus(renumbered(corpus.source), renumbered(corpus.target), corpus.batches)
    set_weights(corpus)
    corpus = frozen(corpus)
    if settings.hierarchical:
        return Index(corpus, *rule_ranges(corpus, settings), [])
    sides = (
        [corpus.source, corpus.target]
        if settings.significance
        else [corpus.source] * settings.compact
    )
    concordances = [frozen(concordance(side, settings.max_length)) for side in sides]
    return Index(corpus, Ranges(corpus.source), Ranges(corpus.target), concordances)


class Counts(NamedTuple):
    """What counting learns beside the pairs."""

    having: Array  # the counts of counts
    targets: Array  # whatever the kind of table keeps about target phrases


def add_counts(parts: Sequence[Counts]) -> Counts:
    having = sum((part.having for part in parts), smoothing.counts_of_counts(np.zeros(0, int)))
    return Counts(having, np.concatenate([_NO_TARGETS, *(part.targets for part in parts)]))


class Builder:
    """The three passes, which end in Moses's text. Each can be run on any part of its input."""

    occurrence, pair = OCCURRENCE, PAIR  # the records that are dealt into ranges
    bytes_per_token = 4000  # what a thread needs, and has waiting, for each word in a range

    def __init__(self, index: Index, settings: PhraseSettings) -> None:
        corpus, self.sources, self.targets, concordances = index
        self.corpus, self.settings = corpus, settings
        self.reordering_scores = 0 if settings.reordering == "none" else REORDERING_SCORES
        self.names: Sequence[str] = TEXT_TABLES if self.reordering_scores else TEXT_TABLES[:1]
        memory = default_budget() if settings.memory is None else settings.memory
        # Threads get up to half of the memory, but two always run if they are asked for.
        per_thread = self.bytes_per_token * len(corpus.target.tokens) // len(self.targets)
        self.threads = min(settings.threads, max(2, memory // 2 // per_thread))
        nbytes = _PYTHON_BYTES + corpus.nbytes + self.threads * per_thread
        nbytes += sum(c.positions.nbytes + c.sentences.nbytes for c in concordances)
        self.significance = None
        if settings.significance:
            self.significance = Significance(
                concordances[0], concordances[1], settings.significance
            )
        # Spilling costs little, so leave a margin for heavy ranges and for the allocator.
        self.room = max(0, memory - nbytes) * 2 // 3

    def build(self, folder: Path) -> Summary:
        folder.mkdir(parents=True, exist_ok=True)
        with Partitions(len(self.sources), self.pair, self.room * 2 // 3) as pairs:
            with Partitions(len(self.targets), self.occurrence, self.room // 3) as occurrences:
                self.extract(self.corpus.batches, occurrences)
                counts = self.count(occurrences.take, range(len(occurrences)), pairs)
            written = self.write(pairs.take, range(len(pairs)), counts, folder)
        return Summary(int(counts.having.sum()), written, occurrences.spilled + pairs.spilled)

    def extract(self, batches: list[Batch], occurrences: Partitions) -> None:
        """Deal the occurrences by target phrase. Their order within a range does not matter."""

        def extract_batch(batch: Batch) -> None:
            for found, ranges in self.occurrences_in(batch):
                occurrences.scatter(found, ranges)

        for _ in self._map(extract_batch, batches, "extracting"):
            pass

    def occurrences_in(self, batch: Batch) -> Iterator[tuple[Array, Array]]:
        """Some at a time, with the range of each one's target phrase."""
        alignment = batch_alignment(self.corpus, batch)
        for found in extract(alignment, self.settings.max_length):
            if self.reordering_scores:
                reordering.orient_all(alignment, found, self.settings.reordering == "hier")
            found["source"] += batch.source.start
            found["target"] += batch.target.start
            if batch.weight > 1:
                found["weight"] = batch.weight
            yield found, self.targets.find(found["target"], found["target_length"])

    def count(self, occurrences: Take, numbers: range, pairs: Partitions) -> Counts:
        """Deal the pairs by source phrase, in order of target."""

        def count_range(number: int) -> tuple[Array, Array, Counts]:
            found = self.counted(occurrences(number))
            if self.significance:
                self.significance.count_targets(found)
            having = smoothing.counts_of_counts(found["count"])
            found, targets = self.select(found)
            return found, self.source_ranges(found), Counts(having, targets)

        parts = []
        for found, ranges, counts in self._map(count_range, numbers, "counting"):
            pairs.scatter(found, ranges)
            parts.append(counts)
        return add_counts(parts)

    def counted(self, occurrences: Array) -> Array:
        return count_pairs(self.corpus, occurrences)

    def source_ranges(self, pairs: Array) -> Array:
        return self.sources.find(pairs["source"], pairs["source_length"])

    def select(self, pairs: Array) -> tuple[Array, Array]:
        """The counted pairs that go on to be scored, and `Counts.targets` for them all."""
        return pairs, _NO_TARGETS

    def score(
        self, pairs: Take, numbers: range, method: Smoothing, encode: Encode[R]
    ) -> Iterable[R]:
        """Score and prune each range, and encode its rows and their reordering scores."""

        def score_range(number: int) -> R:
            corpus, rows = self.scored(pairs(number), method)
            rows = self.prune(rows)
            orientations = reordering.probabilities(rows.pairs, self.reordering_scores)
            return encode(corpus, rows, orientations)

        return self._map(score_range, numbers, "writing")

    def scored(self, pairs: Array, smoothing: Smoothing) -> tuple[Corpus, Rows]:
        """The rows of a range, and the corpus in which their places lie."""
        return self.corpus, score_pairs(self.corpus, pairs, smoothing)

    def prune(self, rows: Rows) -> Rows:
        if self.settings.top:
            rows = rows.take(best_rows(rows.sources, rows.scores, self.settings.top))
        if self.significance:
            rows = rows.take(self.significance.significant_rows(rows))
        return rows

    def estimate(self, counts: Counts) -> Smoothing:
        return smoothing.METHODS[self.settings.smoothing](counts.having)

    def write(self, pairs: Take, numbers: range, counts: Counts, folder: Path) -> int:
        """Returns the number of pairs that were written."""
        lines = 0
        with ExitStack() as stack:
            paths = [stack.enter_context(atomic_path(folder / name)) for name in self.names]
            files = [stack.enter_context(open(path, "wb")) for path in paths]
            for size, members in self.score(pairs, numbers, self.estimate(counts), self._compress):
                lines += size
                for file, member in zip(files, members):
                    file.write(member)
        return lines

    def write_part(self, pairs: Take, numbers: range, counts: Counts, folder: Path) -> None:
        """Write some of the ranges, in a folder of their own, for `join`."""
        self.write(pairs, numbers, counts, folder)

    def join(self, parts: list[Path], counts: Counts, folder: Path) -> None:
        """Gzip files are joined end to end."""
        for name in self.names:
            with atomic_path(folder / name) as path, open(path, "wb") as whole:
                for part in parts:
                    with open(part / name, "rb") as file:
                        shutil.copyfileobj(file, whole, 1 << 20)

    def _compress(self, corpus: Corpus, rows: Rows, orientations: Array) -> tuple[int, list[bytes]]:
        """The number of lines, and a gzip member for each table."""
        members = BytesIO(), BytesIO()
        with GzipWriter(members[0]) as phrases, GzipWriter(members[1]) as orders:
            for phrase_lines, order_lines in table_lines(corpus, rows, orientations):
                phrases.write(phrase_lines)
                orders.write(order_lines)
        return len(rows.pairs), [member.getvalue() for member in members]

    def _map(self, function: Callable[[T], R], items: Sequence[T], label: str) -> Iterable[R]:
        results = ordered_map(function, items, self.threads)
        return progress(results, label, "parts", len(items))
