"""Neural scores for lines of text, for n-best lists, and for phrase tables."""

import itertools
import math
import re
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from mtpipe.files import TextFile, join_lines, parallel_blocks
from mtpipe.formats.n_best import Entry, read_lists
from mtpipe.neural.context import Reader
from mtpipe.neural.factors import check_factors
from mtpipe.neural.model import Model
from mtpipe.neural.scoring import score
from mtpipe.progress import log
from mtpipe.ragged import Array

MAX_PIECES = 4000  # the encoder's memory grows with the square of this
LISTS = 100  # scored at a time
LEAST_PROBABILITY = 1e-30  # decoders read tables as float32
_FACTORS = re.compile(r"(?<=[^ |])\|[^ ]+")


class TooLong(Exception):
    def __init__(self, index: int) -> None:
        super().__init__(f"is over {MAX_PIECES:,} pieces; put one sentence on each line")
        self.index = index


def score_pairs(
    model: Model, sources: Sequence[str], targets: Sequence[str], threads: int
) -> Array:
    """Rows of natural log probability, and pieces. A language model's sources are empty."""
    places = {line: place for place, line in enumerate(dict.fromkeys(sources))}
    owners = np.array([places[line] for line in sources], np.int64)
    distinct = model.card.vocabulary.sources(places)
    numbers = model.card.vocabulary.targets(targets)
    too_long = np.maximum(distinct.lengths()[owners], numbers.lengths()) > MAX_PIECES
    if too_long.any():
        raise TooLong(int(too_long.argmax()))
    return np.column_stack([score(model, distinct, numbers, owners, threads), numbers.lengths()])


def score_files(model: Model, files: list[TextFile], threads: int) -> Iterator[bytes]:
    totals, with_context = np.zeros(2), model.card.vocabulary.reader()
    for blocks in parallel_blocks(*files):
        targets = blocks[-1].lines()
        sources = blocks[0].lines() if model.card.shape.encoder else [""] * len(targets)
        check_factors(sources, len(model.card.vocabulary.factors), files[0], blocks[0].first_line)
        sources = [*map(with_context, sources)]
        lines = range(blocks[0].first_line, blocks[0].first_line + len(targets))
        scores = _located(model, sources, targets, threads, files[-1], lines)
        totals += scores.sum(0)
        yield join_lines(f"{logarithm:.4f}" for logarithm in scores[:, 0])
    if totals[1]:
        log.info(f"perplexity {math.exp(-totals[0] / totals[1]):.2f} over {totals[1]:,.0f} pieces")


def score_n_best(
    model: Model, source: TextFile | None, n_best: TextFile, name: str, threads: int
) -> Iterator[bytes]:
    """The list with one more feature. Its totals stay as they are."""
    pairs = _with_sources(read_lists(n_best), source, n_best, model.card.vocabulary.reader())
    while batch := [pair for group in itertools.islice(pairs, LISTS) for pair in group]:
        sources, entries = zip(*batch)
        if named := next((entry for entry in entries if name in entry.features), None):
            raise n_best.error(f"already has {name}; choose another --name", named.line)
        texts, lines = [entry.text for entry in entries], [entry.line for entry in entries]
        scores = _located(model, sources, texts, threads, n_best, lines)
        yield join_lines(entry.with_feature(name, row[:1]) for entry, row in zip(entries, scores))


def _with_sources(
    lists: Iterable[list[Entry]], source: TextFile | None, n_best: TextFile, with_context: Reader
) -> Iterator[list[tuple[str, Entry]]]:
    lines = enumerate(map(with_context, source.lines()) if source else itertools.repeat(""))
    for entries in lists:
        sentence = entries[0].sentence
        line = next((text for number, text in lines if number == sentence), None)
        if line is None:
            raise n_best.error(
                f"{source} has no sentence {sentence}; is it its source?", entries[0].line
            )
        yield [(line, entry) for entry in entries]
    if source and any(text.strip() for _, text in lines):
        log.warning("%s has more sentences than %s; is it that list's source?", source, n_best)


def score_table(model: Model, table: TextFile, threads: int) -> Iterator[bytes]:
    """The table with p(target phrase | source phrase) as its last score (Cho et al. 2014)."""
    if model.card.vocabulary.factors:
        raise table.error("cannot be scored with source factors; train a model without them")
    for block in table.blocks():
        rows = {
            n: line.split("|||") for n, line in enumerate(block.lines(), block.first_line) if line
        }
        if bad := next((number for number, row in rows.items() if len(row) < 3), None):
            raise table.error("is not a phrase pair; write source ||| target ||| scores", bad)
        sources, targets = ([_surface(row[side]) for row in rows.values()] for side in (0, 1))
        scores = _located(model, sources, targets, threads, table, list(rows))
        for row, (logarithm, _) in zip(rows.values(), scores):
            probability = max(math.exp(logarithm), LEAST_PROBABILITY)
            row[2] = f"{row[2].rstrip()} {probability:.6g}" + " " * (len(row) > 3)
        yield join_lines("|||".join(row) for row in rows.values())


def _surface(phrase: str) -> str:
    """A default system's table has a factor on each target word, as in house|12."""
    return _FACTORS.sub("", phrase)


def _located(
    model: Model,
    sources: Sequence[str],
    targets: Sequence[str],
    threads: int,
    file: TextFile,
    lines: Sequence[int],
) -> Array:
    try:
        return score_pairs(model, sources, targets, threads)
    except TooLong as error:
        raise file.error(str(error), lines[error.index]) from None
