"""Aligning a stream of batches, and writing the results as text."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator

import numpy as np

from mtpipe.formats.giza import format_a3
from mtpipe.formats.links import format_links
from mtpipe.parallel import ordered_map
from mtpipe.progress import log, progress
from mtpipe.ragged import offsets
from mtpipe.wordalign.aligner import Job
from mtpipe.wordalign.decoding import Aligned, decode
from mtpipe.wordalign.settings import MAX_WORDS, WordAlignSettings


def aligned_text(
    jobs: Iterable[Job], settings: WordAlignSettings, form: str, threads: int
) -> Iterator[bytes]:
    """The output for each job, and then a summary on stderr."""

    def run(job: Job) -> tuple[bytes, dict[str, int]]:
        aligned = decode(job.scorer, job.batch, settings, job.cosines)
        return _format(job, aligned, form, settings.links == "reverse"), _tally(job, aligned)

    totals: Counter[str] = Counter()
    for text, tally in progress(ordered_map(run, jobs, threads), "aligning", "batches"):
        totals.update(tally)
        yield text
    summary = "{0[pairs]} pairs, {0[links]} links; {0[empty]} pairs with an empty side, "
    summary += "{0[long]} over {1} words, {0[unseen]} wholly unseen"
    log.info(summary.format(totals, MAX_WORDS))


def _tally(job: Job, aligned: Aligned) -> dict[str, int]:
    batch, usable = job.batch, job.batch.alignable()
    empty = np.minimum(batch.source.lengths(), batch.target.lengths()) == 0
    known = sum(
        np.diff(offsets(words["seen"][side.values])[side.starts])
        for side, words in zip(batch, job.scorer.words)
    )
    return {
        "pairs": batch.source.rows,
        "links": len(aligned.links.values),
        "empty": int(empty.sum()),
        "long": int((~usable & ~empty).sum()),
        "unseen": int((usable & (known == 0)).sum()),
    }


def _format(job: Job, aligned: Aligned, form: str, reverse: bool) -> bytes:
    if form == "a3":
        return b"".join(_a3_entry(job, aligned, row, reverse) for row in range(aligned.links.rows))
    text = format_links(aligned.links, aligned.probabilities if form == "probabilities" else None)
    if form == "scores":
        return b"".join(map(b"%.4f\t%b".__mod__, zip(aligned.scores, text.splitlines(True))))
    return text


def _a3_entry(job: Job, aligned: Aligned, row: int, reverse: bool) -> bytes:
    order = slice(None, None, -1 if reverse else 1)
    given, emitted = [
        [spellings.row(word).tobytes() for word in side.row(row).tolist()]
        for side, spellings in zip(job.batch, (words.spellings for words in job.vocabularies))
    ][order]
    links = aligned.links.row(row)[:, order].tolist()
    return format_a3(job.first_line + row, given, emitted, links, math.exp(aligned.scores[row]))
