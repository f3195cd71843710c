"""Sentence alignment by self-training: align, learn from the beads, and align again."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from mtpipe.formats.beads import Bead
from mtpipe.parallel import ordered_map
from mtpipe.progress import progress
from mtpipe.sentalign.band import band_around, find_anchors
from mtpipe.sentalign.corpus import Corpus, build_corpus, part
from mtpipe.sentalign.estimate import Start, estimate, gale_church, starts
from mtpipe.sentalign.lattice import Path, choose, is_paired, spans
from mtpipe.sentalign.learning import learn
from mtpipe.sentalign.lexicon import Lexicon, evidence
from mtpipe.sentalign.model import Model
from mtpipe.sentalign.search import CANDIDATE, candidates
from mtpipe.sentalign.sentences import Document

MAX_ROUNDS = 10
SETTLED = 0.99  # the share of beads that a last round leaves as they were
WORDS_WEIGHT = 0.7  # under 1, since the words of a sentence are not independent
SURE = 0.5  # the least confidence in a bead that is learned from
STRONG = 3.0  # a bead's score that chance seldom gives
CONVINCING = 0.85  # the share of strong beads that makes another start needless

_NO_PATH = Path(np.zeros(0, CANDIDATE), np.zeros(0), 0.0)


def align(
    pairs: Sequence[tuple[Document, Document]],
    dictionary: Sequence[tuple[str, str]] = (),
    length_only: bool = False,
    threads: int = 1,
) -> list[list[Bead]]:
    """The beads of each pair of documents. What is learned from one pair serves them all."""
    beads = [[] if s.sentences and t.sentences else _unpaired(s, t) for s, t in pairs]
    full = [n for n, pair in enumerate(pairs) if all(document.sentences for document in pair)]
    if full:
        corpus = build_corpus([pairs[n] for n in full], dictionary)
        for n, rows, path in zip(full, corpus.pairs, _best_paths(corpus, length_only, threads)):
            beads[n] = list(_beads(path, *rows))
    return beads


def _unpaired(source: Document, target: Document) -> list[Bead]:
    sources, targets = range(len(source.sentences)), range(len(target.sentences))
    return [Bead([i], []) for i in sources] + [Bead([], [j]) for j in targets]


def _best_paths(corpus: Corpus, length_only: bool, threads: int) -> list[Path]:
    """Self-training can settle on a wrong alignment, so a doubtful one gets rivals."""
    results = []
    for start in starts(corpus.sentences):
        paths = _train(corpus, start, length_only, threads)
        results.append((start.plausibility + sum(path.score for path in paths), paths))
        beads = np.concatenate([path.beads for path in paths])
        if length_only or np.mean(beads["score"] > STRONG) > CONVINCING:
            break
    return max(results, key=lambda result: result[0])[1]


class _Round(NamedTuple):
    corpus: Corpus
    model: Model
    lexicons: list[Lexicon]  # one for each view
    weight: float


def _train(corpus: Corpus, start: Start, length_only: bool, threads: int) -> list[Path]:
    paths, beads, sure = [_NO_PATH] * len(corpus.pairs), _NO_PATH.beads, _NO_PATH.beads
    for _ in progress(range(MAX_ROUNDS), "aligning", "rounds"):
        lexicons = list(ordered_map(partial(learn, beads=spans(sure)), corpus.views, threads))
        if length_only:
            this = _Round(corpus, gale_church(corpus.sentences, start), lexicons, 0.0)
        else:
            this = _Round(corpus, estimate(corpus.sentences, beads, start), lexicons, WORDS_WEIGHT)
        paths = list(ordered_map(partial(_realign, this), zip(corpus.pairs, paths), threads))
        previous, beads = beads, np.concatenate([path.beads for path in paths])
        old, new = (some["i"].astype(np.int64) << 32 | some["j"] for some in (previous, beads))
        if np.isin(new, old, assume_unique=True).mean() > SETTLED:
            break
        if not length_only:
            confidences = np.concatenate([path.confidences for path in paths])
            sure = beads[is_paired(beads) & (confidences > SURE)]
    return paths


def _realign(this: _Round, job: tuple[tuple[range, range], Path]) -> Path:
    (source, target), previous = job
    corner, views, lexicons = (source.start, target.start), this.corpus.views, this.lexicons
    stems = views[-1].sentences
    anchors = find_anchors(part(stems, source), part(stems, target), lexicons[-1])
    cells = np.concatenate([[corner], spans(previous.beads)[:, 1::2]]) - corner
    band = band_around(anchors, cells if len(previous.beads) else None)
    beads = candidates(this.model, band, corner, views[0].sentences, lexicons[0], this.weight)
    paired = is_paired(beads)
    sides = spans(beads[paired])
    for view, lexicon in zip(views, lexicons) if this.weight else ():
        scores = evidence(view.sentences, sides, lexicon)
        beads["score"][paired] += this.weight / len(views) * scores
    return choose(beads, this.model.transitions)


def _beads(path: Path, source: range, target: range) -> Iterator[Bead]:
    bounds = spans(path.beads) - np.repeat([source.start, target.start], 2)
    for (a, b, c, d), confidence in zip(bounds.tolist(), path.confidences.tolist()):
        yield Bead(list(range(a, b)), list(range(c, d)), confidence)
