"""The E-step: the probability of every link in both directions, for a batch of sentence pairs."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mtpipe.jit import compiled, kernel
from mtpipe.jit.vectors import LANES, load, store
from mtpipe.parallel import ordered_map
from mtpipe.ragged import Array, Ragged, from_rows
from mtpipe.wordalign.emissions import apply_hints, cognate_weights, favour_diagonal, fill_emissions
from mtpipe.wordalign.estimate import Weights, describe
from mtpipe.wordalign.forms import Forms
from mtpipe.wordalign.hmm import (
    FAR,
    FIRST,
    Trellis,
    backward,
    forward,
    new_trellis,
    penalise_fertility,
)
from mtpipe.wordalign.settings import MAX_WORDS

# Forward is the probability that the target word chose the source word; reverse the opposite.
CANDIDATE = np.dtype(
    (np.record, [("source", "i4"), ("target", "i4"), ("forward", "f4"), ("reverse", "f4")])
)
_EVEN_JUMPS = (np.arange(LANES) == FAR).astype(np.float32)
NO_HINTS = from_rows([], np.float32)


class Batch(NamedTuple):
    """Sentence pairs, as rows of word numbers."""

    source: Ragged
    target: Ragged

    def take(self, rows: Array) -> "Batch":
        return Batch(self.source.take(rows), self.target.take(rows))

    def words(self) -> Array:
        return self.source.lengths() + self.target.lengths()

    def alignable(self) -> Array:
        lengths = self.source.lengths(), self.target.lengths()
        return (np.minimum(*lengths) > 0) & (np.maximum(*lengths) <= MAX_WORDS)


class Scorer(NamedTuple):
    """A model's weights for the vocabularies of some batches."""

    table: Array
    words: tuple[Array, Array]  # source, target
    end_jumps: Array  # likewise
    cognate: Array
    hmm: bool
    diagonal: float
    fertility_penalty: float


class Posteriors(NamedTuple):
    candidates: Ragged  # a row per pair, by target word and then source word
    likelihood: Array  # per pair: the log ratio to unrelated sentences, summed over directions
    jumps: tuple[Array, Array]  # per word of each side, if asked for


def new_scorer(weights: Weights, forms: Sequence[Forms], threads: int = 1) -> Scorer:
    hyperparameters = weights.hyperparameters
    source, target = ordered_map(lambda side: describe(weights, side, forms[side]), (0, 1), threads)
    return Scorer(
        weights.table,
        (source, target),
        np.array([units.average_jumps for units in weights.units]),
        cognate_weights(hyperparameters.cognate),
        hyperparameters.hmm,
        hyperparameters.diagonal,
        hyperparameters.crowding,
    )


def posteriors(
    scorer: Scorer, batch: Batch, floor: float, count_jumps: bool = False, hints: Ragged = NO_HINTS
) -> Posteriors:
    """Candidates are the links whose two probabilities sum to more than `floor`.

    `hints` has a row for each pair, which `apply_hints` takes.
    """
    rows = np.flatnonzero(batch.alignable())
    sources, targets = batch.source.lengths()[rows], batch.target.lengths()[rows]
    room = int((sources * targets).sum()) + 1  # only what is used takes memory
    jumps = [np.zeros((len(side.values) * count_jumps, LANES), np.float32) for side in batch]
    candidates = Ragged(np.empty(room, CANDIDATE), np.zeros(batch.source.rows + 1, np.int64))
    found = Posteriors(candidates, np.full(batch.source.rows, -np.inf), (jumps[0], jumps[1]))
    longest = sources.max(initial=0), targets.max(initial=0)
    trellises = new_trellis(*longest), new_trellis(*longest[::-1])
    _fill(scorer, batch, hints, rows, trellises, floor, found)
    starts = np.maximum.accumulate(candidates.starts)  # past the pairs that were skipped
    return found._replace(candidates=Ragged(candidates.values[: starts[-1]], starts))


@compiled
def _fill(
    scorer: Scorer,
    batch: Batch,
    hints: Ragged,
    rows: Array,
    trellises: tuple[Trellis, Trellis],  # the one that emits the source, then the target
    floor: float,
    found: Posteriors,
) -> None:
    emissions = trellises[0].emission, trellises[1].emission
    size = 0
    for row in rows:
        pair = (
            batch.source.values[batch.source.starts[row] : batch.source.starts[row + 1]],
            batch.target.values[batch.target.starts[row] : batch.target.starts[row + 1]],
        )
        fill_emissions(scorer.table, scorer.cognate, scorer.words, pair, emissions)
        if len(hints.values):
            apply_hints(hints.values[hints.starts[row] :], len(pair[0]), len(pair[1]), emissions)
        found.likelihood[row] = 0
        for side in range(2):
            jumps = found.jumps[side][batch[side].starts[row] :]
            _set_moves(trellises[side], scorer, side, pair[side])
            found.likelihood[row] += _infer(
                trellises[side], scorer, len(pair[side]), len(pair[1 - side]), jumps
            )
        size = _collect(trellises, len(pair[0]), len(pair[1]), floor, found.candidates.values, size)
        found.candidates.starts[row + 1] = size


@kernel
def _set_moves(trellis: Trellis, scorer: Scorer, side: int, sentence: Array) -> None:
    for j in range(len(sentence)):
        word = scorer.words[side][sentence[j]]
        trellis.null[j] = word.null
        store(trellis.jumps[j], 0, load(word.jumps, 0))
    store(trellis.jumps[len(sentence)], 0, load(scorer.end_jumps[side], 0))
    if not scorer.hmm:  # Models 1 and 2 are HMMs in which every jump is far
        for j in range(len(sentence) + 1):
            store(trellis.jumps[j], 0, load(_EVEN_JUMPS, 0))


@kernel
def _infer(trellis: Trellis, scorer: Scorer, emitted: int, given: int, jumps: Array) -> float:
    """Find one direction's posteriors, and return its log-likelihood."""
    if not scorer.hmm:
        favour_diagonal(trellis.emission, emitted, given, scorer.diagonal)
    for second in range(2 if scorer.fertility_penalty else 1):
        if second:
            penalise_fertility(trellis, emitted, given, scorer.fertility_penalty)
        latest = forward(trellis, emitted, given)
        backward(trellis, emitted, given, jumps)
        if not second:
            likelihood = latest
    return likelihood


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
