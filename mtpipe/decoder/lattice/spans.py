"""From the phrases of a lattice to the spans that the search translates.

Rival phrases between two nodes share one list, of copies of their options with the input's scores.
"""

from typing import NamedTuple

import numpy as np

from mtpipe.decoder.lattice.paths import best_scores, fan_out, ranks
from mtpipe.decoder.lattice.phrases import Phrases
from mtpipe.decoder.lattice.references import References
from mtpipe.decoder.lattice.search import SPAN, span_key
from mtpipe.decoder.option_cache import OptionCache
from mtpipe.ragged import Array


class Choices(NamedTuple):
    """Options in their places, a row each."""

    paths: Array  # rows of `Phrases.paths`
    options: Array
    scores: Array  # out of context, with the input's
    before: Array  # the place in the references that it follows,
    after: Array  # and the one that it leads to; both are 0 without references

    def take(self, rows: Array) -> "Choices":
        return Choices(*(column[rows] for column in self))


def promising(cache: OptionCache, phrases: Phrases, goal: int, margin: float, most: int) -> Choices:
    """At each node, at `most` options, of translations that look within `margin` of the best."""
    paths, store = phrases.paths, cache.store
    best = store.ranked["score"][store.lists["first"][phrases.lists[paths.phrases]]]
    before, after = best_scores(paths.starts, paths.ends, paths.scores + best, goal)
    around = before[paths.starts] + after[paths.ends] - after[0]

    def kept(rows: Array, scores: Array) -> Array:
        order = np.argsort(-scores - around[rows], kind="stable")
        near = (scores + around[rows])[order] >= -margin
        near &= ranks(paths.starts[rows[order]]) < most
        return order[near | paths.likeliest[rows[order]]]

    choices = _choices(cache, phrases, kept(np.arange(len(best)), paths.scores + best))
    return choices.take(kept(choices.paths, choices.scores))


def fitting(cache: OptionCache, phrases: Phrases, references: References) -> Choices:
    """Each option, once for every place where a reference has its words."""
    choices = _choices(cache, phrases, np.arange(len(phrases.paths.starts)))
    rows = [
        (row, *step)
        for row, option in enumerate(choices.options.tolist())
        for step in references.steps(cache.words(option))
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
    cache: OptionCache, phrases: Phrases, choices: Choices, columns: list[int]
) -> tuple[Array, dict[int, int]]:
    """The spans in the order of their keys, and the text that each new option translates."""
    starts, ends = phrases.paths.starts[choices.paths], phrases.paths.ends[choices.paths]
    keys = span_key(ends - starts, choices.before, starts)
    order = np.lexsort((-choices.scores, choices.after, keys))
    choices, keys = choices.take(order), keys[order]
    paths, copies = phrases.paths.take(choices.paths), cache.copy(choices.options)
    cache.store.values[np.ix_(copies, columns)] = paths.values
    cache.store.options["estimate"][copies] += paths.scores
    firsts = np.flatnonzero(np.diff(keys, prepend=-1) | np.diff(choices.after, prepend=-1))
    spans = np.empty(len(firsts), SPAN)
    spans["key"], spans["after"] = keys[firsts], choices.after[firsts]
    spans["start"], spans["end"] = paths.starts[firsts], paths.ends[firsts]
    spans["options"] = cache.add_lists(copies, np.diff(firsts, append=len(keys)).tolist())
    return spans, dict(zip(copies.tolist(), paths.phrases.tolist()))
