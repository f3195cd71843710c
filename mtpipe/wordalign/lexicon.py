"""A bilingual lexicon: the relative frequencies of linked words."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from mtpipe.ragged import Array
from mtpipe.vocabulary import Vocabulary
from mtpipe.wordalign.counts import PAIR, SIDES, PairSums
from mtpipe.wordalign.linked import Linked, link_rows


class Entry(NamedTuple):
    source: str
    target: str
    forward: float  # p(target | source)
    reverse: float  # p(source | target)
    links: int


def lexicon(
    parts: Iterable[Linked],
    vocabularies: Sequence[Vocabulary],
    min_count: int = 1,
    top: int | None = None,
    unlinked: bool = False,
) -> Iterator[Entry]:
    """By source word, and then from the likeliest translation down to the `top`-th.

    With `unlinked`, a word that has no link counts as linked to the empty word.
    """
    sums = PairSums()
    for part in parts:
        sums.add(_pairs(part, unlinked))
    pairs = sums.pairs()
    totals = [np.bincount(pairs[side], pairs["count"]).tolist() for side in SIDES]
    sources, targets = (["", *map(bytes.decode, words.words())] for words in vocabularies)
    ranks = np.argsort(sorted(range(len(sources)), key=sources.__getitem__))
    pairs = pairs[pairs["count"] >= min_count]
    pairs = pairs[np.lexsort((-pairs["count"], ranks[pairs["source"]]))]
    if top:
        order = ranks[pairs["source"]]
        pairs = pairs[np.arange(len(pairs)) - np.searchsorted(order, order) < top]
    for e, f, count, _ in pairs.tolist():
        yield Entry(sources[e], targets[f], count / totals[0][e], count / totals[1][f], int(count))


def _pairs(part: Linked, unlinked: bool) -> Array:
    """Words are numbered from 1 here, and 0 is the empty word."""
    rows = link_rows(part.links)
    pairs = [np.ones(len(rows), PAIR)]
    for side, sentences in enumerate((part.source, part.target)):
        places = sentences.starts[rows] + part.links.values[:, side]
        pairs[0][SIDES[side]] = sentences.values[places] + 1
        if unlinked:
            alone = np.delete(sentences.values, places)
            pairs.append(np.ones(len(alone), PAIR))
            pairs[-1][SIDES[side]], pairs[-1][SIDES[1 - side]] = alone + 1, 0
    return np.concatenate(pairs)


LINE_FORMATS = {
    "tsv": "{0.source}\t{0.target}\t{0.forward:.6g}\t{0.reverse:.6g}\t{0.links}",
    "marian": "{0.target} {0.source} {0.forward:.6g}",
}
