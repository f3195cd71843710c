"""Sentence alignment by self-training: align, learn from the beads, and align again."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from mtpipe.encoder.vectors import Encoder
from mtpipe.formats.beads import Bead
from mtpipe.parallel import ordered_map
from mtpipe.progress import progress
from mtpipe.ragged import Array, Ragged
from mtpipe.sentalign.band import band_around, find_anchors
from mtpipe.sentalign.corpus import Corpus, build_corpus, part
from mtpipe.sentalign.estimate import Start, estimate, gale_church, starts
from mtpipe.sentalign.lattice import Path, choose, is_paired, spans
from mtpipe.sentalign.learning import learn
from mtpipe.sentalign.lexicon import Lexicon, evidence
from mtpipe.sentalign.matches import find_matches
from mtpipe.sentalign.model import Model
from mtpipe.sentalign.search import CANDIDATE, candidates
from mtpipe.sentalign.sentences import Document

MAX_ROUNDS = 10
SETTLED = 0.99  # the share of beads that a last round leaves as they were
WORDS_WEIGHT = 0.7  # under 1, since the words of a sentence are not independent
ENCODER_WEIGHT = 0.5
BESIDE_ENCODER = 0.3  # the share of their weight that the stems then keep
SURE = 0.5  # the least confidence in a bead that is learned from
STRONG = 3.0  # a bead's score that chance seldom gives
CONVINCING = 0.85  # the share of strong beads that makes another start needless

_NO_PATH = Path(np.zeros(0, CANDIDATE), np.zeros(0), 0.0)


def align(
    pairs: Sequence[tuple[Document, Document]],
    dictionary: Sequence[tuple[str, str]] = (),
    length_only: bool = False,
    threads: int = 1,
    encoder: Encoder | None = None,
) -> list[list[Bead]]:
    """The beads of each pair of documents. What is learned from one pair serves them all."""
    beads = [[] if s.sentences and t.sentences else _unpaired(s, t) for s, t in pairs]
    full = [n for n, pair in enumerate(pairs) if all(document.sentences for document in pair)]
    if full:
        corpus = build_corpus([pairs[n] for n in full], dictionary)
        if encoder:
            corpus = corpus._replace(matches=find_matches([pairs[n] for n in full], encoder))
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
    anchored: bool


def _train(corpus: Corpus, start: Start, length_only: bool, threads: int) -> list[Path]:
    paths, beads, sure = [_NO_PATH] * len(corpus.pairs), _NO_PATH.beads, _NO_PATH.beads
    for _ in progress(range(MAX_ROUNDS), "aligning", "rounds"):
        lexicons = list(ordered_map(partial(learn, beads=spans(sure)), corpus.views, threads))
        if length_only:
            this = _Round(corpus, gale_church(corpus.sentences, start), lexicons, 0.0, True)
        else:
            this = _Round(
                corpus,
                estimate(corpus.sentences, beads, start),
                lexicons,
                WORDS_WEIGHT,
                start.anchored,
            )
        paths = list(ordered_map(partial(_realign, this), enumerate(paths), threads))
        previous, beads = beads, np.concatenate([path.beads for path in paths])
        old, new = (some["i"].astype(np.int64) << 32 | some["j"] for some in (previous, beads))
        if np.isin(new, old, assume_unique=True).mean() > SETTLED:
            break
        if not length_only:
            confidences = np.concatenate([path.confidences for path in paths])
            sure = beads[is_paired(beads) & (confidences > SURE)]
    return paths


def _realign(this: _Round, job: tuple[int, Path]) -> Path:
    pair, previous = job
    source, target = this.corpus.pairs[pair]
    corner, witnesses = (source.start, target.start), _witnesses(this)
    cells = np.concatenate([[corner], spans(previous.beads)[:, 1::2]]) - corner
    band = band_around(_anchors(this, pair), cells if len(previous.beads) else None)
    stems, lexicon, _ = witnesses[0]
    searched = ENCODER_WEIGHT if this.corpus.matches else this.weight
    beads = candidates(this.model, band, corner, stems, lexicon, searched)
    paired = is_paired(beads)
    sides = spans(beads[paired])
    for stems, lexicon, weight in witnesses if this.weight else ():
        beads["score"][paired] += weight * evidence(stems, sides, lexicon)
    return choose(beads, this.model.transitions)


def _witnesses(this: _Round) -> list[tuple[Ragged, Lexicon, float]]:
    """Each way of comparing words, with its weight. The search asks only the first."""
    views, matches = this.corpus.views, this.corpus.matches
    weight = this.weight / len(views) * (BESIDE_ENCODER if matches else 1)
    own = [(view.sentences, lexicon, weight) for view, lexicon in zip(views, this.lexicons)]
    return [(matches.sentences, matches.lexicon, ENCODER_WEIGHT), *own] if matches else own


def _anchors(this: _Round, pair: int) -> Array:
    source, target = this.corpus.pairs[pair]
    if not this.anchored:
        return np.array([(0, 0), (len(source), len(target))])
    if this.corpus.matches:
        return this.corpus.matches.anchors[pair]
    stems = this.corpus.views[-1].sentences
    return find_anchors(part(stems, source), part(stems, target), this.lexicons[-1])


def _beads(path: Path, source: range, target: range) -> Iterator[Bead]:
    bounds = spans(path.beads) - np.repeat([source.start, target.start], 2)
    for (a, b, c, d), confidence in zip(bounds.tolist(), path.confidences.tolist()):
        yield Bead(list(range(a, b)), list(range(c, d)), confidence)
