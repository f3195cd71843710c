"""The paths of a lattice that the tables translate.

Their number grows exponentially with their length, and a table cannot say whether a phrase starts
a longer one. So paths grow by a word at a time, within a budget for each start: the path of rank r
takes its best `budget / r` arcs, and each word since it was last in a table quarters its budget.
"""

from typing import NamedTuple

import numpy as np

from mtpipe.decoder.features.inputs import InputScores
from mtpipe.decoder.groups import fan_out, ranks
from mtpipe.decoder.lattice.batch import Batch
from mtpipe.decoder.lattice.paths import Paths, joined
from mtpipe.decoder.option_cache import OptionCache, Proposals
from mtpipe.decoder.records import NONE
from mtpipe.decoder.source import Source
from mtpipe.decoder.spans import SpanOptions
from mtpipe.formats.xml_input import Markup
from mtpipe.ragged import Array

_LINES = 8192  # to ask the tables about at once
_MOST_MISSES = 15


class Phrases(NamedTuple):
    paths: Paths
    texts: list[bytes]
    lists: Array  # the options of each text


def find_phrases(
    cache: OptionCache, spans: SpanOptions, batch: Batch, scores: InputScores
) -> Phrases:
    """May raise Full."""
    paths, texts, lists = batch.arcs, batch.texts, _word_lists(cache, spans, batch)
    best = cache.store.ranked["number"][cache.store.lists["first"][lists]]
    misses = cache.store.options["unknown"][best].astype(np.int64)
    doubted = np.outer(misses[paths.phrases] * _have_rivals(batch), scores.unknown)
    alone = paths._replace(
        values=paths.values + doubted, scores=paths.scores + doubted @ scores.weights
    )
    found, all_texts, all_lists = [alone], list(texts), [lists]
    for _ in range(cache.longest - 1):
        paths = _longer(batch, paths, misses[paths.phrases])
        if not len(paths.starts):
            break
        pairs, phrases = np.unique(paths.phrases, return_inverse=True)
        openings, lasts = np.divmod(pairs, len(batch.texts))
        texts = [
            b"%s %s" % (texts[a], batch.texts[b]) for a, b in zip(openings.tolist(), lasts.tolist())
        ]
        paths, lists = paths._replace(phrases=phrases).ranked(batch.to_goal), _lists(cache, texts)
        misses = np.where(lists == NONE, np.minimum(misses[openings] + 1, _MOST_MISSES), 0)
        known = paths.take(lists[paths.phrases] != NONE)
        found.append(known._replace(phrases=known.phrases + len(all_texts)))
        all_texts += texts
        all_lists.append(lists)
    return Phrases(joined(found), all_texts, np.concatenate(all_lists))


def _word_lists(cache: OptionCache, spans: SpanOptions, batch: Batch) -> Array:
    """As in a line of text, so that unknown words get theirs. No word is translated as nothing."""
    lists, starts = spans.find(Source(batch.lines, [Markup()] * (len(batch.origins) - 1)))
    nothing = Proposals([b""], [[]], cache.blank_values(1), np.empty((1, 0), np.float32))
    return np.insert(lists[:, 0], starts[:-1], cache.add_lists(cache.propose(nothing), [1])[0])


def _have_rivals(batch: Batch) -> Array:
    """For each arc: whether some path does without it."""
    starts, ends = batch.arcs.starts, batch.arcs.ends
    opened, closed = (np.bincount(own, minlength=len(batch.firsts)) for own in (starts, ends))
    return np.cumsum(opened - closed)[starts] > 1


def _longer(batch: Batch, paths: Paths, misses: Array) -> Paths:
    """The paths must be ranked. A new phrase is numbered by the old one and its last word."""
    rank = ranks(paths.starts * (_MOST_MISSES + 1) + misses)
    allowed = np.maximum(batch.budgets[paths.starts] >> 2 * misses, 1) // (rank + 1)
    firsts = batch.firsts[paths.ends]
    own, arcs = fan_out(firsts, np.minimum(allowed, batch.firsts[paths.ends + 1] - firsts))
    longer = paths.take(own).followed_by(batch.arcs.take(arcs))
    return longer._replace(phrases=longer.phrases * len(batch.texts) + batch.arcs.phrases[arcs])


def _lists(cache: OptionCache, texts: list[bytes]) -> Array:
    """For phrases of one length."""
    column, found = texts[0].count(b" "), []
    for first in range(0, len(texts), _LINES):
        lines = cache.from_tables(b"\n".join([*texts[first : first + _LINES], b""]))[0]
        found.append(lines.values[lines.starts[:-1], column])
    return np.concatenate(found)
