"""Choosing from fixed n-best lists, and tuning the weights that choose."""

from collections.abc import Iterator

import numpy as np

from mtpipe.files import TextFile, join_lines, parallel_lines
from mtpipe.formats.n_best import Entry, Features, read_lists
from mtpipe.formats.rerank_weights import TOTAL, features_of
from mtpipe.progress import log
from mtpipe.ragged import Array
from mtpipe.tuning.objective import Objective, new_objective
from mtpipe.tuning.optimiser import Optimiser
from mtpipe.tuning.pool import Candidates, Pool
from mtpipe.tuning.settings import TuneSettings

MAX_GAP = 1_000_000  # sentences that a list may skip
RISK_RUNS = 3  # each stays near where it starts, and an added feature starts with no weight at all
MAX_COLUMNS = 1000  # to tune: every entry takes room for them all


def rerank(file: TextFile, weights: Features) -> Iterator[bytes]:
    """The best translation of each sentence, and an empty line for any that the list skips."""
    vector, done, unseen = flat(weights), 0, set(weights)
    for entries in read_lists(file):
        best = entries[int((_values(file, entries, weights) @ vector).argmax())]
        if unseen:
            unseen.difference_update(*map(features_of, entries))
        # Moses names a sparse feature producer_name, and lists it only where it fires.
        if absent := [name for name in unseen if "_" not in name]:
            raise file.error(f"lacks {min(absent)}, which the weights name; add that feature first")
        if best.sentence - done > MAX_GAP:
            raise file.error("skips a million sentences; number them from 0", best.line)
        yield join_lines([""] * (best.sentence - done) + [best.text])
        done = best.sentence + 1
    if done and unseen:
        log.warning("%s never has %s, which has a weight", file, min(unseen))


def tune_lists(
    file: TextFile, references: list[TextFile], settings: TuneSettings, threads: int
) -> Features:
    lists, wanted = list(read_lists(file)), list(parallel_lines(*references))
    if not lists or lists[-1][0].sentence + 1 != len(wanted):
        count = lists[-1][0].sentence + 1 if lists else 0
        raise file.error(f"has {count} sentences and {references[0]} has {len(wanted)}")
    layout = {n: v for entries in lists for e in entries for n, v in features_of(e).items()}
    if len(flat(layout)) > MAX_COLUMNS:
        raise file.error(f"has over {MAX_COLUMNS:,} feature values; leave out the sparse ones")
    objective = new_objective([[line.encode() for line in row] for row in wanted], settings)
    pool = Pool(objective)
    for entries in lists:
        texts = [entry.text.encode() for entry in entries]
        pool.add(entries[0].sentence, texts, _values(file, entries, layout))
    start = flat({name: [name == TOTAL] * len(row) for name, row in layout.items()})
    candidates = pool.candidates()
    best = best_weights(candidates, objective, start, settings, threads)
    scores = (_score(candidates, objective, own) for own in (start, best))
    log.info("dev %s %.2f by the list's own scores, %.2f reranked", objective.name, *scores)
    weights = iter(best.tolist())
    return {name: [next(weights) for _ in row] for name, row in layout.items()}


def best_weights(
    candidates: Candidates, objective: Objective, start: Array, settings: TuneSettings, threads: int
) -> Array:
    found = start
    for _ in range(RISK_RUNS if settings.method == "risk" else 1):
        optimise = Optimiser(settings, objective, found, list(range(len(start))), threads)
        found = optimise(candidates, found)
    return max((start, found), key=lambda weights: _score(candidates, objective, weights))


def _score(candidates: Candidates, objective: Objective, weights: Array) -> float:
    return float(objective.reported(candidates.best(weights).sum(axis=0)))


def flat(features: Features) -> Array:
    return np.array([value for row in features.values() for value in row], np.float64)


def _values(file: TextFile, entries: list[Entry], layout: Features) -> Array:
    """(entry, column). A feature that an entry lacks is zero."""
    rows = []
    for entry in entries:
        features, row = features_of(entry), []
        for name, columns in layout.items():
            values = features.get(name, [0.0] * len(columns))
            if len(values) != len(columns):
                cause = f"{name} has {len(values)} values, not {len(columns)}"
                raise file.error(f"{cause}; weights and entries must agree", entry.line)
            row += values
        rows.append(row)
    return np.array(rows)
