"""How alike documents are: the cosine of their stems, weighted by rarity and by place.

A document is compared only with the few that share most of its rarest stems.
"""

import numpy as np

from mtpipe.jit import compiled, kernel
from mtpipe.ragged import Array, Ragged, offsets
from mtpipe.sentalign.associations import distinct, inverted, row_numbers

POSTINGS = 2000  # that a document may follow in search of candidates
CANDIDATES = 10
UNSHARED = 0.4  # the weight of a stem that the other folder lacks
# A stem counts less the further apart its mean places are, in shares of a document.
REACH, ANYWHERE = 0.3, 0.2

PAIR = np.dtype((np.record, [("source", "i8"), ("target", "i8"), ("score", "f8"), ("rival", "f8")]))
_ENTRY = np.dtype((np.record, [("stem", "i4"), ("weight", "f4"), ("place", "f4")]))


def compare(texts: Ragged, sources: int, translations: Array) -> Array:
    """Likely pairs of rows. The first rows are sources, whose stems translate to a stem or -1."""
    size, border = len(translations), texts.starts[sources]
    renamed = np.where(translations < 0, size + np.arange(size), translations).astype(np.int32)
    values = np.concatenate([renamed[texts.values[:border]], texts.values[border:]])
    bags = _bags(Ragged(values, texts.starts), sources, 2 * size)
    holders = inverted(Ragged(bags.values["stem"], bags.starts), size)
    nearest = np.full((bags.rows, CANDIDATES), -1)
    _nearest(bags, holders, sources, nearest)
    own, rank = np.nonzero(nearest >= 0)
    keys = np.unique(np.sort([own, nearest[own, rank]], 0).T @ [bags.rows, 1])
    pairs = np.zeros(len(keys), PAIR)
    pairs["source"], pairs["target"] = np.divmod(keys, bags.rows)
    _cosines(bags, pairs, np.zeros(size, _ENTRY))
    return pairs


def _bags(texts: Ragged, sources: int, size: int) -> Ragged:
    """Each document's stems that occur in both folders, rarest first."""
    bags = distinct(texts, size)
    counts, places = np.zeros((2, len(bags.values)), np.float32)
    _count(texts, bags, np.empty(size, np.int64), counts, places)
    rows, sides = row_numbers(bags), np.split(bags.values, [bags.starts[sources]])
    holders = np.stack([np.bincount(side, minlength=size) for side in sides])
    shared, total = holders.min(0) > 0, holders.sum(0)
    rarity = np.log((texts.rows + 2) / np.maximum(total, 2)) * np.where(shared, 1, UNSHARED)
    weights = np.log1p(counts) * rarity[bags.values]
    weights /= np.sqrt(np.bincount(rows, weights**2))[rows]
    kept = np.flatnonzero(shared[bags.values])
    kept = kept[np.argsort(rows[kept] * (texts.rows + 1) + total[bags.values[kept]], kind="stable")]
    entries = np.empty(len(kept), _ENTRY)
    entries["stem"], entries["weight"] = bags.values[kept], weights[kept]
    entries["place"] = places[kept] / counts[kept]
    return Ragged(entries, offsets(np.bincount(rows[kept], minlength=bags.rows)))


@compiled
def _count(texts: Ragged, bags: Ragged, entry_of: Array, counts: Array, places: Array) -> None:
    for row in range(len(bags.starts) - 1):
        for entry in range(bags.starts[row], bags.starts[row + 1]):
            entry_of[bags.values[entry]] = entry
        text = texts.values[texts.starts[row] : texts.starts[row + 1]]
        for place, stem in enumerate(text):
            counts[entry_of[stem]] += 1
            places[entry_of[stem]] += (place + 0.5) / len(text)


@compiled
def _nearest(bags: Ragged, holders: Ragged, sources: int, out: Array) -> None:
    shared, met = np.zeros(len(out), np.float64), np.empty(POSTINGS, np.int64)
    best = np.empty(CANDIDATES, np.float64)
    for own in range(len(out)):
        size = followed = 0
        for entry in bags.values[bags.starts[own] : bags.starts[own + 1]]:
            others = holders.values[holders.starts[entry.stem] : holders.starts[entry.stem + 1]]
            followed += len(others)
            if followed > POSTINGS:
                break
            for other in others:
                if (other < sources) != (own < sources):
                    met[size] = other
                    size += shared[other] == 0
                    shared[other] += entry.weight / len(others)
        best[:] = 0
        for other in met[:size]:
            score, shared[other] = shared[other] / max(_size(bags, own), _size(bags, other)), 0
            worst = 0
            for rank in range(CANDIDATES):
                if best[rank] < best[worst]:
                    worst = rank
            if score > best[worst]:
                best[worst], out[own, worst] = score, other


@kernel
def _size(bags: Ragged, row: int) -> int:
    return bags.starts[row + 1] - bags.starts[row]


@compiled
def _cosines(bags: Ragged, pairs: Array, by_stem: Array) -> None:
    for pair in pairs:
        source = bags.values[bags.starts[pair.source] : bags.starts[pair.source + 1]]
        for entry in source:
            by_stem[entry.stem] = entry
        for entry in bags.values[bags.starts[pair.target] : bags.starts[pair.target + 1]]:
            other = by_stem[entry.stem]
            nearness = max(ANYWHERE, 1 - abs(entry.place - other.place) / REACH)
            pair.score += entry.weight * other.weight * nearness
        for entry in source:
            by_stem[entry.stem].weight = 0
