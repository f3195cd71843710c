"""The E-step: the probability of every link in both directions, for a batch of sentence pairs."""

from typing import NamedTuple

import numpy as np

from mtpipe.jit import compiled, kernel
from mtpipe.ragged import Array, Ragged
from mtpipe.wordalign.estimate import LEVELS, Weights
from mtpipe.wordalign.hmm import FAR, FIRST, Trellis, backward, forward, new_trellis
from mtpipe.wordalign.settings import MAX_WORDS
from mtpipe.wordalign.table import expect, look_up
from mtpipe.wordalign.vectors import LANES, load, popcount, store

# Forward is the probability that the target word chose the source word; reverse the opposite.
CANDIDATE = np.dtype(
    (np.record, [("source", "i4"), ("target", "i4"), ("forward", "f4"), ("reverse", "f4")])
)
_LIKENESS_STEPS = 32


class Batch(NamedTuple):
    """Sentence pairs, as rows of word numbers."""

    source: Ragged
    target: Ragged

    def take(self, rows: Array) -> "Batch":
        return Batch(self.source.take(rows), self.target.take(rows))


class Scorer(NamedTuple):
    """A model's weights for the vocabularies of some batches."""

    table: Array
    source_words: Array
    target_words: Array
    end_jumps: Array  # for each side
    cognate: Array  # the weight of each degree of likeness in spelling
    diagonal: float
    hmm: bool


class Posteriors(NamedTuple):
    candidates: Ragged  # a row per pair, by target word and then source word
    likelihood: Array  # per pair: the log ratio to unrelated sentences, summed over directions
    source_jumps: Array  # per word of the batch, if asked for
    target_jumps: Array


def new_scorer(weights: Weights, source_words: Array, target_words: Array, hmm: bool) -> Scorer:
    settings = weights.settings
    likeness = np.linspace(0, 1, _LIKENESS_STEPS + 1)
    shape = np.maximum(0, (likeness - settings.sim0) / (1 - settings.sim0)) ** settings.simc
    return Scorer(
        weights.table,
        source_words,
        target_words,
        np.array([units.average_jumps for units in weights.units], np.float32),
        np.exp(settings.cognate * shape).astype(np.float32),
        0.0 if hmm else settings.diagonal,
        hmm,
    )


def alignable(batch: Batch) -> Array:
    lengths = batch.source.lengths(), batch.target.lengths()
    return (np.minimum(*lengths) > 0) & (np.maximum(*lengths) <= MAX_WORDS)


def posteriors(scorer: Scorer, batch: Batch, floor: float, count_jumps: bool = False) -> Posteriors:
    """Candidates are the links whose two probabilities sum to more than `floor`."""
    rows = np.flatnonzero(alignable(batch))
    sources, targets = batch.source.lengths()[rows], batch.target.lengths()[rows]
    room = np.minimum(sources * targets, (sources + targets) * 1.01 / max(floor, 1e-6)).sum()
    found = Posteriors(
        Ragged(np.empty(int(room) + 1, CANDIDATE), np.zeros(batch.source.rows + 1, np.int64)),
        np.full(batch.source.rows, -np.inf),
        *(np.zeros((len(side.values) * count_jumps, LANES), np.float32) for side in batch),
    )
    longest = sources.max(initial=0), targets.max(initial=0)
    trellises = new_trellis(*longest), new_trellis(*longest[::-1])
    size = _fill(scorer, batch, rows, trellises, floor, found)
    starts = np.maximum.accumulate(found.candidates.starts)  # past the pairs that were skipped
    return found._replace(candidates=Ragged(found.candidates.values[:size], starts))


@compiled
def _fill(
    scorer: Scorer,
    batch: Batch,
    rows: Array,
    trellises: tuple[Trellis, Trellis],  # the one that emits the source, then the target
    floor: float,
    found: Posteriors,
) -> int:
    words = scorer.source_words, scorer.target_words
    jump_counts = found.source_jumps, found.target_jumps
    size = 0
    for row in rows:
        pair = (
            batch.source.values[batch.source.starts[row] : batch.source.starts[row + 1]],
            batch.target.values[batch.target.starts[row] : batch.target.starts[row + 1]],
        )
        _score_links(scorer, pair[0], pair[1], trellises[1].emission, trellises[0].emission)
        found.likelihood[row] = 0
        for side in range(2):
            trellis, emitted, given = trellises[side], len(pair[side]), len(pair[1 - side])
            _set_moves(trellis, words[side], pair[side], scorer.end_jumps[side], scorer.hmm)
            if scorer.diagonal:
                _favour_diagonal(trellis.emission, emitted, given, scorer.diagonal)
            found.likelihood[row] += forward(trellis, emitted, given)
            backward(trellis, emitted, given, len(jump_counts[side]) > 0)
            if len(jump_counts[side]):
                for j in range(emitted):
                    counts = load(trellis.jump_counts[j], 0)
                    store(jump_counts[side][batch[side].starts[row] + j], 0, counts)
        size = _collect(trellises, len(pair[0]), len(pair[1]), floor, found.candidates.values, size)
        found.candidates.starts[row + 1] = size
    return size


@kernel(fastmath={"contract"})
def _score_links(scorer: Scorer, source: Array, target: Array, ahead: Array, back: Array) -> None:
    """Fill the emissions of the forward and reverse directions."""
    for i in range(len(source)):
        e = scorer.source_words[source[i]]
        coming = scorer.source_words[source[min(i + 1, len(source) - 1)]]
        for j in range(len(target)):
            f = scorer.target_words[np.uint32(target[j])]
            f_given_e = e_given_f = scorer.cognate[_likeness(e, f)]
            for level in range(LEVELS):
                if level:
                    expect(scorer.table, coming.key[level] ^ f.key[level])
                count = look_up(scorer.table, e.key[level] ^ f.key[level])
                f_given_e = count * e.trust[level] * f.rarity[level] + e.backoff[level] * f_given_e
                e_given_f = count * f.trust[level] * e.rarity[level] + f.backoff[level] * e_given_f
            ahead[j, FIRST + i] = f_given_e * e.fertility
            back[i, FIRST + j] = e_given_f * f.fertility


@kernel
def _likeness(e: np.record, f: np.record) -> np.uint32:
    """The Dice coefficient of two words' letter pairs, in steps; short words count for less."""
    shared = popcount(e.bigrams[0] & f.bigrams[0]) + popcount(e.bigrams[1] & f.bigrams[1])
    both = e.letters + f.letters
    return np.uint32(
        np.float32(2 * _LIKENESS_STEPS * shared) / np.float32(both + 2 * (2 * shared < both))
    )


@kernel
def _set_moves(trellis: Trellis, words: Array, sentence: Array, end: Array, hmm: bool) -> None:
    for j in range(len(sentence)):
        word = words[sentence[j]]
        trellis.null[j] = word.null
        for k in range(LANES):
            trellis.jumps[j, k] = word.jumps[k]
    store(trellis.jumps[len(sentence)], 0, load(end, 0))
    if not hmm:  # Models 1 and 2 are HMMs in which every jump is far
        for j in range(len(sentence) + 1):
            for k in range(LANES):
                trellis.jumps[j, k] = k == FAR


@kernel
def _favour_diagonal(emission: Array, emitted: int, given: int, strength: float) -> None:
    for j in range(emitted):
        mass = 0.0
        for i in range(given):
            weight = 1 / (1 + strength * ((i + 0.5) / given - (j + 0.5) / emitted) ** 2)
            emission[j, FIRST + i] *= weight
            mass += weight
        for i in range(given):
            emission[j, FIRST + i] *= given / mass


@kernel
def _collect(
    trellises: tuple[Trellis, Trellis],
    sources: int,
    targets: int,
    floor: float,
    out: Array,
    size: int,
) -> int:
    for j in range(targets):
        for i in range(sources):
            link = out[np.uint64(size)]
            link.source, link.target = i, j
            link.forward = trellises[1].posterior[j, FIRST + i]
            link.reverse = trellises[0].posterior[i, FIRST + j]
            size += link.forward + link.reverse > floor
    return size
