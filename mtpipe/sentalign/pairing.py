"""Which documents translate each other.

At first only identical stems and lengths count. The clearest pairs then teach a lexicon, and all
documents are paired again.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mtpipe.progress import progress
from mtpipe.ragged import Array, Ragged, offsets
from mtpipe.sentalign.learning import learn, prepare
from mtpipe.sentalign.similarity import PAIR, compare
from mtpipe.sentalign.stems import Words

ROUNDS = 4
LETTERS = 5
PIECE = 60  # stems; a lexicon is learned from pieces at the same place in two documents
PIECES = 8  # from each end of a document; further in, they drift apart
CLEAR = 1.3  # how far a pair must be above its rivals to be learned from
STRONG, SURE = 0.3, 0.45  # scores that unrelated documents reach rarely, and never
LEAST, LEAST_UNCLEAR = 0.35, 0.5  # the score that a pair needs, as a share of a strong pair's
FEWEST_STRONG = 0.1  # the share of the clear pairs that shows that the folders are related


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
    clear = found = np.zeros(0, PAIR)
    for _ in progress(range(ROUNDS), "pairing", "rounds"):
        pieces, beads = _pieces(texts, clear)
        lexicon = learn(stems._replace(sentences=pieces), beads)
        found = compare(texts, len(sources), lexicon.likeliest)
        # Lengths count for less until their usual ratio is known.
        ratios, usual = (lengths[p["source"]] - lengths[p["target"]] for p in (found, clear))
        found["score"] *= np.exp(-np.abs(ratios - np.median(usual) if len(usual) else ratios / 2))
        found = _link_competitively(found, texts.rows)
        clear = found[found["score"] > CLEAR * found["rival"]]
    found = np.sort(found[found["score"] > _needed(found, clear)], order="source")
    return [Match(s, t - len(sources), score) for s, t, score, _ in found.tolist()]


def _needed(found: Array, clear: Array) -> Array | float:
    """Even in unrelated folders some pairs stand clear of their rivals, so that is not enough."""
    strong = clear["score"][clear["score"] > STRONG]
    if len(strong) <= FEWEST_STRONG * len(clear):
        return SURE
    shares = np.where(found["score"] > CLEAR * found["rival"], LEAST, LEAST_UNCLEAR)
    return shares * np.median(strong)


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


def _link_competitively(pairs: Array, documents: int) -> Array:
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
