"""A lexicon of stems, and the evidence that it gives for a bead.

A pair's ratio is how many times likelier than by chance its stems are linked. A stem's null
probability is the share of its occurrences that have no link. Given the other side of a bead, a
stem is then `null + mean ratio` times likelier than anywhere else: IBM model 2, over a unigram.
"""

from typing import NamedTuple

import numpy as np

from mtpipe.jit import compiled, kernel
from mtpipe.ragged import Array, Ragged

MAX_STEMS = 1000  # of one side of a bead; any more are not looked at
MAX_MATCHES = 16 * MAX_STEMS  # likewise
STEMS_PER_LOG = 32  # ratios that are multiplied before a logarithm is taken; more could overflow
# Links are likelier within a reach of the bead's diagonal: a share of its length, plus some stems.
REACH, REACH_STEMS = 0.2, 3.0
ANYWHERE = 0.3  # the share of links that ignore the diagonal


class Lexicon(NamedTuple):
    targets: Ragged  # a row for each source stem
    ratios: Array  # beside targets.values
    likeliest: Array  # each source stem's target, or -1
    source_null: Array
    target_null: Array


def evidence(sentences: Ragged, beads: Array, lexicon: Lexicon) -> Array:
    """The natural log of each bead's likelihood ratio, averaged over the two directions."""
    return link_beads(sentences, beads, lexicon, np.zeros((0, 2)))


_MATCH = np.dtype(
    (np.record, [("source", "i4"), ("target", "i4"), ("pair", "i4"), ("ratio", "f4")])
)


@compiled
def link_beads(sentences: Ragged, beads: Array, lexicon: Lexicon, tally: Array) -> Array:
    """Also adds each pair's expected links, and the most from one place, to a `tally` if given."""
    scores = np.empty(len(beads), np.float64)
    last = np.zeros(len(lexicon.target_null), np.int32)
    earlier = np.empty(MAX_STEMS + 1, np.int32)
    matches = np.empty(MAX_MATCHES, _MATCH)
    ratios = np.empty((2, MAX_STEMS), np.float64)
    values, starts = sentences
    for n in range(len(beads)):
        source = values[starts[beads[n, 0]] : starts[beads[n, 1]]][:MAX_STEMS]
        target = values[starts[beads[n, 2]] : starts[beads[n, 3]]][:MAX_STEMS]
        found = matches[: _find_matches(source, target, lexicon, last, earlier, matches)]
        ratios[0, : len(source)] = 0
        ratios[1, : len(target)] = 0
        reach = REACH + REACH_STEMS / (1 + min(len(source), len(target)))
        for match in found:
            place = (match.source + 0.5) / len(source)
            distance = abs(place - (match.target + 0.5) / len(target))
            match.ratio *= _nearness(distance, reach)
            ratios[0, match.source] += match.ratio / len(target)
            ratios[1, match.target] += match.ratio / len(source)
        forward = _log_ratio(source, lexicon.source_null, ratios[0])
        scores[n] = (forward + _log_ratio(target, lexicon.target_null, ratios[1])) / 2
        if len(tally):
            for match in found:
                # The lesser of the two directions' posteriors, so that they must agree.
                row = ratios[0, match.source] + lexicon.source_null[source[match.source]]
                column = ratios[1, match.target] + lexicon.target_null[target[match.target]]
                link = match.ratio / max(row * len(target), column * len(source))
                tally[match.pair, 0] += link
                tally[match.pair, 1] = max(tally[match.pair, 1], link)
    return scores


@kernel
def _find_matches(
    source: Array, target: Array, lexicon: Lexicon, last: Array, earlier: Array, matches: Array
) -> int:
    """List the pairs of places that the lexicon links. `last` is all zero before and after."""
    for place, stem in enumerate(target):  # chain the places of each stem, counted from 1
        earlier[place + 1], last[stem] = last[stem], place + 1
    size = 0
    for place, stem in enumerate(source):
        for pair in range(lexicon.targets.starts[stem], lexicon.targets.starts[stem + 1]):
            other = last[lexicon.targets.values[pair]]
            while other and size < len(matches):
                match = matches[size]
                match.source, match.target = place, other - 1
                match.pair, match.ratio = pair, lexicon.ratios[pair]
                size, other = size + 1, earlier[other]
    for stem in target:
        last[stem] = 0
    return size


@kernel
def _nearness(distance: float, reach: float) -> float:
    """A weight that averages about 1 and favours links near the bead's diagonal."""
    area = reach - reach * reach / 3 if reach < 1 else 1 - 1 / (3 * reach)
    return ANYWHERE + (1 - ANYWHERE) * max(0.0, 1 - distance / reach) / area


@kernel
def _log_ratio(stems: Array, null: Array, ratios: Array) -> float:
    total, product = 0.0, 1.0
    for place, stem in enumerate(stems):
        product *= null[stem] + ratios[place]
        if (place + 1) % STEMS_PER_LOG == 0:
            total, product = total + np.log(product), 1.0
    return total + np.log(product)
