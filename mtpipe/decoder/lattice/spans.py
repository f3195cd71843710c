"""From the phrases of a lattice to the spans that the search translates.

Rival phrases between two nodes share one list, of copies of their options with the input's scores.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from mtpipe.decoder.groups import fan_out, ranks
from mtpipe.decoder.lattice.batch import Batch
from mtpipe.decoder.lattice.paths import best_scores
from mtpipe.decoder.lattice.phrases import Phrases
from mtpipe.decoder.lattice.references import References
from mtpipe.decoder.lattice.search import SPAN, span_key
from mtpipe.decoder.option_cache import OptionCache
from mtpipe.ragged import Array, Ragged

OPTIONS_PER_BUDGET = 4  # at each node


class Choices(NamedTuple):
    """Options in their places, a row each."""

    paths: Array  # rows of `Phrases.paths`
    options: Array
    scores: Array  # out of context, with the input's
    before: Array  # the place in the references that it follows,
    after: Array  # and the one that it leads to; both are 0 without references

    def take(self, rows: Array) -> "Choices":
        return Choices(*(column[rows] for column in self))


def promising(cache: OptionCache, batch: Batch, phrases: Phrases, margin: float) -> Choices:
    """The options of translations that look within `margin` of the best, so far as budgets go."""
    paths, store = phrases.paths, cache.store
    best = store.ranked["score"][store.lists["first"][phrases.lists[paths.phrases]]]
    before, after = best_scores(paths._replace(scores=paths.scores + best), batch.origins)
    around = (
        before[paths.starts] + after[paths.ends] - after[batch.origins[batch.owners[paths.starts]]]
    )

    def kept(rows: Array, scores: Array) -> Array:
        order = np.argsort(-scores - around[rows], kind="stable")
        near, starts = (scores + around[rows])[order] >= -margin, paths.starts[rows[order]]
        near &= ranks(starts) < OPTIONS_PER_BUDGET * batch.budgets[starts]
        return order[near | paths.likeliest[rows[order]]]

    choices = _choices(cache, phrases, kept(np.arange(len(best)), paths.scores + best))
    return choices.take(kept(choices.paths, choices.scores))


def fitting(
    cache: OptionCache, batch: Batch, phrases: Phrases, references: Sequence[References]
) -> Choices:
    """Each option, once for every place where a reference has its words."""
    choices = _choices(cache, phrases, np.arange(len(phrases.paths.starts)))
    owners = batch.owners[phrases.paths.starts[choices.paths]].tolist()
    rows = [
        (row, *step)
        for row, (option, owner) in enumerate(zip(choices.options.tolist(), owners))
        for step in references[owner].steps(cache.words(option))
    ]
    chosen, before, after = np.array(rows, np.int64).reshape(-1, 3).T
    return choices.take(chosen)._replace(before=before, after=after)


def _choices(cache: OptionCache, phrases: Phrases, rows: Array) -> Choices:
    lists = cache.store.lists[phrases.lists[phrases.paths.phrases[rows]]]
    own, places = fan_out(lists["first"], lists["options"])
    ranked, nowhere = cache.store.ranked[places], np.zeros(len(places), np.int64)
    scores = ranked["score"] + phrases.paths.scores[rows[own]]
    return Choices(rows[own], ranked["number"], scores, nowhere, nowhere)


def make_spans(
    cache: OptionCache, batch: Batch, phrases: Phrases, choices: Choices, columns: list[int]
) -> tuple[Ragged, Callable[[int], bytes]]:
    """Each lattice's spans in the order of their keys, and what each new option translates."""
    starts, ends = phrases.paths.starts[choices.paths], phrases.paths.ends[choices.paths]
    owners = batch.owners[starts]
    starts, ends = starts - batch.origins[owners], ends - batch.origins[owners]
    table = np.stack((choices.after, span_key(ends - starts, choices.before, starts), owners))
    order = np.lexsort((-choices.scores, *table))
    paths, copies = phrases.paths.take(choices.paths[order]), cache.copy(choices.options[order])
    cache.store.values[copies[:, None], columns] += paths.values
    cache.store.options["estimate"][copies] += paths.scores
    firsts = np.flatnonzero(np.diff(table[:, order], prepend=-1).any(axis=0))
    spans, rows = np.empty(len(firsts), SPAN), order[firsts]
    spans["after"], spans["key"], owners = table[:, rows]
    spans["start"], spans["end"] = starts[rows], ends[rows]
    spans["options"] = cache.add_lists(copies, np.diff(firsts, append=len(order)).tolist())
    by_lattice = Ragged(spans, owners.searchsorted(np.arange(len(batch.origins))))
    return by_lattice, lambda option: phrases.texts[paths.phrases[option - copies[0]]]
