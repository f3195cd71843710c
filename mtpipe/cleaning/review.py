"""A second look at the pairs that the simple rules keep.

Models learn from a sample. One pass then scores every pair, and the last gives the verdicts, once
repeats are known. Only a pair that is otherwise sound counts as the first of its kind.
"""

import tempfile
from collections.abc import Iterable, Iterator
from functools import partial
from io import BufferedIOBase

import numpy as np

from mtpipe.cleaning.repeats import Repeats, pair_keys
from mtpipe.cleaning.scores import COLUMNS, SCORES, Judge, learn, unscored
from mtpipe.cleaning.spool import Spool
from mtpipe.cleaning.translations import FEWEST_PAIRS
from mtpipe.cleaning.words import read_words
from mtpipe.errors import UserError
from mtpipe.files import StrPath, join_lines
from mtpipe.parallel import ordered_map
from mtpipe.progress import log, progress
from mtpipe.ragged import Array
from mtpipe.spill import Partitions
from mtpipe.text.clean import KEPT, Judged
from mtpipe.text.clean_settings import CleanSettings
from mtpipe.wordalign.aligner import WordAligner

_SAMPLE_BYTES = 12 << 20
_MEMORY = 4 << 20


def review(
    blocks: Iterable[Judged],
    settings: CleanSettings,
    model: StrPath | None,
    table: BufferedIOBase | None,
    threads: int,
) -> Iterator[Judged]:
    """`model` is a saved word aligner, and `table` gets a row of scores for every pair."""
    aligner = WordAligner.load(model, threads) if model else None
    with tempfile.TemporaryFile() as file:
        spool = Spool(blocks, file)
        judge = _learn(spool, settings, aligner, threads)
        if table:
            table.write(join_lines(["\t".join(["line", "verdict", *COLUMNS])]))
        for batch, scores in _scored(spool, judge, threads):
            found = zip(batch.verdicts, judge.verdicts(scores, settings.noisy).tolist())
            batch = batch._replace(verdicts=[new if old == KEPT else old for old, new in found])
            if table:
                table.write(join_lines(_rows(batch, scores)))
            yield batch


def _learn(
    spool: Spool, settings: CleanSettings, aligner: WordAligner | None, threads: int
) -> Judge:
    judge = learn(read_words(*spool.sample(_SAMPLE_BYTES)), aligner, threads)
    if not judge.translations:
        problem = f"under {FEWEST_PAIRS} different, usable pairs are too few to learn from"
        if not settings.noisy:
            raise UserError(f"{problem}; give more")
        log.warning("%s, so misaligned pairs and wrong languages may stay", problem)
    return judge._replace(strictness=settings.strictness)


def _scored(spool: Spool, judge: Judge, threads: int) -> Iterator[tuple[Judged, Array]]:
    with (
        Partitions(spool.most_batches, SCORES, _MEMORY) as saved,
        Repeats(spool.pairs, spool.most_batches) as repeats,
    ):
        results = ordered_map(partial(_score, judge), spool, threads)
        for number, (scores, keys) in enumerate(progress(results, "scoring", "batches")):
            saved.append(number, scores)
            repeats.add(number, keys)
        repeats.compare()
        for number, batch in enumerate(spool):
            scores = saved.take(number)
            scores["same_wording"], scores["same_frame"] = repeats.take(number, len(scores))
            yield batch, scores


def _score(judge: Judge, batch: Judged) -> tuple[Array, Array]:
    """The scores of all the pairs, and the keys of the sound ones."""
    rows = np.flatnonzero([verdict == KEPT for verdict in batch.verdicts])
    words = read_words(*([side[row] for row in rows] for side in (batch.sources, batch.targets)))
    scores, keys = unscored(len(batch.verdicts)), pair_keys(words)
    scores[rows], keys["row"] = judge.scores(words), rows
    return scores, keys[judge.passed(scores[rows])]


def _rows(batch: Judged, scores: Array) -> Iterator[str]:
    form = "\t".join(["%d", "%s", *["%.4g"] * len(COLUMNS)])
    for line, (verdict, row) in enumerate(zip(batch.verdicts, scores.tolist()), batch.first_line):
        yield form % (line, verdict, *row)
