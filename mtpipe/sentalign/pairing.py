"""Which documents translate each other.

Documents are compared by the cosine of their stems, weighted by rarity, and by length. At first
only identical stems count. The clearest pairs then teach a lexicon, and the rest is tried again.
Each document is compared only with the few that share most of its rarest stems.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mtpipe.jit import compiled
from mtpipe.progress import progress
from mtpipe.ragged import Array, Ragged, offsets
from mtpipe.sentalign.associations import distinct, inverted, row_numbers
from mtpipe.sentalign.lexicon import Settings, learn, prepare
from mtpipe.sentalign.stems import Words

ROUNDS = 4
LETTERS = 5
POSTINGS = 2000  # that a document may follow in search of candidates
CANDIDATES = 10
PIECE = 60  # stems; a lexicon is learned from pieces at the same place in two documents
PIECES = 8  # from each end of a document; further in, they drift apart
CLEAR = 1.3  # how far a pair must be above its rivals to be learned from
LEAST = 0.5  # of the score that is typical of the clear pairs


class Match(NamedTuple):
    source: int
    target: int
    score: float


def pair_documents(sources: Sequence[str], targets: Sequence[str]) -> list[Match]:
    """Texts must be free of line breaks. Each is in one match at most."""
    words = Words([*sources, *targets])
    texts, size = words.stems(LETTERS)
    stems = prepare(texts, size, len(sources), np.zeros((0, 2), np.int64))
    lengths = np.log1p(words.lengths())
    is_source = row_numbers(texts) < len(sources)
    clear = found = np.zeros(0, _PAIR)
    for _ in progress(range(ROUNDS), "pairing", "rounds"):
        pieces, beads = _pieces(texts, clear)
        lexicon = learn(stems._replace(sentences=pieces), beads, Settings(reach=0.4))
        # Stems that have no translation are all numbered `size`.
        into_target = np.where(lexicon.likeliest < 0, size, lexicon.likeliest)
        values = np.where(is_source, into_target[texts.values], texts.values)
        found = _compare(Ragged(values, texts.starts), size + 1, len(sources))
        differences = lengths[found["source"]] - lengths[found["target"]]
        usual = lengths[clear["source"]] - lengths[clear["target"]]
        centre = np.median(usual) if len(usual) else 0
        found["score"] *= np.exp(-np.abs(differences - centre) / (1 if len(usual) else 2))
        found = _compete(found, texts.rows)
        clear = found[found["score"] > CLEAR * found["rival"]]
    typical = np.median(clear["score"]) if len(clear) else 0
    found = np.sort(found[found["score"] > LEAST * typical], order="source")
    return [Match(s, t - len(sources), score) for s, t, score, _ in found.tolist()]


_PAIR = np.dtype([("source", "i8"), ("target", "i8"), ("score", "f8"), ("rival", "f8")])


def _pieces(texts: Ragged, pairs: Array) -> tuple[Ragged, Array]:
    """The texts cut into as many rows on one side of a pair as on the other, and beads of those."""
    sides = np.stack([pairs["source"], pairs["target"]], 1)
    lengths = texts.lengths()[sides]
    counts = 1 + lengths.min(1) // PIECE
    pair = np.repeat(np.arange(len(pairs)), counts)
    piece = np.arange(len(pair)) - offsets(counts)[pair]
    outer = np.minimum(piece, counts[pair] - 1 - piece) < PIECES
    pair, piece = pair[outer], piece[outer]
    ends = (piece[:, None, None] + [0, 1]) * lengths[pair, :, None] // counts[pair, None, None]
    bounds = texts.starts[sides[pair], None] + ends
    rows = np.arange(bounds.size).reshape(-1, 4)
    return Ragged(texts.values, bounds.ravel()), rows


def _compare(texts: Ragged, size: int, sources: int) -> Array:
    """The cosine of each document with its candidates."""
    bags, counts = distinct(texts, size)
    rows = row_numbers(bags)
    sides = np.split(bags.values, [bags.starts[sources]])
    holders = np.stack([np.bincount(side, minlength=size) for side in sides])
    rarity = np.log((texts.rows + 2) / (holders.sum(0) + 1e-9)) * holders.all(0)
    weights = np.log1p(counts) * rarity[bags.values]
    weights /= np.sqrt(np.bincount(rows, weights**2) + 1e-9)[rows]

    useful = np.flatnonzero(weights)
    useful = useful[np.lexsort((holders.sum(0)[bags.values[useful]], rows[useful]))]
    bags = Ragged(bags.values[useful], offsets(np.bincount(rows[useful], minlength=bags.rows)))
    weights = weights[useful]
    nearest = np.full((bags.rows, CANDIDATES), -1)
    _nearest(bags, weights, inverted(bags, size), sources, nearest)
    own, rank = np.nonzero(nearest >= 0)
    keys = np.unique(np.sort([own, nearest[own, rank]], 0).T @ [bags.rows, 1])
    pairs = np.zeros(len(keys), _PAIR)
    pairs["source"], pairs["target"] = np.divmod(keys, bags.rows)
    _cosines(bags, weights, pairs, np.zeros(size))
    return pairs


@compiled
def _nearest(bags: Ragged, weights: Array, holders: Ragged, sources: int, out: Array) -> None:
    """Each bag has its rarest stems first."""
    shared, met = np.zeros(len(out), np.float64), np.empty(POSTINGS, np.int64)
    best = np.empty(CANDIDATES, np.float64)
    for own in range(len(out)):
        size = followed = 0
        for at in range(bags.starts[own], bags.starts[own + 1]):
            stem = bags.values[at]
            others = holders.values[holders.starts[stem] : holders.starts[stem + 1]]
            followed += len(others)
            if followed > POSTINGS:
                break
            for other in others:
                if (other < sources) != (own < sources):
                    met[size] = other
                    size += shared[other] == 0
                    shared[other] += weights[at] / len(others)
        best[:] = 0
        for other in met[:size]:
            sizes = (
                bags.starts[own + 1] - bags.starts[own],
                bags.starts[other + 1] - bags.starts[other],
            )
            score, shared[other] = shared[other] / max(sizes[0], sizes[1]), 0
            worst = 0
            for rank in range(CANDIDATES):
                if best[rank] < best[worst]:
                    worst = rank
            if score > best[worst]:
                best[worst], out[own, worst] = score, other


@compiled
def _cosines(bags: Ragged, weights: Array, pairs: Array, vector: Array) -> None:
    for pair in pairs:
        own = range(bags.starts[pair.source], bags.starts[pair.source + 1])
        for at in own:
            vector[bags.values[at]] = weights[at]
        for at in range(bags.starts[pair.target], bags.starts[pair.target + 1]):
            pair.score += vector[bags.values[at]] * weights[at]
        for at in own:
            vector[bags.values[at]] = 0


def _compete(pairs: Array, documents: int) -> Array:
    """Take the best pairs first. A pair's rival is the best other pair of either document."""
    pairs = pairs[np.argsort(-pairs["score"], kind="stable")]
    taken, chosen = set(), []
    for n, (source, target) in enumerate(pairs[["source", "target"]].tolist()):
        if source not in taken and target not in taken:
            taken |= {source, target}
            chosen.append(n)
    losers, pairs, rivals = np.delete(pairs, chosen), pairs[chosen], np.zeros(documents)
    for side in ("source", "target"):
        np.maximum.at(rivals, losers[side], losers["score"])
    pairs["rival"] = np.maximum(rivals[pairs["source"]], rivals[pairs["target"]])
    return pairs
