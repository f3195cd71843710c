"""Sentence alignment by self-training: align, learn from the beads, and align again."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from mtpipe.formats.beads import Bead
from mtpipe.parallel import ordered_map
from mtpipe.progress import progress
from mtpipe.ragged import Array, Ragged, offsets
from mtpipe.sentalign.band import band_around, find_anchors
from mtpipe.sentalign.estimate import Priors, estimate, gale_church
from mtpipe.sentalign.lattice import choose, spans
from mtpipe.sentalign.lexicon import Lexicon, Stems, evidence, learn, prepare
from mtpipe.sentalign.lexicon import Settings as LS
from mtpipe.sentalign.model import SHAPES, Model
from mtpipe.sentalign.search import CANDIDATE, candidates
from mtpipe.sentalign.sentences import Document, describe
from mtpipe.sentalign.stems import Words

Pair = tuple[Document, Document]


class Settings(NamedTuple):
    rounds: int = 5
    letters: tuple[int, ...] = (4, 6)
    weight: float = 0.7
    sure: float = 0.5
    lexicon: LS = LS()
    priors: Priors = Priors()


class _Job(NamedTuple):
    """One pair of documents, and its alignment so far."""

    source: range
    target: range
    beads: Array
    confidences: Array


def align(
    pairs: Sequence[Pair],
    dictionary: Sequence[tuple[str, str]] = (),
    length_only: bool = False,
    threads: int = 1,
    settings: Settings = Settings(),  # noqa: B008
) -> list[list[Bead]]:
    """The beads of each pair of documents. What is learned from one pair serves them all."""
    full = [pair for pair in pairs if all(document.sentences for document in pair)]
    jobs = iter(_train(full, dictionary, length_only, threads, settings) if full else ())
    return [
        list(_beads(next(jobs)))
        if source.sentences and target.sentences
        else [Bead([i], []) for i in range(len(source.sentences))]
        + [Bead([], [j]) for j in range(len(target.sentences))]
        for source, target in pairs
    ]


def _train(
    pairs: list[Pair],
    dictionary: Sequence[tuple[str, str]],
    length_only: bool,
    threads: int,
    settings: Settings,
) -> list[_Job]:
    documents = [pair[side].sentences for side in (0, 1) for pair in pairs]
    starts = offsets([len(document) for document in documents]).tolist()
    ranges = list(map(range, starts, starts[1:]))
    jobs = [
        _Job(source, target, np.zeros(0, CANDIDATE), np.zeros(0))
        for source, target in zip(ranges, ranges[len(pairs) :])
    ]
    words = Words([text for texts in (*documents, *dictionary) for text in texts])
    sentences = describe(pairs, words.lengths()[: starts[-1]])
    views = [_view(words, size, sentences.sources, starts[-1]) for size in settings.letters]
    if length_only:
        settings, views = settings._replace(weight=0.0), views[:1]
    previous = None
    for _ in progress(range(settings.rounds), "aligning", "rounds"):
        beads = np.concatenate([job.beads for job in jobs])
        if previous is not None and _settled(previous, beads):
            break
        previous = beads
        sure = np.concatenate([job.confidences for job in jobs]) > settings.sure
        sure = spans(beads[sure & SHAPES[beads["kind"]].all(1) & (not length_only)])
        model = (
            gale_church(sentences) if length_only else estimate(sentences, beads, settings.priors)
        )
        lexicons = list(
            ordered_map(partial(learn, beads=sure, settings=settings.lexicon), views, threads)
        )
        jobs = list(ordered_map(partial(_realign, model, views, lexicons, settings), jobs, threads))
    return jobs


def _view(words: Words, letters: int, sources: int, sentences: int) -> Stems:
    """The lines after the sentences are a dictionary's, source and target in turn."""
    stems, size = words.stems(letters)
    entries = stems.starts[sentences:-1].reshape(-1, 2)
    single = (stems.lengths()[sentences:].reshape(-1, 2) == 1).all(1)
    return prepare(_part(stems, range(sentences)), size, sources, stems.values[entries[single]])


def _part(stems: Ragged, rows: range) -> Ragged:
    starts = stems.starts[rows.start : rows.stop + 1]
    return Ragged(stems.values[starts[0] : starts[-1]], starts - starts[0])


def _settled(previous: Array, beads: Array) -> bool:
    old, new = (some["i"].astype(np.int64) << 32 | some["j"] for some in (previous, beads))
    return bool(np.isin(new, old).mean() > 0.995)


def _realign(
    model: Model, views: list[Stems], lexicons: list[Lexicon], settings: Settings, job: _Job
) -> _Job:
    corner, stems = (job.source.start, job.target.start), views[0].sentences
    source, target = (_part(views[-1].sentences, rows) for rows in (job.source, job.target))
    anchors = find_anchors(source, target, lexicons[-1])
    path = np.concatenate([[corner], spans(job.beads)[:, 1::2]]) - corner
    band = band_around(anchors, path if len(job.beads) else None)
    beads = candidates(model, band, corner, stems, lexicons[0], settings.weight)
    if settings.weight:
        paired = SHAPES[beads["kind"]].all(1)
        sides = spans(beads[paired])
        for view, known in zip(views, lexicons):
            scores = evidence(view.sentences, sides, known, settings.lexicon)
            beads["score"][paired] += settings.weight / len(views) * scores
    return _Job(job.source, job.target, *choose(beads, model.transitions))


def _beads(job: _Job) -> Iterator[Bead]:
    bounds = spans(job.beads) - np.repeat([job.source.start, job.target.start], 2)
    for (a, b, c, d), confidence in zip(bounds.tolist(), job.confidences.tolist()):
        yield Bead(range(a, b), range(c, d), confidence)
