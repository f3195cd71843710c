"""Compiled code against slow, obvious versions."""

import itertools
from collections import defaultdict

import numpy as np
import pytest

from mtpipe.sentalign import lexicon, search
from mtpipe.sentalign.band import _longest_increasing, band_around
from mtpipe.sentalign.corpus import build_corpus
from mtpipe.sentalign.estimate import estimate, starts
from mtpipe.sentalign.lattice import BEAD_PENALTY, choose, spans
from mtpipe.sentalign.learning import learn
from mtpipe.sentalign.model import SHAPES, bead_score, state_after
from mtpipe.sentalign.sentences import Document
from tests.sentalign.samples import translations


def corpus_of(source, target):
    return build_corpus([(Document(list(source)), Document(list(target)))], [])


def all_paths(model, i, j, end, state=0):
    if (i, j) == end:
        yield [], 0.0
    for kind, (a, b) in enumerate(SHAPES.tolist()):
        if i + a <= end[0] and j + b <= end[1]:
            after = state_after(kind)
            score = model.transitions[state, after] + bead_score(model, i + a, j + b, kind)
            bead = tuple(range(i, i + a)), tuple(range(j, j + b))
            for rest, more in all_paths(model, i + a, j + b, end, after):
                yield [bead, *rest], score + more


@pytest.mark.parametrize("seed", range(4))
def test_search_against_enumeration(seed, monkeypatch):
    monkeypatch.setattr(search, "BEAM", 40.0)
    source, target = zip(*translations(7, seed))
    corpus = corpus_of(source[:4], target[4:])
    model = estimate(corpus.sentences, np.zeros(0, search.CANDIDATE), starts(corpus.sentences)[0])
    paths = list(all_paths(model, 0, 4, (4, 7)))
    total = np.logaddexp.reduce([score for _, score in paths])
    posteriors = defaultdict(float)
    for beads, score in paths:
        for bead in beads:
            posteriors[bead] += np.exp(score - total)

    stems, band = corpus.views[0], band_around(np.array([(0, 0), (4, 3)]), None)
    known = learn(stems, np.zeros((0, 4), np.int64))
    beads = search.candidates(model, band, (0, 4), stems.sentences, known, 0.0)
    path = choose(beads, model.transitions)
    found = [(tuple(range(a, b)), tuple(range(c, d))) for a, b, c, d in spans(path.beads)]
    assert path.score == pytest.approx(total, abs=1e-4)
    assert path.confidences == pytest.approx([posteriors[bead] for bead in found], abs=1e-4)
    best = max(sum(posteriors[bead] - BEAD_PENALTY for bead in beads) for beads, _ in paths)
    assert sum(path.confidences - BEAD_PENALTY) == pytest.approx(best, abs=1e-4)


def test_evidence_against_its_formula():
    stems = corpus_of(*zip(*translations(200))).views[0]
    beads = np.array([(n, n + 1, 200 + n, 201 + n) for n in range(200)])
    known = learn(stems, beads)
    table = np.zeros((len(known.likeliest),) * 2)
    table[np.repeat(range(len(table)), known.targets.lengths()), known.targets.values] = (
        known.ratios
    )
    tried = np.array([(0, 1, 200, 201), (3, 5, 203, 204), (7, 11, 207, 210), (20, 21, 290, 291)])
    expected = []
    for bounds in stems.sentences.starts[tried]:
        source, target = (stems.sentences.values[a:b] for a, b in bounds.reshape(2, 2))
        places = [(np.arange(len(side)) + 0.5) / len(side) for side in (source, target)]
        reach = lexicon.REACH + lexicon.REACH_STEMS / (1 + min(len(source), len(target)))
        nearness = np.vectorize(lexicon._nearness)(np.abs(np.subtract.outer(*places)), reach)
        ratios = table[np.ix_(source, target)] * nearness
        forward = np.log(known.source_null[source] + ratios.mean(1)).sum()
        expected.append((forward + np.log(known.target_null[target] + ratios.mean(0)).sum()) / 2)
    assert lexicon.evidence(stems.sentences, tried, known) == pytest.approx(expected, abs=1e-3)
    assert expected[0] > 0 > expected[-1]


def test_longest_increasing_against_enumeration():
    for values in np.random.default_rng(0).integers(0, 6, (50, 7)).tolist():
        subsets = (s for size in range(8) for s in itertools.combinations(values, size))
        longest = max(len(s) for s in subsets if list(s) == sorted(set(s)))
        chain = [values[place] for place in _longest_increasing(values)]
        assert chain == sorted(set(chain)) and len(chain) == longest


def test_a_band_without_anchors_has_linear_area():
    assert band_around(np.array([(0, 0), (200_000, 300_000)]), None).starts[-1] < 25 * 500_000
