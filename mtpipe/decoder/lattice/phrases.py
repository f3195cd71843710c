"""The paths of a lattice that the tables translate.

Their number grows exponentially with their length, and a table cannot say whether a phrase starts
a longer one. So paths grow by a word at a time, within a budget for each start: the path of rank r
takes its best `budget / r` arcs, and each word since it was last in a table quarters its budget.
"""

from typing import NamedTuple

import numpy as np

from mtpipe.decoder.lattice.paths import Paths, fan_out, joined, ranks
from mtpipe.decoder.lattice.words import Words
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


def find_phrases(cache: OptionCache, spans: SpanOptions, words: Words, budget: int) -> Phrases:
    """May raise Full."""
    paths, texts, lists = words.arcs, words.texts, _word_lists(cache, spans, words)
    found, all_texts, all_lists = [paths], list(texts), [lists]
    best = cache.store.ranked["number"][cache.store.lists["first"][lists]]
    misses = cache.store.options["unknown"][best].astype(np.int64)
    for _ in range(cache.longest - 1):
        paths = _longer(words, paths, misses[paths.phrases], budget)
        if not len(paths.starts):
            break
        pairs, phrases = np.unique(paths.phrases, return_inverse=True)
        openings, lasts = np.divmod(pairs, len(words.texts))
        texts = [
            b"%s %s" % (texts[a], words.texts[b]) for a, b in zip(openings.tolist(), lasts.tolist())
        ]
        paths, lists = paths._replace(phrases=phrases).ranked(words.to_goal), _lists(cache, texts)
        misses = np.where(lists == NONE, np.minimum(misses[openings] + 1, _MOST_MISSES), 0)
        known = paths.take(lists[paths.phrases] != NONE)
        found.append(known._replace(phrases=known.phrases + len(all_texts)))
        all_texts += texts
        all_lists.append(lists)
    return Phrases(joined(found), all_texts, np.concatenate(all_lists))


def _word_lists(cache: OptionCache, spans: SpanOptions, words: Words) -> Array:
    """As in a line of text, so that unknown words get theirs. No word is translated as nothing."""
    lists = spans.look_up(Source(b" ".join(words.texts[1:]) + b"\n", [Markup()])).values[:, 0]
    nothing = Proposals([b""], [[]], cache.blank_values(1), np.empty((1, 0), np.float32))
    return np.append(cache.add_lists(cache.propose(nothing), [1]), lists)


def _longer(words: Words, paths: Paths, misses: Array, budget: int) -> Paths:
    """The paths must be ranked. A new phrase is numbered by the old one and its last word."""
    rank = ranks(paths.starts * (_MOST_MISSES + 1) + misses)
    allowed = np.maximum(budget >> 2 * misses, 1) // (rank + 1)
    firsts = words.firsts[paths.ends]
    own, arcs = fan_out(firsts, np.minimum(allowed, words.firsts[paths.ends + 1] - firsts))
    longer = paths.take(own).followed_by(words.arcs.take(arcs))
    return longer._replace(phrases=longer.phrases * len(words.texts) + words.arcs.phrases[arcs])


def _lists(cache: OptionCache, texts: list[bytes]) -> Array:
    """For phrases of one length."""
    column, found = texts[0].count(b" "), []
    for first in range(0, len(texts), _LINES):
        lines = cache.from_tables(b"\n".join([*texts[first : first + _LINES], b""]))[0]
        found.append(lines.values[lines.starts[:-1], column])
    return np.concatenate(found)
